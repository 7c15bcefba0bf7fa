//! What became of each mail that a proposal named.

use serde::{Deserialize, Serialize};

use super::{Action, Approval};
use crate::{
    ids::RequestId,
    request::{Hold, MailState},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MailOutcome {
    LeftOut,
    NotReminded(Obstacle),
    AwaitsItsTurn,
    Mail(MailState),
    /// Its batch was stopped before it, or its request has been erased.
    NoRequest,
    Simulated,
}

/// Why an agent's reminder does not go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Ended,
    NothingOwed,
    Undeliverable,
    NotAsked,
    Stopped,
    OneADay,
}

impl Obstacle {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Ended => "The request is complete, cancelled or erased.",
            Self::NothingOwed => "The client owes nothing on it.",
            Self::Undeliverable => "No more mail can go to this client on it.",
            Self::NotAsked => "The request itself has not reached the client.",
            Self::Stopped => "Reminders to this client have been stopped.",
            Self::OneADay => "The client has had a reminder today, or another is about to go.",
        }
    }
}

impl MailOutcome {
    /// For programs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::LeftOut => "left_out",
            Self::NotReminded(_) | Self::Mail(MailState::Dropped) => "not_sent",
            Self::AwaitsItsTurn | Self::Mail(MailState::Queued { .. } | MailState::Sending) => {
                "waiting"
            }
            Self::Mail(state) => state.name(),
            Self::NoRequest => "gone",
            Self::Simulated => "simulated",
        }
    }

    /// It has gone, or is about to.
    pub fn is_on_course(&self) -> bool {
        matches!(
            self,
            Self::Mail(
                MailState::Sent { .. }
                    | MailState::Kept { .. }
                    | MailState::Sending
                    | MailState::Queued { hold: None, .. }
            )
        )
    }

    pub fn in_words(&self) -> &'static str {
        match self {
            Self::LeftOut => "The member left it out, so it was not sent.",
            Self::NotReminded(obstacle) => obstacle.in_words(),
            Self::Mail(MailState::Queued {
                hold: Some(Hold::WorkingHours),
                ..
            }) => "It has not gone yet: it waits for working hours.",
            Self::Mail(MailState::Queued { hold: Some(_), .. }) => {
                "It has not gone yet: the firm's mail is held up, and Sheaf will try again."
            }
            Self::AwaitsItsTurn | Self::Mail(MailState::Queued { .. } | MailState::Sending) => {
                "It has not gone yet: Sheaf is sending it."
            }
            Self::Mail(MailState::Sent { .. }) => "It was sent.",
            Self::Mail(MailState::Kept { .. }) => {
                "It was not delivered, since no mail server is set. A member must pass it on."
            }
            Self::Mail(MailState::Unknown) => {
                "It may or may not have gone. A member must look into it."
            }
            Self::Mail(MailState::Failed { .. }) => {
                "It failed, and the client does not have it. A member can send it again."
            }
            Self::Mail(MailState::Undeliverable(_)) => {
                "Mail to that address bounced or was marked as spam, and has stopped. A member can correct it."
            }
            Self::Mail(MailState::Dropped) => {
                "The request changed before it could go, so it was not sent."
            }
            Self::NoRequest => {
                "It has no request: its batch was stopped first, or it has been erased."
            }
            Self::Simulated => "This is a simulation, so nothing was sent.",
        }
    }
}

impl Approval {
    /// Those that were looked up, after those that were settled when it was proposed.
    pub fn all_outcomes(&self) -> Vec<(RequestId, MailOutcome)> {
        let passed_over = match &self.action {
            Action::SendReminders { passed_over, .. } => passed_over.as_slice(),
            _ => &[],
        };
        let passed_over = passed_over
            .iter()
            .map(|&(request, why)| (request, MailOutcome::NotReminded(why)));
        passed_over.chain(self.outcomes.iter().cloned()).collect()
    }

    /// Such as "23 sent, 2 failed, 5 left out".
    pub(super) fn tally(&self) -> String {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for (_, outcome) in self.all_outcomes() {
            match counts.iter_mut().find(|(name, _)| *name == outcome.name()) {
                Some((_, count)) => *count += 1,
                None => counts.push((outcome.name(), 1)),
            }
        }
        counts.sort_by_key(|&(name, _)| (name != "sent", name));
        let parts = counts
            .iter()
            .map(|(name, count)| format!("{count} {}", name.replace('_', " ")));
        parts.collect::<Vec<_>>().join(", ")
    }
}
