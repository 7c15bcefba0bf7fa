//! Where a request's invitation stands while it has not gone.

use serde::{Deserialize, Serialize};
use sheaf_domain::{
    ids::PersonNo,
    request::{MailState, Purpose, Request},
};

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
    /// That of the first person whose invitation has not gone.
    pub fn of(request: &Request) -> Option<Self> {
        request
            .people
            .iter()
            .find_map(|person| Self::to(request, person.no))
    }

    /// By the latest invitation, since correcting the address or sending again makes another.
    fn to(request: &Request, person: PersonNo) -> Option<Self> {
        let mut invitations = request
            .mails_of(person)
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
