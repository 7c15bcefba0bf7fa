//! Each mail's way from queued to sent. No step sends one twice.

use jiff::{SignedDuration, Timestamp};

use super::reminders::ReminderCause;
use super::{Hold, MailState, Purpose, Request, Undeliverable};
use crate::{ids::MailNo, letter::Letter, violation::Violation};

const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(15);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_hours(1);
/// With the waits above, about three days of trying.
const MAX_ATTEMPTS: u32 = 80;

/// What the workspace knows that bears on sending a mail now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attempt {
    pub suppressed: Option<Undeliverable>,
    /// When the daily limit lifts, if it has been reached.
    pub over_limit_until: Option<Timestamp>,
    /// The mail would not be the one that was approved.
    pub is_altered: bool,
}

/// What the provider said to one attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery {
    Accepted {
        provider_id: Option<String>,
    },
    Kept,
    /// Certainly not taken, and no other mail would be: the trouble is the sender's account, pace or server.
    Paused {
        reason: String,
    },
    /// Certainly not taken, for a passing reason that is this recipient's alone.
    Deferred {
        reason: String,
    },
    /// Certainly not taken, because there is no such address.
    Bounced {
        reason: String,
    },
    /// Certainly not taken, and it never will be.
    Rejected {
        reason: String,
    },
    Unknown,
}

impl Delivery {
    pub fn may_have_gone(&self) -> bool {
        matches!(self, Self::Accepted { .. } | Self::Kept | Self::Unknown)
    }
}

impl Request {
    /// Decides whether a mail goes now. If so it is marked as sending, which must be stored before it goes.
    pub fn begin_attempt(
        &mut self,
        no: MailNo,
        attempt: Attempt,
        now: Timestamp,
    ) -> Result<Option<Letter>, Violation> {
        let mail = self.mail(no)?.clone();
        match mail.state {
            MailState::Queued { due, .. } if due <= now => {}
            // Whoever began the last attempt died before recording its end.
            MailState::Sending => {
                return self
                    .finish_attempt(no, Delivery::Unknown, now)
                    .map(|()| None);
            }
            _ => return Ok(None),
        }
        let next_open = self.people[mail.person].hours.next_open(now);
        let letter = self.letter(mail.person, &mail.purpose, now);
        match (&letter, attempt.suppressed, attempt.over_limit_until) {
            (None, ..) => self.enter(no, MailState::Dropped),
            _ if attempt.is_altered => self.enter(
                no,
                MailState::Failed {
                    reason: "It is not what was approved.".to_owned(),
                },
            ),
            (_, Some(cause), _) => self.mark_undeliverable(no, cause, now)?,
            (_, _, Some(due)) => self.enter(
                no,
                MailState::Queued {
                    due,
                    hold: Some(Hold::DailyLimit),
                },
            ),
            _ if mail.purpose == (Purpose::Reminder { scheduled: true }) && next_open > now => {
                self.enter(
                    no,
                    MailState::Queued {
                        due: next_open,
                        hold: Some(Hold::WorkingHours),
                    },
                );
            }
            _ => {
                if mail.purpose.is_for_client() {
                    self.people[mail.person].link.mailed_at = now;
                }
                self.record_what_it_carries(mail.person, no);
                self.enter(no, MailState::Sending);
                return Ok(letter);
            }
        }
        Ok(None)
    }

    /// Shows that a mail is waiting because all mail is paused.
    pub fn hold_mail(&mut self, no: MailNo) -> Result<(), Violation> {
        if let MailState::Queued { due, hold } = self.mail(no)?.state
            && hold != Some(Hold::Provider)
        {
            self.enter(
                no,
                MailState::Queued {
                    due,
                    hold: Some(Hold::Provider),
                },
            );
        }
        Ok(())
    }

    /// Drops a notice that one mail about the whole bulk send will cover. Says whether it was still to go.
    pub fn gather_mail(&mut self, no: MailNo) -> Result<bool, Violation> {
        let is_queued = self.mail(no)?.due().is_some();
        if is_queued {
            self.enter(no, MailState::Dropped);
        }
        Ok(is_queued)
    }

    /// Records an attempt's result, whether the provider's answer brought it or a later event did.
    pub fn finish_attempt(
        &mut self,
        no: MailNo,
        delivery: Delivery,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let mail = self.mail(no)?.clone();
        let state = match (&mail.state, delivery) {
            (MailState::Sending | MailState::Unknown, Delivery::Accepted { provider_id }) => {
                MailState::Sent {
                    at: now,
                    provider_id,
                }
            }
            (MailState::Sending | MailState::Unknown, Delivery::Kept) => {
                MailState::Kept { at: now }
            }
            (MailState::Sending, Delivery::Unknown) => MailState::Unknown,
            // A member who has decided on it meanwhile may have sent it again.
            (MailState::Sending | MailState::Unknown, Delivery::Paused { .. })
                if !mail.dismissed =>
            {
                self.forget_attempt(no);
                MailState::Queued {
                    due: now,
                    hold: Some(Hold::Provider),
                }
            }
            (MailState::Sending | MailState::Unknown, Delivery::Bounced { .. })
                if mail.purpose.is_for_client() =>
            {
                return self.mark_undeliverable(no, Undeliverable::Bounce, now);
            }
            (MailState::Sending, Delivery::Deferred { .. }) if mail.attempts < MAX_ATTEMPTS => {
                let wait = (FIRST_RETRY * (1 << (mail.attempts - 1).min(10))).min(LONGEST_RETRY);
                MailState::Queued {
                    due: now + wait,
                    hold: Some(Hold::Provider),
                }
            }
            (
                MailState::Sending | MailState::Unknown,
                Delivery::Paused { reason }
                | Delivery::Deferred { reason }
                | Delivery::Bounced { reason }
                | Delivery::Rejected { reason },
            ) => MailState::Failed { reason },
            // The provider took it, and reports later that it could not deliver it.
            (MailState::Sent { .. }, Delivery::Rejected { reason }) => MailState::Failed { reason },
            _ => return Ok(()),
        };
        self.enter(no, state);
        if mail.state == MailState::Sending && self.mail(no)?.may_have_arrived() {
            self.count_reminders_from(&mail, now);
        }
        Ok(())
    }

    /// A bounce or complaint. If the mail was to the client's present address, nothing more goes there.
    pub fn mark_undeliverable(
        &mut self,
        no: MailNo,
        cause: Undeliverable,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let mail = self.mail(no)?;
        if matches!(mail.state, MailState::Undeliverable(_)) {
            return Ok(());
        }
        let person = mail.person;
        let is_present_address = self.last_invitation(person) <= Some(no);
        let stops_mail = mail.purpose.is_for_client()
            && is_present_address
            && self.people[person].undeliverable.is_none();
        self.enter(no, MailState::Undeliverable(cause));
        if stops_mail {
            self.people[person].undeliverable = Some(cause);
            self.queue(person, Purpose::Undeliverable, now);
        }
        Ok(())
    }

    /// After a restore from a backup: whatever has fallen due may have gone already, so a member decides on it.
    pub fn doubt_outstanding_mail(&mut self, now: Timestamp) {
        self.advance(now);
        for no in self.people.numbers() {
            if self.has_missed_reminder(&self.people[no], now) {
                self.queue_reminder(no, ReminderCause::Cadence, now);
            }
        }
        for mail in self.mails.clone() {
            match mail.state {
                MailState::Queued { due, .. } if due > now => {}
                MailState::Queued { .. }
                    if self.letter(mail.person, &mail.purpose, now).is_none() =>
                {
                    self.enter(mail.no, MailState::Dropped)
                }
                MailState::Queued { .. } | MailState::Sending => {
                    self.enter(mail.no, MailState::Unknown)
                }
                _ => {}
            }
        }
    }

    /// The sender's trouble uses up none of a mail's attempts.
    fn forget_attempt(&mut self, no: MailNo) {
        if let Some(mail) = self.mails.iter_mut().find(|mail| mail.no == no) {
            mail.attempts = mail.attempts.saturating_sub(1);
        }
    }
}
