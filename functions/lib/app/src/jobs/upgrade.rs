//! Planning the jobs that bring an earlier release's data up to date.

use jiff::Timestamp;

use super::{Job, Worker};
use crate::{
    Result,
    store::{RecordKey, Scope, directory},
};

impl Worker {
    /// Enqueues each workspace's jobs, unless the record at `done` says that an earlier start has.
    pub(crate) async fn plan_upgrade<F>(
        &self,
        done: RecordKey<Timestamp>,
        jobs_of: impl Fn(Scope) -> F,
    ) -> Result<()>
    where
        F: Future<Output = Result<Vec<Job>>>,
    {
        let records = &self.app.records;
        let planned = records.get(done.clone()).await?;
        if planned.value.is_some() {
            return Ok(());
        }
        for workspace in records.all(directory()).await? {
            let scope = Scope(workspace);
            for job in jobs_of(scope).await? {
                let mut change = records.change();
                change.enqueue(scope, job, change.now);
                change.commit().await?;
            }
        }
        let mut change = records.change();
        change.put(done, &records.now());
        change.commit().await
    }
}
