//! Typed records on top of the store port.

mod addresses;
mod calendar;
mod change;
mod contention;
mod idempotency;
pub(crate) mod keys;
mod read;
mod record;
mod tally;

pub use self::record::{FORMAT, admit};
pub(crate) use self::{
    addresses::AddressRecord,
    calendar::utc_date,
    change::Change,
    contention::Turns,
    idempotency::{Once, Remembered},
    keys::Scope,
    read::Slot,
    record::{decode, encode},
    tally::{Counted, Tally},
};
pub use self::{
    idempotency::IdempotencyKey,
    read::{Count, Page},
};
