//! The row that each commit adds to a workspace's usage.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    jobs::Job,
    store::{Change, Scope, utc_date},
};

const FOLD_ONE_IN: u64 = 40;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    /// By the first day of their month (UTC).
    pub requests: BTreeMap<Date, u64>,
    pub bytes: i64,
}

impl Counts {
    pub fn plus(mut self, other: &Self) -> Self {
        self.bytes += other.bytes;
        other
            .requests
            .iter()
            .for_each(|(month, count)| *self.requests.entry(*month).or_default() += count);
        self
    }
}

impl Change<'_> {
    pub(crate) fn count(&mut self, scope: Scope, new_requests: u64, bytes: i64) {
        if new_requests == 0 && bytes == 0 {
            return;
        }
        let mut requests = BTreeMap::new();
        if new_requests > 0 {
            requests.insert(utc_date(self.now).first_of_month(), new_requests);
        }
        self.put(
            scope.usage_entry(self.records.new_id()),
            &Counts { requests, bytes },
        );
        if self.records.random_number().is_multiple_of(FOLD_ONE_IN) {
            self.enqueue(scope, Job::FoldUsage {}, self.now);
        }
    }
}
