//! The keys of the audit trail, and of erasure, retention and exports.

use jiff::civil::Date;
use sheaf_domain::{
    event::Actor,
    ids::{ClientId, EventId, KeyId, MemberId},
};
use uuid::Uuid;

use super::{AUDIT_SHARDS, Scope, UNSEALED_SHARDS, key, shard, starting, whole};
use crate::ports::{ItemKey, Range};

impl Scope {
    pub fn audit_entry(self, id: EventId) -> ItemKey {
        key(
            self.at(format_args!("audit#{}", shard(id.0, AUDIT_SHARDS))),
            id,
        )
    }

    pub fn audit(self) -> impl Iterator<Item = Range> {
        (0..AUDIT_SHARDS).map(move |shard| whole(self.at(format_args!("audit#{shard}"))).reversed())
    }

    /// Outside the workspace's own partitions, where the sealer finds it without asking each workspace.
    pub fn unsealed_entry(self, id: EventId) -> ItemKey {
        key(self.unsealed().partition, format!("{}#{id}", self.0))
    }

    pub fn unsealed(self) -> Range {
        starting(
            format!("unsealed#{}", shard(self.0.0, UNSEALED_SHARDS)),
            &format!("{}#", self.0),
        )
    }

    pub fn block(self, first_event: u64) -> ItemKey {
        key(self.at("sealed"), format!("{first_event:020}"))
    }

    /// Blocks are large, so they are read a few at a time.
    pub fn blocks(self) -> Range {
        Range {
            limit: 20,
            ..whole(self.at("sealed"))
        }
    }

    pub fn tally(self, actor: Actor, counted: Counted, month: Date) -> ItemKey {
        let who = match actor {
            Actor::Member(MemberId(id)) | Actor::Key(KeyId(id)) => id,
            Actor::Client | Actor::System | Actor::Anonymous => Uuid::nil(),
        };
        let what = if counted == Counted::Calls {
            "calls"
        } else {
            "denials"
        };
        key(
            self.at(format_args!("tally#{who}")),
            format!("{what}#{}", month.strftime("%Y-%m")),
        )
    }

    pub fn erasure(self, client: ClientId) -> ItemKey {
        key(self.at("erasures"), client)
    }

    pub fn retention(self) -> ItemKey {
        key(self.at("retention"), "retention")
    }

    pub fn export_order(self, member: MemberId) -> ItemKey {
        key(self.at("exports"), member)
    }

    pub fn export_orders(self) -> Range {
        whole(self.at("exports"))
    }
}

/// What a tally counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Calls,
    Denials,
}
