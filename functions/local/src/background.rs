//! What stands in for streams and schedules when everything is one process.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use sheaf_app::worker::{DueJob, Lane, Worker};
use sheaf_domain::ids::JobId;
use sheaf_embedded::Sqlite;
use tokio::{
    sync::Semaphore,
    task::{self, JoinSet},
    time::{interval, sleep},
};
use tokio_util::sync::CancellationToken;

const TICK: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(60);
const SEAL_EVERY: Duration = Duration::from_secs(30);
/// Looking for jobs takes longer with a backlog. A rest this many times as long leaves the time to the jobs.
const REST_AFTER_LOOKING: u32 = 4;

/// Once stopped it starts no job, and ends when those under way have.
pub async fn run_jobs(worker: Worker, store: Arc<Sqlite>, stop: CancellationToken) {
    let mut runner =
        Runner { worker, stop, lanes: HashMap::new(), tasks: JoinSet::new(), taken: HashMap::new() };
    let mut tidy = interval(TIDY_EVERY);
    while !runner.stop.is_cancelled() {
        let began = Instant::now();
        runner.take_due_jobs().await;
        sleep((began.elapsed() * REST_AFTER_LOOKING).min(TICK)).await;
        tokio::select! {
            () = store.job_written() => {}
            () = sleep(TICK) => {}
            () = runner.stop.cancelled() => {}
            _ = tidy.tick() => if let Err(error) = store.tidy(Timestamp::now()).await {
                tracing::warn!(%error, "expired records could not be deleted");
            }
        }
    }
    while runner.tasks.join_next().await.is_some() {}
}

/// Gives each due job a task, which waits for room in its lane.
struct Runner {
    worker: Worker,
    stop: CancellationToken,
    lanes: HashMap<Lane, Arc<Semaphore>>,
    tasks: JoinSet<()>,
    taken: HashMap<task::Id, JobId>,
}

impl Runner {
    async fn take_due_jobs(&mut self) {
        let due = self.worker.due_jobs().await;
        let due =
            due.inspect_err(|error| tracing::error!(%error, "jobs could not be read")).unwrap_or_default();
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.taken.remove(&ended.map_or_else(|panic| panic.id(), |(task, ())| task));
        }
        let taken: HashSet<_> = self.taken.values().copied().collect();
        for job in due.into_iter().filter(|job| !taken.contains(&job.id)) {
            self.take(job);
        }
    }

    fn take(&mut self, job: DueJob) {
        let lane =
            self.lanes.entry(job.lane).or_insert_with(|| Semaphore::new(job.lane.width()).into()).clone();
        let worker = self.worker.clone();
        let stop = self.stop.clone();
        let id = job.id;
        let task = self.tasks.spawn(async move {
            let _room = lane.acquire().await;
            if !stop.is_cancelled()
                && let Err(error) = worker.run_due(&job).await
            {
                tracing::error!(%error, "a job could not be run");
            }
        });
        self.taken.insert(task.id(), id);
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
