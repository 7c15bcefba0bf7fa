//! No request stays with a removed member, even one that reaches them after they have left.

use serde_json::json;

use crate::world::{Caller, HOUR, OWNER, World, but, text};

const COLLEAGUE: &str = "colleague@firm.test";

async fn colleague(world: &World) -> (Caller, String) {
    world.add_user("Test Firm", COLLEAGUE).await;
    let colleague = world.sign_in(COLLEAGUE).await;
    let id = text(&colleague.get("/v1/session").await.json()["member_id"]);
    (colleague, id)
}

#[tokio::test]
async fn the_rest_of_a_removed_members_bulk_send_goes_in_an_owners_name() {
    let world = World::new().await;
    let (colleague, id) = colleague(&world).await;
    // More than one turn's worth, so that some rows come after the hand-over.
    let addresses: Vec<_> = (0..30)
        .map(|number| format!("client{number}@example.test"))
        .collect();
    let mut clients = Vec::new();
    for email in &addresses {
        clients.push(
            colleague
                .post("/v1/clients", json!({ "email": email }))
                .await
                .is(201)
                .json()["id"]
                .clone(),
        );
    }
    let template = json!({ "name": "Books", "documents": [{ "title": "Statement" }] });
    let template = colleague
        .post("/v1/templates", template)
        .await
        .is(201)
        .json();
    let form =
        json!({ "template_id": template["id"], "client_ids": clients, "deadline": "2027-01-20" });
    let preview = colleague
        .post("/v1/bulk/preview", form.clone())
        .await
        .is(200)
        .json();
    let previewed = but(
        form,
        json!({ "id": preview["id"], "digest": preview["digest"] }),
    );
    colleague.post("/v1/bulk", previewed).await.is(200);

    let owner = world.owner().await;
    owner.delete(&format!("/v1/members/{id}")).await.is(204);
    world.pass(HOUR).await;
    assert_eq!(
        owner
            .all(&format!("/v1/requests?member_id={id}"))
            .await
            .len(),
        0
    );
    for address in addresses {
        assert_eq!(
            world.outbox.last_to(&address).reply_to.unwrap().as_str(),
            OWNER
        );
    }
}

#[tokio::test]
async fn assigning_a_request_to_someone_who_is_removed_meanwhile_is_turned_back() {
    let world = World::new().await;
    let (_, id) = colleague(&world).await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let remove = async {
        owner.delete(&format!("/v1/members/{id}")).await.is(204);
        world.settle().await;
    };
    let assign = sent.act("assign", json!({ "member_id": id }));
    let ((), reply) = tokio::join!(biased; world.store.overtake("part#0", remove), assign);
    reply.fails_with(404, "not-found");
    assert_eq!(
        owner
            .all(&format!("/v1/requests?member_id={id}"))
            .await
            .len(),
        0
    );
}
