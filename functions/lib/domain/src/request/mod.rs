//! A request that has been sent: what it asks of whom, and all that has happened to it.
//!
//! Each operation changes the request and notes its events. [`Request::settle`] then draws the
//! consequences, so no operation has to remember completion or the next reminder.

mod advice;
mod agency;
mod answer;
mod conversation;
mod correction;
mod delivery;
mod editing;
mod file;
mod firm_letters;
mod forgetting;
mod invitation;
mod item;
mod letters;
mod lifecycle;
mod link;
mod mail;
mod note;
mod notice;
mod origin;
mod pages;
mod people;
mod reminders;
mod removal;
mod renewal;
mod schedule;
mod signing;
mod sorting;
mod stop;
mod summary;
mod upload;
mod verdict;
mod version;

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

pub use self::{
    agency::{About, ApprovalRef, FollowUp},
    answer::GivenAnswer,
    conversation::{Author, ItemMessage, MAX_MESSAGES},
    correction::{Correction, Need},
    delivery::{Attempt, Delivery},
    editing::Direction,
    file::{Check, Content, File, FileStatus, Inspection, Review, Uploader},
    forgetting::Forgotten,
    item::{AskedAgain, Closure, Excuse, Item, ItemStatus, in_numbers},
    link::{Link, LinkNonce},
    mail::{Hold, MAX_MAILS, Mail, MailDecision, MailState, Purpose, Undeliverable},
    note::{InternalNote, MAX_NOTES},
    notice::Tell,
    origin::Origin,
    pages::{Arrangement, MAX_PAGES, Page},
    people::{Enrolment, People, Person},
    reminders::{NoReminders, Reminders},
    renewal::Renewal,
    signing::{Mark, Signature},
    sorting::{MAX_PARTS, Part, Sorting, Stage},
    stop::{IfStopped, StoppedBy},
    summary::{Attention, Category, Summary},
    upload::{MAX_FILES, Upload},
    verdict::VerdictTerms,
    version::RequestPart,
};
use crate::{
    attachment::Attachment,
    email::Address,
    event::Event,
    hours::WorkingHours,
    ids::{AttachmentId, BulkId, ItemId, MailNo, PersonNo, RequestId},
    spec::{self, PersonSpec, RequestSpec, Sender},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub id: RequestId,
    pub sender: Sender,
    #[serde(flatten)]
    pub people: People,
    pub title: Option<String>,
    pub message: Option<String>,
    pub deadline: Date,
    #[serde(rename = "documents")]
    pub items: Vec<Item>,
    pub cc: BTreeSet<Address>,
    pub bcc: BTreeSet<Address>,
    pub attachments: Vec<Attachment>,
    /// Those of them that came as forms to sign. They stay hidden from others even once their items have gone.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    forms: BTreeSet<AttachmentId>,
    #[serde(rename = "warrant")]
    pub approval_ref: Option<ApprovalRef>,
    /// The bulk send or batch that it went out in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bulk: Option<BulkId>,
    pub sent_at: Timestamp,
    pub updated_at: Timestamp,
    pub completed_at: Option<Timestamp>,
    pub cancelled_at: Option<Timestamp>,
    /// No new mail takes this number or a lower one, even where an erased person's have gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_erased_mail: Option<MailNo>,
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
    pub answers: Vec<GivenAnswer>,
    /// Oldest first, as are the notes.
    #[serde(skip)]
    pub messages: Vec<ItemMessage>,
    #[serde(skip)]
    pub notes: Vec<InternalNote>,
    #[serde(skip)]
    pub arrangements: Vec<Arrangement>,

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
        spec: RequestSpec,
        mut enrol: impl FnMut(&PersonSpec) -> Enrolment,
        mut new_id: impl FnMut() -> ItemId,
        now: Timestamp,
    ) -> Self {
        let person = |(no, person): (PersonNo, PersonSpec)| {
            let given = enrol(&person);
            Person::new(no, person, given, &spec.cadence, now)
        };
        let mut people: Vec<_> = PersonNo::all().zip(spec.everyone()).map(person).collect();
        let forms = spec.items.iter().filter_map(|it| it.to_sign).collect();
        let items = spec
            .items
            .into_iter()
            .map(|wanted| Item::new(new_id(), wanted));
        let mut request = Self {
            id,
            sender: spec.sender,
            people: People::new(people.remove(0), people),
            title: spec.title,
            message: spec.message,
            deadline: spec.deadline,
            items: items.collect(),
            cc: spec.cc,
            bcc: spec.bcc,
            attachments: spec.attachments,
            forms,
            approval_ref: None,
            bulk: None,
            sent_at: now,
            updated_at: now,
            completed_at: None,
            cancelled_at: None,
            last_erased_mail: None,
            last_moment: Some(now),
            wake_at: None,
            files: Vec::new(),
            removed: Vec::new(),
            uploads: Vec::new(),
            mails: Vec::new(),
            answers: Vec::new(),
            messages: Vec::new(),
            notes: Vec::new(),
            arrangements: Vec::new(),
            events: vec![Event::RequestSent],
        };
        for no in request.people.numbers() {
            request.queue(no, Purpose::Invitation, now);
        }
        for to in request.cc.union(&request.bcc).cloned().collect::<Vec<_>>() {
            request.queue(PersonNo::FIRST, Purpose::Copy { to }, now);
        }
        request
    }

    /// What the request asks today. Its people are numbered afresh, in case one has been erased.
    pub fn spec(&self) -> RequestSpec {
        let first = self.people.first();
        let renumbered = |item: &Item| {
            let mut numbers = PersonNo::all().zip(self.people.iter());
            let owner = numbers.find(|(_, person)| Some(person.no) == item.wanted.person);
            spec::Wanted {
                person: owner.map(|(no, _)| no),
                ..item.wanted.clone()
            }
        };
        RequestSpec {
            sender: self.sender.clone(),
            recipient: first.recipient.clone(),
            title: self.title.clone(),
            message: self.message.clone(),
            deadline: self.deadline,
            items: self.items.iter().map(renumbered).collect(),
            cadence: first.reminders.cadence.clone(),
            hours: first.hours.clone(),
            language: first.language,
            cc: self.cc.clone(),
            bcc: self.bcc.clone(),
            attachments: self.attachments.clone(),
            role: first.role.clone(),
            people: self.people.others().iter().map(Person::spec).collect(),
        }
    }

    /// The clock that the request's own dates go by, which is its recipient's.
    pub fn hours(&self) -> &WorkingHours {
        &self.people.first().hours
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
            self.items.iter().map(|item| &item.wanted),
        )
    }

    /// Draws the consequences of what changed since `before`, and hands over the events to audit.
    pub fn settle(&mut self, before: Option<&Self>, now: Timestamp) -> Vec<Event> {
        self.settle_completion(now);
        for no in self.people.numbers() {
            let was_quiet =
                before.is_some_and(|before| before.chasing(&before.people[no]).is_err());
            if was_quiet && self.chasing(&self.people[no]).is_ok() {
                self.forget_missed_reminders(no, now);
            }
            self.settle_notice(no, before, now);
            self.undo_needless_restart(no, now);
        }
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

    fn record(&mut self, event: Event) {
        self.events.push(event);
    }
}
