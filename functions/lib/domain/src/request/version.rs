//! The parts of a request that a member decides on, and whether one is still as they saw it.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{File, Request};
use crate::{
    ask::Wanted,
    event::Event,
    ids::{DocumentId, FileId},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    File(FileId),
    Document(DocumentId),
    /// Which documents there are.
    Documents,
    Link,
    Deadline,
    Cadence,
    Stop,
    Address,
    Assignee,
}

impl File {
    pub fn version(&self) -> String {
        format!("{}-{}", self.status().name(), self.judged_at().unwrap_or(self.filed_at).as_nanosecond())
    }
}

impl Request {
    /// It differs whenever the part does. Changes to other parts leave it alone, so colleagues can work side by side.
    pub fn version(&self, part: Part) -> String {
        match part {
            Part::File(id) => self.file(id).map(File::version).unwrap_or_default(),
            Part::Document(id) => {
                let Ok(document) = self.document(id) else { return String::new() };
                let files = self.files_of(id).map(|file| file.judged_at().unwrap_or(file.filed_at));
                let latest = files.chain(document.asked_again.as_ref().map(|asked| asked.at)).max();
                let Wanted { title, description, required } = &document.wanted;
                let wording = fingerprint(&(title, description, required));
                format!(
                    "{}-{}-{wording}",
                    self.status_of(document).name(),
                    latest.unwrap_or_default().as_nanosecond()
                )
            }
            Part::Documents => {
                fingerprint(&self.documents.iter().map(|document| document.id.0).collect::<Vec<_>>())
            }
            Part::Link => fingerprint(&(self.link.nonce >> 32)),
            Part::Deadline => self.deadline.to_string(),
            Part::Cadence => self.reminders.cadence.in_words(),
            Part::Stop => self.is_stopped_by_client().to_string(),
            Part::Address => self.recipient.email.to_string(),
            Part::Assignee => self.sender.member.to_string(),
        }
    }

    /// Whether the event is a change to that part.
    pub fn changes(&self, event: &Event, part: Part) -> bool {
        match *event {
            Event::FileReceived { file_id, .. }
            | Event::FileAccepted { file_id, .. }
            | Event::FileRefused { file_id, .. }
            | Event::VerdictUndone { file_id, .. }
            | Event::FileMoved { file_id, .. }
            | Event::FileWithdrawn { file_id }
            | Event::FilePutBack { file_id } => {
                part == Part::File(file_id)
                    || self.held_file(file_id).is_ok_and(|file| part == Part::Document(file.document))
            }
            Event::DocumentUnavailable { document_id }
            | Event::DocumentWaived { document_id }
            | Event::DocumentReceivedElsewhere { document_id }
            | Event::DocumentEdited { document_id }
            | Event::DocumentReset { document_id } => part == Part::Document(document_id),
            Event::DocumentsAskedAgain { ref document_ids } => {
                document_ids.iter().any(|&id| part == Part::Document(id))
            }
            Event::DocumentAdded { .. } => part == Part::Documents,
            Event::DocumentRemoved { document_id } => {
                part == Part::Documents || part == Part::Document(document_id)
            }
            Event::LinkReplaced | Event::LinkRenewed => part == Part::Link,
            Event::DeadlineMoved { .. } => part == Part::Deadline,
            Event::CadenceChanged => part == Part::Cadence,
            Event::RemindersStopped | Event::RemindersResumed => part == Part::Stop,
            Event::AddressCorrected => part == Part::Address,
            Event::RequestAssigned { .. } => part == Part::Assignee,
            _ => false,
        }
    }
}

fn fingerprint(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:08x}", hasher.finish() >> 32)
}
