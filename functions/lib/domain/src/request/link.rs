//! The life of a person's link.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Person, Purpose, Request};
use crate::{event::Event, ids::PersonNo, violation::Violation};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
const DAYS_AFTER_COMPLETION: i32 = 30;
const IDLE_DAYS: i32 = 90;

/// Tells one link of a request from the next. It opens nothing without the server's signature.
pub type LinkNonce = u64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub nonce: LinkNonce,
    pub opened_at: Option<Timestamp>,
    /// When the client last used it.
    pub(super) active_at: Timestamp,
    /// When a mail last carried it, or a member last copied it.
    pub(super) mailed_at: Timestamp,
    code_issued_at: Option<Timestamp>,
    #[serde(default = "short_code")]
    pub code_digits: usize,
}

fn short_code() -> usize {
    Link::SHORT_CODE
}

impl Link {
    pub const CODE_LIFE: SignedDuration = SignedDuration::from_mins(15);
    pub const SHORT_CODE: usize = 6;
    /// Too long to guess, for when the guesses at short codes are used up.
    pub const LONG_CODE: usize = 12;

    pub(super) fn new(nonce: LinkNonce, now: Timestamp) -> Self {
        Self {
            nonce,
            opened_at: None,
            active_at: now,
            mailed_at: now,
            code_issued_at: None,
            code_digits: Self::SHORT_CODE,
        }
    }

    /// A code that is likely still on its way. Asking again now is a double tap, and a new one would kill it.
    pub fn has_fresh_code(&self, digits: usize, now: Timestamp) -> bool {
        self.code_digits == digits
            && self
                .code_issued_at
                .is_some_and(|issued| now < issued + MINUTE)
    }

    /// When the code that is still good was issued. The code itself is derived from this.
    pub fn code_issued_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.code_issued_at
            .filter(|&issued| now < issued + Self::CODE_LIFE)
    }
}

impl Request {
    pub fn link_ends_at(&self, person: &Person) -> Timestamp {
        let link = &person.link;
        match self.completed_at {
            Some(completed_at) => completed_at.max(link.mailed_at) + DAY * DAYS_AFTER_COMPLETION,
            None => link.active_at.max(link.mailed_at) + DAY * IDLE_DAYS,
        }
    }

    /// Lets the holder of a link in, or says why it has ended.
    pub fn admit(
        &self,
        no: PersonNo,
        nonce: LinkNonce,
        now: Timestamp,
    ) -> Result<&Person, Violation> {
        let person = self.people.get(no)?;
        if nonce != person.link.nonce {
            return Err(Violation::LinkReplaced);
        }
        self.ensure_not_cancelled()?;
        if now < self.link_ends_at(person) {
            Ok(person)
        } else {
            Err(Violation::LinkExpired)
        }
    }

    /// Notes that a person is on the page, at most once a day.
    pub fn note_visit(&mut self, no: PersonNo, now: Timestamp) {
        let link = &mut self.people[no].link;
        if link.opened_at.is_none() || now >= link.active_at + DAY {
            link.opened_at.get_or_insert(now);
            link.active_at = now;
            self.record(Event::LinkOpened);
        }
    }

    pub fn issue_code(
        &mut self,
        no: PersonNo,
        digits: usize,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_can_write(no)?;
        let link = &mut self.people[no].link;
        if link.has_fresh_code(digits, now) {
            return Ok(());
        }
        link.code_issued_at = Some(now);
        link.code_digits = digits;
        self.queue(no, Purpose::Code, now);
        Ok(())
    }

    /// A code works once.
    pub fn spend_code(&mut self, no: PersonNo) {
        self.people[no].link.code_issued_at = None;
        self.record(Event::CodeAccepted);
    }

    /// A member takes the link, to pass it on themselves. It then lasts as if it had been mailed.
    ///
    /// One that has expired stays dead, and `nonce` makes its successor.
    pub fn hand_out_link(
        &mut self,
        no: PersonNo,
        nonce: LinkNonce,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.link_ends_at(self.people.get(no)?) <= now {
            self.people[no].link.nonce = nonce;
        }
        self.people[no].link.mailed_at = now;
        self.record(Event::LinkCopied { person: no });
        Ok(())
    }

    /// Ends the link in every earlier mail, and mails a new one.
    pub fn replace_link(
        &mut self,
        no: PersonNo,
        nonce: LinkNonce,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.people.get(no)?;
        self.record(Event::LinkReplaced { person: no });
        self.reissue(no, nonce, now);
        Ok(())
    }

    /// The expired link stays dead: its holder only causes a new one to go to the address on file.
    pub fn renew_link(
        &mut self,
        no: PersonNo,
        expired: LinkNonce,
        nonce: LinkNonce,
        now: Timestamp,
    ) -> Result<(), Violation> {
        match self.admit(no, expired, now) {
            Err(Violation::LinkExpired) => self.ensure_can_write(no)?,
            Err(violation) => return Err(violation),
            Ok(_) => return Err(Violation::LinkStillWorks),
        }
        self.record(Event::LinkRenewed);
        self.reissue(no, nonce, now);
        Ok(())
    }

    fn reissue(&mut self, no: PersonNo, nonce: LinkNonce, now: Timestamp) {
        let link = &mut self.people[no].link;
        *link = Link {
            opened_at: link.opened_at,
            ..Link::new(nonce, now)
        };
        if self.has_been_asked(no) || !self.owes_anything(no) {
            self.queue(no, Purpose::NewLink, now);
        } else {
            self.invite_again(no, now);
        }
    }
}
