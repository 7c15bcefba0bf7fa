//! Typed records on top of the store port.

mod approvals;
mod audit;
mod change;
pub mod clients;
pub mod contention;
mod idempotency;
pub mod keys;
mod read;
mod record;
pub mod requests;
pub mod tally;

pub use self::{
    change::Change,
    idempotency::{IdempotencyKey, Once, Remembered},
    keys::Scope,
    read::{Count, Page, Slot},
    record::{decode, encode},
};
