//! Typed records on top of the store port.

mod calendar;
mod change;
mod contention;
mod idempotency;
pub(crate) mod keys;
mod read;
mod record;
mod records;

pub use self::record::{FORMAT, admit};
pub(crate) use self::{
    calendar::utc_date,
    change::Change,
    idempotency::{Once, Remembered},
    keys::{Counted, Scope},
    read::Slot,
    record::{decode, encode},
    records::Records,
};
pub use self::{
    idempotency::IdempotencyKey,
    read::{Count, Page},
};
