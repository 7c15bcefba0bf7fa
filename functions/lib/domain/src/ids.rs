//! One id type for each kind of thing, so that they cannot be mixed up.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub Uuid);

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                Self(id)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

ids!(
    WorkspaceId,
    MemberId,
    ClientId,
    RequestId,
    ItemId,
    FileId,
    EventId,
    JobId,
    KeyId,
    ApprovalId,
    AttachmentId,
    TemplateId,
    BulkId,
    InvitationId,
    RecurrenceId,
    WebhookId,
    NoteId,
    PasskeyId,
    SessionId
);

/// A mail's place among its request's mails, counted from 1.
pub type MailNo = u32;

/// A person's place on their request, counted from 0. It stays theirs when another is erased.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct PersonNo(pub u8);

impl PersonNo {
    pub const FIRST: Self = Self(0);

    /// Stored records leave it out, as format 1 did.
    pub fn is_first(&self) -> bool {
        *self == Self::FIRST
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).map(Self)
    }
}

impl FromStr for PersonNo {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for PersonNo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
