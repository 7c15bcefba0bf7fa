//! Many requests that are nearly the same: what they share once, and how each differs.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    client::Recipient,
    erasure::Erased,
    hours::WorkingHours,
    ids::RequestId,
    language::Language,
    spec::{self, RequestSpec, Wanted},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    /// Its recipient is the first row's, and means nothing.
    pub shared: RequestSpec,
    pub rows: Vec<Row>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub documents: Option<Vec<Wanted>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hours: Option<WorkingHours>,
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
            documents: commonest(&specs, |spec| &spec.documents)?,
            language: commonest(&specs, |spec| &spec.language)?,
            hours: commonest(&specs, |spec| &spec.hours)?,
            ..specs.first()?.clone()
        };
        let row = |(spec, request): (RequestSpec, _)| Row {
            request,
            recipient: spec.recipient,
            title: unless(spec.title, &shared.title).map(Option::unwrap_or_default),
            message: unless(spec.message, &shared.message).map(Option::unwrap_or_default),
            deadline: unless(spec.deadline, &shared.deadline),
            documents: unless(spec.documents, &shared.documents),
            language: unless(spec.language, &shared.language),
            hours: unless(spec.hours, &shared.hours),
        };
        Some(Self {
            rows: specs.into_iter().zip(ids).map(row).collect(),
            shared,
        })
    }

    pub fn spec(&self, row: &Row) -> RequestSpec {
        let row = row.clone();
        let shared = self.shared.clone();
        // An empty text is a row's way of having none.
        let text =
            |own: Option<String>, shared| own.or(shared).filter(|text: &String| !text.is_empty());
        RequestSpec {
            recipient: row.recipient,
            title: text(row.title, shared.title),
            message: text(row.message, shared.message),
            deadline: row.deadline.unwrap_or(shared.deadline),
            documents: row.documents.unwrap_or(shared.documents),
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
            .filter(|(_, row)| erased.is(&row.recipient));
        let positions = own.map(|(position, row)| {
            (row.recipient, row.title, row.message, row.documents) =
                (nobody.clone(), None, None, None);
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
        spec::heading(self.shared.title.as_deref(), self.shared.documents.iter())
    }

    /// Whether the shared title and documents are more than one client's own.
    pub fn has_common_heading(&self) -> bool {
        self.rows
            .iter()
            .filter(|row| row.title.is_none() && row.documents.is_none())
            .count()
            > 1
    }
}

impl Row {
    pub fn has_own_wording(&self) -> bool {
        self.title.is_some()
            || self.message.is_some()
            || self.deadline.is_some()
            || self.documents.is_some()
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
