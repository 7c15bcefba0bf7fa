//! Where the worker's own notes are stored.

use jiff::Timestamp;

use crate::store::{RecordKey, tables};

tables! {
    CLOCK: Timestamp = "clock";
}

/// The time that the clock showed when it was last found far ahead of the jobs.
pub fn clock_leap() -> RecordKey<Timestamp> {
    CLOCK.shared().key("leap")
}
