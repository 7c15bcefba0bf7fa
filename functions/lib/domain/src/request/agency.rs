//! What an agent can bring about on a request, and what holds it to what was approved.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{Purpose, Request, Review, Status};
use crate::{
    ask::Sender,
    client::Recipient,
    event::Event,
    ids::{ApprovalId, DocumentId},
    objection::Objection,
};

/// The approval that a request was sent under.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warrant {
    pub approval: ApprovalId,
    /// Of the ask as approved. `None` once a member has changed the ask, which makes it their own.
    pub ask_digest: Option<String>,
}

/// An agent's message to a client, with everything else that its mail will say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FollowUp {
    pub text: String,
    pub from: Sender,
    pub to: Recipient,
    pub owed: Vec<DocumentId>,
    pub deadline: Date,
}

impl Request {
    /// Whether someone has stopped the chasing, which an agent must not take up again by other means.
    pub fn wants_quiet(&self) -> bool {
        self.status() == Status::Open && self.reminders.stopped.is_some()
    }

    pub fn follow_up(&self, text: String) -> Result<FollowUp, Objection> {
        self.ensure_can_write()?;
        if self.completed_at.is_some() {
            return Err(Objection::Complete);
        }
        let owed = self.documents.iter().filter(|document| self.is_owed(document));
        let owed = owed.map(|document| document.id).collect();
        Ok(FollowUp {
            text,
            from: self.sender.clone(),
            to: self.recipient.clone(),
            owed,
            deadline: self.deadline,
        })
    }

    /// Whether a follow-up written earlier would still say the same, to the same person.
    pub fn still_suits(&self, message: &FollowUp) -> bool {
        self.follow_up(message.text.clone()).as_ref() == Ok(message)
    }

    pub fn send_follow_up(
        &mut self,
        message: Box<FollowUp>,
        approval: ApprovalId,
        digest: String,
        now: Timestamp,
    ) {
        self.queue(Purpose::FollowUp { message, approval, digest }, now);
    }

    /// The approval that a mail goes under, if an agent caused it.
    pub fn approval_for(&self, purpose: &Purpose) -> Option<ApprovalId> {
        match purpose {
            Purpose::FollowUp { approval, .. } => Some(*approval),
            Purpose::Invitation | Purpose::Copy { .. } | Purpose::Reminder { scheduled: true } => {
                self.warrant.as_ref().map(|warrant| warrant.approval)
            }
            _ => None,
        }
    }

    /// Restarts the cadence if a refusal has come since it last did, and says whether it has. It lifts no stop.
    pub fn request_replacement(&mut self, remark: Option<String>, now: Timestamp) -> Result<bool, Objection> {
        let refused_at = self.files.iter().filter_map(|file| match file.review {
            Review::Refused { at, .. } => Some(at),
            _ => None,
        });
        let latest = refused_at.max().ok_or(Objection::NothingRefused)?;
        let is_unused = self.reminders.restarted_at.is_none_or(|restarted| restarted < latest);
        let restarts = is_unused && !self.is_notice_coming() && self.chasing().is_ok();
        self.note(Event::ReplacementRequested { restarted: restarts, remark });
        if restarts {
            self.restart_reminders(now);
        }
        Ok(restarts)
    }
}
