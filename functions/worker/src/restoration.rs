//! Notices a table that was restored from a backup, before any of its jobs runs.

use jiff::{SignedDuration, Timestamp};
use sheaf_app::{Result, jobs::Worker};
use sheaf_aws::Table;
use tokio::sync::Mutex;

/// A restored table may take the old one's name, but restoring takes longer than this.
const TRUSTED_FOR: SignedDuration = SignedDuration::from_mins(1);

pub struct Restoration {
    table: Table,
    found_in_order: Mutex<Option<Timestamp>>,
}

impl Restoration {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            found_in_order: Mutex::default(),
        }
    }

    /// When the table was made, if it is a restored one that no worker has taken up yet.
    pub async fn pending(&self, worker: &Worker) -> Result<Option<Timestamp>> {
        let mut found_in_order = self.found_in_order.lock().await;
        if found_in_order.is_some_and(|then| Timestamp::now() < then + TRUSTED_FOR) {
            return Ok(None);
        }
        let made_at = self.table.created_at().await?;
        if worker.is_newly_restored(made_at).await? {
            return Ok(Some(made_at));
        }
        *found_in_order = Some(Timestamp::now());
        Ok(None)
    }
}
