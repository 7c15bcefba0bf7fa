//! A request's mails: what each is for, and where it stands.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{FollowUp, Request};
use crate::{
    email::Address,
    event::Event,
    ids::{ApprovalId, FileId, ItemId, MailNo, PersonNo},
    violation::Violation,
};

pub const MAX_MAILS: usize = 300;
/// The same mail again within this time is taken for a second press of the button.
const JUST_NOW: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mail {
    pub no: MailNo,
    /// Whom it goes to or, if it goes to someone else, whom it is about.
    #[serde(default, skip_serializing_if = "PersonNo::is_first")]
    pub person: PersonNo,
    pub purpose: Purpose,
    pub state: MailState,
    pub queued_at: Timestamp,
    pub(super) attempts: u32,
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
        documents: Vec<ItemId>,
    },
    /// A member's words about one item.
    Reply {
        item: ItemId,
        text: String,
    },
    NewLink,
    Code,
    /// The form that they have signed, attached.
    SignedCopy {
        file: FileId,
    },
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
            Self::Reply { .. } => "reply",
            Self::NewLink => "new_link",
            Self::Code => "code",
            Self::SignedCopy { .. } => "signed_copy",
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
        !matches!(
            self,
            Self::Copy { .. } | Self::News { .. } | Self::RanOut | Self::Undeliverable
        )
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

/// What a member does about a mail that failed or may not have gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MailDecision {
    Resend,
    #[default]
    Leave,
}

impl Request {
    pub fn mail(&self, no: MailNo) -> Result<&Mail, Violation> {
        self.mails
            .iter()
            .find(|mail| mail.no == no)
            .ok_or(Violation::NoSuchPart)
    }

    pub fn mails_of(&self, person: PersonNo) -> impl DoubleEndedIterator<Item = &Mail> {
        self.mails.iter().filter(move |mail| mail.person == person)
    }

    pub fn addressee<'a>(&'a self, mail: &'a Mail) -> &'a Address {
        match &mail.purpose {
            Purpose::Copy { to } => to,
            purpose if purpose.is_for_client() => &self.people[mail.person].recipient.email,
            _ => &self.sender.reply_to,
        }
    }

    /// A member's decision on a mail that failed or may not have gone.
    pub fn decide_mail(
        &mut self,
        no: MailNo,
        decision: MailDecision,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let mail = self.mail(no)?.clone();
        if !mail.needs_decision() {
            return Err(Violation::MailSettled);
        }
        if decision == MailDecision::Resend {
            self.ensure_can_write(mail.person)?;
            if matches!(mail.purpose, Purpose::Reminder { .. }) {
                self.people[mail.person].ensure_allows_reminders()?;
            }
            self.forget_what_it_carried(no);
            self.queue(mail.person, mail.purpose, now);
        }
        self.mails
            .iter_mut()
            .filter(|mail| mail.no == no)
            .for_each(|mail| mail.dismissed = true);
        self.record(Event::MailDismissed { mail: no });
        Ok(())
    }

    pub(super) fn queue(&mut self, person: PersonNo, purpose: Purpose, now: Timestamp) {
        let last = self
            .mails
            .last()
            .map(|last| last.no)
            .max(self.last_erased_mail);
        let no = last.unwrap_or(0) + 1;
        let state = MailState::Queued {
            due: now,
            hold: None,
        };
        self.mails.push(Mail {
            no,
            person,
            purpose,
            state,
            queued_at: now,
            attempts: 0,
            dismissed: false,
            prompted_by: None,
            carried: None,
        });
        self.record(Event::MailQueued { mail: no });
    }

    pub(super) fn has_just_sent(
        &self,
        person: PersonNo,
        is_same: impl Fn(&Purpose) -> bool,
        now: Timestamp,
    ) -> bool {
        let is_recent = |mail: &Mail| {
            now.duration_since(mail.sent_at().unwrap_or(mail.queued_at))
                .abs()
                < JUST_NOW
        };
        self.mails_of(person)
            .any(|mail| is_same(&mail.purpose) && mail.may_have_arrived() && is_recent(mail))
    }

    pub(super) fn ensure_can_write(&self, person: PersonNo) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        match self.people.get(person)?.undeliverable {
            Some(_) => Err(Violation::Undeliverable),
            None if self.mails_of(person).count() >= MAX_MAILS => Err(Violation::TooManyMails),
            None => Ok(()),
        }
    }

    pub(super) fn enter(&mut self, no: MailNo, state: MailState) {
        let approval_id = self.mail(no).ok().and_then(|mail| self.approval_of(mail));
        self.record(match &state {
            MailState::Queued { due, .. } => Event::MailHeld {
                mail: no,
                until: *due,
            },
            MailState::Sending => Event::MailAttempted { mail: no },
            MailState::Sent { provider_id, .. } => Event::MailSent {
                mail: no,
                provider_id: provider_id.clone(),
                approval_id,
            },
            MailState::Kept { .. } => Event::MailKept { mail: no },
            MailState::Unknown => Event::MailUnknown { mail: no },
            MailState::Failed { .. } => Event::MailFailed { mail: no },
            MailState::Undeliverable(cause) => Event::MailUndeliverable {
                mail: no,
                cause: *cause,
            },
            MailState::Dropped => Event::MailDropped { mail: no },
        });
        if let Some(mail) = self.mails.iter_mut().find(|mail| mail.no == no) {
            mail.attempts += u32::from(state == MailState::Sending);
            mail.state = state;
        }
    }
}
