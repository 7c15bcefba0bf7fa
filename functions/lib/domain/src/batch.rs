//! Many requests that are nearly the same: what they share once, and how each differs.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    client::Recipient,
    erasure::Erased,
    hours::WorkingHours,
    ids::RequestId,
    language::Language,
    spec::{self, PersonSpec, RequestSpec, Wanted},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    /// Its recipient is the first row's, and means nothing.
    pub shared: RequestSpec,
    pub rows: Vec<Row>,
    /// Takes the place of the shared wording, for the rows in its language.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    translations: Vec<Translation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Translation {
    language: Language,
    title: Option<String>,
    message: Option<String>,
    items: Vec<Wanted>,
}

/// One request of a batch. What is `None` is as shared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Chosen beforehand, so that sending a row twice makes one request.
    pub request: RequestId,
    pub recipient: Recipient,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Date>,
    #[serde(default, rename = "documents", skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<Wanted>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hours: Option<WorkingHours>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<PersonSpec>,
}

impl Batch {
    /// The asks may differ only in what a [`Row`] holds. `None` if there are none.
    pub fn of(specs: Vec<RequestSpec>, new_id: impl FnMut() -> RequestId) -> Option<Self> {
        Self::with_ids(specs, std::iter::repeat_with(new_id))
    }

    fn with_ids(specs: Vec<RequestSpec>, ids: impl Iterator<Item = RequestId>) -> Option<Self> {
        let shared = RequestSpec {
            title: commonest(&specs, |spec| &spec.title)?,
            message: commonest(&specs, |spec| &spec.message)?,
            deadline: commonest(&specs, |spec| &spec.deadline)?,
            items: commonest(&specs, |spec| &spec.items)?,
            language: commonest(&specs, |spec| &spec.language)?,
            hours: commonest(&specs, |spec| &spec.hours)?,
            people: Vec::new(),
            ..specs.first()?.clone()
        };
        let translations = Language::ALL
            .into_iter()
            .filter_map(|language| Translation::among(&specs, language))
            .filter(|it| it.language != shared.language && it.items != shared.items);
        let mut batch = Self {
            translations: translations.collect(),
            rows: Vec::new(),
            shared,
        };
        let row = |(spec, request): (RequestSpec, _)| {
            let shared = batch.shared_in(spec.language);
            Row {
                request,
                recipient: spec.recipient,
                title: unless(spec.title, &shared.title).map(Option::unwrap_or_default),
                message: unless(spec.message, &shared.message).map(Option::unwrap_or_default),
                deadline: unless(spec.deadline, &shared.deadline),
                items: unless(spec.items, &shared.items),
                language: unless(spec.language, &shared.language),
                hours: unless(spec.hours, &shared.hours),
                people: spec.people,
            }
        };
        batch.rows = specs.into_iter().zip(ids).map(row).collect();
        Some(batch)
    }

    fn shared_in(&self, language: Language) -> RequestSpec {
        let shared = self.shared.clone();
        match self
            .translations
            .iter()
            .find(|it| it.language == language)
            .cloned()
        {
            Some(Translation {
                title,
                message,
                items,
                ..
            }) => RequestSpec {
                title,
                message,
                items,
                ..shared
            },
            None => shared,
        }
    }

    pub fn spec(&self, row: &Row) -> RequestSpec {
        let row = row.clone();
        let shared = self.shared_in(row.language.unwrap_or(self.shared.language));
        // An empty text is a row's way of having none.
        let text =
            |own: Option<String>, shared| own.or(shared).filter(|text: &String| !text.is_empty());
        RequestSpec {
            recipient: row.recipient,
            title: text(row.title, shared.title),
            message: text(row.message, shared.message),
            deadline: row.deadline.unwrap_or(shared.deadline),
            items: row.items.unwrap_or(shared.items),
            people: row.people,
            language: row.language.unwrap_or(shared.language),
            hours: row.hours.unwrap_or(shared.hours),
            ..shared
        }
    }

    pub fn specs(&self) -> impl Iterator<Item = RequestSpec> {
        self.rows.iter().map(|row| self.spec(row))
    }

    /// Takes a client out of their rows without moving the others, and gives those rows' positions.
    pub fn blank(&mut self, erased: &Erased) -> Vec<usize> {
        let nobody = Recipient {
            email: self.shared.sender.reply_to.clone(),
            name: None,
        };
        let own = self
            .rows
            .iter_mut()
            .enumerate()
            .filter(|(_, row)| row.recipients().any(|to| erased.is(to)));
        let positions = own.map(|(position, row)| {
            (row.recipient, row.title, row.message, row.items) = (nobody.clone(), None, None, None);
            row.people.clear();
            position
        });
        let positions = positions.collect();
        self.shared.recipient = nobody;
        erased.remove_from(&mut self.shared.cc);
        erased.remove_from(&mut self.shared.bcc);
        positions
    }

    /// Keeps only some rows, and with them no trace of the others. `None` if no row is left.
    pub fn keeping(mut self, keep: impl FnMut(&Row) -> bool) -> Option<Self> {
        self.rows.retain(keep);
        // What was shared may have been the wording of a row that has gone.
        Self::with_ids(
            self.specs().collect(),
            self.rows.iter().map(|row| row.request),
        )
    }

    pub fn heading(&self) -> String {
        spec::heading(self.shared.title.as_deref(), self.shared.items.iter())
    }

    /// Whether the shared title and documents are more than one client's own.
    pub fn has_common_heading(&self) -> bool {
        self.rows
            .iter()
            .filter(|row| row.title.is_none() && row.items.is_none())
            .count()
            > 1
    }
}

impl Translation {
    /// Only a wording that several rows have, so that it is nobody's own.
    fn among(specs: &[RequestSpec], language: Language) -> Option<Self> {
        let wordings = specs
            .iter()
            .filter(|spec| spec.language == language)
            .map(|spec| Self {
                language,
                title: spec.title.clone(),
                message: spec.message.clone(),
                items: spec.items.clone(),
            });
        let mut wordings = wordings.take(2);
        wordings
            .next()
            .filter(|first| Some(first) == wordings.next().as_ref())
    }
}

impl Row {
    pub fn recipients(&self) -> impl Iterator<Item = &Recipient> {
        let others = self.people.iter().map(|person| &person.recipient);
        [&self.recipient].into_iter().chain(others)
    }

    pub fn has_own_wording(&self) -> bool {
        self.title.is_some()
            || self.message.is_some()
            || self.deadline.is_some()
            || self.items.is_some()
            || !self.people.is_empty()
    }
}

fn commonest<T: Clone + PartialEq>(
    specs: &[RequestSpec],
    part: impl Fn(&RequestSpec) -> &T,
) -> Option<T> {
    // A sample is enough to choose by, since a poor choice only makes rows longer.
    let sample = specs.iter().take(25).map(&part).rev();
    sample
        .max_by_key(|&value| specs.iter().filter(|spec| part(spec) == value).count())
        .cloned()
}

fn unless<T: PartialEq>(own: T, shared: &T) -> Option<T> {
    (own != *shared).then_some(own)
}
