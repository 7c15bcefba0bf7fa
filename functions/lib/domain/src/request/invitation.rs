//! Whether the client has been asked at all, at the address that the request has now.

use jiff::Timestamp;

use super::{Mail, MailState, Purpose, Request};

impl Request {
    /// Until they have, a reminder would be the first that they heard of it.
    pub(super) fn has_been_asked(&self) -> bool {
        let latest = self
            .mails
            .iter()
            .rposition(|mail| mail.purpose == Purpose::Invitation)
            .unwrap_or_default();
        let has_asked = |mail: &Mail| mail.purpose.lists_what_to_do() && mail.may_have_arrived();
        self.link.opened_at.is_some() || self.mails[latest..].iter().any(has_asked)
    }

    /// It says all that the client has to do, so it takes the place of Sheaf's own mails that have not gone.
    pub(super) fn invite_again(&mut self, now: Timestamp) {
        let is_replaced = |purpose: &Purpose| {
            purpose.lists_what_to_do() && !matches!(purpose, Purpose::Note { .. })
        };
        self.drop_queued(is_replaced);
        for mail in self
            .mails
            .iter_mut()
            .filter(|mail| is_replaced(&mail.purpose) && mail.needs_decision())
        {
            mail.dismissed = true;
        }
        self.queue(Purpose::Invitation, now);
        if self.letter(&Purpose::Invitation, now).is_none() {
            self.drop_queued(is_replaced);
        }
    }

    pub(super) fn drop_queued(&mut self, is_needless: impl Fn(&Purpose) -> bool) {
        let queued = self
            .mails
            .iter()
            .filter(|mail| mail.due().is_some() && is_needless(&mail.purpose));
        for no in queued.map(|mail| mail.no).collect::<Vec<_>>() {
            self.enter(no, MailState::Dropped);
        }
    }
}
