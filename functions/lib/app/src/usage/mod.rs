//! What a workspace uses, and the limits that the operator sets.
//!
//! Each commit adds a row of its own, so counting makes no two writes contend. A job folds the rows together.
//! A limit can therefore be overshot by calls that are made at the same moment.

pub(crate) mod tables;

use jiff::{SignedDuration, civil::Date};
use sheaf_domain::violation::Violation;

use crate::{
    App, Result,
    auth::SignedIn,
    store::{Change, RecordKey, Scope, Slot, utc_date},
    stored::Counts,
};

const FOLDED_AT_ONCE: usize = 90;
/// A day's mail is counted in this many rows, each with its share of the limit, so that a firm's sends seldom contend.
const MAIL_LANES: u32 = 16;
const MAIL_COUNTS_KEPT: SignedDuration = SignedDuration::from_hours(400 * 24);

/// The same for every workspace. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub requests_a_month: Option<u64>,
    /// Past it, mail waits for the next day (UTC).
    pub mails_a_day: Option<u32>,
    pub storage_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub plan: Plan,
    pub requests_this_month: u64,
    pub mails_today: u32,
    pub mails_this_month: u32,
    pub storage_bytes: u64,
}

impl Change<'_> {
    pub(crate) fn count_mail(&mut self, lane: &Slot<u32>) {
        self.write_until(
            lane,
            &(lane.value.unwrap_or_default() + 1),
            self.now + MAIL_COUNTS_KEPT,
        );
    }
}

impl App {
    pub async fn usage(&self, who: &SignedIn) -> Result<Usage> {
        let scope = who.scope();
        let today = utc_date(self.now());
        let ((requests_this_month, storage_bytes), today, days) = futures::try_join!(
            counted(self, scope),
            self.records.all(scope.mail_counts_on(today)),
            self.records
                .all(scope.mail_counts_from(today.first_of_month())),
        )?;
        let mails_today = today.iter().sum();
        Ok(Usage {
            plan: self.plan,
            requests_this_month,
            mails_today,
            mails_this_month: days.iter().sum(),
            storage_bytes,
        })
    }

    pub(crate) async fn ensure_room_for_requests(&self, scope: Scope, more: usize) -> Result<()> {
        match self.plan.requests_a_month {
            Some(limit) if counted(self, scope).await?.0 + more as u64 > limit => {
                Err(Violation::RequestLimit.into())
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn ensure_room_for_bytes(&self, scope: Scope, more: u64) -> Result<()> {
        match self.plan.storage_bytes {
            Some(limit) if counted(self, scope).await?.1.saturating_add(more) > limit => {
                Err(Violation::StorageLimit.into())
            }
            _ => Ok(()),
        }
    }

    /// A row in which one more mail can be counted, unless the day's limit is reached.
    pub(crate) async fn room_for_mail(&self, scope: Scope, day: Date) -> Result<Option<Slot<u32>>> {
        let rows = self.records.all_slots(scope.mail_counts_on(day)).await?;
        let slot = |lane| {
            let key = scope.mail_count(day, lane);
            rows.iter()
                .find(|row| row.key == key)
                .cloned()
                .unwrap_or_else(|| Slot::vacant(key))
        };
        let lanes: Vec<Slot<u32>> = (0..MAIL_LANES).map(slot).collect();
        let limit = u64::from(self.plan.mails_a_day.unwrap_or(u32::MAX));
        let used = |lane: &Slot<u32>| u64::from(lane.value.unwrap_or_default());
        // The limit may have been lowered since some lanes filled.
        if lanes.iter().map(used).sum::<u64>() >= limit {
            return Ok(None);
        }
        let open: Vec<_> = (0..)
            .zip(lanes)
            .filter(|(at, lane)| used(lane) < (limit + at) / u64::from(MAIL_LANES))
            .collect();
        let chosen = self.records.random_number() as usize % open.len().max(1);
        Ok(open.into_iter().nth(chosen).map(|(_, lane)| lane))
    }

    /// A mail that certainly did not go uses none of the day's limit.
    pub(crate) async fn uncount_mail(&self, row: &RecordKey<u32>) {
        let uncounted = self.records.retrying(|| async {
            let slot: Slot<u32> = self.records.get(row.clone()).await?;
            let mut change = self.records.change();
            change.write_until(
                &slot,
                &slot.found()?.saturating_sub(1),
                change.now + MAIL_COUNTS_KEPT,
            );
            change.commit().await
        });
        if let Err(error) = uncounted.await {
            tracing::warn!(%error, "a mail that did not go still counts towards the daily limit");
        }
    }

    /// Adds the oldest rows into the first of them.
    pub(crate) async fn fold_usage(&self, scope: Scope) -> Result<()> {
        let slots = self
            .records
            .slots(scope.usage().limit(FOLDED_AT_ONCE))
            .await?;
        let Some((first, rest)) = slots.split_first() else {
            return Ok(());
        };
        let mut change = self.records.change();
        change.write(
            first,
            &slots
                .iter()
                .flat_map(|slot| &slot.value)
                .fold(Counts::default(), Counts::plus),
        );
        rest.iter().for_each(|slot| change.remove(slot));
        change.commit().await
    }
}

/// This month's requests, and the bytes stored.
async fn counted(app: &App, scope: Scope) -> Result<(u64, u64)> {
    let counts = app
        .records
        .all(scope.usage())
        .await?
        .iter()
        .fold(Counts::default(), Counts::plus);
    let requests = counts.requests.get(&utc_date(app.now()).first_of_month());
    Ok((
        requests.copied().unwrap_or_default(),
        counts.bytes.try_into().unwrap_or_default(),
    ))
}
