//! Taking up from a backup. Whatever has fallen due since it was made may have been done already.

use futures::future::try_join_all;
use jiff::Timestamp;
use sheaf_domain::{
    event::{Actor, Event},
    workspace::Workspace,
};

use crate::{
    Result,
    jobs::{PAUSE, Worker, tables::jobs_due_by},
    store::{Scope, directory, upkeep},
};

impl Worker {
    /// For a store that knows when it was made. One that is younger than its first workspace is a copy.
    pub async fn is_newly_restored(&self, made_at: Timestamp) -> Result<bool> {
        let app = &self.app;
        let (taken_up, oldest) = futures::try_join!(
            app.records.get(upkeep("restore")),
            app.records.page(directory().limit(1))
        )?;
        let Some(&oldest) = oldest.items.first() else {
            return Ok(false);
        };
        let oldest: Workspace = app.records.fetch(Scope(oldest).workspace()).await?;
        Ok(oldest.created_at < made_at && taken_up.value != Some(made_at))
    }

    pub async fn take_up_restored_store(&self, made_at: Timestamp) -> Result<()> {
        self.take_up_after_restore().await?;
        let mut change = self.app.records.change();
        change.put(upkeep("restore"), &made_at);
        change.commit().await
    }

    /// Runs all that is due, and sends nothing: each mail is left as "unknown", for a member to decide on.
    pub async fn take_up_after_restore(&self) -> Result<()> {
        let app = &self.app;
        let muted = Self {
            is_restoring: true,
            ..self.clone()
        };
        for workspace in app.records.all(directory()).await? {
            app.record(Scope(workspace), Actor::System, None, Event::Restored)
                .await?;
        }
        loop {
            while muted.sweep().await? > 0 {}
            // A bulk send goes on in turns, and any of its rows may have gone.
            let soon = jobs_due_by(app.now() + PAUSE * 2).map(|shard| app.records.is_empty(shard));
            if !try_join_all(soon).await?.contains(&false) {
                return Ok(());
            }
            app.records.clock.sleep(PAUSE).await;
        }
    }
}
