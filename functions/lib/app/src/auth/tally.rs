//! Audits what may repeat without end, a key's calls and anyone's denials, up to so many an hour.

use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::{Actor, Event},
    ids::RequestId,
};

use crate::{
    App, Result,
    store::{Scope, Slot, utc_date},
};

const PER_HOUR: u32 = 200;
const KEPT: SignedDuration = SignedDuration::from_hours(400 * 24);

/// One actor's count for one month (UTC).
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub total: u32,
    /// Some went uncounted, past the hourly limit.
    pub overflowed: bool,
    hour_ends_at: Timestamp,
    this_hour: u32,
}

impl App {
    /// Past the limit it notes once that it has stopped, and then only reads until the hour is over.
    pub(crate) async fn tally(
        &self,
        scope: Scope,
        actor: Actor,
        counted: Counted,
        request: Option<RequestId>,
        event: Event,
    ) -> Result<()> {
        self.records
            .retrying(|| async {
                let month = utc_date(self.now());
                let slot: Slot<Tally> =
                    self.records.get(scope.tally(actor, counted, month)).await?;
                let mut tally = slot.value.unwrap_or_default();
                let mut change = self.records.change();
                if change.now >= tally.hour_ends_at {
                    tally = Tally {
                        hour_ends_at: change.now + SignedDuration::from_hours(1),
                        this_hour: 0,
                        ..tally
                    };
                }
                match tally.this_hour {
                    ..PER_HOUR => {
                        tally.total += 1;
                        change.audit(scope, actor, request, vec![event.clone()]);
                    }
                    PER_HOUR => {
                        tally.overflowed = true;
                        change.audit(
                            scope,
                            actor,
                            None,
                            vec![Event::TooManyToRecord {
                                until: tally.hour_ends_at,
                            }],
                        );
                    }
                    _ => return Ok(()),
                }
                change.write_until(
                    &slot,
                    &Tally {
                        this_hour: tally.this_hour + 1,
                        ..tally
                    },
                    change.now + KEPT,
                );
                change.commit().await
            })
            .await
    }

    pub(crate) async fn tally_of(
        &self,
        scope: Scope,
        actor: Actor,
        counted: Counted,
        month: Date,
    ) -> Result<Tally> {
        Ok(self
            .records
            .get(scope.tally(actor, counted, month))
            .await?
            .value
            .unwrap_or_default())
    }
}

/// What a tally counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Calls,
    Denials,
}
