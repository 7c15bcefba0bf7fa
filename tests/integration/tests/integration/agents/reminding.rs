//! Fixed reminders that an agent proposes: one decision, no words of its own, and no nagging.

use serde_json::{Value, json};

use crate::world::{CLIENT, DAY, HOUR, Options, Sent, World, ask, but, proposal, text};

fn address(number: usize) -> String {
    format!("client{number}@example.test")
}

async fn clients(world: &World, count: usize) -> Vec<Sent<'_>> {
    let mut sent = Vec::new();
    for number in 0..count {
        let own = json!({ "recipient": { "email": address(number) } });
        sent.push(world.send_json(but(ask(&["P60"]), own)).await);
    }
    sent
}

fn ids<'a>(sent: &'a [Sent]) -> Vec<&'a str> {
    sent.iter().map(|request| request.id.as_str()).collect()
}

fn reminders(world: &World, count: usize) -> Vec<usize> {
    (0..count)
        .map(|number| world.outbox.times(&address(number), "Reminder").len())
        .collect()
}

fn id_of(proposed: &Value) -> String {
    text(&proposed["approval"]["id"])
}

#[tokio::test]
async fn one_yes_reminds_the_clients_that_stay_ticked() {
    let world = World::new().await;
    let sent = clients(&world, 30).await;
    let agent = world.agent().await;
    let id = id_of(&agent.remind(&ids(&sent)).await);
    world.pass(HOUR).await;
    assert_eq!(reminders(&world, 30), [0; 30]);

    let owner = world.owner().await;
    let page = owner.get(&format!("/approvals/{id}")).await.is(200).text();
    assert!(page.contains("Remind 30 clients"));
    assert!(page.contains(&address(29)));
    let preview = owner
        .get(&format!("/approvals/{id}/mail?row={}", sent[1].id))
        .await
        .is(200)
        .text();
    assert!(preview.contains("P60"));
    let yes = json!({ "digest": world.approval(&id).await["digest"], "left_out": [sent[0].id] });
    owner
        .post(&format!("/v1/approvals/{id}/approve"), yes)
        .await
        .is(200);
    world.pass(HOUR).await;

    assert_eq!(reminders(&world, 30), [&[0][..], &[1; 29]].concat());
    assert!(agent.next_step(&id).await.contains("29 sent"));
    let trail = owner.all("/v1/audit").await;
    let under_it = trail
        .iter()
        .filter(|event| event["type"] == "mail.sent" && event["approval_id"] == id);
    assert_eq!(under_it.count(), 29);
}

#[tokio::test]
async fn each_reminder_counts_against_the_days_limit() {
    let world = World::new().await;
    let sent = clients(&world, 4).await;
    let ids = ids(&sent);
    let agent = world.trusted_agent(3).await;
    assert_eq!(agent.remind(&ids[..2]).await["approval"]["status"], "held");
    assert_eq!(
        agent.remind(&ids[2..]).await["approval"]["status"],
        "pending"
    );
    assert_eq!(agent.remind(&ids[3..]).await["approval"]["status"], "held");
    world.pass(HOUR).await;
    assert_eq!(reminders(&world, 4), [1, 1, 0, 1]);
}

#[tokio::test]
async fn none_goes_to_a_client_whose_reminders_are_stopped_whenever_they_stop() {
    let world = World::with(Options {
        start: "2027-01-04T20:00:00Z",
        ..Options::default()
    })
    .await;
    let sent = clients(&world, 4).await;
    let agent = world.trusted_agent(9).await;
    sent[0].act("reminders/stop", json!({})).await.is(200);
    let proposed = agent.remind(&ids(&sent)).await;
    assert_eq!(
        proposed["approval"]["outcomes"][0]["request_id"],
        sent[0].id
    );
    assert_eq!(
        world.approval(&id_of(&proposed)).await["summary"],
        "Remind 3 clients"
    );

    sent[1]
        .client
        .submit(&sent[1].link, &[("action", "stop_reminders")])
        .await
        .is(303);
    world.pass(HOUR).await;
    // By now it is queued, and waits for the morning.
    sent[2]
        .client
        .submit(&sent[2].link, &[("action", "stop_reminders")])
        .await
        .is(303);
    world.pass(DAY).await;
    assert_eq!(reminders(&world, 4), [0, 0, 0, 1]);
    assert!(
        agent
            .next_step(&id_of(&proposed))
            .await
            .contains("1 sent, 3 not sent")
    );

    let only_stopped = proposal(json!({ "request_ids": [sent[0].id] }));
    agent
        .caller
        .post("/agent/v1/reminders", only_stopped)
        .await
        .fails_with(409, "nobody-to-remind");
}

#[tokio::test]
async fn a_stop_on_one_request_holds_for_the_clients_others() {
    let world = World::new().await;
    let stopped = world.send(&["Passport"]).await;
    let other = world.send(&["Payslip"]).await;
    world.trusted_agent(9).await.remind(&[&other.id]).await;
    stopped
        .client
        .submit(&stopped.link, &[("action", "stop_reminders")])
        .await
        .is(303);
    world.pass(HOUR).await;
    assert!(world.outbox.times(CLIENT, "Reminder").is_empty());
}

#[tokio::test]
async fn a_client_is_reminded_once_a_day_whoever_asks() {
    let world = World::new().await;
    let one = world.send(&["Passport"]).await;
    let other = world.send(&["Payslip"]).await;
    let first = world.trusted_agent(9).await;
    let second = world.trusted_agent(9).await;
    let id = id_of(&first.remind(&[&one.id, &other.id]).await);
    second.remind(&[&one.id]).await;
    second.remind(&[&other.id]).await;
    world.pass(HOUR).await;
    assert_eq!(world.outbox.times(CLIENT, "Reminder"), ["Mon 4 Jan 10:10"]);
    assert_eq!(id_of(&first.remind(&[&other.id, &one.id]).await), id);

    // The cadence's own reminders go on Wednesday.
    world.pass(DAY * 2).await;
    let again = proposal(json!({ "request_ids": [one.id] }));
    first
        .caller
        .post("/agent/v1/reminders", again)
        .await
        .fails_with(409, "nobody-to-remind");
}

#[tokio::test]
async fn one_that_waits_for_the_morning_takes_the_place_of_the_cadences() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    world.pass(DAY + HOUR * 10).await;
    world.trusted_agent(9).await.remind(&[&sent.id]).await;
    world.pass(DAY).await;
    assert_eq!(world.outbox.times(CLIENT, "Reminder"), ["Wed 6 Jan 09:00"]);
}

#[tokio::test]
async fn an_unknown_id_or_none_is_turned_back_and_a_request_erased_meanwhile_stops_no_other() {
    let world = World::new().await;
    let sent = clients(&world, 2).await;
    let agent = world.trusted_agent(9).await;
    for wrong in [json!([]), json!([sent[0].id, agent.id])] {
        let body = proposal(json!({ "request_ids": wrong }));
        agent
            .caller
            .post("/agent/v1/reminders", body)
            .await
            .fails_with(422, "invalid");
    }
    let id = id_of(&agent.remind(&ids(&sent)).await);
    world.owner().await.delete(&sent[0].path).await.is(204);
    world.pass(HOUR).await;
    assert_eq!(reminders(&world, 2), [0, 1]);
    world
        .owner()
        .await
        .get(&format!("/approvals/{id}"))
        .await
        .is(200);
}

#[tokio::test]
async fn erasing_a_reminded_request_takes_the_agents_account_and_keeps_the_other_outcomes() {
    let world = World::new().await;
    let sent = clients(&world, 2).await;
    let agent = world.trusted_agent(9).await;
    let id = id_of(&agent.remind(&ids(&sent)).await);
    world.pass(HOUR).await;
    world.owner().await.delete(&sent[0].path).await.is(204);
    world.settle().await;
    assert_eq!(world.approval(&id).await["reason"], Value::Null);
    assert!(agent.next_step(&id).await.contains("1 sent, 1 gone"));
}
