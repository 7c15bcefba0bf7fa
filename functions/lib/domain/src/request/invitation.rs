//! Whether a person has been asked at all, at the address that the request has for them now.

use jiff::Timestamp;

use super::{Mail, MailState, Purpose, Request};
use crate::ids::{MailNo, PersonNo};

impl Request {
    /// Until they have, a reminder would be the first that they heard of it.
    pub(super) fn has_been_asked(&self, person: PersonNo) -> bool {
        let latest = self.last_invitation(person);
        let has_asked = |mail: &Mail| {
            Some(mail.no) >= latest && mail.purpose.lists_what_to_do() && mail.may_have_arrived()
        };
        self.people[person].link.opened_at.is_some() || self.mails_of(person).any(has_asked)
    }

    pub(super) fn last_invitation(&self, person: PersonNo) -> Option<MailNo> {
        let last = self
            .mails_of(person)
            .rfind(|mail| mail.purpose == Purpose::Invitation);
        last.map(|mail| mail.no)
    }

    /// It says all that the person has to do, so it takes the place of Sheaf's own mails that have not gone.
    pub(super) fn invite_again(&mut self, person: PersonNo, now: Timestamp) {
        let is_replaced = |purpose: &Purpose| {
            purpose.lists_what_to_do() && !matches!(purpose, Purpose::Note { .. })
        };
        self.drop_queued(person, is_replaced);
        for mail in self.mails.iter_mut().filter(|mail| mail.person == person) {
            mail.dismissed |= is_replaced(&mail.purpose) && mail.needs_decision();
        }
        self.queue(person, Purpose::Invitation, now);
        if self.letter(person, &Purpose::Invitation, now).is_none() {
            self.drop_queued(person, is_replaced);
        }
    }

    pub(super) fn drop_queued(&mut self, person: PersonNo, is_needless: impl Fn(&Purpose) -> bool) {
        let queued = self
            .mails_of(person)
            .filter(|mail| mail.due().is_some() && is_needless(&mail.purpose));
        for no in queued.map(|mail| mail.no).collect::<Vec<_>>() {
            self.enter(no, MailState::Dropped);
        }
    }
}
