use async_trait::async_trait;
use jiff::Timestamp;
use sheaf_domain::ids::JobId;

use super::{ItemKey, PortError};

/// Wakes a worker that has no timer of its own. An alarm may ring late, twice or never.
#[async_trait]
pub trait Alarms: Send + Sync {
    /// Has [`crate::jobs::Worker::wake`] called with `row`, at `at`. Setting the same alarm again does nothing.
    async fn set(&self, job: JobId, row: &ItemKey, at: Timestamp) -> Result<(), PortError>;
}
