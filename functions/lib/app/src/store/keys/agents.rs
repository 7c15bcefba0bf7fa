//! The keys of API keys, and of what they propose.

use jiff::{Timestamp, civil::Date};
use sheaf_domain::{
    approval::Stub,
    ids::{ApprovalId, EventId, KeyId},
};
use uuid::Uuid;

use super::{Scope, earliest_id, key, whole};
use crate::ports::{ItemKey, Range};

impl Scope {
    pub fn key(self, id: KeyId) -> ItemKey {
        key(self.at("keys"), id)
    }

    pub fn keys(self) -> Range {
        whole(self.at("keys")).reversed()
    }

    pub fn key_activity_entry(self, id: KeyId, event: EventId) -> ItemKey {
        key(self.at(format_args!("key#{id}")), event)
    }

    pub fn key_activity(self, id: KeyId) -> Range {
        whole(self.at(format_args!("key#{id}"))).reversed()
    }

    pub fn key_activity_within(self, id: KeyId, span: std::ops::Range<Timestamp>) -> Range {
        Range {
            first: earliest_id(span.start),
            last: earliest_id(span.end),
            ..self.key_activity(id)
        }
    }

    pub fn held_count(self, id: KeyId, day: Date) -> ItemKey {
        key(self.at(format_args!("held#{id}")), day)
    }

    pub fn approval(self, id: ApprovalId) -> ItemKey {
        key(self.at(format_args!("approval#{id}")), "approval")
    }

    pub fn approval_stub(self, id: ApprovalId) -> ItemKey {
        key(self.at("approvals"), id)
    }

    pub fn approvals(self) -> Range {
        whole(self.at("approvals")).reversed()
    }

    pub fn approvals_within(self, span: std::ops::Range<Timestamp>) -> Range {
        Range {
            first: earliest_id(span.start),
            last: earliest_id(span.end),
            ..self.approvals()
        }
    }

    pub fn open_approval(self, stub: &Stub) -> ItemKey {
        key(
            self.at("open-approvals"),
            format!("{:03}#{}", 999 - stub.risk.min(999), stub.id),
        )
    }

    pub fn open_approvals(self) -> Range {
        whole(self.at("open-approvals"))
    }

    pub fn repeat(self, effect_digest: &str) -> ItemKey {
        key(self.at(format_args!("repeat#{effect_digest}")), "repeat")
    }

    pub fn source(self, source_hash: &str) -> ItemKey {
        key(self.at(format_args!("source#{source_hash}")), "source")
    }

    pub fn dry_run(self, id: Uuid) -> ItemKey {
        key(self.at("rehearsals"), id)
    }

    pub fn dry_runs(self) -> Range {
        whole(self.at("rehearsals"))
    }
}
