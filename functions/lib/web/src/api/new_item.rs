//! A document or a question as JSON.

use serde::{Deserialize, Serialize};
use sheaf_domain::{
    coverage::Covers,
    ids::PersonNo,
    language::Language,
    spec::{Condition, ItemForm, QuestionForm, Wanted},
};
use utoipa::ToSchema;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct NewDocument {
    pub title: String,
    pub description: Option<String>,
    /// True, if left out.
    pub required: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub covers: Option<NewCovers>,
    /// An uploaded PDF for them to read and sign, in place of sending a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sign_attachment_id: Option<uuid::Uuid>,
    /// 0 is the recipient, 1 the first of `people`. Shared, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    person: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    only_if: Option<OnlyIf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    section: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct NewQuestion {
    key: Option<String>,
    title: String,
    /// `yes_no`, `choice`, `text`, `number` or `date`.
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
    description: Option<String>,
    required: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    person: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    only_if: Option<OnlyIf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    section: Option<String>,
}

/// Asked only once the question with this key has this answer.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct OnlyIf {
    question: String,
    is: AnswerValue,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected text, a number, or true or false")]
pub enum AnswerValue {
    Text(String),
    YesOrNo(bool),
    Number(f64),
}

impl AnswerValue {
    /// As it would be typed, and in which language if that is known. A number in JSON has a point in every country.
    pub fn typed(self) -> (String, Option<Language>) {
        match self {
            Self::Text(text) => (text, None),
            Self::YesOrNo(is_yes) => (is_yes.to_string(), None),
            Self::Number(number) => (number.to_string(), Some(Language::English)),
        }
    }
}

impl From<Condition> for OnlyIf {
    fn from(Condition { question, is }: Condition) -> Self {
        Self {
            question,
            is: AnswerValue::Text(is),
        }
    }
}

impl From<OnlyIf> for Condition {
    fn from(OnlyIf { question, is }: OnlyIf) -> Self {
        Self {
            question,
            is: is.typed().0,
        }
    }
}

/// The time that its files are to cover: `from` and `to`, or `last_months`.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Covers)]
pub struct NewCovers {
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_months: Option<u16>,
}

impl NewCovers {
    /// As it would be typed. Whatever is missing or extra, the rules then refuse.
    fn typed(self) -> String {
        let dates = format!(
            "{} to {}",
            self.from.as_deref().unwrap_or("?"),
            self.to.as_deref().unwrap_or("?")
        );
        match self.last_months {
            Some(months) if self.from.is_none() && self.to.is_none() => {
                format!("last {months} months")
            }
            Some(months) => format!("last {months} months, {dates}"),
            None => dates,
        }
    }
}

impl From<Covers> for NewCovers {
    fn from(covers: Covers) -> Self {
        match covers {
            Covers::Dates(period) => Self {
                from: Some(period.from.to_string()),
                to: Some(period.to.to_string()),
                last_months: None,
            },
            Covers::Recent { last_months } => Self {
                from: None,
                to: None,
                last_months: Some(last_months.into()),
            },
        }
    }
}

impl From<NewDocument> for ItemForm {
    fn from(new: NewDocument) -> Self {
        Self {
            title: new.title,
            description: new.description.unwrap_or_default(),
            required: new.required.unwrap_or(true),
            covers: new.covers.map(NewCovers::typed).unwrap_or_default(),
            question: None,
            to_sign: new.sign_attachment_id.map(Into::into),
            person: new.person.map(PersonNo),
            only_if: new.only_if.map(Into::into),
            section: new.section.unwrap_or_default(),
        }
    }
}

impl From<NewQuestion> for ItemForm {
    fn from(new: NewQuestion) -> Self {
        Self {
            title: new.title,
            description: new.description.unwrap_or_default(),
            required: new.required.unwrap_or(true),
            covers: String::new(),
            to_sign: None,
            question: Some(QuestionForm {
                key: new.key.unwrap_or_default(),
                kind: new.kind,
                choices: new.choices,
            }),
            person: new.person.map(PersonNo),
            only_if: new.only_if.map(Into::into),
            section: new.section.unwrap_or_default(),
        }
    }
}

/// JSON has two lists where a form has one.
pub fn split(rows: Vec<ItemForm>) -> (Vec<NewDocument>, Vec<NewQuestion>) {
    let given = |text: String| Some(text).filter(|text| !text.is_empty());
    let mut documents = Vec::new();
    let mut questions = Vec::new();
    for row in rows {
        let (title, description, required) =
            (row.title, given(row.description), Some(row.required));
        let (person, only_if, section) = (
            row.person.map(|no| no.0),
            row.only_if.map(Into::into),
            given(row.section),
        );
        match row.question {
            Some(QuestionForm { key, kind, choices }) => questions.push(NewQuestion {
                key: given(key),
                title,
                kind,
                choices,
                description,
                required,
                person,
                only_if,
                section,
            }),
            None => documents.push(NewDocument {
                sign_attachment_id: row.to_sign.map(|id| id.0),
                covers: Covers::parse(&row.covers).ok().flatten().map(Into::into),
                title,
                description,
                required,
                person,
                only_if,
                section,
            }),
        }
    }
    (documents, questions)
}

pub fn split_wanted(items: &[Wanted]) -> (Vec<NewDocument>, Vec<NewQuestion>) {
    split(items.iter().map(Into::into).collect())
}
