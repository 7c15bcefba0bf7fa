//! Issuing, revoking and containing keys.

use serde_json::json;

use crate::world::{CLIENT, DAY, HOUR, World, ask, proposal, text};

#[tokio::test]
async fn a_key_is_shown_once_stored_hashed_and_taken_in_either_header() {
    let world = World::new().await;
    let owner = world.owner().await.with("idempotency-key", "once");
    let issue = async || {
        owner
            .post("/v1/keys", json!({ "name": "Assistant", "kind": "agent" }))
            .await
            .is(201)
            .json()
    };
    let issued = issue().await;
    let again = issue().await;
    let secret = text(&issued["key"]);
    assert_eq!((&again["id"], &again["key"]), (&issued["id"], &json!(null)));

    world
        .nobody()
        .with("authorization", format!("bearer {secret}"))
        .get("/agent/v1/requests")
        .await
        .is(200);
    world
        .nobody()
        .with("x-api-key", &secret[..secret.len() - 2])
        .get("/agent/v1/requests")
        .await
        .fails_with(401, "invalid-key");
    let listed = &owner.all("/v1/keys").await[0];
    assert!(listed["key"].is_null());
    assert!(listed["last_used_at"].is_string());
    assert!(!world.stored_text().contains(&secret[10..]));
}

#[tokio::test]
async fn revoking_counts_from_the_next_call_and_cancels_what_is_pending_or_held() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.trusted_agent(5).await;
    let pending = agent.propose(ask(&["Invoice"])).await;
    let held = text(&agent.remind(&[&sent.id]).await["approval"]["id"]);
    world
        .owner()
        .await
        .delete(&format!("/v1/keys/{}", agent.id))
        .await
        .is(204);

    agent
        .caller
        .get("/agent/v1/requests")
        .await
        .fails_with(401, "invalid-key");
    for id in [pending, held] {
        world
            .approve(&id)
            .await
            .fails_with(409, "approval-superseded");
    }
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
    assert!(
        world
            .owner()
            .await
            .all("/v1/audit")
            .await
            .iter()
            .any(|event| event["code"] == "key-revoked")
    );
}

#[tokio::test]
async fn a_key_ends_with_its_last_day() {
    let world = World::new().await;
    let agent = world.key(json!({ "expires_at": "5 Jan 2027" })).await;
    world.pass(DAY + HOUR * 13).await;
    agent.get("requests").await;
    world.pass(HOUR * 2).await;
    agent.caller.get("/agent/v1/requests").await.is(401);
}

#[tokio::test]
async fn both_kinds_of_key_are_stopped_at_a_verdict_and_the_page_shows_what_they_tried() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let accept = format!("{}/files/{}/accept", sent.path, sent.upload_pdf(0).await);
    for (kind, code) in [
        ("agent", "agent-endpoint-not-allowed"),
        ("integration", "approval-requires-human"),
    ] {
        let key = world.key(json!({ "kind": kind })).await;
        let id = key.propose(ask(&["Payslip"])).await;
        key.caller
            .post(&accept, json!({}))
            .await
            .fails_with(403, code);
        key.caller
            .post(
                &format!("/v1/approvals/{id}/approve"),
                json!({ "digest": world.approval(&id).await["digest"] }),
            )
            .await
            .fails_with(403, code);

        let trail = world.owner().await.all("/v1/audit").await;
        assert_eq!(
            trail
                .iter()
                .filter(|event| event["type"] == "auth.failure" && event["code"] == code)
                .count(),
            2
        );
        let page = world
            .owner()
            .await
            .get(&format!("/activity?key={}", key.id))
            .await
            .text();
        assert!(page.contains("Assistant tried to accept a file"));
        assert!(page.contains("Assistant asked for approval"));
    }
    assert_eq!(sent.statuses().await, ["pending"]);
}

#[tokio::test]
async fn an_integration_keys_request_is_only_a_proposal() {
    let world = World::new().await;
    let key = world.key(json!({ "kind": "integration" })).await;
    let proposed = key
        .caller
        .post("/v1/requests", proposal(ask(&["Passport"])))
        .await
        .is(202)
        .json();
    world.settle().await;
    assert!(proposed["approval"]["status"] == "pending");
    assert!(world.outbox.to(CLIENT).is_empty());
}

#[tokio::test]
async fn a_key_in_a_loop_of_denied_calls_neither_floods_the_trail_nor_stops_its_owner() {
    let world = World::new().await;
    let agent = world.agent().await;
    let mut statuses = Vec::new();
    for call in 0..700 {
        statuses.push(agent.caller.get("/v1/keys").await.status);
        if call == 400 {
            world.pass(HOUR / 6).await;
        }
    }
    assert!(statuses[0] == 403);
    assert!(statuses[400] == 429);
    assert!(statuses[401] == 403);
    let trail = world.audited().await;
    let count = |kind: &str| trail.iter().filter(|event| *event == kind).count();
    assert_eq!((count("auth.failure"), count("audit.overflowed")), (200, 1));
}
