use jiff::SignedDuration;
use sheaf_domain::{ids::ApprovalId, invalid::Invalid, violation::Violation};

use crate::{auth::Challenge, ports::PortError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a use case did nothing. The messages are for the person who asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is nothing at this address.")]
    NotFound,
    #[error("Sign in to continue.")]
    NotSignedIn,
    #[error("That email address and password do not match.")]
    WrongPassword,
    #[error(
        "This key is wrong, revoked or expired. A member can issue a new one in the dashboard, or connect the assistant again."
    )]
    InvalidKey,
    #[error(transparent)]
    Denied(#[from] Denial),
    /// The key must ask before this call, and has no yes for it.
    #[error("{next_step}")]
    AwaitsApproval {
        approval: ApprovalId,
        next_step: String,
    },
    #[error("Only an owner of the workspace can do this.")]
    OwnersOnly,
    /// The same call goes through when it comes with an answer to this.
    #[error("{0}")]
    PasskeyRequired(Box<Challenge>),
    #[error("This takes a passkey, and you have none yet. Make one under Settings, Security.")]
    PasskeyMissing,
    #[error("You signed in a while ago. Sign in again to do this.")]
    SignedInTooLongAgo,
    #[error("Too many attempts. Wait a little, then try again.")]
    Throttled { retry_after: SignedDuration },
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Violation(#[from] Violation),
    /// A violation with its particulars, such as who got there first.
    #[error("{detail}")]
    Explained {
        violation: Violation,
        detail: String,
    },
    #[error("This has changed since you saw it. Look at it again.")]
    Stale,
    /// The same, where it is known who did what.
    #[error("This has changed since you saw it. {0}")]
    Overtaken(String),
    #[error("This Idempotency-Key was used for a different call.")]
    IdempotencyKeyReused,
    #[error("This is more than one request can hold. Shorten it, or split it in two.")]
    TooLarge,
    /// Someone else wrote first. Use cases retry this, so callers see it only under heavy contention.
    #[error("Too much is changing here at once. Try again.")]
    Conflict,
    #[error(transparent)]
    PortError(#[from] PortError),
}

pub(crate) trait IfFound<T> {
    /// For where something may rightly have gone, as by an erasure.
    fn if_found(self) -> Result<Option<T>>;
}

impl<T> IfFound<T> for Result<T> {
    fn if_found(self) -> Result<Option<T>> {
        match self {
            Err(Error::NotFound) => Ok(None),
            found => found.map(Some),
        }
    }
}

/// Why a live key is turned away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error(
        "An agent key reaches only the routes under /agent/. Ask a member to do this in the dashboard."
    )]
    AgentEndpointNotAllowed,
    #[error("Only a signed-in member can accept or refuse a file, or decide an approval.")]
    ApprovalRequiresHuman,
    #[error("Only a signed-in member can do this.")]
    SessionRequired,
    #[error(
        "This key may not use this tool. Do not try another way: tell the member, who can change the key."
    )]
    ToolOff,
}

impl Denial {
    pub fn code(self) -> &'static str {
        match self {
            Self::AgentEndpointNotAllowed => "agent-endpoint-not-allowed",
            Self::ApprovalRequiresHuman => "approval-requires-human",
            Self::SessionRequired => "session-required",
            Self::ToolOff => "tool-off",
        }
    }
}
