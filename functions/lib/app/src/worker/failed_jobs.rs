//! Background jobs that have been given up on.

use crate::{
    App, Result,
    auth::{Reader, SignedIn},
    jobs::JobRecord,
    store::Slot,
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
        for row in self
            .records
            .items(who.scope().failed_jobs().page(None, AT_ONCE)?)
            .await?
            .items
        {
            let slot = Slot::<JobRecord>::of(&row)?;
            let mut change = self.records.change();
            change.remove(&slot);
            change.enqueue(who.scope(), slot.found()?.job.clone(), change.now);
            change.commit().await?;
        }
        Ok(())
    }
}
