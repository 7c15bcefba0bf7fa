use jiff::SignedDuration;
use sheaf_domain::{ids::ApprovalId, invalid::Invalid, violation::Violation};

use crate::{auth::Denial, ports::PortError};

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
    #[error("This key is wrong, revoked or expired. A member can issue a new one in the dashboard.")]
    InvalidKey,
    #[error(transparent)]
    Denied(#[from] Denial),
    /// The key must ask before this call, and has no yes for it.
    #[error("{next_step}")]
    AwaitsApproval { approval: ApprovalId, next_step: String },
    #[error("Only an owner of the workspace can do this.")]
    OwnersOnly,
    #[error("Too many attempts. Wait a little, then try again.")]
    Throttled { retry_after: SignedDuration },
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Violation(#[from] Violation),
    /// A violation with its particulars, such as who got there first.
    #[error("{detail}")]
    Explained { violation: Violation, detail: String },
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
