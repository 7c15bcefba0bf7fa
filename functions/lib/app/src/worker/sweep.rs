//! Jobs run in lanes, side by side, so that a slow one delays only those that wait for the same thing.

use std::collections::BTreeMap;

use futures::{
    StreamExt,
    future::{join_all, try_join_all},
    stream,
};
use jiff::{SignedDuration, Timestamp};
use sheaf_domain::ids::JobId;

use super::WORTH_WAITING;
use crate::{
    Result,
    jobs::{
        JobRecord, Lane, Worker,
        tables::{JOBS, jobs_due_by},
    },
    ports::{Alarms, ItemKey, PortError},
    store::Slot,
};

/// After this a sweep starts no more jobs, so that a slow lane cannot keep the others from their next turn.
const SWEEP_FOR: SignedDuration = SignedDuration::from_mins(1);

/// A job whose time has come, as it was read.
pub struct DueJob {
    pub id: JobId,
    pub lane: Lane,
    slot: Slot<JobRecord>,
}

impl DueJob {
    pub fn row(&self) -> &ItemKey {
        &self.slot.key
    }

    fn of(slot: Slot<JobRecord>) -> Result<Self> {
        let record = slot.found()?;
        Ok(Self {
            id: record.id,
            lane: record.job.lane(),
            slot,
        })
    }
}

impl Worker {
    /// Oldest first. It reads them all, since a backlog in one lane would otherwise hide the other lanes.
    pub async fn due_jobs(&self) -> Result<Vec<DueJob>> {
        let shards = jobs_due_by(self.app.now()).map(|shard| self.app.records.all_items(shard));
        let mut rows: Vec<_> = try_join_all(shards).await?.into_iter().flatten().collect();
        rows.sort_by(|a, b| a.key.sort.cmp(&b.key.sort));
        // One bad row must not keep the others from their turn.
        let read = |row| {
            Slot::of_table(&JOBS, row)
                .and_then(DueJob::of)
                .inspect_err(|error| tracing::error!(%error, "a job is unreadable"))
        };
        let jobs: Vec<_> = rows.iter().flat_map(read).collect();
        let oldest = jobs
            .first()
            .and_then(|job| job.slot.value.as_ref())
            .map(|record| record.due);
        Ok(if self.trusts_clock(oldest).await? {
            jobs
        } else {
            Vec::new()
        })
    }

    /// Says whether this worker was the one to claim the job.
    pub async fn run_due(&self, job: &DueJob) -> Result<bool> {
        self.run(&job.slot).await
    }

    /// `None` if the row has gone, or if the job is so far off that an alarm has been set for it.
    pub async fn when_due(&self, row: ItemKey, alarms: &dyn Alarms) -> Result<Option<DueJob>> {
        let key = JOBS
            .claim(&row)
            .ok_or_else(|| PortError::other("the row is not a job"))?;
        let slot = self.app.records.get(key).await?;
        let Some(record) = &slot.value else {
            return Ok(None);
        };
        let wait = record.due.duration_since(self.app.now());
        if wait > WORTH_WAITING {
            alarms.set(record.id, &slot.key, record.due).await?;
            return Ok(None);
        }
        self.app
            .records
            .clock
            .sleep(wait.max(SignedDuration::ZERO))
            .await;
        Ok(Some(DueJob {
            id: record.id,
            lane: record.job.lane(),
            slot,
        }))
    }

    /// Runs what is due, and says how many jobs it claimed. Call it until that is none.
    pub async fn sweep(&self) -> Result<usize> {
        let mut lanes = BTreeMap::<Lane, Vec<DueJob>>::new();
        for job in self.due_jobs().await? {
            lanes.entry(job.lane).or_default().push(job);
        }
        let until = self.app.now() + SWEEP_FOR;
        let runs = lanes
            .into_iter()
            .map(|(lane, jobs)| self.run_lane(lane, jobs, until));
        join_all(runs)
            .await
            .into_iter()
            .flatten()
            .map(|claimed| claimed.map(usize::from))
            .sum()
    }

    async fn run_lane(&self, lane: Lane, jobs: Vec<DueJob>, until: Timestamp) -> Vec<Result<bool>> {
        let runs = stream::iter(jobs).map(|job| async move {
            if self.app.now() < until {
                self.run_due(&job).await
            } else {
                Ok(false)
            }
        });
        runs.buffer_unordered(lane.width()).collect().await
    }
}
