//! A client's record, and its address.

use serde_json::{Value, json};

use crate::world::{CLIENT, World, ask, but, text};

const RIGHT: &str = "right@example.test";

#[tokio::test]
async fn correcting_an_address_moves_the_client_and_makes_the_wrong_one_a_strangers() {
    let world = World::new().await;
    let owner = world.owner().await;
    let agent = world.trusted_agent(5).await;
    let details = json!({ "email": CLIENT, "name": "Test Client", "language": "fr" });
    let client = owner.post("/v1/clients", details).await.is(201).json();
    world
        .send(&["Passport"])
        .await
        .act("address", json!({ "email": RIGHT }))
        .await
        .is(200);

    let clients = owner.all("/v1/clients").await;
    assert_ne!(clients[0]["version"], client["version"]);
    assert_eq!(
        clients,
        [but(
            client,
            json!({ "email": RIGHT, "version": clients[0]["version"] })
        )]
    );
    assert_eq!(
        agent.submit("requests", world.templated("P60").await).await["approval"]["status"],
        "pending"
    );
}

#[tokio::test]
async fn a_client_can_move_to_a_new_address_with_their_history() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let path = format!("/v1/clients/{}", text(&sent.read().await["client_id"]));
    owner
        .post("/v1/clients", json!({ "email": RIGHT, "name": "Taken" }))
        .await
        .is(201);
    owner
        .put(&path, json!({ "email": RIGHT, "name": "taken" }))
        .await
        .fails_with(422, "invalid");
    owner
        .put(&path, json!({ "email": RIGHT, "name": "Test Client" }))
        .await
        .is(200);

    let to = json!({ "recipient": { "email": RIGHT, "name": "Test Client" } });
    world.send_json(but(ask(&["P60"]), to)).await;
    assert_eq!(owner.all(&format!("{path}/requests")).await.len(), 2);
    assert_eq!(
        owner
            .all("/v1/clients?search=client@")
            .await
            .iter()
            .map(|it| &it["email"])
            .collect::<Vec<&Value>>(),
        [RIGHT]
    );
}

#[tokio::test]
async fn the_preview_says_when_another_spelling_would_add_a_client() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let owner = world.owner().await;
    for (name, warns) in [("T Client", true), ("test  client", false), ("", false)] {
        let form = but(
            ask(&["P60"]),
            json!({ "recipient": { "email": CLIENT, "name": name } }),
        );
        let draft = text(&owner.post("/v1/drafts", form).await.is(201).json()["id"]);
        let page = owner
            .get(&format!("/drafts/{draft}/preview"))
            .await
            .is(200)
            .text();
        assert_eq!(
            page.contains("This address belongs to Test Client"),
            warns,
            "{name}"
        );
    }
}
