//! The pace of mail rests on the store alone, so it is tried on both.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use futures::future::join_all;
use jiff::{SignedDuration, Timestamp};
use sheaf_app::ports::{Clock, Store};
use sheaf_aws::Pace;

use super::store;

on_both_adapters![
    workers_never_share_a_turn,
    a_high_rate_is_shared_among_lanes,
    a_turn_too_far_off_is_declined
];

/// Stands still, and remembers how long it was last asked to wait.
#[derive(Default)]
struct StoppedClock(Mutex<SignedDuration>);

#[async_trait]
impl Clock for StoppedClock {
    fn now(&self) -> Timestamp {
        Timestamp::constant(1_800_000_000, 0)
    }

    async fn sleep(&self, duration: SignedDuration) {
        *self.0.lock().unwrap() = duration;
    }
}

async fn embedded(folder: &Path) -> Arc<dyn Store> {
    Arc::new(store::embedded(folder).await)
}

async fn aws() -> Arc<dyn Store> {
    Arc::new(store::aws().await)
}

/// The milliseconds that a new worker waits for its turn.
async fn wait(store: &Arc<dyn Store>, mails_a_second: f64, lot: u64) -> Option<i128> {
    let clock = Arc::new(StoppedClock::default());
    let granted = Pace::new(store.clone(), clock.clone())
        .take_turn(mails_a_second, lot)
        .await;
    granted.then(|| clock.0.lock().unwrap().as_millis())
}

async fn workers_never_share_a_turn(store: &Arc<dyn Store>) {
    let mut waits = join_all((0..6).map(|lot| wait(store, 4.0, lot))).await;
    waits.sort();
    assert_eq!(waits, [0, 250, 500, 750, 1000, 1250].map(Some));
}

async fn a_high_rate_is_shared_among_lanes(store: &Arc<dyn Store>) {
    let mut waits = join_all((0..6).map(|lot| wait(store, 30.0, lot))).await;
    waits.sort();
    assert_eq!(waits, [0, 0, 0, 100, 100, 100].map(Some));
}

async fn a_turn_too_far_off_is_declined(store: &Arc<dyn Store>) {
    for expected in [Some(0), Some(32_000), None] {
        assert_eq!(wait(store, 1.0 / 32.0, 0).await, expected);
    }
}
