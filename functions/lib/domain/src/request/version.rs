//! The parts of a request that a member decides on, and whether one is still as they saw it.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{File, Person, Request};
use crate::{
    event::Event,
    ids::{FileId, ItemId, PersonNo},
    spec::Wanted,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestPart {
    File(FileId),
    Item(ItemId),
    /// Which items there are, in their order.
    Items,
    Link(PersonNo),
    Deadline,
    Cadence,
    Stop(PersonNo),
    Address(PersonNo),
    /// What has been said with a person about an item.
    Conversation(ItemId, PersonNo),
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
        let of_person = |no, version: fn(&Person) -> String| {
            self.people.get(no).map(version).unwrap_or_default()
        };
        match part {
            RequestPart::File(id) => self.file(id).map(File::version).unwrap_or_default(),
            RequestPart::Item(id) => {
                let Ok(document) = self.item(id) else {
                    return String::new();
                };
                let files = self
                    .files_of(id)
                    .map(|file| file.judged_at().unwrap_or(file.filed_at));
                let latest = files
                    .chain(document.asked_again.as_ref().map(|asked| asked.at))
                    .chain(self.answer_to(id).map(|answer| answer.at))
                    .max();
                let Wanted {
                    title,
                    description,
                    required,
                    covers,
                    only_if,
                    section,
                    ..
                } = &document.wanted;
                let wording = fingerprint(&(
                    title,
                    description,
                    required,
                    covers.map(|covers| covers.to_string()),
                    only_if,
                    section,
                ));
                format!(
                    "{}-{}-{wording}",
                    self.status_of(document).name(),
                    latest.unwrap_or_default().as_nanosecond()
                )
            }
            RequestPart::Items => fingerprint(
                &self
                    .items
                    .iter()
                    .map(|document| document.id.0)
                    .collect::<Vec<_>>(),
            ),
            RequestPart::Link(no) => {
                of_person(no, |person| fingerprint(&(person.link.nonce >> 32)))
            }
            RequestPart::Deadline => self.deadline.to_string(),
            RequestPart::Cadence => self.cadence().in_words(),
            RequestPart::Stop(no) => {
                of_person(no, |person| person.has_stopped_reminders().to_string())
            }
            RequestPart::Address(no) => of_person(no, |person| person.recipient.email.to_string()),
            RequestPart::Conversation(item, person) => {
                self.conversation(item, person).count().to_string()
            }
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
            | Event::PagesSorted {
                source_id: file_id, ..
            }
            | Event::FileWithdrawn { file_id }
            | Event::FilePutBack { file_id } => {
                part == RequestPart::File(file_id)
                    || self
                        .held_file(file_id)
                        .is_ok_and(|file| Some(part) == file.document.map(RequestPart::Item))
            }
            Event::DocumentUnavailable { document_id }
            | Event::DocumentWaived { document_id }
            | Event::DocumentReceivedElsewhere { document_id }
            | Event::DocumentEdited { document_id }
            | Event::DocumentReset { document_id } => part == RequestPart::Item(document_id),
            Event::DocumentsAskedAgain { ref document_ids } => {
                document_ids.iter().any(|&id| part == RequestPart::Item(id))
            }
            Event::DocumentAdded { .. } => part == RequestPart::Items,
            Event::DocumentRemoved { document_id } => {
                part == RequestPart::Items || part == RequestPart::Item(document_id)
            }
            Event::ItemsReordered => part == RequestPart::Items,
            Event::QuestionAnswered { question_id } | Event::AnswerCleared { question_id } => {
                part == RequestPart::Item(question_id)
            }
            Event::MessageReceived { item_id } | Event::MessageWritten { item_id, .. } => {
                matches!(part, RequestPart::Conversation(item, _) if item == item_id)
            }
            Event::LinkReplaced { person } => part == RequestPart::Link(person),
            Event::LinkRenewed => matches!(part, RequestPart::Link(_)),
            Event::DeadlineMoved { .. } => part == RequestPart::Deadline,
            Event::CadenceChanged => part == RequestPart::Cadence,
            Event::RemindersStopped { person } | Event::RemindersResumed { person } => {
                part == RequestPart::Stop(person)
            }
            Event::AddressCorrected { person } => part == RequestPart::Address(person),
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
