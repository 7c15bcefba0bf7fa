//! A repeating send goes, or somebody hears that it did not.

use serde_json::{Value, json};

use crate::world::{CLIENT, Caller, DAY, OWNER, World, but, text};

const COLLEAGUE: &str = "colleague@firm.test";

/// Gives the send's form.
async fn repeat_monthly(world: &World, member: &Caller) -> Value {
    let template =
        json!({ "name": "Books", "documents": [{ "title": "Statement" }], "cadence": [] });
    let template = member.post("/v1/templates", template).await.is(201).json();
    let client = member
        .post("/v1/clients", json!({ "email": CLIENT }))
        .await
        .is(201)
        .json();
    let form = json!({ "template_id": template["id"], "client_ids": [client["id"]], "deadline": "2027-01-20", "repeat": "month" });
    let preview = member
        .post("/v1/bulk/preview", form.clone())
        .await
        .is(200)
        .json();
    let previewed = but(
        form.clone(),
        json!({ "id": preview["id"], "digest": preview["digest"] }),
    );
    member.post("/v1/bulk", previewed).await.is(200);
    world.settle().await;
    form
}

#[tokio::test]
async fn it_passes_to_whoever_removes_its_member() {
    let world = World::new().await;
    world.add_user("Test Firm", COLLEAGUE).await;
    let colleague = world.sign_in(COLLEAGUE).await;
    repeat_monthly(&world, &colleague).await;
    let id = text(&colleague.get("/v1/session").await.json()["member_id"]);
    world
        .owner()
        .await
        .delete(&format!("/v1/members/{id}"))
        .await
        .is(204);

    world.pass(DAY * 32).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 2);
    assert_eq!(
        world.outbox.last_to(CLIENT).reply_to.unwrap().as_str(),
        OWNER
    );
}

#[tokio::test]
async fn its_template_cannot_be_deleted_until_it_is_stopped() {
    let world = World::new().await;
    let owner = world.owner().await;
    let id = text(&repeat_monthly(&world, &owner).await["template_id"]);
    owner
        .delete(&format!("/v1/templates/{id}"))
        .await
        .fails_with(409, "template-in-use");

    let recurrence = text(&owner.all("/v1/recurrences").await[0]["id"]);
    owner
        .delete(&format!("/v1/recurrences/{recurrence}"))
        .await
        .is(204);
    owner.delete(&format!("/v1/templates/{id}")).await.is(204);
}

#[tokio::test]
async fn a_round_that_cannot_go_is_not_promised_and_its_member_is_mailed() {
    let world = World::new().await;
    let owner = world.owner().await;
    let client = text(&repeat_monthly(&world, &owner).await["client_ids"][0]);
    assert!(owner.get("/bulk").await.text().contains("Next on"));
    owner
        .submit(&format!("/clients/{client}"), &[("erase", "true")])
        .await
        .is(303);
    world.pass(DAY).await;

    let page = world.owner().await.get("/bulk").await.text();
    assert!(!page.contains("Next on"));
    assert!(page.contains("All of its clients have been erased"));
    world.pass(DAY * 31).await;
    let notices = world.outbox.to(OWNER);
    assert_eq!(notices.len(), 1);
    assert_eq!(notices[0].subject, "A repeating send did not go: Books");
    assert!(
        notices[0]
            .text
            .contains("All of its clients have been erased")
    );
}
