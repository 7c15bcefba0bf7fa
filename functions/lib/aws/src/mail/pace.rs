//! Spaces out the mail of every worker at once, through rows that each say when their next turn is.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use sheaf_app::{
    Error,
    ports::{Clock, CommitError, Expect, ItemKey, Store, StoreItem, Transaction, Write},
};

const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(45);
/// A turn is booked in two round trips, one after another, so a single row could not keep up with a high rate.
const TURNS_A_SECOND_IN_A_LANE: f64 = 10.0;

pub struct Pace {
    store: Arc<dyn Store>,
    clock: Arc<dyn Clock>,
}

impl Pace {
    pub fn new(store: Arc<dyn Store>, clock: Arc<dyn Clock>) -> Self {
        Self { store, clock }
    }

    /// Waits until one mail may go. False if that is too far off, or cannot be known.
    ///
    /// `lot` is any number that differs from mail to mail. It picks the lane.
    pub async fn take_turn(&self, mails_a_second: f64, lot: u64) -> bool {
        let lanes = (mails_a_second / TURNS_A_SECOND_IN_A_LANE).ceil();
        let turn = self
            .book(
                lot % lanes as u64,
                SignedDuration::from_secs_f64(lanes / mails_a_second),
            )
            .await;
        let turn = turn.inspect_err(|error| tracing::warn!(%error, "mail cannot be paced"));
        let Ok(Some(turn)) = turn else { return false };
        self.clock
            .sleep(
                turn.duration_since(self.clock.now())
                    .max(SignedDuration::ZERO),
            )
            .await;
        true
    }

    async fn book(&self, lane: u64, gap: SignedDuration) -> Result<Option<Timestamp>, Error> {
        let key = ItemKey {
            partition: format!("mail-pace#{lane}"),
            sort: "next".to_owned(),
        };
        let latest = self.clock.now() + LONGEST_WAIT;
        loop {
            let row = self.store.get(&key).await?;
            let free_at = row
                .as_ref()
                .and_then(|row| row.body.parse().ok())
                .unwrap_or(Timestamp::MIN);
            let turn = self.clock.now().max(free_at);
            if turn > latest {
                return Ok(None);
            }
            // The time only grows, so it serves as the revision.
            let next = turn + gap;
            let item = StoreItem {
                key: key.clone(),
                revision: next.as_microsecond(),
                body: next.to_string(),
                expires_at: None,
            };
            let unchanged = row.map_or(Expect::Absent, |row| Expect::Revision(row.revision));
            match self
                .store
                .commit(&Transaction::new(vec![Write::Put(item, unchanged)])?)
                .await
            {
                Ok(()) => return Ok(Some(turn)),
                Err(CommitError::Failed(fault)) => return Err(fault.into()),
                // Someone else has this turn. If it was this very call, one turn goes unused.
                Err(_) => self.clock.sleep(gap).await,
            }
        }
    }
}
