//! The days and months by which counts are kept.

use jiff::{Timestamp, civil::Date, tz::TimeZone};

pub(crate) fn utc_date(now: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(now).date()
}
