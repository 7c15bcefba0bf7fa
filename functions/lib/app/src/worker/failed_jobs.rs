//! Background jobs that have been given up on.

use crate::{
    App, Result,
    auth::{Reader, SignedIn},
};

const AT_ONCE: usize = 100;

impl App {
    /// How many background jobs have been given up on.
    pub async fn failed_jobs(&self, reader: &Reader) -> Result<usize> {
        Ok(self
            .records
            .items(reader.scope().failed_jobs().page(None, AT_ONCE)?)
            .await?
            .items
            .len())
    }

    pub async fn retry_failed_jobs(&self, who: &SignedIn) -> Result<()> {
        let failed = who.scope().failed_jobs().limit(AT_ONCE);
        for slot in self.records.slots(failed).await? {
            let mut change = self.records.change();
            change.remove(&slot);
            change.enqueue(who.scope(), slot.found()?.job.clone(), change.now);
            change.commit().await?;
        }
        Ok(())
    }
}
