//! A clock that leaps ahead looks like an outage, until it comes back.

use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use sheaf_domain::request::Request;

use super::tables;
use crate::{
    Result,
    error::IfFound,
    jobs::{Job, Worker, tables::jobs_due_from},
    store::{Scope, Slot},
};

/// A job that is this late may have been made due by the clock.
const LEAP: SignedDuration = SignedDuration::from_hours(24);
/// One that is this late most likely was.
const UNLIKELY: SignedDuration = SignedDuration::from_hours(180 * 24);
const TIME_TO_COME_BACK: SignedDuration = SignedDuration::from_secs(30);

impl Worker {
    /// Says whether to act on the time, given when the oldest due job fell due.
    pub(super) async fn trusts_clock(&self, oldest: Option<Timestamp>) -> Result<bool> {
        let slot: Slot<Timestamp> = self.app.records.get(tables::clock_leap()).await?;
        let mut change = self.app.records.change();
        let now = change.now;
        let lateness = oldest.map_or(SignedDuration::ZERO, |due| now.duration_since(due));
        match slot.value {
            Some(leapt_to) if leapt_to > now + LEAP / 2 => {
                self.forget_the_future(leapt_to).await?;
                change.remove(&slot);
            }
            Some(leapt_to) if now < leapt_to + LEAP => {
                return Ok(lateness < UNLIKELY || now >= leapt_to + TIME_TO_COME_BACK);
            }
            _ if lateness > LEAP => change.write(&slot, &now),
            _ => {}
        }
        change.commit_if_possible().await;
        Ok(lateness < UNLIKELY)
    }

    /// Each request that was tended during the leap has planned its next step for after it, and so has erasure.
    async fn forget_the_future(&self, leapt_to: Timestamp) -> Result<()> {
        tracing::warn!(%leapt_to, "the clock was ahead and has come back");
        for shard in jobs_due_from(leapt_to) {
            let mut jobs = self.app.records.stream(shard);
            while let Some(record) = jobs.try_next().await? {
                let scope = Scope(record.workspace);
                match record.job {
                    Job::Advance { request } | Job::SendMail { request, .. } => {
                        self.advance(scope, request, Request::forget_the_future)
                            .await
                            .if_found()?;
                    }
                    Job::ApplyRetention {} | Job::EraseClient { .. } | Job::Destroy(_) => {
                        let mut change = self.app.records.change();
                        change.enqueue(scope, record.job, change.now);
                        change.commit().await?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
