//! Inviting, assigning, removing, and a forgotten password.

use serde_json::json;

use crate::world::{CLIENT, Caller, DAY, HOUR, OWNER, PASSWORD, World, ask, proposal, text};

const COLLEAGUE: &str = "colleague@firm.test";

fn link_to(world: &World, address: &str) -> String {
    world
        .outbox
        .last_to(address)
        .text
        .lines()
        .find(|line| line.starts_with("https:"))
        .unwrap()
        .to_owned()
}

async fn invited(world: &World) -> String {
    world
        .owner()
        .await
        .post("/v1/invitations", json!({ "email": COLLEAGUE }))
        .await
        .is(201);
    world.settle().await;
    link_to(world, COLLEAGUE)
}

async fn joined(world: &World) -> (Caller, String) {
    world
        .nobody()
        .submit(
            &invited(world).await,
            &[("name", "A Colleague"), ("password", PASSWORD)],
        )
        .await
        .is(303);
    let colleague = world.sign_in(COLLEAGUE).await;
    let id = text(&colleague.get("/v1/session").await.json()["member_id"]);
    (colleague, id)
}

#[tokio::test]
async fn an_invitation_works_once_for_a_week_and_makes_a_member_who_is_no_owner() {
    let world = World::new().await;
    let stale = invited(&world).await;
    world.pass(DAY * 8).await;
    world.nobody().get(&stale).await.is(404);

    let (colleague, id) = joined(&world).await;
    world
        .nobody()
        .get(&link_to(&world, COLLEAGUE))
        .await
        .is(404);
    let sent = world.send(&["Passport"]).await;
    colleague.get(&sent.path).await.is(200);
    let denied = [
        colleague.delete(&sent.path).await,
        colleague.get("/v1/export").await,
        colleague.get("/v1/webhooks").await,
    ];
    assert!(
        denied
            .iter()
            .all(|reply| reply.json()["code"] == "owners-only")
    );
    colleague
        .put(&format!("/v1/members/{id}"), json!({ "role": "owner" }))
        .await
        .fails_with(403, "owners-only");
    world
        .stranger()
        .await
        .delete(&format!("/v1/members/{id}"))
        .await
        .is(404);
}

#[tokio::test]
async fn an_assigned_request_is_its_members_to_sign_and_hear_about() {
    let world = World::new().await;
    let (_, id) = joined(&world).await;
    let sent = world.send(&["Passport", "P60"]).await;
    sent.act("assign", json!({ "member_id": id })).await.is(200);
    sent.upload_pdf(0).await;
    world.pass(DAY * 2).await;
    assert_eq!(
        world.outbox.last_to(CLIENT).reply_to.unwrap().as_str(),
        COLLEAGUE
    );
    assert!(
        world
            .outbox
            .last_to(COLLEAGUE)
            .subject
            .contains("sent 1 file")
    );
    assert!(world.outbox.to(OWNER).is_empty());
    world.send(&["Lease"]).await;
    assert_eq!(
        world
            .owner()
            .await
            .all(&format!("/v1/requests?member_id={id}"))
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn removal_counts_from_the_next_call_for_sessions_keys_and_mail() {
    let world = World::new().await;
    let (colleague, id) = joined(&world).await;
    let key = world.nobody().with(
        "x-api-key",
        text(
            &colleague
                .post("/v1/keys", json!({ "name": "Theirs" }))
                .await
                .json()["key"],
        ),
    );
    let proposed = key
        .post("/agent/v1/requests", proposal(ask(&["P60"])))
        .await
        .is(202)
        .json();
    let sent = world
        .sent(&text(
            &colleague
                .post("/v1/requests", ask(&["Passport"]))
                .await
                .json()["id"],
        ))
        .await;
    sent.upload_pdf(0).await;
    world
        .owner()
        .await
        .delete(&format!("/v1/members/{id}"))
        .await
        .is(204);

    colleague.get("/v1/requests").await.is(401);
    key.get("/agent/v1/requests").await.is(401);
    world
        .nobody()
        .post(
            "/v1/session",
            json!({ "email": COLLEAGUE, "password": PASSWORD }),
        )
        .await
        .is(401);
    world.pass(HOUR).await;
    assert_eq!(
        (
            world.outbox.to(COLLEAGUE).len(),
            world.outbox.to(OWNER).len()
        ),
        (1, 1)
    );
    assert_eq!(
        world.approval(&text(&proposed["approval"]["id"])).await["status"],
        "superseded"
    );
}

#[tokio::test]
async fn two_owners_who_remove_each_other_at_once_leave_one() {
    let world = World::new().await;
    let (colleague, id) = joined(&world).await;
    let owner = world.owner().await;
    let theirs = format!("/v1/members/{id}");
    let own = format!(
        "/v1/members/{}",
        text(&owner.get("/v1/session").await.json()["member_id"])
    );
    owner.delete(&own).await.fails_with(409, "not-yourself");
    owner.put(&theirs, json!({ "role": "owner" })).await.is(204);
    let (one, other) = tokio::join!(owner.delete(&theirs), colleague.delete(&own));
    assert_eq!(
        [one.status, other.status]
            .iter()
            .filter(|&&status| status == 204)
            .count(),
        1
    );
}

#[tokio::test]
async fn a_reset_link_works_once_ends_sessions_and_tells_nobody_who_is_a_member() {
    let world = World::new().await;
    let before = world.owner().await;
    let request = async |email| {
        world
            .nobody()
            .submit("/reset", &[("email", email)])
            .await
            .is(303)
            .headers["location"]
            .clone()
    };
    assert_eq!(request(OWNER).await, request("nobody@firm.test").await);
    world.settle().await;

    let link = link_to(&world, OWNER);
    world.nobody().get(&link).await.is(200);
    world
        .nobody()
        .submit(&link, &[("password", "a new password")])
        .await
        .is(303);
    world
        .nobody()
        .submit(&link, &[("password", "another password")])
        .await
        .is(404);
    before.get("/v1/session").await.is(401);
    world
        .nobody()
        .post(
            "/v1/session",
            json!({ "email": OWNER, "password": "a new password" }),
        )
        .await
        .is(200);
}
