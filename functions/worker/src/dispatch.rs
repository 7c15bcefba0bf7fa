//! Takes each thing that an event tells to the worker's entry point for it.
//!
//! The stream waits for each answer, so only quick jobs run here. The others are left to the invocation on shift.

use std::time::Duration;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::{Value, json};
use sheaf_app::{Result, jobs::Worker, ports::ItemKey, worker::Runner};
use sheaf_aws::{
    Scheduler,
    lambda::{Error, Occurrence, Rota, Shift, Trigger, WorkerCall},
};

use crate::restoration::Restoration;

const AT_ONCE: usize = 25;
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub struct Dispatcher {
    pub worker: Worker,
    pub alarms: Scheduler,
    pub rota: Rota,
    pub restoration: Restoration,
}

impl Dispatcher {
    /// A stream is told which of its records failed. Any other event fails whole, and Lambda repeats it.
    pub async fn handle(&self, event: Trigger) -> Result<Value, Error> {
        let occurrences = event.occurrences();
        // Only the operator waits for an answer.
        if let [Occurrence::Called(WorkerCall::ResetPasskeys { email })] = &occurrences[..] {
            let code = self.worker.app().reset_passkeys(email).await?;
            return Ok(json!({ "recovery_code": code }));
        }
        let outcomes = stream::iter(occurrences).map(|occurrence| self.act_on(occurrence));
        let outcomes: Vec<_> = outcomes.buffer_unordered(AT_ONCE).collect().await;
        let failed = outcomes
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<Vec<_>, _>>()?;
        let failed: Vec<_> = failed
            .iter()
            .map(|sequence| json!({ "itemIdentifier": sequence }))
            .collect();
        Ok(json!({ "batchItemFailures": failed }))
    }

    /// Gives the sequence number of a stream record that must come again.
    async fn act_on(&self, occurrence: Occurrence) -> Result<Option<String>> {
        match occurrence {
            Occurrence::JobWritten { row, sequence } => {
                if let Err(error) = self.wake(row).await {
                    tracing::warn!(%error, sequence, "a stream record will come again");
                    return Ok(Some(sequence));
                }
            }
            Occurrence::Called(WorkerCall::Wake { row }) => self.wake(row).await?,
            Occurrence::Called(WorkerCall::Shift) => self.work_a_shift().await?,
            Occurrence::Called(WorkerCall::Sweep) => {
                let (worked, sealed, keys, search) = futures::join!(
                    self.work_a_shift(),
                    self.worker.seal_trails(),
                    self.worker.replace_readable_keys(),
                    self.worker.upgrade_search()
                );
                worked.and(sealed).and(keys).and(search)?;
            }
            Occurrence::Uploaded(address) => drop(self.worker.on_upload(address).await?),
            Occurrence::Checked(address) => self.worker.on_findings(address).await?,
            Occurrence::Made(address) => self.worker.on_outcome(address).await?,
            Occurrence::Ordered(_) | Occurrence::Called(WorkerCall::ResetPasskeys { .. }) => {}
            Occurrence::Mail(tag, event) => self.worker.on_mail_event(tag, event).await?,
        }
        Ok(None)
    }

    async fn wake(&self, row: ItemKey) -> Result<()> {
        let Some(job) = self.worker.when_due(row, &self.alarms).await? else {
            return Ok(());
        };
        if job.lane.is_slow() || self.restoration.pending(&self.worker).await?.is_some() {
            return self.rota.call_worker().await;
        }
        self.worker.run_due(&job).await.map(drop)
    }

    async fn work_a_shift(&self) -> Result<()> {
        let Some(shift) = self.rota.begin_shift().await? else {
            return Ok(());
        };
        if let Some(made_at) = self.restoration.pending(&self.worker).await? {
            self.worker.take_up_restored_store(made_at).await?;
        }
        let mut runner = Runner::new(self.worker.clone());
        runner.take_due_jobs().await;
        while !runner.is_idle() && Timestamp::now() < shift.ends_at {
            tokio::time::sleep(LOOK_EVERY).await;
            runner.take_due_jobs().await;
        }
        // Lambda freezes whatever is under way once this returns, so an error must wait for the jobs too.
        futures::join!(runner.finish(), self.hand_over(shift)).1
    }

    async fn hand_over(&self, shift: Shift) -> Result<()> {
        self.rota.end_shift(shift).await?;
        if self.worker.due_jobs().await?.is_empty() {
            Ok(())
        } else {
            self.rota.call_worker().await
        }
    }
}
