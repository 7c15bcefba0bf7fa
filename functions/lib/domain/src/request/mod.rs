//! A request that has been sent: one spec to one client, and all that has happened to it.
//!
//! Each operation changes the request and notes its events. [`Request::settle`] then draws the
//! consequences, so no operation has to remember completion or the next reminder.

mod advice;
mod agency;
mod correction;
mod delivery;
mod document;
mod file;
mod firm_letters;
mod invitation;
mod letters;
mod lifecycle;
mod link;
mod mail;
mod notice;
mod reminders;
mod removal;
mod schedule;
mod stop;
mod summary;
mod upload;
mod verdict;
mod version;

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

pub use self::{
    agency::{ApprovalRef, FollowUp},
    correction::{Correction, Need},
    delivery::{Attempt, Delivery},
    document::{AskedAgain, Closure, Document, DocumentStatus, Excuse},
    file::{Check, Content, File, FileStatus, Inspection, Review, Uploader},
    link::{Link, LinkNonce},
    mail::{Hold, MAX_MAILS, Mail, MailDecision, MailState, Purpose, Undeliverable},
    notice::Tell,
    reminders::{NoReminders, Reminders},
    stop::{IfStopped, StoppedBy},
    summary::{Attention, Category, Summary},
    upload::{MAX_FILES, Upload},
    verdict::VerdictTerms,
    version::RequestPart,
};
use crate::{
    attachment::Attachment,
    client::Recipient,
    email::Address,
    event::Event,
    hours::WorkingHours,
    ids::{BulkId, ClientId, DocumentId, RequestId},
    language::Language,
    spec::{self, RequestSpec, Sender},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub id: RequestId,
    pub client: ClientId,
    pub sender: Sender,
    pub recipient: Recipient,
    pub title: Option<String>,
    pub message: Option<String>,
    pub deadline: Date,
    pub documents: Vec<Document>,
    pub hours: WorkingHours,
    pub language: Language,
    pub cc: BTreeSet<Address>,
    pub bcc: BTreeSet<Address>,
    pub attachments: Vec<Attachment>,
    #[serde(rename = "warrant")]
    pub approval_ref: Option<ApprovalRef>,
    /// The bulk send or batch that it went out in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bulk: Option<BulkId>,
    pub reminders: Reminders,
    pub link: Link,
    /// Set once mail to the recipient has bounced, or they have complained.
    pub undeliverable: Option<Undeliverable>,
    pub sent_at: Timestamp,
    pub updated_at: Timestamp,
    pub completed_at: Option<Timestamp>,
    pub cancelled_at: Option<Timestamp>,
    /// When the client is told of refusals. The wait gathers several into one mail.
    pub notice_due: Option<Timestamp>,
    news: Option<schedule::News>,
    #[serde(default)]
    last_moment: Option<Timestamp>,
    /// When [`Request::advance`] next has something to do.
    pub wake_at: Option<Timestamp>,

    // These grow without much bound, so the store keeps each element as a record of its own.
    #[serde(skip)]
    pub files: Vec<File>,
    /// Files that the client has taken back. They are kept apart, so that nothing the firm sees can reach them.
    #[serde(skip)]
    pub removed: Vec<File>,
    #[serde(skip)]
    pub uploads: Vec<Upload>,
    #[serde(skip)]
    pub mails: Vec<Mail>,

    #[serde(skip)]
    events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Complete,
    Cancelled,
}

impl Request {
    pub fn send(
        id: RequestId,
        client: ClientId,
        spec: RequestSpec,
        nonce: LinkNonce,
        mut new_id: impl FnMut() -> DocumentId,
        now: Timestamp,
    ) -> Self {
        let mut request = Self {
            id,
            client,
            sender: spec.sender,
            recipient: spec.recipient,
            title: spec.title,
            message: spec.message,
            deadline: spec.deadline,
            documents: spec
                .documents
                .into_iter()
                .map(|wanted| Document::new(new_id(), wanted))
                .collect(),
            reminders: Reminders::new(spec.cadence, spec.hours.date_at(now)),
            hours: spec.hours,
            language: spec.language,
            cc: spec.cc,
            bcc: spec.bcc,
            attachments: spec.attachments,
            approval_ref: None,
            bulk: None,
            link: Link::new(nonce, now),
            undeliverable: None,
            sent_at: now,
            updated_at: now,
            completed_at: None,
            cancelled_at: None,
            notice_due: None,
            news: None,
            last_moment: Some(now),
            wake_at: None,
            files: Vec::new(),
            removed: Vec::new(),
            uploads: Vec::new(),
            mails: Vec::new(),
            events: vec![Event::RequestSent],
        };
        request.queue(Purpose::Invitation, now);
        for to in request.cc.union(&request.bcc).cloned().collect::<Vec<_>>() {
            request.queue(Purpose::Copy { to }, now);
        }
        request
    }

    /// What the request asks today.
    pub fn spec(&self) -> RequestSpec {
        RequestSpec {
            sender: self.sender.clone(),
            recipient: self.recipient.clone(),
            title: self.title.clone(),
            message: self.message.clone(),
            deadline: self.deadline,
            documents: self
                .documents
                .iter()
                .map(|document| document.wanted.clone())
                .collect(),
            cadence: self.reminders.cadence.clone(),
            hours: self.hours.clone(),
            language: self.language,
            cc: self.cc.clone(),
            bcc: self.bcc.clone(),
            attachments: self.attachments.clone(),
        }
    }

    pub fn status(&self) -> Status {
        match (self.cancelled_at, self.completed_at) {
            (Some(_), _) => Status::Cancelled,
            (None, Some(_)) => Status::Complete,
            (None, None) => Status::Open,
        }
    }

    pub fn heading(&self) -> String {
        spec::heading(
            self.title.as_deref(),
            self.documents.iter().map(|document| &document.wanted),
        )
    }

    /// Draws the consequences of what changed since `before`, and hands over the events to audit.
    pub fn settle(&mut self, before: Option<&Self>, now: Timestamp) -> Vec<Event> {
        self.settle_completion(now);
        if before.is_some_and(|before| before.chasing().is_err()) && self.chasing().is_ok() {
            self.forget_missed_reminders(now);
        }
        self.settle_notice(before, now);
        self.undo_needless_restart(now);
        self.wake_at = self.next_due(now);
        if !self.events.is_empty() {
            self.updated_at = now;
        }
        std::mem::take(&mut self.events)
    }

    /// The time of a file, a verdict or a word on a document. Their order decides what answers what, so each is
    /// later than the last even if the clock has stepped back.
    fn next_moment(&mut self, now: Timestamp) -> Timestamp {
        *self.last_moment.insert(self.after_last_moment(now))
    }

    fn after_last_moment(&self, now: Timestamp) -> Timestamp {
        now.max(self.last_moment.unwrap_or(self.updated_at) + SignedDuration::from_nanos(1))
    }

    fn note(&mut self, event: Event) {
        self.events.push(event);
    }
}
