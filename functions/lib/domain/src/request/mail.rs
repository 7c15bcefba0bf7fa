//! Each mail's way from queued to sent. No step sends one twice.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{FollowUp, Request};
use crate::{
    email::Address,
    event::Event,
    ids::{ApprovalId, DocumentId, FileId, MailNo},
    letter::Letter,
    objection::Objection,
};

pub const MAX_MAILS: usize = 300;
/// The same mail again within this time is taken for a second press of the button.
const JUST_NOW: SignedDuration = SignedDuration::from_mins(30);
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(15);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_hours(1);
/// With the waits above, about three days of trying.
const MAX_ATTEMPTS: u32 = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mail {
    pub no: MailNo,
    pub purpose: Purpose,
    pub state: MailState,
    pub queued_at: Timestamp,
    attempts: u32,
    /// A member has dealt with its failure or unknown outcome.
    pub dismissed: bool,
    /// The approval of an agent's reminder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompted_by: Option<ApprovalId>,
    /// The corrections that it was the first to tell, once an attempt has begun.
    #[serde(default)]
    pub(super) carried: Option<Vec<Timestamp>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Invitation,
    Reminder {
        scheduled: bool,
    },
    Note {
        text: String,
    },
    ActionNeeded {
        files: Vec<FileId>,
        documents: Vec<DocumentId>,
    },
    NewLink,
    Code,
    /// An agent's message, with the digest that it was approved under.
    FollowUp {
        message: Box<FollowUp>,
        approval: ApprovalId,
        digest: String,
    },
    /// To someone in Cc or Bcc.
    Copy {
        to: Address,
    },
    // These go to the professional.
    News {
        since: Timestamp,
        until: Timestamp,
    },
    RanOut,
    Undeliverable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MailState {
    Queued {
        due: Timestamp,
        hold: Option<Hold>,
    },
    Sending,
    Sent {
        at: Timestamp,
        provider_id: Option<String>,
    },
    /// Written to the mail folder, because no mail server is set.
    Kept {
        at: Timestamp,
    },
    /// The provider may or may not have taken it. Its events settle that, or a member does.
    Unknown,
    Failed {
        reason: String,
    },
    Undeliverable(Undeliverable),
    /// There was nothing left to say by the time that it could go.
    Dropped,
}

/// Why a mail is waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Provider,
    DailyLimit,
    WorkingHours,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undeliverable {
    Bounce,
    Complaint,
}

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

impl MailState {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Queued { .. } => "queued",
            Self::Sending => "sending",
            Self::Sent { .. } => "sent",
            Self::Kept { .. } => "kept",
            Self::Unknown => "unknown",
            Self::Failed { .. } => "failed",
            Self::Undeliverable(_) => "undeliverable",
            Self::Dropped => "dropped",
        }
    }
}

impl Purpose {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Invitation => "invitation",
            Self::Reminder { .. } => "reminder",
            Self::Note { .. } => "note",
            Self::ActionNeeded { .. } => "action_needed",
            Self::NewLink => "new_link",
            Self::Code => "code",
            Self::FollowUp { .. } => "follow_up",
            Self::Copy { .. } => "copy",
            Self::News { .. } => "news",
            Self::RanOut => "ran_out",
            Self::Undeliverable => "undeliverable",
        }
    }

    /// Whether it is written, as it goes, with all that the client has to do.
    pub(super) fn lists_what_to_do(&self) -> bool {
        matches!(
            self,
            Self::Invitation
                | Self::Reminder { .. }
                | Self::Note { .. }
                | Self::ActionNeeded { .. }
                | Self::NewLink
        )
    }

    pub fn is_for_client(&self) -> bool {
        !matches!(self, Self::Copy { .. } | Self::News { .. } | Self::RanOut | Self::Undeliverable)
    }
}

impl Mail {
    /// When it may go, if it is still to.
    pub fn due(&self) -> Option<Timestamp> {
        match self.state {
            MailState::Queued { due, .. } => Some(due),
            _ => None,
        }
    }

    pub fn sent_at(&self) -> Option<Timestamp> {
        match self.state {
            MailState::Sent { at, .. } | MailState::Kept { at } => Some(at),
            _ => None,
        }
    }

    pub(super) fn is_on_its_way(&self) -> bool {
        matches!(self.state, MailState::Queued { .. } | MailState::Sending)
    }

    pub fn may_have_arrived(&self) -> bool {
        self.sent_at().is_some() || matches!(self.state, MailState::Sending | MailState::Unknown)
    }

    pub fn needs_decision(&self) -> bool {
        !self.dismissed && matches!(self.state, MailState::Unknown | MailState::Failed { .. })
    }
}

impl Request {
    pub fn mail(&self, no: MailNo) -> Result<&Mail, Objection> {
        self.mails.iter().find(|mail| mail.no == no).ok_or(Objection::NoSuchPart)
    }

    pub fn addressee<'a>(&'a self, purpose: &'a Purpose) -> &'a Address {
        match purpose {
            Purpose::Copy { to } => to,
            _ if purpose.is_for_client() => &self.recipient.email,
            _ => &self.sender.reply_to,
        }
    }

    /// Decides whether a mail goes now. If so it is marked as sending, which must be stored before it goes.
    pub fn begin_attempt(
        &mut self,
        no: MailNo,
        attempt: Attempt,
        now: Timestamp,
    ) -> Result<Option<Letter>, Objection> {
        let mail = self.mail(no)?.clone();
        match mail.state {
            MailState::Queued { due, .. } if due <= now => {}
            // Whoever began the last attempt died before recording its end.
            MailState::Sending => return self.finish_attempt(no, Delivery::Unknown, now).map(|()| None),
            _ => return Ok(None),
        }
        let next_open = self.hours.next_open(now);
        let letter = self.letter(&mail.purpose, now);
        match (&letter, attempt.suppressed, attempt.over_limit_until) {
            (None, ..) => self.enter(no, MailState::Dropped),
            _ if attempt.is_altered => {
                self.enter(no, MailState::Failed { reason: "It is not what was approved.".to_owned() })
            }
            (_, Some(cause), _) => self.mark_undeliverable(no, cause, now)?,
            (_, _, Some(due)) => self.enter(no, MailState::Queued { due, hold: Some(Hold::DailyLimit) }),
            _ if mail.purpose == (Purpose::Reminder { scheduled: true }) && next_open > now => {
                self.enter(no, MailState::Queued { due: next_open, hold: Some(Hold::WorkingHours) });
            }
            _ => {
                if mail.purpose.is_for_client() {
                    self.link.mailed_at = now;
                }
                self.record_what_it_carries(no);
                self.enter(no, MailState::Sending);
                return Ok(letter);
            }
        }
        Ok(None)
    }

    /// Shows that a mail is waiting because all mail is paused.
    pub fn hold_mail(&mut self, no: MailNo) -> Result<(), Objection> {
        if let MailState::Queued { due, hold } = self.mail(no)?.state
            && hold != Some(Hold::Provider)
        {
            self.enter(no, MailState::Queued { due, hold: Some(Hold::Provider) });
        }
        Ok(())
    }

    /// Drops a notice that one mail about the whole bulk send will cover. Says whether it was still to go.
    pub fn gather_mail(&mut self, no: MailNo) -> Result<bool, Objection> {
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
    ) -> Result<(), Objection> {
        let mail = self.mail(no)?.clone();
        let state = match (&mail.state, delivery) {
            (MailState::Sending | MailState::Unknown, Delivery::Accepted { provider_id }) => {
                MailState::Sent { at: now, provider_id }
            }
            (MailState::Sending | MailState::Unknown, Delivery::Kept) => MailState::Kept { at: now },
            (MailState::Sending, Delivery::Unknown) => MailState::Unknown,
            // A member who has decided on it meanwhile may have sent it again.
            (MailState::Sending | MailState::Unknown, Delivery::Paused { .. }) if !mail.dismissed => {
                self.forget_attempt(no);
                MailState::Queued { due: now, hold: Some(Hold::Provider) }
            }
            (MailState::Sending | MailState::Unknown, Delivery::Bounced { .. })
                if mail.purpose.is_for_client() =>
            {
                return self.mark_undeliverable(no, Undeliverable::Bounce, now);
            }
            (MailState::Sending, Delivery::Deferred { .. }) if mail.attempts < MAX_ATTEMPTS => {
                let wait = (FIRST_RETRY * (1 << (mail.attempts - 1).min(10))).min(LONGEST_RETRY);
                MailState::Queued { due: now + wait, hold: Some(Hold::Provider) }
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
    ) -> Result<(), Objection> {
        let mail = self.mail(no)?;
        if matches!(mail.state, MailState::Undeliverable(_)) {
            return Ok(());
        }
        let last_invitation = self.mails.iter().rfind(|mail| mail.purpose == Purpose::Invitation);
        let is_present_address = last_invitation.is_none_or(|invitation| invitation.no <= no);
        let stops_mail = mail.purpose.is_for_client() && is_present_address && self.undeliverable.is_none();
        self.enter(no, MailState::Undeliverable(cause));
        if stops_mail {
            self.undeliverable = Some(cause);
            self.queue(Purpose::Undeliverable, now);
        }
        Ok(())
    }

    /// After a restore from a backup: whatever has fallen due may have gone already, so a member decides on it.
    pub fn doubt_outstanding_mail(&mut self, now: Timestamp) {
        self.tend(now);
        if self.has_missed_reminder(now) {
            self.queue_reminder(true, now);
        }
        for mail in self.mails.clone() {
            match mail.state {
                MailState::Queued { due, .. } if due > now => {}
                MailState::Queued { .. } if self.letter(&mail.purpose, now).is_none() => {
                    self.enter(mail.no, MailState::Dropped)
                }
                MailState::Queued { .. } | MailState::Sending => self.enter(mail.no, MailState::Unknown),
                _ => {}
            }
        }
    }

    /// A member's decision on a mail that failed or may not have gone.
    pub fn decide_mail(&mut self, no: MailNo, send_again: bool, now: Timestamp) -> Result<(), Objection> {
        let mail = self.mail(no)?.clone();
        if !mail.needs_decision() {
            return Err(Objection::MailSettled);
        }
        if send_again {
            self.ensure_can_write()?;
            if matches!(mail.purpose, Purpose::Reminder { .. }) {
                self.ensure_client_allows_reminders()?;
            }
            self.forget_what_it_carried(no);
            self.queue(mail.purpose, now);
        }
        self.mails.iter_mut().filter(|mail| mail.no == no).for_each(|mail| mail.dismissed = true);
        self.note(Event::MailDismissed { mail: no });
        Ok(())
    }

    pub(super) fn queue(&mut self, purpose: Purpose, now: Timestamp) {
        let no = self.mails.last().map_or(1, |last| last.no + 1);
        let state = MailState::Queued { due: now, hold: None };
        self.mails.push(Mail {
            no,
            purpose,
            state,
            queued_at: now,
            attempts: 0,
            dismissed: false,
            prompted_by: None,
            carried: None,
        });
        self.note(Event::MailQueued { mail: no });
    }

    pub(super) fn has_just_sent(&self, is_same: impl Fn(&Purpose) -> bool, now: Timestamp) -> bool {
        let is_recent =
            |mail: &Mail| now.duration_since(mail.sent_at().unwrap_or(mail.queued_at)).abs() < JUST_NOW;
        self.mails.iter().any(|mail| is_same(&mail.purpose) && mail.may_have_arrived() && is_recent(mail))
    }

    pub(super) fn ensure_can_write(&self) -> Result<(), Objection> {
        self.ensure_not_cancelled()?;
        match self.undeliverable {
            Some(_) => Err(Objection::Undeliverable),
            None if self.mails.len() >= MAX_MAILS => Err(Objection::TooManyMails),
            None => Ok(()),
        }
    }

    /// The sender's trouble uses up none of a mail's attempts.
    fn forget_attempt(&mut self, no: MailNo) {
        if let Some(mail) = self.mails.iter_mut().find(|mail| mail.no == no) {
            mail.attempts = mail.attempts.saturating_sub(1);
        }
    }

    pub(super) fn enter(&mut self, no: MailNo, state: MailState) {
        let approval_id = self.mail(no).ok().and_then(|mail| self.approval_of(mail));
        self.note(match &state {
            MailState::Queued { due, .. } => Event::MailHeld { mail: no, until: *due },
            MailState::Sending => Event::MailAttempted { mail: no },
            MailState::Sent { provider_id, .. } => {
                Event::MailSent { mail: no, provider_id: provider_id.clone(), approval_id }
            }
            MailState::Kept { .. } => Event::MailKept { mail: no },
            MailState::Unknown => Event::MailUnknown { mail: no },
            MailState::Failed { .. } => Event::MailFailed { mail: no },
            MailState::Undeliverable(cause) => Event::MailUndeliverable { mail: no, cause: *cause },
            MailState::Dropped => Event::MailDropped { mail: no },
        });
        if let Some(mail) = self.mails.iter_mut().find(|mail| mail.no == no) {
            mail.attempts += u32::from(state == MailState::Sending);
            mail.state = state;
        }
    }
}
