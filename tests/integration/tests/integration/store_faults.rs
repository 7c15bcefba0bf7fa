//! A change, its audit event and its jobs commit together, once, whatever the store does.

use serde_json::json;

use crate::world::{CLIENT, DAY, Mishap, PDF, World, ask, but, proposal};

#[tokio::test]
async fn a_commit_with_no_clear_answer_happens_exactly_once() {
    let trials = [
        vec![Mishap::Contended; 8],
        vec![Mishap::AppliedButUnanswered],
        vec![
            Mishap::LostUnanswered,
            Mishap::Contended,
            Mishap::AppliedButUnanswered,
        ],
    ];
    for mishaps in trials {
        let world = World::new().await;
        let owner = world.owner().await;
        world.store.suffer(mishaps.clone());
        owner.post("/v1/requests", ask(&["Passport"])).await.is(201);
        world.settle().await;

        let audited = world
            .audited()
            .await
            .iter()
            .filter(|event| *event == "request.sent")
            .count();
        let counts = (
            owner.all("/v1/requests").await.len(),
            world.outbox.to(CLIENT).len(),
            audited,
        );
        assert_eq!(counts, (1, 1, 1), "{mishaps:?}");
    }
}

#[tokio::test]
async fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.put(0, "a.pdf", PDF).await;
    world.store.suffer([Mishap::DiskFull]);
    sent.complete(&file).await.fails_with(507, "storage-full");
    assert!(!world.audited().await.contains(&"file.received".to_owned()));

    sent.complete(&file).await.is(200);
    assert_eq!(sent.statuses().await, ["pending"]);
}

#[tokio::test]
async fn a_job_that_keeps_failing_ends_visibly_and_can_be_tried_again() {
    let world = World::new().await;
    world
        .owner()
        .await
        .post(
            "/v1/requests",
            but(ask(&["Passport"]), json!({ "cadence": [] })),
        )
        .await
        .is(201);
    // Each round: the claim works, the job's own commit fails, and putting it off works.
    world
        .store
        .suffer([Mishap::None, Mishap::DiskFull, Mishap::None].repeat(12));
    world.pass(DAY).await;
    let owner = world.owner().await;
    assert!(
        owner
            .get("/")
            .await
            .text()
            .contains("gave up on 1 background task")
    );
    assert!(world.outbox.to(CLIENT).is_empty());

    owner.submit("/retry", &[]).await.is(303);
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_proposal_that_is_overtaken_by_its_requests_erasure_keeps_nothing() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.agent().await;
    let owner = world.owner().await;
    let erase = async {
        owner.delete(&sent.path).await.is(204);
        world.pass(DAY * 3).await;
    };
    let route = format!("/agent{}/message", sent.path);
    let propose = agent
        .caller
        .post(&route, proposal(json!({ "message": "Any news?" })));
    let ((), reply) = tokio::join!(biased; world.store.overtake("approval", erase), propose);
    reply.fails_with(404, "not-found");
    assert!(world.owner().await.all("/v1/approvals").await.is_empty());
}
