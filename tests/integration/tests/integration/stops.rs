//! Stopping reminders, overriding a stop, and putting aside what the firm has dealt with.

use serde_json::json;

use crate::world::{CLIENT, DAY, HOUR, MINUTE, Sent, World};

async fn client_says(sent: &Sent<'_>, action: &str) {
    sent.client
        .submit(&sent.link, &[("action", action)])
        .await
        .is(303);
}

async fn needs_you(world: &World) -> usize {
    world
        .owner()
        .await
        .all("/v1/requests?status=attention")
        .await
        .len()
}

#[tokio::test]
async fn a_member_must_confirm_a_reminder_to_a_client_who_has_stopped_them() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.act("remind", json!({})).await.is(200);
    client_says(&sent, "stop_reminders").await;
    sent.act("remind", json!({}))
        .await
        .fails_with(409, "reminders-stopped");
    world.pass(HOUR).await;
    assert!(world.outbox.times(CLIENT, "Reminder").is_empty());

    sent.act("remind", json!({ "despite_stop": true }))
        .await
        .is(200);
    world.pass(DAY * 30).await;
    assert_eq!(world.outbox.times(CLIENT, "Reminder").len(), 1);
}

#[tokio::test]
async fn a_second_press_sends_no_second_reminder_or_message() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    for _ in 0..2 {
        sent.act("remind", json!({})).await.is(200);
        sent.act("message", json!({ "message": "Any news?" }))
            .await
            .is(200);
        world.pass(MINUTE).await;
    }
    assert_eq!(world.outbox.to(CLIENT).len(), 3);
    let pressed = world
        .owner()
        .await
        .submit(&format!("/requests/{}", sent.id), &[("action", "remind")])
        .await;
    let page = world
        .owner()
        .await
        .get(pressed.is(303).header("location"))
        .await
        .text();
    assert!(page.contains("no second one"));
}

#[tokio::test]
async fn a_client_can_lift_their_own_stop_and_not_the_firms() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let why_none = async || sent.read().await["reminders"]["none_because"].clone();
    client_says(&sent, "stop_reminders").await;
    assert!(sent.page().await.contains("resume_reminders"));
    client_says(&sent, "resume_reminders").await;
    assert_eq!(why_none().await, json!(null));

    sent.act("reminders/stop", json!({})).await.is(200);
    assert!(!sent.page().await.contains("You will get no more reminders"));
    for action in ["resume_reminders", "stop_reminders", "resume_reminders"] {
        client_says(&sent, action).await;
    }
    assert_eq!(why_none().await, "stopped_by_member");
}

#[tokio::test]
async fn what_has_been_dealt_with_leaves_needs_you_until_it_happens_again() {
    let world = World::new().await;
    let stopped = world.send(&["Passport"]).await;
    client_says(&stopped, "stop_reminders").await;
    for title in ["Lease", "Payslip"] {
        world.send(&[title]).await;
    }
    world.pass(DAY * 30).await;
    assert_eq!(needs_you(&world).await, 3);

    stopped.act("reminders/dealt-with", json!({})).await.is(200);
    assert_eq!(needs_you(&world).await, 2);
    let page = world
        .owner()
        .await
        .get("/requests?status=attention")
        .await
        .text();
    let shown = page
        .split("name=\"request\" value=\"")
        .skip(1)
        .map(|rest| ("request", &rest[..36]));

    client_says(&stopped, "resume_reminders").await;
    client_says(&stopped, "stop_reminders").await;
    world
        .owner()
        .await
        .submit("/requests/dealt-with", &shown.collect::<Vec<_>>())
        .await
        .is(303);
    let left = world
        .owner()
        .await
        .all("/v1/requests?status=attention")
        .await;
    assert_eq!(
        left.iter().map(|row| &row["id"]).collect::<Vec<_>>(),
        [stopped.id.as_str()]
    );
}
