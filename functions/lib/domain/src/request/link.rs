//! The life of the client's link.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Purpose, Request};
use crate::{event::Event, violation::Violation};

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
    /// When a mail last carried it.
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
    pub fn link_ends_at(&self) -> Timestamp {
        match self.completed_at {
            Some(completed_at) => {
                completed_at.max(self.link.mailed_at) + DAY * DAYS_AFTER_COMPLETION
            }
            None => self.link.active_at.max(self.link.mailed_at) + DAY * IDLE_DAYS,
        }
    }

    /// Lets the holder of a link in, or says why it has ended.
    pub fn admit(&self, nonce: LinkNonce, now: Timestamp) -> Result<(), Violation> {
        if nonce != self.link.nonce {
            return Err(Violation::LinkReplaced);
        }
        self.ensure_not_cancelled()?;
        if now < self.link_ends_at() {
            Ok(())
        } else {
            Err(Violation::LinkExpired)
        }
    }

    /// Notes that a person is on the page, at most once a day.
    pub fn note_visit(&mut self, now: Timestamp) {
        if self.link.opened_at.is_none() || now >= self.link.active_at + DAY {
            self.link.opened_at.get_or_insert(now);
            self.link.active_at = now;
            self.note(Event::LinkOpened);
        }
    }

    pub fn issue_code(&mut self, digits: usize, now: Timestamp) -> Result<(), Violation> {
        self.ensure_can_write()?;
        if self.link.has_fresh_code(digits, now) {
            return Ok(());
        }
        self.link.code_issued_at = Some(now);
        self.link.code_digits = digits;
        self.queue(Purpose::Code, now);
        Ok(())
    }

    /// A code works once.
    pub fn spend_code(&mut self) {
        self.link.code_issued_at = None;
        self.note(Event::CodeAccepted);
    }

    /// Ends the link in every earlier mail, and mails a new one.
    pub fn replace_link(&mut self, nonce: LinkNonce, now: Timestamp) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.note(Event::LinkReplaced);
        self.reissue(nonce, now);
        Ok(())
    }

    /// The expired link stays dead: its holder only causes a new one to go to the address on file.
    pub fn renew_link(
        &mut self,
        expired: LinkNonce,
        nonce: LinkNonce,
        now: Timestamp,
    ) -> Result<(), Violation> {
        match self.admit(expired, now) {
            Err(Violation::LinkExpired) => self.ensure_can_write()?,
            Err(violation) => return Err(violation),
            Ok(()) => return Err(Violation::LinkStillWorks),
        }
        self.note(Event::LinkRenewed);
        self.reissue(nonce, now);
        Ok(())
    }

    fn reissue(&mut self, nonce: LinkNonce, now: Timestamp) {
        self.link = Link {
            opened_at: self.link.opened_at,
            ..Link::new(nonce, now)
        };
        if self.has_been_asked() || self.owed().next().is_none() {
            self.queue(Purpose::NewLink, now);
        } else {
            self.invite_again(now);
        }
    }
}
