//! What jobs carry, beyond the ids of their subjects.

use serde::{Deserialize, Serialize};
use sheaf_domain::{
    ids::{ApprovalId, AttachmentId, ClientId, MemberId, RequestId},
    request::Purpose,
};

/// What a request leaves behind once its head is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remains {
    pub request: RequestId,
    pub approval: Option<ApprovalId>,
    pub attachments: Vec<AttachmentId>,
}

/// The requests of `from` are to go to `to`, at the address on that record. The two differ after a merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientMove {
    pub from: ClientId,
    pub to: ClientId,
    pub by: MemberId,
}

/// Where the next turn begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reindex {
    Clients(Option<String>),
    Requests(Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    RanOut,
    Undeliverable,
}

impl Topic {
    pub(crate) fn of(purpose: &Purpose) -> Option<Self> {
        [Self::RanOut, Self::Undeliverable]
            .into_iter()
            .find(|topic| topic.purpose() == *purpose)
    }

    pub(crate) fn purpose(self) -> Purpose {
        match self {
            Self::RanOut => Purpose::RanOut,
            Self::Undeliverable => Purpose::Undeliverable,
        }
    }
}
