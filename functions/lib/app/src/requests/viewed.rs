//! A decision names the state that it saw, and is turned back if it would change any other.

use jiff::Timestamp;
use sheaf_domain::{
    ids::RequestId,
    request::{Request, RequestPart},
    violation::Violation,
};

use crate::{Error, Result};

/// A request, with the version of the part that the member saw. A program may name none.
#[derive(Clone, Debug)]
pub struct Viewed {
    pub id: RequestId,
    pub seen: Option<(RequestPart, String)>,
}

impl From<RequestId> for Viewed {
    fn from(id: RequestId) -> Self {
        Self { id, seen: None }
    }
}

impl Viewed {
    /// A decision that changes nothing goes through, since it is a second press or agrees with a colleague's.
    pub(crate) fn decide(
        &self,
        request: &mut Request,
        now: Timestamp,
        decide: impl FnOnce(&mut Request, Timestamp) -> Result<(), Violation>,
    ) -> Result<()> {
        let is_stale = self
            .seen
            .as_ref()
            .is_some_and(|(part, version)| request.version(*part) != *version);
        let before = is_stale.then(|| request.clone());
        decide(request, now)?;
        if before.is_some_and(|before| before != *request) {
            Err(Error::Stale)
        } else {
            Ok(())
        }
    }
}
