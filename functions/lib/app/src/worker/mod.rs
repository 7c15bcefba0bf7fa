//! Runs jobs and takes in events from storage and the mail provider. Only this can send mail.

mod clock_leaps;
mod failed_jobs;
mod perform;
mod restore;
mod runner;
mod subject;
mod sweep;
pub(crate) mod tables;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::event::{Actor, Event};
use tracing::Instrument;

pub use self::{runner::Runner, sweep::DueJob};
use crate::{
    Error, Result,
    jobs::{
        Job, JobRecord, LONGEST_LEASE, Worker,
        tables::{job, jobs_due_by},
    },
    ports::{Alarms, ItemKey, NotBefore},
    store::{Scope, Slot},
};

/// The start of the partition key of every job row, for filtering a stream of changes.
pub const JOB_PARTITIONS: &str = "jobs#";

const MAX_ATTEMPTS: u32 = 12;
/// A job due sooner than this is waited for, since an alarm may ring a minute late.
const WORTH_WAITING: SignedDuration = SignedDuration::from_secs(2);

impl Worker {
    pub async fn seal_trails(&self) -> Result<()> {
        self.app.seal_trails().await
    }

    /// Looks at one job row: runs it if it is due, and otherwise sets an alarm for when it will be.
    pub async fn wake(&self, row: ItemKey, alarms: &dyn Alarms) -> Result<()> {
        let Some(job) = self.when_due(row, alarms).await? else {
            return Ok(());
        };
        self.run_due(&job).await.map(drop)
    }

    /// For the only worker there is, as it starts: whatever is claimed was interrupted, and need not wait.
    /// Nor need paused mail, since the start may be what puts its trouble right.
    pub async fn release_claims(&self) -> Result<()> {
        self.forget_pause().await?;
        for shard in jobs_due_by(self.app.now() + LONGEST_LEASE) {
            for slot in self.app.records.all_slots(shard).await? {
                let record = slot.found()?;
                if record.attempts > 0 || record.job == (Job::ResumeMail {}) {
                    self.reschedule(
                        &slot,
                        JobRecord {
                            due: self.app.now(),
                            ..record.clone()
                        },
                    )
                    .await?;
                }
            }
        }
        Ok(())
    }

    /// Says whether this worker was the one to claim the job.
    async fn run(&self, slot: &Slot<JobRecord>) -> Result<bool> {
        let record = slot.found()?;
        let due = self.app.now().max(record.due) + record.job.lease();
        let claimed = JobRecord {
            due,
            attempts: record.attempts + 1,
            ..record.clone()
        };
        let claim = match self.reschedule(slot, claimed).await {
            Err(Error::Conflict) => return Ok(false),
            claim => claim?,
        };
        let span = tracing::info_span!("job", id = %record.id, kind = record.job.name());
        match self.attempt(&claim, record.due).instrument(span).await {
            // The lease ran out, and the job is another worker's now.
            Err(Error::Conflict) => Ok(true),
            ended => ended.map(|()| true),
        }
    }

    async fn attempt(&self, claim: &Slot<JobRecord>, was_due: Timestamp) -> Result<()> {
        let record = claim.found()?;
        if let Some(until) = self.paused_until(&record.job).await? {
            return self.join_line(claim, was_due, until).await;
        }
        // Counted at the claim, so that a job that kills its worker also runs out of attempts.
        if record.attempts > MAX_ATTEMPTS {
            return self.give_up(claim).await;
        }
        // Were the clock to step back meanwhile, the job would find nothing due, and end with its work undone.
        // So too if a later attempt were planned by that clock.
        let clock = Arc::new(NotBefore(was_due, self.app.records.clock.clone()));
        let worker = Self {
            app: self.app.clone().with_clock(clock),
            ..self.clone()
        };
        let outcome = match worker.perform(record).await {
            Err(Error::NotFound) if record.attempts > 1 && self.is_moot(record).await? => Ok(None),
            outcome => outcome,
        };
        let next = match outcome {
            // What a job is about may not be visible yet, just after the commit that made both.
            Err(Error::NotFound) if record.attempts == 1 => JobRecord {
                due: worker.app.now() + WORTH_WAITING,
                ..record.clone()
            },
            Ok(None) => {
                let mut change = self.app.records.change();
                change.remove(claim);
                return change.commit().await;
            }
            Ok(Some(due)) => JobRecord {
                due,
                attempts: 0,
                ..record.clone()
            },
            // Its own mail may be what brought the pause, so it goes to the back.
            Err(_) if let Some(until) = self.paused_until(&record.job).await? => {
                return self.join_line(claim, worker.app.now(), until).await;
            }
            Err(error) => {
                tracing::warn!(%error, attempt = record.attempts, "a job will be tried again");
                let wait = SignedDuration::from_secs(2 << record.attempts);
                JobRecord {
                    due: worker.app.now() + wait,
                    ..record.clone()
                }
            }
        };
        self.reschedule(claim, next).await.map(drop)
    }

    async fn reschedule(
        &self,
        slot: &Slot<JobRecord>,
        record: JobRecord,
    ) -> Result<Slot<JobRecord>> {
        let mut change = self.app.records.change();
        let moved = change.relocate(slot, job(record.id, record.due), record);
        change.commit().await.map(|()| moved)
    }

    async fn give_up(&self, claim: &Slot<JobRecord>) -> Result<()> {
        let record = claim.found()?;
        tracing::error!("a job has failed for good");
        let scope = Scope(record.workspace);
        let mut change = self.app.records.change();
        change.relocate(claim, scope.failed_job(record.id), record.clone());
        let failed = Event::JobFailed {
            job: record.job.name(),
        };
        change.audit(scope, Actor::System, record.job.request(), vec![failed]);
        change.commit().await
    }
}
