//! What stands in for streams and schedules when everything is one process.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use sheaf_app::{jobs::Worker, worker::Runner};
use sheaf_embedded::Sqlite;
use tokio::time::{interval, sleep};
use tokio_util::sync::CancellationToken;

const TICK: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(60);
const SEAL_EVERY: Duration = Duration::from_secs(30);
/// Looking for jobs takes longer with a backlog. A rest this many times as long leaves the time to the jobs.
const REST_AFTER_LOOKING: u32 = 4;

/// Once stopped it starts no job, and ends when those under way have.
pub async fn run_jobs(worker: Worker, store: Arc<Sqlite>, stop: CancellationToken) {
    if let Err(error) = worker.upgrade_search().await {
        tracing::warn!(%error, "search will be upgraded at the next start");
    }
    let mut runner = Runner::new(worker);
    stop.run_until_cancelled(keep_looking(&mut runner, &store))
        .await;
    runner.finish().await;
}

async fn keep_looking(runner: &mut Runner, store: &Sqlite) {
    let mut tidy = interval(TIDY_EVERY);
    loop {
        let began = Instant::now();
        runner.take_due_jobs().await;
        sleep((began.elapsed() * REST_AFTER_LOOKING).min(TICK)).await;
        tokio::select! {
            () = store.job_written() => {}
            () = sleep(TICK) => {}
            _ = tidy.tick() => if let Err(error) = store.tidy(Timestamp::now()).await {
                tracing::warn!(%error, "expired records could not be deleted");
            }
        }
    }
}

pub async fn seal_trails(worker: Worker) {
    loop {
        sleep(SEAL_EVERY).await;
        if let Err(error) = worker.seal_trails().await {
            tracing::error!(%error, "an audit trail could not be sealed");
        }
    }
}
