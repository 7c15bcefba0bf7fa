//! An action that a key proposed, frozen, and the decision on it.

mod action;
mod advice;
mod caution;
mod changes;
mod erase;
mod outcome;
mod timing;

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::{
    action::{Action, Claim, ClaimForm},
    caution::Caution,
    changes::Difference,
    outcome::{MailOutcome, Obstacle},
    timing::{expiry, next_digest},
};
use crate::{
    event::Event,
    hours::WorkingHours,
    ids::{ApprovalId, KeyId, MemberId, RequestId, TemplateId},
    request::Summary,
    tier::{Concern, Tier},
    tool::Tool,
    violation::Violation,
};

pub const HOLD: SignedDuration = SignedDuration::from_mins(10);
/// The least time that a member has after being warned.
const LAST_CHANCE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    pub key: KeyId,
    pub key_name: String,
    /// Whose key it is, and so who is told.
    pub member: MemberId,
    pub tool: Tool,
    pub action: Action,
    /// Of the action alone. A yes names it, and so is a yes to nothing else.
    pub digest: String,
    pub claim: Claim,
    pub concerns: Vec<Concern>,
    /// What to point out, each with the request that it is about. Whoever shows them works them out afresh.
    pub cautions: Vec<(RequestId, Caution)>,
    /// How it differs from the proposal that it revises.
    pub changes: Vec<Difference>,
    pub state: State,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    pub announced: bool,
    /// Its member has been told that it is about to expire. Until then it does not.
    pub warned: bool,
    /// The place of its last mail among the day's held ones, if it was held.
    pub held_as: Option<u32>,
    /// The template that it follows to the letter.
    pub follows: Option<TemplateId>,
    /// The no that it answers.
    #[serde(default)]
    pub revises_rejection: Option<Rejection>,
    /// What took its place after it was rejected, which it stays.
    #[serde(default)]
    pub revised_as: Option<ApprovalId>,
    /// The reminders that have had their turn, each with why it did not go, if it did not.
    #[serde(default)]
    pub reminded: Vec<(RequestId, Option<Obstacle>)>,
    /// What became of its mails. Whoever reports them looks them up.
    #[serde(skip)]
    pub outcomes: Vec<(RequestId, MailOutcome)>,
    /// A member has a draft of it. Whoever shows it looks that up.
    #[serde(skip)]
    pub is_being_corrected: bool,
    /// The request that a call is about. Whoever shows it looks it up.
    #[serde(skip)]
    pub subject: Option<Summary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejection {
    pub approval: ApprovalId,
    /// Whoever shows it looks it up, so that erasure has only one copy to find.
    #[serde(skip)]
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Held {
        until: Timestamp,
    },
    Approved(Decision),
    /// It was held, nobody cancelled it, and it went.
    Released {
        at: Timestamp,
    },
    Rejected(Decision),
    Expired,
    Superseded(Succession),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub by: MemberId,
    pub at: Timestamp,
    pub note: Option<String>,
    /// Rows of a batch that the member unticked.
    pub left_out: Vec<RequestId>,
}

/// What took a proposal's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Succession {
    Revised(ApprovalId),
    Withdrawn,
    /// A member corrected it, and sent their own version.
    Corrected(RequestId),
    /// The requests that it is about have moved on.
    Overtaken,
    /// The deadline that it would ask for has passed.
    TooLate,
    KeyEnded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    Held,
    Approved,
    Rejected,
    Expired,
    Superseded,
}

impl ApprovalStatus {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Held)
    }
}

/// An approval in one row, without personal data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stub {
    pub id: ApprovalId,
    pub key: KeyId,
    pub member: MemberId,
    pub tool: Tool,
    pub status: ApprovalStatus,
    pub risk: u32,
    pub concerns: Vec<Concern>,
    pub was_held: bool,
    /// Zero in rows that 0.1.0 stored.
    #[serde(default)]
    pub mails: usize,
    pub created_at: Timestamp,
    /// When a member said yes or no.
    pub decided_at: Option<Timestamp>,
}

impl Approval {
    pub fn status(&self) -> ApprovalStatus {
        match self.state {
            State::Pending => ApprovalStatus::Pending,
            State::Held { .. } => ApprovalStatus::Held,
            State::Approved(_) | State::Released { .. } => ApprovalStatus::Approved,
            State::Rejected(_) => ApprovalStatus::Rejected,
            State::Expired => ApprovalStatus::Expired,
            State::Superseded(_) => ApprovalStatus::Superseded,
        }
    }

    pub fn decision(&self) -> Option<&Decision> {
        match &self.state {
            State::Approved(decision) | State::Rejected(decision) => Some(decision),
            _ => None,
        }
    }

    pub fn left_out(&self) -> &[RequestId] {
        self.decision().map_or(&[], |decision| &decision.left_out)
    }

    /// The requests whose mail it covers, or would.
    pub fn ticked(&self) -> Vec<RequestId> {
        self.action
            .mailed()
            .into_iter()
            .filter(|request| !self.left_out().contains(request))
            .collect()
    }

    /// Such as "25 of its 30 clients", if the member unticked any.
    pub fn share(&self) -> Option<String> {
        let ticked = self.ticked().len();
        let all = self.action.mailed().len();
        (ticked < all).then(|| format!("{ticked} of its {all} clients"))
    }

    /// Of what was approved, once something has been.
    pub fn summary(&self) -> String {
        self.action
            .without(self.left_out())
            .as_ref()
            .unwrap_or(&self.action)
            .summary()
    }

    pub fn revision(&self) -> Option<ApprovalId> {
        match self.state {
            State::Superseded(Succession::Revised(id)) => Some(id),
            _ => self.revised_as,
        }
    }

    /// The no that a revision of it would answer.
    pub fn rejection(&self) -> Option<Rejection> {
        match &self.state {
            State::Rejected(_) => Some(Rejection {
                approval: self.id,
                note: None,
            }),
            _ => self.revises_rejection.clone(),
        }
    }

    /// Stands for its warnings as a card shows them, so that a yes can name what it saw.
    pub fn seen(&self) -> String {
        let mut hasher = DefaultHasher::new();
        for (request, caution) in &self.cautions {
            (request.0, caution.in_words()).hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }

    pub fn tier(&self) -> Tier {
        if self.concerns.is_empty() {
            Tier::Held
        } else {
            Tier::Ask(self.concerns.clone())
        }
    }

    pub fn cautions_about(&self, request: RequestId) -> impl Iterator<Item = &Caution> {
        self.cautions
            .iter()
            .filter(move |(about, _)| *about == request)
            .map(|(_, caution)| caution)
    }

    /// Applied to each approval as it is read, so that expiry never waits for a job.
    pub fn lapse(&mut self, now: Timestamp) {
        if self.state == State::Pending && self.warned && now >= self.expires_at {
            self.state = State::Expired;
        }
        // 0.1.0 held an agent's own words too.
        let has_own_words = self.follows.is_none() && self.tool != Tool::SendReminders;
        if self.status() == ApprovalStatus::Held && has_own_words {
            self.promote(vec![Concern::OwnWords], self.expires_at);
        }
    }

    /// Whether its `source_ref` is taken: reserved while open, and for good once something was sent.
    pub fn holds_its_source(&self) -> bool {
        self.status().is_open()
            || self.status() == ApprovalStatus::Approved
            || matches!(self.state, State::Superseded(Succession::Corrected(_)))
    }

    /// Moves an open approval to its end. Nothing ends twice.
    pub fn end(&mut self, state: State) -> Result<(), Violation> {
        self.ensure_open().map(|()| self.state = state)
    }

    /// Makes way for the agent's next version. Whatever has sent nothing can have one, and only one.
    pub fn revise(&mut self, next: ApprovalId) -> Result<(), Violation> {
        let revised = State::Superseded(Succession::Revised(next));
        match self.state {
            State::Rejected(_) if self.revised_as.is_some() => {
                return Err(Violation::ApprovalSuperseded);
            }
            State::Rejected(_) => self.revised_as = Some(next),
            State::Expired | State::Superseded(Succession::Overtaken | Succession::TooLate) => {
                self.state = revised
            }
            _ => self.end(revised)?,
        }
        Ok(())
    }

    /// A held send must not go while a member writes their own version of it.
    pub fn set_aside(&mut self, expires_at: Timestamp) -> Result<(), Violation> {
        if self.status() == ApprovalStatus::Held {
            self.promote(vec![Concern::BeingCorrected], expires_at);
        }
        if self.state == State::Superseded(Succession::TooLate) {
            Ok(())
        } else {
            self.ensure_open()
        }
    }

    /// A member has sent their own version, for which even an expired proposal makes way.
    pub fn give_way_to(&mut self, request: RequestId) -> Result<(), Violation> {
        if self.status().is_open()
            || matches!(
                self.state,
                State::Expired | State::Superseded(Succession::TooLate)
            )
        {
            self.state = State::Superseded(Succession::Corrected(request));
        } else if self.holds_its_source() {
            return self.ensure_open();
        }
        Ok(())
    }

    fn ensure_open(&self) -> Result<(), Violation> {
        match self.status() {
            ApprovalStatus::Pending | ApprovalStatus::Held => Ok(()),
            ApprovalStatus::Expired => Err(Violation::ApprovalExpired),
            _ if self.state == State::Superseded(Succession::TooLate) => {
                Err(Violation::DeadlinePassed)
            }
            ApprovalStatus::Superseded => Err(Violation::ApprovalSuperseded),
            ApprovalStatus::Approved | ApprovalStatus::Rejected => Err(Violation::AlreadyDecided),
        }
    }

    /// A held send that its permission no longer covers waits for a yes after all.
    pub fn promote(&mut self, concerns: Vec<Concern>, expires_at: Timestamp) {
        self.state = State::Pending;
        self.concerns = concerns;
        self.expires_at = expires_at;
    }

    pub fn reopen(&mut self, expires_at: Timestamp) -> Result<(), Violation> {
        if self.state != State::Expired {
            return Err(Violation::NotExpired);
        }
        self.state = State::Pending;
        self.warned = false;
        self.expires_at = expires_at;
        Ok(())
    }

    /// Whether a digest that goes now has something to say about it.
    pub fn is_news(&self, hours: &WorkingHours, now: Timestamp) -> bool {
        self.state == State::Pending
            && (!self.announced || (!self.warned && self.is_expiring(hours, now)))
    }

    /// It would expire before the next digest could leave time to act.
    pub fn is_expiring(&self, hours: &WorkingHours, now: Timestamp) -> bool {
        self.expires_at < next_digest(hours, now) + LAST_CHANCE
    }

    pub fn mark_announced(&mut self, hours: &WorkingHours, now: Timestamp) {
        self.announced = true;
        if !self.warned && self.is_expiring(hours, now) {
            self.warned = true;
            self.expires_at = self.expires_at.max(now + LAST_CHANCE);
        }
    }

    pub fn stub(&self) -> Stub {
        let cautions = self
            .cautions
            .iter()
            .map(|(_, caution)| caution.risk())
            .max()
            .unwrap_or_default();
        Stub {
            id: self.id,
            key: self.key,
            member: self.member,
            tool: self.tool,
            status: self.status(),
            risk: self
                .concerns
                .iter()
                .map(|concern| concern.risk())
                .sum::<u32>()
                + cautions,
            concerns: self.concerns.clone(),
            was_held: self.held_as.is_some(),
            mails: self.ticked().len(),
            created_at: self.created_at,
            decided_at: self.decision().map(|decision| decision.at),
        }
    }

    /// The audit event for having come to its present state.
    pub fn event(&self, before: Option<&State>) -> Event {
        let approval_id = self.id;
        let digest = self.digest.clone();
        let attachments = self
            .action
            .attachments()
            .iter()
            .map(|file| (file.id, file.content.sha256.clone()))
            .collect();
        match (&self.state, before) {
            (State::Pending, None) => Event::Proposed {
                approval_id,
                digest,
                tool: self.tool,
            },
            (State::Pending, Some(State::Held { .. })) => Event::Promoted { approval_id },
            (State::Pending, Some(_)) => Event::ApprovalReopened { approval_id },
            (State::Held { .. }, _) => Event::Held {
                approval_id,
                digest,
                tool: self.tool,
            },
            (State::Approved(_), _) => Event::Approved {
                approval_id,
                digest,
                attachments,
            },
            (State::Released { .. }, _) => Event::Released {
                approval_id,
                digest,
            },
            (State::Rejected(_), _) => Event::Rejected { approval_id },
            (State::Expired, _) => Event::ApprovalExpired { approval_id },
            (State::Superseded(by), _) => Event::Superseded {
                approval_id,
                by: *by,
            },
        }
    }
}
