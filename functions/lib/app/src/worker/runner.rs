//! Runs jobs side by side for as long as a process keeps looking for them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use sheaf_domain::ids::JobId;
use tokio::{
    sync::Semaphore,
    task::{self, JoinSet},
};

use super::sweep::DueJob;
use crate::jobs::{Lane, Worker};

/// Gives each due job a task, which waits for room in its lane.
pub struct Runner {
    worker: Worker,
    lanes: HashMap<Lane, Arc<Semaphore>>,
    tasks: JoinSet<()>,
    taken: HashMap<task::Id, JobId>,
}

impl Runner {
    pub fn new(worker: Worker) -> Self {
        Self {
            worker,
            lanes: HashMap::new(),
            tasks: JoinSet::new(),
            taken: HashMap::new(),
        }
    }

    pub async fn take_due_jobs(&mut self) {
        let due = self.worker.due_jobs().await;
        let due = due
            .inspect_err(|error| tracing::error!(%error, "jobs could not be read"))
            .unwrap_or_default();
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.taken
                .remove(&ended.map_or_else(|panic| panic.id(), |(task, ())| task));
        }
        let taken: HashSet<_> = self.taken.values().copied().collect();
        for job in due.into_iter().filter(|job| !taken.contains(&job.id)) {
            self.take(job);
        }
    }

    /// As of the last look.
    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Starts no more jobs, and ends when those under way have.
    pub async fn finish(mut self) {
        self.lanes.values().for_each(|lane| lane.close());
        while self.tasks.join_next().await.is_some() {}
    }

    fn take(&mut self, job: DueJob) {
        let lane = self
            .lanes
            .entry(job.lane)
            .or_insert_with(|| Semaphore::new(job.lane.width()).into())
            .clone();
        let worker = self.worker.clone();
        let id = job.id;
        let task = self.tasks.spawn(async move {
            if let Ok(_room) = lane.acquire().await
                && let Err(error) = worker.run_due(&job).await
            {
                tracing::error!(%error, "a job could not be run");
            }
        });
        self.taken.insert(task.id(), id);
    }
}
