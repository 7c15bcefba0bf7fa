//! Asking twice makes one proposal.

use serde_json::json;

use crate::world::{DAY, OWNER, World, ask, but, proposal, text};

#[tokio::test(flavor = "multi_thread")]
async fn a_retried_call_yields_one_proposal_without_an_idempotency_key() {
    let world = World::new().await;
    let agent = world.agent().await;
    let mut ids =
        futures::future::join_all((0..8).map(|_| agent.propose(ask(&["Passport"])))).await;
    world.approve(&ids[0]).await.is(200);
    ids.push(agent.propose(ask(&["Passport"])).await);
    ids.dedup();
    assert_eq!(
        (
            ids.len(),
            world.owner().await.all("/v1/approvals").await.len()
        ),
        (1, 1)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_source_is_reserved_while_pending_released_by_a_no_and_confirmed_for_good_by_a_yes() {
    let world = World::new().await;
    let one = world.agent().await;
    let other = world.agent().await;
    let from_mail = |title: &str| but(ask(&[title]), json!({ "source_ref": "mail-7" }));
    let (first, second) = tokio::join!(
        one.propose(from_mail("Passport")),
        other.propose(from_mail("Your passport"))
    );
    assert_eq!(first, second);

    world.reject(&first, "Not yet").await.is(200);
    let after_no = one.propose(from_mail("Photo ID")).await;
    world.pass(DAY * 2).await;
    let after_expiry = one.propose(from_mail("Photo ID")).await;
    assert!(after_no != first);
    assert!(after_expiry != after_no);
    world
        .owner()
        .await
        .post(&format!("/v1/approvals/{after_no}/reopen"), json!({}))
        .await
        .is(409);

    world.approve(&after_expiry).await.is(200);
    world.pass(DAY * 100).await;
    assert_eq!(other.propose(from_mail("Anything")).await, after_expiry);
    assert_eq!(
        other.get("approvals?source_ref=mail-7").await["items"][0]["status"],
        "approved"
    );
}

#[tokio::test]
async fn a_rejected_proposal_repeated_unchanged_gets_the_same_no_and_tells_nobody() {
    let world = World::new().await;
    let agent = world.agent().await;
    let id = agent.propose(ask(&["Passport"])).await;
    world.reject(&id, "No").await.is(200);
    let again = agent
        .submit(
            "requests",
            but(ask(&["Passport"]), json!({ "urgent": true })),
        )
        .await;
    world.pass(DAY).await;
    assert_eq!(
        (
            &again["approval"]["id"],
            &again["approval"]["note"],
            &again["repeated"]
        ),
        (&json!(id), &json!("No"), &json!(true))
    );
    assert!(world.outbox.to(OWNER).is_empty());
}

#[tokio::test]
async fn a_key_lists_and_withdraws_only_its_own_and_must_give_a_reason() {
    let world = World::new().await;
    let one = world.agent().await;
    let other = world.agent().await;
    let problem = one
        .caller
        .post("/agent/v1/requests", ask(&["Passport"]))
        .await
        .fails_with(422, "invalid")
        .json();
    assert!(text(&problem["detail"]).starts_with("reason: Say in a sentence"));

    let id = one.propose(ask(&["Passport"])).await;
    assert_eq!(
        (
            one.get("approvals").await["items"][0]["id"].clone(),
            other.get("approvals").await["items"].clone()
        ),
        (json!(id), json!([]))
    );
    other
        .caller
        .delete(&format!("/agent/v1/approvals/{id}"))
        .await
        .fails_with(409, "proposal-not-yours");
    one.caller
        .delete(&format!("/agent/v1/approvals/{id}"))
        .await
        .is(200);
    world
        .approve(&id)
        .await
        .fails_with(409, "approval-superseded");
}

#[tokio::test]
async fn a_source_never_hands_one_yes_to_another_question() {
    let world = World::new().await;
    let agent = world.agent().await;
    let question =
        |summary: &str, source: &str| json!({ "summary": summary, "source_ref": source });
    world
        .approve(
            &agent
                .propose(but(ask(&["Passport"]), json!({ "source_ref": "mail-7" })))
                .await,
        )
        .await
        .is(200);
    let asked = agent
        .submit("approvals", question("Book a call", "mail-8"))
        .await;
    world.approve(&text(&asked["approval"]["id"])).await.is(200);

    let request = but(ask(&["P60"]), json!({ "source_ref": "mail-8" }));
    for (route, body) in [
        ("approvals", question("Wire it", "mail-7")),
        ("approvals", question("Wire it", "mail-8")),
        ("requests", request),
    ] {
        agent
            .caller
            .post(&format!("/agent/v1/{route}"), proposal(body))
            .await
            .fails_with(409, "source-taken");
    }
    assert_eq!(
        agent
            .submit("approvals", question("Book a call", "mail-8"))
            .await["approval"]["status"],
        "approved"
    );
}

#[tokio::test]
async fn a_source_follows_a_revision_and_is_kept_by_a_repeat() {
    let world = World::new().await;
    let agent = world.agent().await;
    let from = |source: &str, title: &str| but(ask(&[title]), json!({ "source_ref": source }));
    let first = agent.propose(from("mail-7", "Pasport")).await;
    let revised = agent
        .propose(but(ask(&["Passport"]), json!({ "replaces": first })))
        .await;
    assert_eq!(agent.propose(from("mail-8", "Passport")).await, revised);
    world.approve(&revised).await.is(200);
    world.pass(DAY * 3).await;
    for source in ["mail-7", "mail-8"] {
        assert_eq!(agent.propose(from(source, "Photo ID")).await, revised);
    }
}
