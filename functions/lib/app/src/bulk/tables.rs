//! Where bulk sends and recurrences are stored.

use sheaf_domain::{
    ids::{BulkId, RecurrenceId},
    request::Purpose,
};

use super::{Bulk, Gathering, Recurrence, Rows};
use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    BULKS: Bulk = "bulks";
    ROWS: Rows = "bulk-rows";
    RECURRENCES: Recurrence = "recurrences";
    GATHERINGS: Gathering = "gatherings";
}

impl Scope {
    pub fn bulk(self, id: BulkId) -> RecordKey<Bulk> {
        BULKS.of(self).key(id)
    }

    pub fn bulks(self) -> RecordRange<Bulk> {
        BULKS.of(self).all().reversed()
    }

    pub fn bulk_rows(self, id: BulkId) -> RecordKey<Rows> {
        ROWS.of(self).key(id)
    }

    pub fn all_bulk_rows(self) -> RecordRange<Rows> {
        ROWS.of(self).all()
    }

    pub fn recurrence(self, id: RecurrenceId) -> RecordKey<Recurrence> {
        RECURRENCES.of(self).key(id)
    }

    pub fn recurrences(self) -> RecordRange<Recurrence> {
        RECURRENCES.of(self).all()
    }

    pub fn gathering(self, bulk: BulkId, purpose: &Purpose) -> RecordKey<Gathering> {
        GATHERINGS
            .of(self)
            .key(format_args!("{bulk}#{}", purpose.name()))
    }
}
