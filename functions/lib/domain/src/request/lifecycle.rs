//! Changes to a request as a whole.

use jiff::{Timestamp, civil::Date};

use super::{Link, LinkNonce, Purpose, Request, Status};
use crate::{
    email::Address,
    event::Event,
    ids::{ClientId, DocumentId},
    violation::Violation,
    workspace::Member,
};

impl Request {
    pub fn cancel(&mut self, now: Timestamp) {
        if self.cancelled_at.is_none() {
            self.cancelled_at = Some(now);
            self.notice_due = None;
            self.note(Event::RequestCancelled);
        }
    }

    /// Takes up a cancelled request, or asks again for documents of a complete one: all needed, if none is named.
    pub fn reopen(
        &mut self,
        documents: &[DocumentId],
        note: Option<&str>,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let mut documents = documents.to_vec();
        match self.status() {
            Status::Open => return Err(Violation::AlreadyOpen),
            Status::Cancelled => {
                self.cancelled_at = None;
                self.link.mailed_at = now;
                self.note(Event::RequestReopened);
                self.restart_reminders(now);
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
            self.forget_missed_reminders(now);
            self.note(Event::DeadlineMoved { deadline });
        }
        Ok(())
    }

    /// From now on, news and replies go to this member, and mail is signed by them.
    pub fn assign(&mut self, to: &Member) {
        if self.sender.member != to.id {
            (self.sender.member, self.sender.name, self.sender.reply_to) =
                (to.id, to.name.clone(), to.email.clone());
            self.note(Event::RequestAssigned { member_id: to.id });
        }
    }

    pub fn write_to_client(&mut self, text: String, now: Timestamp) -> Result<(), Violation> {
        self.ensure_can_write()?;
        let note = Purpose::Note { text };
        let is_waiting = self
            .mails
            .iter()
            .any(|mail| mail.purpose == note && mail.is_on_its_way());
        if !is_waiting && !self.has_just_sent(|purpose| *purpose == note, now) {
            self.queue(note, now);
        }
        Ok(())
    }

    /// Asks at that address for what is still owed. The link that went to another address stops working.
    ///
    /// Naming the address that the request has does nothing, unless mail to it had stopped.
    pub fn correct_address(
        &mut self,
        client: ClientId,
        email: Address,
        nonce: LinkNonce,
        now: Timestamp,
    ) {
        self.client = client;
        if email != self.recipient.email {
            self.recipient.email = email;
            self.link = Link::new(nonce, now);
        } else if self.undeliverable.is_none() {
            return;
        }
        self.undeliverable = None;
        self.note(Event::AddressCorrected);
        self.invite_again(now);
    }

    pub(super) fn settle_completion(&mut self, now: Timestamp) {
        let is_complete = self
            .needed()
            .all(|document| self.status_of(document).is_settled());
        match (is_complete, self.completed_at) {
            (true, None) => {
                self.completed_at = Some(now);
                self.note(Event::RequestCompleted);
            }
            (false, Some(_)) => {
                self.completed_at = None;
                self.link.active_at = now;
                self.note(Event::RequestReopened);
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
