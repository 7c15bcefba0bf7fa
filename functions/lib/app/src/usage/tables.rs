//! Where each day's mail is counted.

use jiff::civil::Date;

use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    MAIL_COUNTS: u32 = "mail-count";
}

impl Scope {
    pub fn mail_count(self, day: Date, lane: u32) -> RecordKey<u32> {
        MAIL_COUNTS.of(self).key(format_args!("{day}#{lane}"))
    }

    pub fn mail_counts_on(self, day: Date) -> RecordRange<u32> {
        MAIL_COUNTS.of(self).starting(day)
    }

    pub fn mail_counts_from(self, day: Date) -> RecordRange<u32> {
        MAIL_COUNTS.of(self).all().since(day.to_string())
    }
}
