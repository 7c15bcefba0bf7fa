//! The parts of a request that a member decides on, and whether one is still as they saw it.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{File, Request};
use crate::{
    event::Event,
    ids::{DocumentId, FileId},
    spec::Wanted,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestPart {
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
        format!(
            "{}-{}",
            self.status().name(),
            self.judged_at().unwrap_or(self.filed_at).as_nanosecond()
        )
    }
}

impl Request {
    /// It differs whenever the part does. Changes to other parts leave it alone, so colleagues can work side by side.
    pub fn version(&self, part: RequestPart) -> String {
        match part {
            RequestPart::File(id) => self.file(id).map(File::version).unwrap_or_default(),
            RequestPart::Document(id) => {
                let Ok(document) = self.document(id) else {
                    return String::new();
                };
                let files = self
                    .files_of(id)
                    .map(|file| file.judged_at().unwrap_or(file.filed_at));
                let latest = files
                    .chain(document.asked_again.as_ref().map(|asked| asked.at))
                    .max();
                let Wanted {
                    title,
                    description,
                    required,
                    covers,
                } = &document.wanted;
                let wording = fingerprint(&(
                    title,
                    description,
                    required,
                    covers.map(|covers| covers.to_string()),
                ));
                format!(
                    "{}-{}-{wording}",
                    self.status_of(document).name(),
                    latest.unwrap_or_default().as_nanosecond()
                )
            }
            RequestPart::Documents => fingerprint(
                &self
                    .documents
                    .iter()
                    .map(|document| document.id.0)
                    .collect::<Vec<_>>(),
            ),
            RequestPart::Link => fingerprint(&(self.link.nonce >> 32)),
            RequestPart::Deadline => self.deadline.to_string(),
            RequestPart::Cadence => self.reminders.cadence.in_words(),
            RequestPart::Stop => self.is_stopped_by_client().to_string(),
            RequestPart::Address => self.recipient.email.to_string(),
            RequestPart::Assignee => self.sender.member.to_string(),
        }
    }

    /// Whether the event is a change to that part.
    pub fn changes(&self, event: &Event, part: RequestPart) -> bool {
        match *event {
            Event::FileReceived { file_id, .. }
            | Event::FileAccepted { file_id, .. }
            | Event::FileRefused { file_id, .. }
            | Event::VerdictUndone { file_id, .. }
            | Event::FileMoved { file_id, .. }
            | Event::FileWithdrawn { file_id }
            | Event::FilePutBack { file_id } => {
                part == RequestPart::File(file_id)
                    || self
                        .held_file(file_id)
                        .is_ok_and(|file| part == RequestPart::Document(file.document))
            }
            Event::DocumentUnavailable { document_id }
            | Event::DocumentWaived { document_id }
            | Event::DocumentReceivedElsewhere { document_id }
            | Event::DocumentEdited { document_id }
            | Event::DocumentReset { document_id } => part == RequestPart::Document(document_id),
            Event::DocumentsAskedAgain { ref document_ids } => document_ids
                .iter()
                .any(|&id| part == RequestPart::Document(id)),
            Event::DocumentAdded { .. } => part == RequestPart::Documents,
            Event::DocumentRemoved { document_id } => {
                part == RequestPart::Documents || part == RequestPart::Document(document_id)
            }
            Event::LinkReplaced | Event::LinkRenewed => part == RequestPart::Link,
            Event::DeadlineMoved { .. } => part == RequestPart::Deadline,
            Event::CadenceChanged => part == RequestPart::Cadence,
            Event::RemindersStopped | Event::RemindersResumed => part == RequestPart::Stop,
            Event::AddressCorrected => part == RequestPart::Address,
            Event::RequestAssigned { .. } => part == RequestPart::Assignee,
            _ => false,
        }
    }
}

fn fingerprint(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:08x}", hasher.finish() >> 32)
}
