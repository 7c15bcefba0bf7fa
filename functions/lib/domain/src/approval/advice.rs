//! What an agent is told about where its proposal stands.

use super::{Action, Approval, State, Succession};
use crate::{text, workspace::ApprovalSettings};

impl Approval {
    /// Plain words, since a model passes them on to a person who is waiting.
    pub fn next_step(&self, review_url: &str, settings: &ApprovalSettings) -> String {
        let own = |wording: &Option<String>, usual: &str| {
            wording.clone().unwrap_or_else(|| usual.to_owned())
        };
        let nothing = if self.tool.mails_a_client() {
            "Nothing has been sent."
        } else {
            "Nothing has been done."
        };
        let advice = match (&self.state, &self.action) {
            _ if let Some(id) = self.revision() => {
                format!("It was revised. Follow approval {id} instead.")
            }
            (State::Pending, Action::Call { .. }) => {
                format!(
                    "{nothing} A member must allow this call at {review_url} and then you can make it again, unchanged."
                )
            }
            (State::Pending, _) => {
                format!(
                    "{nothing} A member must approve it first. Give them this address: {review_url}"
                )
            }
            (State::Held { until }, _) => {
                format!(
                    "{nothing} It is within your standing permission, and goes at {until:.0} unless a member cancels it at {review_url}"
                )
            }
            (State::Approved(_), Action::Checkpoint { .. }) => own(
                &settings.checkpoint_approved,
                "Approved. Do what you described, and no more.",
            ),
            (State::Rejected(_), Action::Checkpoint { .. }) => own(
                &settings.checkpoint_rejected,
                "Rejected. Do not do it, and do not ask again.",
            ),
            (State::Approved(_), Action::Call { .. }) => {
                "Approved. Make the same call again within the hour. The yes covers it once."
                    .to_owned()
            }
            (State::Approved(_), _) => match self.share() {
                Some(share) => format!("Approved for only {share}. {}", self.delivery()),
                None => format!("Approved. {}", self.delivery()),
            },
            (State::Released { .. }, _) => format!("Its hold ended. {}", self.delivery()),
            (State::Rejected(_), Action::Call { .. }) => {
                format!("Rejected. {nothing} Do not ask again.")
            }
            (State::Rejected(_), _) => format!(
                "Rejected. {nothing} Do not propose it again unchanged. If the member wants it changed, propose \
                 the new version with `replaces`."
            ),
            (State::Expired, _) => format!(
                "Nobody decided in time, which counts as a no. {nothing} Tell whoever is waiting: \"This was not approved \
                 in time, so I have not gone ahead. You can reopen it at {review_url} or ask me to propose it again.\""
            ),
            (State::Superseded(Succession::Corrected(_)), _) => {
                "A member corrected it and sent their own version. Do not propose it again."
                    .to_owned()
            }
            (State::Superseded(Succession::Withdrawn | Succession::Revised(_)), _) => {
                format!("It was withdrawn. {nothing}")
            }
            (State::Superseded(Succession::TooLate), _) => {
                format!(
                    "Its deadline passed before it could go. {nothing} You can revise it with `replaces`."
                )
            }
            (State::Superseded(Succession::KeyEnded), _) => {
                format!("Its key was revoked or has expired. {nothing}")
            }
            (State::Superseded(Succession::Overtaken), _) => {
                format!(
                    "The request changed before this could go, so it was dropped. {nothing} Read the request again."
                )
            }
        };
        let advice = match &self.action {
            Action::SendReminders { passed_over, .. }
                if self.status().is_open() && !passed_over.is_empty() =>
            {
                let count = text::count(passed_over.len(), "request");
                format!(
                    "It leaves out {count} that cannot be reminded: `outcomes` says why. {advice}"
                )
            }
            _ => advice,
        };
        match self.decision().and_then(|decision| decision.note.as_ref()) {
            Some(note) => format!("{advice} The member wrote: {note}"),
            None => advice,
        }
    }

    fn delivery(&self) -> String {
        match &self.outcomes[..] {
            _ if self.action == Action::Erased => "Its client has since been erased.".to_owned(),
            [] => "get_approval says what became of each mail.".to_owned(),
            [(_, only)] if !self.action.has_rows() => only.in_words().to_owned(),
            _ => format!("So far: {}. `outcomes` says which, and why.", self.tally()),
        }
    }
}
