//! What an agent can bring about on a request, and what holds it to what was approved.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{Mail, Purpose, Request, Review, Status};
use crate::{
    approval::Obstacle,
    client::Recipient,
    event::Event,
    ids::{ApprovalId, DocumentId},
    letter::Letter,
    spec::Sender,
    violation::Violation,
};

/// The approval that a request was sent under.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovalRef {
    pub approval: ApprovalId,
    /// Of the spec as approved. `None` once a member has changed the spec, which makes it their own.
    #[serde(rename = "ask_digest")]
    pub spec_digest: Option<String>,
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

/// It goes as the cadence's do: in working hours, in place of that day's, and not after a stop.
const REMINDER: Purpose = Purpose::Reminder { scheduled: true };

impl Request {
    /// Whether someone has stopped the chasing, which an agent must not take up again by other means.
    pub fn wants_quiet(&self) -> bool {
        self.status() == Status::Open && self.reminders.stopped.is_some()
    }

    pub fn follow_up(&self, text: String) -> Result<FollowUp, Violation> {
        self.ensure_can_write()?;
        if self.completed_at.is_some() {
            return Err(Violation::Complete);
        }
        let owed = self
            .documents
            .iter()
            .filter(|document| self.is_owed(document));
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
        self.queue(
            Purpose::FollowUp {
                message,
                approval,
                digest,
            },
            now,
        );
    }

    /// `open` are all of the client's open requests, since a stop or a reminder on any of them counts.
    pub fn obstacle_to_reminder(&self, open: &[Self], now: Timestamp) -> Option<Obstacle> {
        let others = || open.iter().filter(|other| other.id != self.id);
        let its_day = self.hours.date_at(self.hours.next_open(now));
        let is_due = |other: &Self| {
            other
                .next_reminder(now)
                .is_some_and(|at| self.hours.date_at(at) <= its_day)
        };
        let obstacles = [
            (Obstacle::Ended, self.status() != Status::Open),
            (Obstacle::Undeliverable, self.ensure_can_write().is_err()),
            (Obstacle::NotAsked, !self.has_been_asked()),
            (
                Obstacle::Stopped,
                self.wants_quiet() || others().any(Self::wants_quiet),
            ),
            (Obstacle::NothingOwed, self.owed().next().is_none()),
            (Obstacle::OneADay, self.is_reminded_today(now)),
            (
                Obstacle::OneADay,
                others().any(|other| other.is_reminded_today(now) || is_due(other)),
            ),
        ];
        obstacles
            .into_iter()
            .find_map(|(obstacle, applies)| applies.then_some(obstacle))
    }

    /// For when [`Request::obstacle_to_reminder`] finds none.
    pub fn remind_under(&mut self, approval: ApprovalId, now: Timestamp) {
        self.forget_missed_reminders(now);
        self.queue(REMINDER, now);
        if let Some(mail) = self.mails.last_mut() {
            mail.prompted_by = Some(approval);
        }
    }

    /// The reminder as it would go now.
    pub fn proposed_reminder(&self, now: Timestamp) -> Option<Letter> {
        self.letter(&REMINDER, now)
    }

    fn is_reminded_today(&self, now: Timestamp) -> bool {
        let is_today = |at| self.hours.date_at(at) >= self.hours.date_at(now);
        let mut reminders = self
            .mails
            .iter()
            .filter(|mail| matches!(mail.purpose, Purpose::Reminder { .. }));
        reminders
            .any(|mail| mail.is_on_its_way() || is_today(mail.sent_at().unwrap_or(mail.queued_at)))
    }

    /// The client's mail that an approval caused or, if that did not go and was sent anew, the latest try.
    pub fn mail_caused_by(&self, approval: ApprovalId) -> Option<&Mail> {
        let first = self
            .mails
            .iter()
            .find(|mail| self.approval_of(mail) == Some(approval))?;
        let later = self
            .mails
            .iter()
            .filter(|mail| mail.no > first.no && mail.purpose == first.purpose);
        Some(later.fold(first, |last, next| {
            let is_replaced = last.dismissed || last.purpose == Purpose::Invitation;
            if last.sent_at().is_none() && is_replaced {
                next
            } else {
                last
            }
        }))
    }

    /// The approval that a mail goes under, if an agent caused it.
    pub fn approval_of(&self, mail: &Mail) -> Option<ApprovalId> {
        mail.prompted_by
            .or_else(|| self.approval_for(&mail.purpose))
    }

    /// The approval that froze what a mail of this kind says.
    pub fn approval_for(&self, purpose: &Purpose) -> Option<ApprovalId> {
        match purpose {
            Purpose::FollowUp { approval, .. } => Some(*approval),
            Purpose::Invitation | Purpose::Copy { .. } | Purpose::Reminder { scheduled: true } => {
                self.approval_ref
                    .as_ref()
                    .map(|approval_ref| approval_ref.approval)
            }
            _ => None,
        }
    }

    /// Restarts the cadence if a refusal has come since it last did, and says whether it has. It lifts no stop.
    pub fn request_replacement(
        &mut self,
        remark: Option<String>,
        now: Timestamp,
    ) -> Result<bool, Violation> {
        let refused_at = self.files.iter().filter_map(|file| match file.review {
            Review::Refused { at, .. } => Some(at),
            _ => None,
        });
        let latest = refused_at.max().ok_or(Violation::NothingRefused)?;
        let is_unused = self
            .reminders
            .restarted_at
            .is_none_or(|restarted| restarted < latest);
        let restarts = is_unused && !self.is_notice_coming() && self.chasing().is_ok();
        self.note(Event::ReplacementRequested {
            restarted: restarts,
            remark,
        });
        if restarts {
            self.restart_reminders(now);
        }
        Ok(restarts)
    }
}
