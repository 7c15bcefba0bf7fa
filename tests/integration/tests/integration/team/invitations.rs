//! An invitation lets in only whom an owner means to let in now.

use serde_json::json;

use crate::world::{Caller, DAY, PASSWORD, World, text};

const INVITEE: &str = "invitee@firm.test";
const COLLEAGUE: &str = "colleague@firm.test";

async fn invite(world: &World, inviter: &Caller, role: &str) -> String {
    inviter
        .post("/v1/invitations", json!({ "email": INVITEE, "role": role }))
        .await
        .is(201);
    world.settle().await;
    world
        .outbox
        .last_to(INVITEE)
        .text
        .lines()
        .find(|line| line.starts_with("https:"))
        .unwrap()
        .to_owned()
}

async fn join(world: &World, link: &str) -> u16 {
    world
        .nobody()
        .submit(link, &[("password", PASSWORD)])
        .await
        .status
}

async fn member_path(world: &World, email: &str) -> String {
    let session = world.sign_in(email).await.get("/v1/session").await.json();
    format!("/v1/members/{}", text(&session["member_id"]))
}

#[tokio::test]
async fn a_removed_member_cannot_come_back_through_an_earlier_invitation() {
    let world = World::new().await;
    let owner = world.owner().await;
    let as_owner = invite(&world, &owner, "owner").await;
    let as_member = invite(&world, &owner, "member").await;
    assert_eq!(join(&world, &as_member).await, 303);
    assert_eq!(
        world.sign_in(INVITEE).await.get("/v1/session").await.json()["role"],
        "member"
    );

    owner
        .delete(&member_path(&world, INVITEE).await)
        .await
        .is(204);
    assert_eq!(join(&world, &as_owner).await, 404);
    assert_eq!(
        join(&world, &invite(&world, &owner, "member").await).await,
        303
    );
}

#[tokio::test]
async fn removal_ends_an_invitation_that_the_member_never_needed() {
    let world = World::new().await;
    let owner = world.owner().await;
    let unused = invite(&world, &owner, "owner").await;
    world.add_user("Test Firm", INVITEE).await;
    owner
        .delete(&member_path(&world, INVITEE).await)
        .await
        .is(204);
    assert_eq!(join(&world, &unused).await, 404);
}

#[tokio::test]
async fn an_invitation_ends_when_its_sender_is_no_longer_an_owner() {
    let world = World::new().await;
    world.add_user("Test Firm", COLLEAGUE).await;
    let owner = world.owner().await;
    let colleague = member_path(&world, COLLEAGUE).await;
    owner
        .put(&colleague, json!({ "role": "owner" }))
        .await
        .is(204);
    let back_door = invite(&world, &world.sign_in(COLLEAGUE).await, "owner").await;

    owner
        .put(&colleague, json!({ "role": "member" }))
        .await
        .is(204);
    assert_eq!(join(&world, &back_door).await, 404);
    owner.delete(&colleague).await.is(204);
    assert!(!owner.get("/settings/team").await.text().contains(INVITEE));
    let fresh = invite(&world, &owner, "member").await;
    assert_eq!(join(&world, &back_door).await, 404);
    assert_eq!(join(&world, &fresh).await, 303);
}

#[tokio::test]
async fn inviting_again_mails_again_and_gives_another_week() {
    let world = World::new().await;
    let link = invite(&world, &world.owner().await, "member").await;
    world.pass(DAY * 6).await;

    let owner = world.owner().await;
    let fields = [
        ("action", "invite"),
        ("email", INVITEE),
        ("once", "one form, sent twice"),
    ];
    owner.submit("/settings/team", &fields).await.is(303);
    let onward = owner.submit("/settings/team", &fields).await.is(303);
    assert!(
        owner
            .get(onward.header("location"))
            .await
            .text()
            .contains("The invitation is on its way")
    );
    world.pass(DAY * 6).await;
    assert_eq!(world.outbox.to(INVITEE).len(), 2);
    assert_eq!(join(&world, &link).await, 303);
}

#[tokio::test]
async fn a_dead_invitation_says_what_to_do() {
    let world = World::new().await;
    let page = world.nobody().get("/join/gone").await.is(404).text();
    assert!(page.contains("ask an owner at the firm to invite you again"));
}
