//! Where the guards against repeated proposals, and dry runs, are stored.

use jiff::civil::Date;
use sheaf_domain::{
    approval::Approval,
    ids::{ApprovalId, KeyId},
};
use uuid::Uuid;

use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    HELD_COUNTS: u32 = "held";
    REPEATS: ApprovalId = "repeat";
    SOURCES: ApprovalId = "source";
    DRY_RUNS: Approval = "rehearsals";
}

impl Scope {
    pub fn held_count(self, id: KeyId, day: Date) -> RecordKey<u32> {
        HELD_COUNTS.of(self).under(id).key(day)
    }

    pub fn repeat(self, effect_digest: &str) -> RecordKey<ApprovalId> {
        REPEATS.of(self).under(effect_digest).key("repeat")
    }

    pub fn source(self, source_hash: &str) -> RecordKey<ApprovalId> {
        SOURCES.of(self).under(source_hash).key("source")
    }

    pub fn dry_run(self, id: Uuid) -> RecordKey<Approval> {
        DRY_RUNS.of(self).key(id)
    }

    pub fn dry_runs(self) -> RecordRange<Approval> {
        DRY_RUNS.of(self).all()
    }
}
