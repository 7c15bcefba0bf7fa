//! Changes to a request as a whole.

use jiff::{Timestamp, civil::Date};

use super::{Link, LinkNonce, Purpose, Request, Status};
use crate::{
    email::Address,
    event::Event,
    ids::{ClientId, ItemId, PersonNo},
    violation::Violation,
    workspace::Member,
};

impl Request {
    pub fn cancel(&mut self, now: Timestamp) {
        if self.cancelled_at.is_none() {
            self.cancelled_at = Some(now);
            self.people
                .iter_mut()
                .for_each(|person| person.notice_due = None);
            self.record(Event::RequestCancelled);
        }
    }

    /// Takes up a cancelled request, or asks again for documents of a complete one: all needed, if none is named.
    pub fn reopen(
        &mut self,
        documents: &[ItemId],
        note: Option<&str>,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let mut documents = documents.to_vec();
        match self.status() {
            Status::Open => return Err(Violation::AlreadyOpen),
            Status::Cancelled => {
                self.cancelled_at = None;
                self.record(Event::RequestReopened);
                for no in self.people.numbers() {
                    self.people[no].link.mailed_at = now;
                    self.restart_reminders(no, now);
                }
            }
            Status::Complete if documents.is_empty() => {
                documents.extend(self.needed().map(|document| document.id))
            }
            Status::Complete => {}
        }
        self.ask_again(&documents, note, now)
    }

    pub fn move_deadline(&mut self, deadline: Date, now: Timestamp) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if std::mem::replace(&mut self.deadline, deadline) != deadline {
            for no in self.people.numbers() {
                self.forget_missed_reminders(no, now);
            }
            self.record(Event::DeadlineMoved { deadline });
        }
        Ok(())
    }

    /// From now on, news and replies go to this member, and mail is signed by them.
    pub fn assign(&mut self, to: &Member) {
        if self.sender.member != to.id {
            (self.sender.member, self.sender.name, self.sender.reply_to) =
                (to.id, to.name.clone(), to.email.clone());
            self.record(Event::RequestAssigned { member_id: to.id });
        }
    }

    /// To one person, or to everyone whom mail reaches.
    pub fn write_to_client(
        &mut self,
        whom: Option<PersonNo>,
        text: String,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let note = Purpose::Note { text };
        self.for_any_of(self.people.chosen(whom)?, |request, no| {
            request.ensure_can_write(no)?;
            let is_waiting = request
                .mails_of(no)
                .any(|mail| mail.purpose == note && mail.is_on_its_way());
            if !is_waiting && !request.has_just_sent(no, |purpose| *purpose == note, now) {
                request.queue(no, note.clone(), now);
            }
            Ok(())
        })
    }

    /// Does it for each of them that allows it. If none does, the error is the first one's.
    pub(super) fn for_any_of(
        &mut self,
        people: Vec<PersonNo>,
        mut act: impl FnMut(&mut Self, PersonNo) -> Result<(), Violation>,
    ) -> Result<(), Violation> {
        let outcomes = people.into_iter().map(|no| act(self, no));
        outcomes
            .reduce(|first, next| next.or(first))
            .unwrap_or(Ok(()))
    }

    /// Asks at that address for what is still owed. The link that went to another address stops working.
    ///
    /// Naming the address that the request has does nothing, unless mail to it had stopped.
    pub fn correct_address(
        &mut self,
        no: PersonNo,
        client: ClientId,
        email: Address,
        nonce: LinkNonce,
        now: Timestamp,
    ) {
        let person = &mut self.people[no];
        person.client = client;
        if email != person.recipient.email {
            person.recipient.email = email;
            person.link = Link::new(nonce, now);
        } else if person.undeliverable.is_none() {
            return;
        }
        person.undeliverable = None;
        self.record(Event::AddressCorrected { person: no });
        self.invite_again(no, now);
    }

    pub(super) fn settle_completion(&mut self, now: Timestamp) {
        let is_complete = self.needed().all(|item| self.status_of(item).is_settled());
        match (is_complete, self.completed_at) {
            (true, None) => {
                self.completed_at = Some(now);
                self.record(Event::RequestCompleted);
            }
            (false, Some(_)) => {
                self.completed_at = None;
                self.people
                    .iter_mut()
                    .for_each(|person| person.link.active_at = now);
                self.record(Event::RequestReopened);
            }
            _ => {}
        }
    }

    pub(super) fn ensure_not_cancelled(&self) -> Result<(), Violation> {
        if self.cancelled_at.is_some() {
            Err(Violation::Cancelled)
        } else {
            Ok(())
        }
    }
}
