//! The agent, and a second member, are told what really happened.

use serde_json::{Value, json};
use sheaf_domain::request::Delivery;

use crate::world::{CLIENT, DAY, HOUR, Key, OWNER, Reply, World, ask, but, proposal, text};

const COLLEAGUE: &str = "colleague@firm.test";

fn to(number: usize) -> Value {
    json!({ "recipient": { "email": format!("client{number}@example.test") } })
}

/// Of three rows, as a member reads it.
async fn batch(world: &World, agent: &Key) -> Value {
    let body = json!({ "shared": ask(&["P60"]), "requests": [to(0), to(1), to(2)], "source_ref": "list-1" });
    world
        .approval(&text(
            &agent.submit("batches", body).await["approval"]["id"],
        ))
        .await
}

async fn approve_without(
    world: &World,
    member: &str,
    batch: &Value,
    row: usize,
    more: Value,
) -> Reply {
    let yes = json!({ "digest": batch["digest"], "left_out": [batch["preview"]["rows"][row]["request_id"]] });
    let path = format!("/v1/approvals/{}/approve", text(&batch["id"]));
    world
        .sign_in(member)
        .await
        .post(&path, but(yes, more))
        .await
}

#[tokio::test]
async fn a_batch_is_told_as_it_was_ticked() {
    let world = World::new().await;
    let agent = world.agent().await;
    let batch = batch(&world, &agent).await;
    let id = text(&batch["id"]);
    approve_without(&world, OWNER, &batch, 0, json!({}))
        .await
        .is(200);
    world.pass(HOUR).await;

    let told = agent.get(&format!("approvals/{id}")).await;
    assert_eq!(told["summary"], "Ask 2 clients for P60");
    assert!(
        text(&told["next_step"]).contains("2 sent, 1 left out"),
        "{told}"
    );
    let states: Vec<_> = told["outcomes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["state"])
        .collect();
    assert_eq!(states, ["left_out", "sent", "sent"]);
    assert!(text(&agent.get("approvals").await["items"][0]["next_step"]).contains("2 of its 3"));
    for path in ["/approvals".to_owned(), format!("/approvals/{id}")] {
        assert!(
            !world
                .owner()
                .await
                .get(&path)
                .await
                .text()
                .contains("3 clients"),
            "{path}"
        );
    }
}

#[tokio::test]
async fn a_used_source_answers_for_nobody_whom_it_did_not_reach() {
    let world = World::new().await;
    let agent = world.agent().await;
    let batch = batch(&world, &agent).await;
    approve_without(&world, OWNER, &batch, 0, json!({}))
        .await
        .is(200);
    world.pass(HOUR).await;

    let asking = |number| {
        but(
            but(ask(&["Lease"]), to(number)),
            json!({ "source_ref": "list-1" }),
        )
    };
    for unticked_or_new in [0, 7] {
        let reply = agent
            .caller
            .post("/agent/v1/requests", proposal(asking(unticked_or_new)))
            .await;
        reply.fails_with(409, "source-taken");
    }
    let reworded = agent.submit("requests", asking(1)).await;
    assert!(
        text(&reworded["message"]).contains("will not be sent"),
        "{reworded}"
    );
}

#[tokio::test]
async fn mail_that_failed_is_told_as_failed_until_it_is_sent_again() {
    let world = World::new().await;
    let agent = world.agent().await;
    let id = agent.propose(ask(&["Passport"])).await;
    let request = text(&world.approve(&id).await.is(200).json()["request_id"]);
    assert!(agent.next_step(&id).await.contains("has not gone yet"));
    world.outbox.answer([Delivery::Rejected {
        reason: "554 no".to_owned(),
    }]);
    world.settle().await;
    assert!(agent.next_step(&id).await.contains("It failed"));
    assert!(
        text(&agent.submit("requests", ask(&["Passport"])).await["message"]).contains("It failed")
    );
    assert_eq!(
        agent.get("approvals").await["items"][0]["outcomes"][0]["state"],
        "failed"
    );

    let connectors_send = format!("/agent/dokutrak/v1/requests/{request}/send");
    agent
        .caller
        .post(&connectors_send, json!({}))
        .await
        .fails_with(409, "not-sent");

    let again = json!({ "send_again": true });
    world
        .owner()
        .await
        .post(&format!("/v1/requests/{request}/mails/1/decide"), again)
        .await
        .is(200);
    world.settle().await;
    assert!(agent.next_step(&id).await.contains("It was sent"));
}

#[tokio::test]
async fn a_proposal_that_can_no_longer_go_is_not_pending_and_stays_ended() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.agent().await;
    let overtaken = text(&agent.follow_up(&sent.id, "Any news?").await["approval"]["id"]);
    let late = agent
        .propose(but(ask(&["Lease"]), json!({ "deadline": "2027-01-04" })))
        .await;
    let short_lived = world.key(json!({ "expires_at": "2027-01-04" })).await;
    let orphan = short_lived.propose(ask(&["Payslip"])).await;
    let file = sent.upload_pdf(0).await;
    assert_eq!(
        agent.get(&format!("approvals/{overtaken}")).await["status"],
        "superseded"
    );
    sent.client
        .submit(&sent.link, &[("action", "remove"), ("file", &file)])
        .await
        .is(303);

    world.pass(DAY * 3 / 4).await;
    assert_eq!(
        world.owner().await.all("/v1/approvals?open=true").await,
        Vec::<Value>::new()
    );
    for (id, why) in [
        (overtaken, "request changed"),
        (late, "deadline passed"),
        (orphan, "key"),
    ] {
        let told = agent.get(&format!("approvals/{id}")).await;
        assert_eq!(told["status"], "superseded");
        assert!(text(&told["next_step"]).contains(why), "{told}");
    }
}

#[tokio::test]
async fn no_digest_asks_for_a_decision_on_what_can_no_longer_go() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    world.agent().await.follow_up(&sent.id, "Any news?").await;
    sent.act("cancel", json!({})).await.is(200);
    world.pass(DAY).await;
    assert!(world.outbox.to(OWNER).is_empty());
}

#[tokio::test]
async fn the_second_of_two_decisions_is_told_who_did_what() {
    let world = World::new().await;
    world.add_user("Test Firm", COLLEAGUE).await;
    let batch = batch(&world, &world.agent().await).await;
    let seen = json!({ "seen": batch["seen"] });
    approve_without(&world, OWNER, &batch, 0, seen.clone())
        .await
        .is(200);

    let told = |reply: Reply| {
        let detail = text(&reply.fails_with(409, "approval-decided").json()["detail"]);
        assert!(
            detail.starts_with("owner@firm.test already approved 2 of its 3"),
            "{detail}"
        );
    };
    told(approve_without(&world, OWNER, &batch, 1, json!({})).await);
    told(approve_without(&world, COLLEAGUE, &batch, 0, seen.clone()).await);
    told(world.reject(&text(&batch["id"]), "No").await);
    // A retry is no second decision, and neither is the same yes from a caller that names no state.
    approve_without(&world, OWNER, &batch, 0, seen)
        .await
        .is(200);
    approve_without(&world, COLLEAGUE, &batch, 0, json!({}))
        .await
        .is(200);

    let digest = text(&batch["digest"]);
    let row = text(&batch["preview"]["rows"][0]["request_id"]);
    let fields = [("action", "approve"), ("digest", &digest), ("row", &row)];
    let page = world
        .owner()
        .await
        .submit(&format!("/approvals/{}", text(&batch["id"])), &fields)
        .await;
    assert!(page.is(409).text().contains("already approved 2 of its 3"));
    world.pass(HOUR).await;
    assert!(world.outbox.to("client0@example.test").is_empty());
    assert!(world.outbox.to(CLIENT).is_empty());
}
