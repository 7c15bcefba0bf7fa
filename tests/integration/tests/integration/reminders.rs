//! Reminders fall on the right days, and stop. Tests start on Monday 4 January 2027 at 10:00.

use serde_json::json;
use sheaf_domain::request::Delivery;

use crate::world::{CLIENT, DAY, HOUR, MINUTE, OWNER, Options, World, ask, but};

fn reminders(world: &World) -> Vec<String> {
    world.outbox.times(CLIENT, "Reminder")
}

#[tokio::test]
async fn they_go_on_days_2_5_10_and_14_and_then_the_member_is_told() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    world.pass(DAY * 60).await;

    // Day 5 is a Saturday.
    assert_eq!(
        reminders(&world),
        [
            "Wed 6 Jan 09:00",
            "Mon 11 Jan 09:00",
            "Thu 14 Jan 09:00",
            "Mon 18 Jan 09:00"
        ]
    );
    assert_eq!(
        world
            .outbox
            .times(OWNER, "Reminders to Test Client have run out"),
        ["Wed 20 Jan 09:00"]
    );
    let state = &sent.read().await["reminders"];
    assert_eq!(
        (&state["sent"], &state["next_at"], &state["none_because"]),
        (&json!(4), &json!(null), &json!("cadence_used_up"))
    );
}

#[tokio::test]
async fn they_list_only_what_is_owed_and_stop_when_nothing_is() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    sent.upload_pdf(0).await;
    world.pass(DAY * 3).await;
    let reminder = world.outbox.last_to(CLIENT).text;
    assert!(reminder.contains("Payslip"));
    assert!(!reminder.contains("Passport"));
    assert!(reminder.contains(&sent.link));

    sent.upload_pdf(1).await;
    world.pass(DAY * 60).await;
    assert_eq!(reminders(&world), ["Wed 6 Jan 09:00"]);
    assert!(world.outbox.times(OWNER, "Reminders to").is_empty());
}

#[tokio::test]
async fn they_keep_their_local_hour_across_daylight_saving() {
    let world = World::with(Options {
        start: "2027-03-10T15:00:00Z",
        ..Options::default()
    })
    .await;
    let settings = json!({ "time_zone": "america/new york", "working_days": [1, 2, 3, 4, 5, 6, 7], "cadence": [3, 4] });
    world
        .owner()
        .await
        .put("/v1/settings", settings)
        .await
        .is(200);
    world.send(&["Passport"]).await;
    world.pass(DAY * 10).await;
    assert_eq!(reminders(&world), ["Sat 13 Mar 14:00", "Sun 14 Mar 13:00"]);
}

#[tokio::test]
async fn days_are_counted_by_the_firms_calendar() {
    let world = World::with(Options {
        start: "2027-01-04T20:00:00Z",
        ..Options::default()
    })
    .await;
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "time_zone": "Pacific/Auckland" }))
        .await
        .is(200);
    let today_in_london = but(ask(&["Passport"]), json!({ "deadline": "2027-01-04" }));
    world
        .owner()
        .await
        .post("/v1/requests", today_in_london)
        .await
        .fails_with(422, "invalid");
    let sent = world.send(&["Passport"]).await;
    assert_eq!(
        sent.read().await["reminders"]["next_at"],
        "2027-01-06T20:00:00Z"
    );
    assert!(sent.page().await.contains("30 June 2027"));
}

#[tokio::test]
async fn a_request_can_have_its_own_cadence_with_days_before_the_deadline() {
    let world = World::new().await;
    let fields = json!({ "deadline": "2027-01-25", "cadence": { "after_sending": [1], "before_deadline": [7, 1] } });
    let sent = world.send_json(but(ask(&["Passport"]), fields)).await;
    world.pass(DAY * 19).await;
    // The day before the deadline is a Sunday, so that one goes on the Friday.
    assert_eq!(
        reminders(&world),
        ["Tue 5 Jan 09:00", "Mon 18 Jan 09:00", "Fri 22 Jan 09:00"]
    );

    sent.act("deadline", json!({ "deadline": "10 Feb 2027" }))
        .await
        .is(200);
    world.pass(DAY * 30).await;
    assert_eq!(
        reminders(&world)[3..],
        ["Wed 3 Feb 09:00", "Tue 9 Feb 09:00"]
    );
}

#[tokio::test]
async fn after_an_outage_one_goes_and_in_working_hours() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    world.outage(DAY * 10 + HOUR * 12).await;
    assert!(reminders(&world).is_empty());
    world.pass(DAY * 30).await;
    assert_eq!(reminders(&world), ["Fri 15 Jan 09:00", "Mon 18 Jan 09:00"]);
}

#[tokio::test]
async fn after_the_mail_server_was_down_one_goes() {
    let world = World::new().await;
    world
        .send_json(but(ask(&["Passport"]), json!({ "cadence": [1, 2, 3] })))
        .await;
    world.outbox.answer(vec![
        Delivery::Deferred {
            reason: "down".to_owned()
        };
        100
    ]);
    world.pass(DAY * 3).await;
    world.outbox.answer([]);
    world.pass(DAY * 10).await;
    assert_eq!(reminders(&world).len(), 1);
}

#[tokio::test]
async fn stopping_holds_them_and_resuming_does_not_catch_up() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.act("reminders/stop", json!({})).await.is(200);
    world.pass(DAY * 8).await;
    sent.act("reminders/resume", json!({})).await.is(200);
    world.pass(DAY * 30).await;
    assert_eq!(reminders(&world), ["Thu 14 Jan 09:00", "Mon 18 Jan 09:00"]);
}

#[tokio::test]
async fn removing_a_file_to_replace_it_brings_no_sudden_reminder() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    world.pass(DAY * 3).await;
    sent.client
        .submit(&sent.link, &[("action", "remove"), ("file", &file)])
        .await
        .is(303);
    world.pass(DAY * 4).await;
    assert_eq!(reminders(&world), ["Mon 11 Jan 09:00"]);
}

#[tokio::test]
async fn a_client_can_stop_them_and_a_refusal_does_not_lift_that() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    sent.client
        .submit(&sent.link, &[("action", "stop_reminders")])
        .await
        .is(303);
    world.pass(HOUR).await;
    assert_eq!(
        world.outbox.last_to(OWNER).subject,
        "Test Client has stopped the reminders"
    );

    let request = sent.refuse(&sent.upload_pdf(0).await, "Blurry").await;
    world.pass(DAY * 30).await;
    assert_eq!(request["reminders"]["none_because"], "stopped_by_client");
    assert!(reminders(&world).is_empty());
}

#[tokio::test]
async fn remind_now_takes_the_place_of_that_days_reminder() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    world.pass(DAY * 2 - HOUR * 2).await;
    sent.act("remind", json!({})).await.is(200);
    sent.act("remind", json!({})).await.is(200);
    world.pass(DAY).await;
    assert_eq!(reminders(&world), ["Wed 6 Jan 08:00"]);

    sent.upload_pdf(0).await;
    sent.act("remind", json!({}))
        .await
        .fails_with(409, "nothing-owed");
}

#[tokio::test]
async fn cancelling_stops_them_and_mail_that_has_not_gone() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.act("message", json!({ "message": "Never mind" }))
        .await
        .is(200);
    sent.act("cancel", json!({})).await.is(200);
    world.pass(DAY * 30 + MINUTE).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_clock_that_leaps_ahead_for_a_moment_does_not_end_them() {
    // A month could be an outage, so its one reminder goes. A year is first given time to come back.
    for (leap, early) in [(DAY * 365, 0), (DAY * 30, 1)] {
        let world = World::new().await;
        world.send(&["Passport"]).await;
        let true_time = world.now();
        world.outage(leap).await;
        assert_eq!(reminders(&world).len(), early);

        world.set_clock(true_time);
        world.outage(MINUTE).await;
        world.pass(DAY * 20).await;
        assert_eq!(
            reminders(&world)[early..],
            [
                "Wed 6 Jan 09:00",
                "Mon 11 Jan 09:00",
                "Thu 14 Jan 09:00",
                "Mon 18 Jan 09:00"
            ]
        );
    }
}

#[tokio::test]
async fn after_an_outage_of_a_year_one_goes_within_a_minute() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    world.outage(DAY * 365).await;
    world.outage(MINUTE).await;
    assert_eq!(reminders(&world), ["Tue 4 Jan 10:01"]);
}
