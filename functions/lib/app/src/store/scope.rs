//! A workspace's keys come only from its [`Scope`], which keeps tenants apart.

use jiff::Timestamp;
use sheaf_domain::ids::WorkspaceId;

use super::{RecordKey, RecordRange, idempotency::Remembered, tables};

/// The way to one workspace's records. Each feature's `tables.rs` adds its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope(pub WorkspaceId);

tables! {
    DIRECTORY: WorkspaceId = "workspaces";
    IDEMPOTENCY: Remembered = "once";
    /// When something that is done once for the whole store was done.
    UPKEEP: Timestamp = "upkeep";
}

impl Scope {
    pub fn directory_entry(self) -> RecordKey<WorkspaceId> {
        DIRECTORY.shared().key(self.0)
    }

    pub(super) fn idempotency(self, key_hash: &str) -> RecordKey<Remembered> {
        IDEMPOTENCY.of(self).under(key_hash).key("once")
    }
}

pub fn directory() -> RecordRange<WorkspaceId> {
    DIRECTORY.shared().all()
}

pub fn upkeep(task: &str) -> RecordKey<Timestamp> {
    UPKEEP.shared().key(task)
}
