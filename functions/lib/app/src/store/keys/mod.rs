//! Every key in the store. A workspace's keys come only from its [`Scope`], which keeps tenants apart.
//!
//! No key holds an address or a token. Search words are the one piece of personal data in keys,
//! and they are derived from the request that they lead to.

mod agents;
mod audit;
mod firm;
mod mail;
mod requests;

use std::fmt::Display;

use jiff::Timestamp;
use sheaf_domain::ids::{JobId, WorkspaceId};
use uuid::Uuid;

pub use self::{audit::Counted, mail::mail_pause};
use crate::ports::{Direction, ItemKey, Range};

const JOB_SHARDS: u8 = 16;
const AUDIT_SHARDS: u8 = 4;
const UNSEALED_SHARDS: u8 = 16;
pub const JOBS: &str = "jobs#";

const REQUEST_PARTS: &str = "part#";
/// Sorts before the other parts, so that it is read first.
pub const HEAD: &str = "part#0";
pub const FILE: &str = "part#file#";
pub const MAIL: &str = "part#mail#";
pub const REMOVED: &str = "part#removed#";
pub const UPLOAD: &str = "part#upload#";
pub const APPROVAL: &str = "approval#";
pub const EVENT: &str = "event#";

pub fn session(token_hash: &str) -> ItemKey {
    key(format!("session#{token_hash}"), "session")
}

pub fn login(address_hash: &str) -> ItemKey {
    key(format!("login#{address_hash}"), "login")
}

pub fn identity(subject_hash: &str) -> ItemKey {
    key(format!("identity#{subject_hash}"), "identity")
}

pub fn invitation_to(address_hash: &str, workspace: WorkspaceId) -> ItemKey {
    key(format!("invited#{address_hash}"), workspace)
}

pub fn invitations_to(address_hash: &str) -> Range {
    whole(format!("invited#{address_hash}"))
}

/// Set once every key that 0.1.0 gave the gateway has a job to replace it.
pub fn key_digests() -> ItemKey {
    key("upkeep", "key-digests")
}

/// Set once every workspace has a job that adds the search words which 0.1.0 left out.
pub fn search_upgrade() -> ItemKey {
    key("upkeep", "search")
}

/// When the restored store that was last taken up was made.
pub fn last_restore() -> ItemKey {
    key("upkeep", "restore")
}

pub fn throttle(subject_hash: &str) -> ItemKey {
    key(format!("throttle#{subject_hash}"), "throttle")
}

pub fn setup() -> ItemKey {
    key("setup", "setup")
}

pub fn directory_entry(workspace: WorkspaceId) -> ItemKey {
    key("workspaces", workspace)
}

pub fn directory() -> Range {
    whole("workspaces")
}

pub fn job(id: JobId, due: Timestamp) -> ItemKey {
    key(
        format!("{JOBS}{}", shard(id.0, JOB_SHARDS)),
        format!("{}#{id}", instant(due)),
    )
}

pub fn jobs_due_by(time: Timestamp) -> impl Iterator<Item = Range> {
    let last = format!("{}~", instant(time));
    (0..JOB_SHARDS).map(move |shard| Range {
        last: last.clone(),
        ..whole(format!("{JOBS}{shard}"))
    })
}

pub fn jobs_due_from(time: Timestamp) -> impl Iterator<Item = Range> {
    (0..JOB_SHARDS).map(move |shard| Range {
        first: instant(time),
        ..whole(format!("{JOBS}{shard}"))
    })
}

/// The time that the clock showed when it was last found far ahead of the jobs.
pub fn clock_leap() -> ItemKey {
    key("clock", "leap")
}

pub fn unsealed() -> impl Iterator<Item = Range> {
    (0..UNSEALED_SHARDS).map(|shard| whole(format!("unsealed#{shard}")))
}

pub fn owner_of_unsealed(key: &ItemKey) -> Option<Scope> {
    key.sort.split_once('#')?.0.parse().ok().map(Scope)
}

/// The way to one workspace's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope(pub WorkspaceId);

impl Scope {
    /// Spread by first letter, since every request writes several words.
    fn of_word(self, index: &str, word: &str) -> String {
        self.at(format_args!("{index}-words#{word:.1}"))
    }

    fn at(self, name: impl Display) -> String {
        format!("w#{}#{name}", self.0)
    }
}

fn key(partition: impl Into<String>, sort: impl Display) -> ItemKey {
    ItemKey {
        partition: partition.into(),
        sort: sort.to_string(),
    }
}

fn whole(partition: impl Into<String>) -> Range {
    let first = "!".to_owned();
    let last = "~".to_owned();
    Range {
        partition: partition.into(),
        first,
        last,
        direction: Direction::Ascending,
        after: None,
        limit: 1_000,
    }
}

fn starting(partition: String, prefix: &str) -> Range {
    Range {
        first: prefix.to_owned(),
        last: format!("{prefix}~"),
        ..whole(partition)
    }
}

/// An id begins with its time, in hexadecimal milliseconds.
pub fn earliest_id(time: Timestamp) -> String {
    Uuid::from_u128(u128::from(time.as_millisecond().unsigned_abs()) << 80).to_string()
}

fn shard(id: Uuid, shards: u8) -> u8 {
    id.as_bytes()[15] % shards
}

/// Of fixed width, so that text order is time order.
fn instant(time: Timestamp) -> String {
    format!("{:017}", time.as_microsecond())
}

/// What a key's partition holds, whichever workspace it is of.
pub fn kind(key: &ItemKey) -> &str {
    key.partition
        .split('#')
        .nth(if key.partition.starts_with("w#") {
            2
        } else {
            0
        })
        .unwrap_or_default()
}
