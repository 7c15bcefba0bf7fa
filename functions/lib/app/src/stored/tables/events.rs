//! Where audit events are stored. One row holds a commit's events.

use std::ops::Range;

use jiff::Timestamp;
use sheaf_domain::{
    event::AuditEvent,
    ids::{EventId, KeyId, RequestId},
};

use crate::ports::ItemKey;
use crate::store::{Partition, RecordKey, RecordRange, Scope, earliest_id, shard, tables};

const AUDIT_SHARDS: u8 = 4;
const UNSEALED_SHARDS: u8 = 16;

pub type Events = Vec<AuditEvent>;

tables! {
    AUDIT: Events = "audit";
    /// Outside the workspace's own partitions, where the sealer finds them without asking each workspace.
    UNSEALED: Events = "unsealed";
    TIMELINES: Events = "request", "event#";
    KEY_ACTIVITY: Events = "key";
}

impl Scope {
    pub fn audit_entry(self, id: EventId) -> RecordKey<Events> {
        AUDIT.of(self).under(shard(id.0, AUDIT_SHARDS)).key(id)
    }

    pub fn audit(self) -> impl Iterator<Item = RecordRange<Events>> {
        (0..AUDIT_SHARDS).map(move |shard| AUDIT.of(self).under(shard).all().reversed())
    }

    pub fn unsealed_entry(self, id: EventId) -> RecordKey<Events> {
        self.unsealed_shard().key(format_args!("{}#{id}", self.0))
    }

    pub fn unsealed(self) -> RecordRange<Events> {
        self.unsealed_shard().starting(format_args!("{}#", self.0))
    }

    pub fn timeline_entry(self, request: RequestId, id: EventId) -> RecordKey<Events> {
        TIMELINES.of(self).under(request).key(id)
    }

    pub fn timeline(self, request: RequestId) -> RecordRange<Events> {
        TIMELINES.of(self).under(request).all().reversed()
    }

    pub fn key_activity_entry(self, id: KeyId, event: EventId) -> RecordKey<Events> {
        KEY_ACTIVITY.of(self).under(id).key(event)
    }

    pub fn key_activity(self, id: KeyId) -> RecordRange<Events> {
        KEY_ACTIVITY.of(self).under(id).all().reversed()
    }

    pub fn key_activity_within(self, id: KeyId, span: Range<Timestamp>) -> RecordRange<Events> {
        self.key_activity(id)
            .since(earliest_id(span.start))
            .until(earliest_id(span.end))
    }

    fn unsealed_shard(self) -> Partition<Events> {
        UNSEALED.shared().under(shard(self.0.0, UNSEALED_SHARDS))
    }
}

pub fn unsealed() -> impl Iterator<Item = RecordRange<Events>> {
    (0..UNSEALED_SHARDS).map(|shard| UNSEALED.shared().under(shard).all())
}

pub fn owner_of_unsealed(key: &ItemKey) -> Option<Scope> {
    key.sort.split_once('#')?.0.parse().ok().map(Scope)
}
