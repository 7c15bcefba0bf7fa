//! What became of a bulk send's mail.
//!
//! Each request whose invitation has not gone has a row that says why. The rest have none, so a send that
//! went well costs nothing to report.

use super::Bulk;
use crate::{App, Result, store::Scope, stored::Unsent};

/// How many of its clients' invitations are in each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BulkMail {
    /// The mail server took it, and has reported nothing against it.
    pub sent: usize,
    pub waiting: usize,
    pub kept: usize,
    pub failed: usize,
    pub unknown: usize,
    pub undeliverable: usize,
    /// The request was cancelled or erased first.
    pub dropped: usize,
}

impl App {
    pub(crate) async fn mail_of_bulk(&self, scope: Scope, bulk: &Bulk) -> Result<Option<BulkMail>> {
        let Some(requests) = bulk.requests else {
            return Ok(None);
        };
        let unsent: Vec<Unsent> = self.records.all(scope.unsent_of(bulk.id)).await?;
        let count = |wanted| unsent.iter().filter(|&&why| why == wanted).count();
        let to_come = if bulk.is_running() {
            bulk.total - bulk.done
        } else {
            0
        };
        Ok(Some(BulkMail {
            // The rows were read later than the count, so there may be more of them.
            sent: requests.saturating_sub(unsent.len()),
            waiting: count(Unsent::Waiting) + to_come,
            kept: count(Unsent::Kept),
            failed: count(Unsent::Failed),
            unknown: count(Unsent::Unknown),
            undeliverable: count(Unsent::Undeliverable),
            dropped: count(Unsent::Dropped),
        }))
    }
}
