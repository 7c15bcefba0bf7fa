//! One document of a request: where it stands, and what either side can say about it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{File, FileStatus, Request};
use crate::{
    event::Event,
    ids::DocumentId,
    spec::{MAX_DOCUMENTS, Wanted},
    violation::Violation,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub id: DocumentId,
    pub wanted: Wanted,
    /// A later verdict may overrule it: see [`Request::closure_of`].
    closure: Option<Closure>,
    #[serde(default)]
    closed_at: Option<Timestamp>,
    pub excuse: Option<Excuse>,
    pub asked_again: Option<AskedAgain>,
    /// When a member said that what has come will do, which sets aside every correction until then.
    #[serde(default)]
    pub(super) satisfied_at: Option<Timestamp>,
}

/// A member settled the document without a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closure {
    Waived,
    ReceivedElsewhere,
}

/// The client's "I don't have this".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excuse {
    pub reason: String,
    pub at: Timestamp,
}

/// A member wants more than has come, or does not accept the excuse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AskedAgain {
    pub note: Option<String>,
    pub at: Timestamp,
    /// Only format 1 has it. Each mail now says what it told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    told: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentStatus {
    Missing,
    Refused,
    MoreNeeded,
    /// A file waits for a verdict.
    Pending,
    /// The client says that they do not have it.
    Unavailable,
    Accepted,
    Waived,
    ReceivedElsewhere,
}

impl DocumentStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Refused => "refused",
            Self::MoreNeeded => "more_needed",
            Self::Pending => "pending",
            Self::Unavailable => "unavailable",
            Self::Accepted => "accepted",
            Self::Waived => "waived",
            Self::ReceivedElsewhere => "received_elsewhere",
        }
    }

    pub fn is_settled(self) -> bool {
        matches!(
            self,
            Self::Accepted | Self::Waived | Self::ReceivedElsewhere
        )
    }
}

impl Document {
    pub(super) fn new(id: DocumentId, wanted: Wanted) -> Self {
        Self {
            id,
            wanted,
            closure: None,
            closed_at: None,
            excuse: None,
            asked_again: None,
            satisfied_at: None,
        }
    }
}

impl Request {
    pub fn document(&self, id: DocumentId) -> Result<&Document, Violation> {
        self.documents
            .iter()
            .find(|document| document.id == id)
            .ok_or(Violation::NoSuchPart)
    }

    pub fn status_of(&self, document: &Document) -> DocumentStatus {
        let has = |status| {
            self.files_of(document.id)
                .any(|file| file.status() == status)
        };
        let awaits_correction = self.awaits_correction(document);
        match self.closure_of(document) {
            Some(Closure::Waived) => DocumentStatus::Waived,
            Some(Closure::ReceivedElsewhere) => DocumentStatus::ReceivedElsewhere,
            None if has(FileStatus::Pending) => DocumentStatus::Pending,
            None if document.excuse.is_some() && !awaits_correction => DocumentStatus::Unavailable,
            None if has(FileStatus::Accepted) && awaits_correction => DocumentStatus::MoreNeeded,
            None if has(FileStatus::Accepted) => DocumentStatus::Accepted,
            None if has(FileStatus::Refused) => DocumentStatus::Refused,
            None => DocumentStatus::Missing,
        }
    }

    /// Whether the client has something to send for it, even while another of its files waits for a verdict.
    pub fn is_owed(&self, document: &Document) -> bool {
        match self.status_of(document) {
            DocumentStatus::Missing | DocumentStatus::Refused | DocumentStatus::MoreNeeded => true,
            DocumentStatus::Pending => self.awaits_correction(document),
            _ => false,
        }
    }

    pub fn closure_of(&self, document: &Document) -> Option<Closure> {
        let closure = document.closure?;
        (!self.verdict_wants_more(document, document.closed_at)).then_some(closure)
    }

    /// Whether completion waits for it: it is required or was asked for again, or none is required.
    pub fn is_needed(&self, document: &Document) -> bool {
        document.wanted.required
            || document.asked_again.is_some()
            || self.verdict_wants_more(document, document.satisfied_at)
            || self.documents.iter().all(|other| !other.wanted.required)
    }

    pub fn needed(&self) -> impl Iterator<Item = &Document> {
        self.documents
            .iter()
            .filter(|document| self.is_needed(document))
    }

    /// The needed documents that the client has something to send for.
    pub fn owed(&self) -> impl Iterator<Item = &Document> {
        self.needed().filter(|document| self.is_owed(document))
    }

    /// The client says that they do not have it, which pauses its reminders.
    pub fn excuse(
        &mut self,
        id: DocumentId,
        reason: String,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let document = self.document(id)?;
        if !self.is_owed(document) && self.status_of(document) != DocumentStatus::Unavailable {
            return Err(Violation::NotOwed);
        }
        if !self.is_owed(document)
            && document
                .excuse
                .as_ref()
                .is_some_and(|given| given.reason == reason)
        {
            return Ok(());
        }
        let at = self.next_moment(now);
        self.document_mut(id)?.excuse = Some(Excuse { reason, at });
        self.note(Event::DocumentUnavailable { document_id: id });
        self.client_acted(now);
        Ok(())
    }

    /// The client is told as they are of a refusal, and the cadence starts again.
    pub fn add_document(
        &mut self,
        id: DocumentId,
        wanted: Wanted,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.documents.len() >= MAX_DOCUMENTS {
            return Err(Violation::TooManyDocuments);
        }
        let asked_again = wanted.required.then(|| AskedAgain {
            note: None,
            at: self.next_moment(now),
            told: None,
        });
        self.documents.push(Document {
            asked_again,
            ..Document::new(id, wanted)
        });
        self.note(Event::DocumentAdded { document_id: id });
        Ok(())
    }

    /// One that becomes required is asked for as an added one is.
    pub fn edit_document(
        &mut self,
        id: DocumentId,
        wanted: Wanted,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let before = self.document(id)?;
        if before.wanted == wanted {
            return Ok(());
        }
        let is_reworded = before.wanted.title != wanted.title;
        let has_nothing = self.status_of(before) == DocumentStatus::Missing;
        let at = self.next_moment(now);
        let document = self.document_mut(id)?;
        match (document.wanted.required, wanted.required) {
            (false, true) if has_nothing => {
                document.asked_again = Some(AskedAgain {
                    note: None,
                    at,
                    told: None,
                })
            }
            (true, false) => drop(document.asked_again.take_if(|asked| asked.note.is_none())),
            _ => {}
        }
        document.wanted = wanted;
        if is_reworded {
            self.files
                .iter_mut()
                .filter(|file| file.document == id)
                .for_each(File::forget_match);
        }
        self.note(Event::DocumentEdited { document_id: id });
        Ok(())
    }

    /// Only a document that no file was ever sent for can go, so that none is left without its place.
    pub fn can_remove(&self, id: DocumentId) -> Result<(), Violation> {
        self.document(id)?;
        let of_files = self
            .files
            .iter()
            .chain(&self.removed)
            .map(|file| file.document);
        if of_files
            .chain(self.uploads.iter().map(|upload| upload.document))
            .any(|other| other == id)
        {
            return Err(Violation::DocumentHasFiles);
        }
        if self.documents.len() == 1 {
            Err(Violation::LastDocument)
        } else {
            Ok(())
        }
    }

    pub fn remove_document(&mut self, id: DocumentId) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.can_remove(id)?;
        self.documents.retain(|document| document.id != id);
        self.note(Event::DocumentRemoved { document_id: id });
        Ok(())
    }

    pub fn close_document(
        &mut self,
        id: DocumentId,
        closure: Closure,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.closure_of(self.document(id)?) == Some(closure) {
            return Ok(());
        }
        let at = self.next_moment(now);
        let document = self.document_mut(id)?;
        document.closure = Some(closure);
        document.closed_at = Some(at);
        self.note(match closure {
            Closure::Waived => Event::DocumentWaived { document_id: id },
            Closure::ReceivedElsewhere => Event::DocumentReceivedElsewhere { document_id: id },
        });
        Ok(())
    }

    /// Asks for these documents again, or for more of them, whatever has come or been said.
    pub fn ask_again(
        &mut self,
        ids: &[DocumentId],
        note: Option<&str>,
        now: Timestamp,
    ) -> Result<(), Violation> {
        for &id in ids {
            let standing = self
                .corrections(self.document(id)?)
                .into_iter()
                .find(|it| it.file.is_none());
            let note = both_notes(standing.and_then(|it| it.words), note);
            let at = self.next_moment(now);
            let document = self.document_mut(id)?;
            document.closure = None;
            document.excuse = None;
            document.asked_again = Some(AskedAgain {
                note,
                at,
                told: None,
            });
        }
        if !ids.is_empty() {
            self.note(Event::DocumentsAskedAgain {
                document_ids: ids.to_vec(),
            });
        }
        Ok(())
    }

    /// Takes back the member's last word on a document: its closure, or else that more is needed.
    pub fn reset_document(&mut self, id: DocumentId, now: Timestamp) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        let document = self.document(id)?;
        if self.closure_of(document).is_some() {
            self.document_mut(id)?.closure = None;
        } else if self.awaits_correction(document)
            && self.files_of(id).any(|file| file.is_in_play())
        {
            let at = self.next_moment(now);
            let document = self.document_mut(id)?;
            document.satisfied_at = Some(at);
            document.asked_again = None;
        } else if self.document_mut(id)?.asked_again.take().is_none() {
            return Ok(());
        }
        self.note(Event::DocumentReset { document_id: id });
        Ok(())
    }

    fn verdict_wants_more(&self, document: &Document, since: Option<Timestamp>) -> bool {
        self.files_of(document.id)
            .any(|file| file.terms.more_needed && file.judged_at() > since)
    }

    pub(super) fn document_mut(&mut self, id: DocumentId) -> Result<&mut Document, Violation> {
        self.ensure_not_cancelled()?;
        self.documents
            .iter_mut()
            .find(|document| document.id == id)
            .ok_or(Violation::NoSuchPart)
    }
}

/// A new note is added to one that the client has not answered.
pub(super) fn both_notes(standing: Option<&str>, new: Option<&str>) -> Option<String> {
    match (standing, new) {
        (Some(standing), Some(new)) if !format!("\n{standing}").ends_with(&format!("\n{new}")) => {
            Some(format!("{standing}\n{new}"))
        }
        _ => standing.or(new).map(str::to_owned),
    }
}
