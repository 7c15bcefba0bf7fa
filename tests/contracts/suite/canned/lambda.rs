use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use sheaf_app::ports::Clock;
use sheaf_aws::lambda::Rota;

use super::{Canned, Reply};
use crate::emulator;

const INVOKE: &str = "POST /2015-03-31/functions/worker/invocations ";

/// Moves only when it is told to.
struct SetClock(Mutex<Timestamp>);

#[async_trait]
impl Clock for SetClock {
    fn now(&self) -> Timestamp {
        *self.0.lock().unwrap()
    }

    async fn sleep(&self, _: SignedDuration) {}
}

async fn rota(canned: &Canned) -> (Rota, Arc<SetClock>) {
    let clock = Arc::new(SetClock(Timestamp::constant(1_800_000_000, 0).into()));
    let table = Arc::new(emulator::table().await);
    (
        Rota::new(&canned.account(), table, clock.clone(), "worker".to_owned()),
        clock,
    )
}

#[tokio::test]
async fn one_worker_is_on_shift_and_no_other_is_summoned_meanwhile() {
    let canned = Canned::new([(INVOKE, Reply::With(202, String::new()))]).await;
    let (rota, _) = rota(&canned).await;
    let begun = try_join_all((0..10).map(|_| rota.begin_shift()))
        .await
        .unwrap();
    let mut shifts: Vec<_> = begun.into_iter().flatten().collect();
    assert_eq!(shifts.len(), 1);
    rota.call_worker().await.unwrap();
    assert!(canned.calls_with(INVOKE).is_empty());

    rota.end_shift(shifts.remove(0)).await.unwrap();
    rota.call_worker().await.unwrap();
    assert!(canned.calls_with(INVOKE)[0].contains("x-amz-invocation-type: Event"));
}

#[tokio::test]
async fn a_shift_runs_out_and_its_worker_cannot_end_the_next() {
    let (rota, clock) = rota(&Canned::new([]).await).await;
    let first = rota.begin_shift().await.unwrap().unwrap();
    *clock.0.lock().unwrap() = first.ends_at;
    assert!(rota.begin_shift().await.unwrap().is_some());
    rota.end_shift(first).await.unwrap();
    assert!(rota.begin_shift().await.unwrap().is_none());
}

#[tokio::test]
async fn a_summons_that_lambda_refuses_is_an_error() {
    let canned = Canned::new([(INVOKE, Reply::With(403, String::new()))]).await;
    assert!(rota(&canned).await.0.call_worker().await.is_err());
}
