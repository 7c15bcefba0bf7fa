//! Erasing requests some time after they end.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use sheaf_app::{jobs::Worker, ports::Clock};

use crate::world::{DAY, HOUR, MINUTE, SETTINGS_FORM, World, text};

struct Stopped(Timestamp);

#[async_trait]
impl Clock for Stopped {
    fn now(&self) -> Timestamp {
        self.0
    }

    async fn sleep(&self, _: SignedDuration) {}
}

async fn keep_for(world: &World, days: u16) {
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "retention_days": days }))
        .await
        .is(200);
}

async fn end_one(world: &World) {
    world
        .send(&["Passport"])
        .await
        .act("cancel", json!({}))
        .await
        .is(200);
}

async fn left(world: &World) -> usize {
    world.owner().await.all("/v1/requests").await.len()
}

#[tokio::test]
async fn retention_is_off_by_default_and_then_erases_only_what_has_been_over_long_enough() {
    let world = World::new().await;
    let old = world.send(&["A"]).await;
    let open = world.send(&["B"]).await;
    let recent = world.send(&["C"]).await;
    old.accept(&old.upload_pdf(0).await).await;
    world.pass(DAY * 60).await;
    recent.act("cancel", json!({})).await.is(200);
    old.read().await;
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "retention_days": 3 }))
        .await
        .is(422);
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "retention_days": 30 }))
        .await
        .is(200);

    let ids = async || {
        world
            .owner()
            .await
            .all("/v1/requests")
            .await
            .iter()
            .map(|row| text(&row["id"]))
            .collect::<Vec<_>>()
    };
    world.pass(DAY * 3).await;
    assert_eq!(ids().await, [recent.id.as_str(), &open.id]);
    assert!(world.files.list("uploads").await.is_empty());
    world.pass(DAY * 30).await;
    assert_eq!(ids().await, [open.id.as_str()]);
}

#[tokio::test]
async fn shortened_just_before_midnight_it_erases_nothing_until_the_next_night() {
    let world = World::new().await;
    end_one(&world).await;
    keep_for(&world, 365).await;
    world.pass(DAY * 40 + HOUR * 13 + MINUTE * 50).await;
    keep_for(&world, 30).await;

    world.pass(DAY).await;
    assert_eq!(left(&world).await, 1);
    let pending = world.owner().await.get("/v1/settings").await.json();
    assert_eq!(
        pending["first_erasure"],
        json!({ "after": "2027-02-15T00:00:00Z", "requests": 1 })
    );
    // Saving the same period again puts nothing off.
    world
        .owner()
        .await
        .put("/v1/settings", pending)
        .await
        .is(200);
    world.pass(HOUR * 2).await;
    assert_eq!(left(&world).await, 0);
}

#[tokio::test]
async fn the_form_saves_a_shorter_period_only_once_its_count_is_confirmed() {
    let world = World::new().await;
    end_one(&world).await;
    end_one(&world).await;
    world.pass(DAY * 40).await;
    let owner = world.owner().await;
    let save = async |days: &str, confirmed: &str| {
        let own = [("retention_days", days), ("erases", confirmed)];
        owner
            .submit("/settings", &[&SETTINGS_FORM[..], &own].concat())
            .await
    };

    save("365", "").await.is(303);
    for confirmed in ["", "1"] {
        let asking = save("30", confirmed).await.is(422).text();
        assert!(asking.contains("Erase 2 requests"), "{asking}");
        assert_eq!(
            owner.get("/v1/settings").await.json()["retention_days"],
            365
        );
    }
    save("30", "2").await.is(303);
    assert!(
        owner
            .get("/settings")
            .await
            .text()
            .contains("2 requests will be erased")
    );
    save("30", "").await.is(303);
}

#[tokio::test]
async fn a_clock_that_jumps_a_year_and_back_erases_nothing_and_retention_goes_on() {
    let world = World::new().await;
    end_one(&world).await;
    keep_for(&world, 30).await;
    world.pass(DAY * 3).await;

    for second in [0, 20, 40, 60] {
        let ahead = Stopped(world.now() + DAY * 365 + SignedDuration::from_secs(second));
        let worker = Worker::new(
            world.app.clone().with_clock(Arc::new(ahead)),
            world.outbox.clone(),
        );
        while worker.sweep().await.unwrap() > 0 {}
    }
    assert_eq!(left(&world).await, 1);

    world.outage(MINUTE).await;
    world.pass(DAY * 26).await;
    assert_eq!(left(&world).await, 1);
    world.pass(DAY * 2).await;
    assert_eq!(left(&world).await, 0);
}
