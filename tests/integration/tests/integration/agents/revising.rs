//! A no can be answered with a better proposal.

use serde_json::json;

use crate::world::{CLIENT, DAY, HOUR, World, ask, but, proposal};

#[tokio::test]
async fn a_rejected_proposal_is_revised_and_the_card_shows_the_reason_and_what_changed() {
    let world = World::new().await;
    let agent = world.agent().await;
    let first = agent
        .propose(but(ask(&["Pasport"]), json!({ "source_ref": "mail-7" })))
        .await;
    world.reject(&first, "Check the spelling").await.is(200);
    assert_eq!(
        agent
            .propose(but(ask(&["Pasport"]), json!({ "replaces": first })))
            .await,
        first
    );

    let revision = but(ask(&["Passport"]), json!({ "replaces": first }));
    let second = agent.propose(revision.clone()).await;
    assert_eq!(agent.propose(revision).await, second);
    let page = world
        .owner()
        .await
        .get(&format!("/approvals/{second}"))
        .await
        .text();
    assert!(page.contains("Check the spelling"));
    assert!(page.contains("<del>Pasport</del>"));

    let old = world.approval(&first).await;
    let new = world.approval(&second).await;
    assert_eq!(
        (&old["status"], &old["superseded_by"]),
        (&json!("rejected"), &json!(second))
    );
    assert_eq!(
        (&new["request_id"], &new["source_ref"]),
        (&old["request_id"], &old["source_ref"])
    );
    world.approve(&second).await.is(200);
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn an_ended_proposal_has_one_revision_and_cannot_be_reopened_beside_it() {
    let world = World::new().await;
    let agent = world.agent().await;
    let rejected = agent.propose(ask(&["Lease"])).await;
    let expired = agent.propose(ask(&["Payslip"])).await;
    world.reject(&rejected, "").await.is(200);
    world.pass(DAY * 2).await;
    for old in [&rejected, &expired] {
        agent
            .propose(but(ask(&[old]), json!({ "replaces": old })))
            .await;
        let another = proposal(but(ask(&["Anything"]), json!({ "replaces": old })));
        agent
            .caller
            .post("/agent/v1/requests", another)
            .await
            .fails_with(409, "approval-superseded");
    }
    world
        .owner()
        .await
        .post(&format!("/v1/approvals/{expired}/reopen"), json!({}))
        .await
        .is(409);
}

#[tokio::test]
async fn no_standing_permission_covers_the_revision_of_a_no() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.trusted_agent(9).await;
    let templated = world.templated("Lease").await;
    let mut id = agent.propose(templated.clone()).await;
    world.reject(&id, "Not this client").await.is(200);
    for deadline in ["2027-07-01", "2027-07-02"] {
        id = agent
            .propose(but(
                templated.clone(),
                json!({ "replaces": id, "deadline": deadline }),
            ))
            .await;
        assert_eq!(world.approval(&id).await["status"], "pending");
    }
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn erasing_the_request_takes_the_reason_from_its_revision_too() {
    let world = World::new().await;
    let agent = world.agent().await;
    let first = agent.propose(ask(&["Pasport"])).await;
    world.reject(&first, "She is in hospital").await.is(200);
    let second = agent
        .propose(but(ask(&["Passport"]), json!({ "replaces": first })))
        .await;
    let request = world.approve(&second).await.is(200).json()["request_id"].clone();
    let owner = world.owner().await;
    owner
        .delete(&format!("/v1/requests/{}", request.as_str().unwrap()))
        .await
        .is(204);
    world.settle().await;
    assert!(
        !owner
            .get(&format!("/approvals/{second}"))
            .await
            .is(200)
            .text()
            .contains("hospital")
    );
}
