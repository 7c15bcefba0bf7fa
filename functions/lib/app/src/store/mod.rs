//! Typed records on top of the store port.

mod calendar;
mod change;
mod contention;
mod idempotency;
mod read;
mod record;
mod records;
mod scope;
mod sort_keys;
mod table;

pub(crate) use self::{
    calendar::utc_date,
    change::Change,
    idempotency::Once,
    read::Slot,
    record::{decode, encode},
    records::Records,
    scope::{Scope, TABLES, directory, upkeep},
    sort_keys::{earliest_id, instant, shard},
    table::{AnyTable, Partition, RecordKey, RecordRange, Table, tables},
};
pub use self::{
    idempotency::IdempotencyKey,
    read::{Count, Page},
    record::{FORMAT, admit},
    table::kind,
};
