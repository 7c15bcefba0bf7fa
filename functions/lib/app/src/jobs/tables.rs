//! Where jobs are stored: in order of when they are due, in several partitions.

use jiff::Timestamp;
use sheaf_domain::ids::JobId;

use super::JobRecord;
use crate::store::{RecordKey, RecordRange, Scope, instant, shard, tables};

const SHARDS: u8 = 16;

tables! {
    JOBS: JobRecord = "jobs";
    FAILED_JOBS: JobRecord = "failed-jobs";
}

impl Scope {
    pub fn failed_job(self, id: JobId) -> RecordKey<JobRecord> {
        FAILED_JOBS.of(self).key(id)
    }

    pub fn failed_jobs(self) -> RecordRange<JobRecord> {
        FAILED_JOBS.of(self).all()
    }
}

pub fn job(id: JobId, due: Timestamp) -> RecordKey<JobRecord> {
    JOBS.shared()
        .under(shard(id.0, SHARDS))
        .key(format_args!("{}#{id}", instant(due)))
}

pub fn jobs_due_by(time: Timestamp) -> impl Iterator<Item = RecordRange<JobRecord>> {
    shards().map(move |jobs| jobs.until(format!("{}~", instant(time))))
}

pub fn jobs_due_from(time: Timestamp) -> impl Iterator<Item = RecordRange<JobRecord>> {
    shards().map(move |jobs| jobs.since(instant(time)))
}

fn shards() -> impl Iterator<Item = RecordRange<JobRecord>> {
    (0..SHARDS).map(|shard| JOBS.shared().under(shard).all())
}
