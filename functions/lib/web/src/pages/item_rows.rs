//! The list of items as a form has it, where a section is a row of its own and an item can be for each person.

use serde::Deserialize;
use sheaf_domain::{
    ids::PersonNo,
    invalid::Invalid,
    request::Request,
    spec::{Condition, ItemForm, QuestionForm, RequestForm, item_paths},
};

const DOCUMENT: &str = "document";
const SECTION: &str = "section";
/// In place of a person: everyone gets one of their own.
const EACH: &str = "each";
const FIELDS: [&str; 9] = [
    "title",
    "description",
    "covers",
    "section",
    "key",
    "type",
    "choices",
    "person",
    "only_if",
];

/// One row, as it is shown.
pub struct ItemRow {
    /// `document`, `section`, or a kind of answer.
    pub kind: String,
    pub form: ItemForm,
    pub key: String,
    pub choices: String,
    /// A person's number, `each`, or nothing where it is shared.
    pub person: String,
    pub only_if: String,
    pub problems: Vec<String>,
}

impl ItemRow {
    pub fn blank(kind: &str) -> Self {
        Self {
            kind: kind.to_owned(),
            form: ItemForm::titled(""),
            key: String::new(),
            choices: String::new(),
            person: EACH.to_owned(),
            only_if: String::new(),
            problems: Vec::new(),
        }
    }

    pub fn each_of(form: &RequestForm, invalid: &Invalid) -> Vec<Self> {
        let mut rows = Vec::new();
        let mut above = "";
        for (item, path) in form.items.iter().zip(item_paths(&form.items)) {
            if std::mem::replace(&mut above, &item.section) != item.section {
                rows.push(Self {
                    form: ItemForm::titled(&item.section),
                    ..Self::blank(SECTION)
                });
            }
            let question = item.question.clone();
            let QuestionForm { key, kind, choices } = question.unwrap_or(QuestionForm {
                kind: DOCUMENT.to_owned(),
                ..QuestionForm::default()
            });
            let problems = FIELDS
                .iter()
                .filter_map(|field| invalid.about(&format!("{path}.{field}")));
            rows.push(Self {
                // A program's draft may have none, and a condition that is picked here needs one.
                key: if key.is_empty() && kind != DOCUMENT {
                    format!("row{}", rows.len())
                } else {
                    key
                },
                kind,
                choices: choices.join("\n"),
                person: match item.person {
                    Some(no) => no.to_string(),
                    // Should a second person be added, they see nothing of the first's unless a member says so.
                    None if form.people.is_empty() || item.is_blank() => EACH.to_owned(),
                    None => String::new(),
                },
                only_if: name_of(item.only_if.as_ref()),
                problems: problems.map(str::to_owned).collect(),
                form: item.clone(),
            });
        }
        rows
    }

    pub fn is_section(&self) -> bool {
        self.kind == SECTION
    }

    pub fn is_document(&self) -> bool {
        self.kind == DOCUMENT
    }
}

/// The rows as they are posted, a list for each field.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PostedRows {
    item_kind: Vec<String>,
    document_title: Vec<String>,
    document_description: Vec<String>,
    document_need: Vec<String>,
    document_covers: Vec<String>,
    item_key: Vec<String>,
    item_form: Vec<String>,
    item_choices: Vec<String>,
    item_person: Vec<String>,
    item_only_if: Vec<String>,
}

impl PostedRows {
    /// `people` are those whom a row for each person is copied for.
    pub fn items(&self, people: &[PersonNo]) -> Vec<ItemForm> {
        let mut rows = Vec::new();
        let mut section = String::new();
        for (at, title) in self.document_title.iter().enumerate() {
            let cell = |column: &[String]| column.get(at).cloned().unwrap_or_default();
            let (kind, person) = (cell(&self.item_kind), cell(&self.item_person));
            if kind == SECTION {
                section.clone_from(title);
                continue;
            }
            let question = (!kind.is_empty() && kind != DOCUMENT).then(|| QuestionForm {
                key: cell(&self.item_key),
                choices: cell(&self.item_choices)
                    .lines()
                    .map(str::to_owned)
                    .collect(),
                kind,
            });
            let item = ItemForm {
                title: title.clone(),
                description: cell(&self.document_description),
                required: cell(&self.document_need) != "optional",
                covers: cell(&self.document_covers),
                question,
                person: person.parse().ok(),
                only_if: condition_named(&cell(&self.item_only_if)),
                section: section.clone(),
                to_sign: cell(&self.item_form).parse().ok(),
            };
            rows.extend((!item.is_blank()).then_some((item, person == EACH && people.len() > 1)));
        }
        copied_for_each(&rows, people)
    }
}

/// What depends on a question that each person is asked, depends on their own answer.
fn copied_for_each(rows: &[(ItemForm, bool)], people: &[PersonNo]) -> Vec<ItemForm> {
    let asked_by = |item: &ItemForm| {
        let key = &item.only_if.as_ref()?.question;
        rows.iter()
            .find(|(other, _)| other.question.as_ref().is_some_and(|it| it.key == *key))
    };
    let chain = |row| {
        std::iter::successors(Some(row), |(item, _): &&(ItemForm, bool)| asked_by(item))
            .take(rows.len())
    };
    let is_copied = |row| {
        chain(row).all(|(item, _)| item.person.is_none()) && chain(row).any(|&(_, is_each)| is_each)
    };
    let own_key =
        |key: &mut String, no: PersonNo| key.push_str(&format!("_{}", no.0.saturating_add(1)));
    let mut items = Vec::new();
    for row in rows {
        let owners = if is_copied(row) {
            people.iter().copied().map(Some).collect()
        } else {
            vec![row.0.person]
        };
        for person in owners {
            let mut item = ItemForm {
                person,
                ..row.0.clone()
            };
            if let Some((question, no)) = item
                .question
                .as_mut()
                .zip(person)
                .filter(|_| is_copied(row))
            {
                own_key(&mut question.key, no);
            }
            let owner = person.or_else(|| chain(row).find_map(|(item, _)| item.person));
            if let Some((condition, no)) = item
                .only_if
                .as_mut()
                .zip(owner)
                .filter(|_| asked_by(&row.0).is_some_and(is_copied))
            {
                own_key(&mut condition.question, no);
            }
            items.push(item);
        }
    }
    items
}

/// A condition as the value of an option. No key has a tab in it.
pub fn name_of(condition: Option<&Condition>) -> String {
    condition
        .map(|it| format!("{}\t{}", it.question, it.is))
        .unwrap_or_default()
}

pub fn condition_named(value: &str) -> Option<Condition> {
    let (question, is) = value.split_once('\t')?;
    Some(Condition {
        question: question.to_owned(),
        is: is.to_owned(),
    })
}

/// Each answer that can be picked, and any other that an item depends on already: its name, and its words.
pub fn conditions_among(request: &Request) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for item in &request.items {
        let Some(question) = &item.wanted.question else {
            continue;
        };
        let used = request
            .items
            .iter()
            .filter_map(|it| it.wanted.only_if.as_ref());
        let used = used
            .filter(|it| it.question == question.key)
            .map(|it| it.is.as_str());
        for is in question.options().into_iter().chain(used) {
            let condition = Condition {
                question: question.key.clone(),
                is: is.to_owned(),
            };
            let owner = request
                .owner_of(item)
                .map(|owner| format!(" for {}", owner.name()));
            let words = condition.in_words([&item.wanted]) + &owner.unwrap_or_default();
            let named = (name_of(Some(&condition)), words);
            all.extend((!all.contains(&named)).then_some(named));
        }
    }
    all
}
