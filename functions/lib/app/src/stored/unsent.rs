//! Where a request's invitation stands while it has not gone.

use serde::{Deserialize, Serialize};
use sheaf_domain::request::{MailState, Purpose, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unsent {
    Waiting,
    Kept,
    Failed,
    Unknown,
    Undeliverable,
    Dropped,
}

impl Unsent {
    /// By the latest invitation, since correcting the address or sending again makes another.
    pub fn of(request: &Request) -> Option<Self> {
        let mut invitations = request
            .mails
            .iter()
            .filter(|mail| mail.purpose == Purpose::Invitation);
        match invitations
            .rfind(|mail| mail.state != MailState::Dropped)
            .map(|mail| &mail.state)
        {
            Some(MailState::Sent { .. }) => None,
            Some(MailState::Queued { .. } | MailState::Sending) => Some(Self::Waiting),
            Some(MailState::Kept { .. }) => Some(Self::Kept),
            Some(MailState::Failed { .. }) => Some(Self::Failed),
            Some(MailState::Unknown) => Some(Self::Unknown),
            Some(MailState::Undeliverable(_)) => Some(Self::Undeliverable),
            Some(MailState::Dropped) | None => Some(Self::Dropped),
        }
    }
}
