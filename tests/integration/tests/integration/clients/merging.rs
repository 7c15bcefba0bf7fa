//! Two records of one client.

use serde_json::json;

use crate::world::{CLIENT, DAY, MINUTE, World, text};

#[tokio::test]
async fn merging_passes_on_requests_details_and_repeating_sends() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let going = text(&sent.read().await["client_id"]);
    let details = json!({ "name": "Test Client", "language": "fr", "reference": "C1" });
    owner
        .put(&format!("/v1/clients/{going}"), details)
        .await
        .is(200);
    let template = world.templated("Payslip").await["template_id"].clone();
    let mut bulk = json!({ "template_id": template, "client_ids": [going], "deadline": "2027-01-20", "repeat": "month" });
    let preview = owner
        .post("/v1/bulk/preview", bulk.clone())
        .await
        .is(200)
        .json();
    bulk["id"] = preview["id"].clone();
    bulk["digest"] = preview["digest"].clone();
    assert!(owner.post("/v1/bulk", bulk).await.status < 300);
    world.pass(MINUTE).await;

    let staying = owner
        .post(
            "/v1/clients",
            json!({ "name": "T. Client", "email": "kept@example.test" }),
        )
        .await
        .json();
    let merge = format!("/v1/clients/{going}/merge");
    owner
        .post(&merge, json!({ "into": going }))
        .await
        .fails_with(422, "invalid");
    let merged = owner
        .post(&merge, json!({ "into": staying["id"] }))
        .await
        .is(200)
        .json();
    assert_eq!(
        [&merged["name"], &merged["language"], &merged["reference"]],
        ["T. Client", "fr", "C1"]
    );
    assert_eq!(owner.all("/v1/clients").await, [merged]);
    sent.client.get(&sent.link).await.is(410);

    let at_the_old_address = world.outbox.to(CLIENT).len();
    world.pass(DAY * 32).await;
    let history = world
        .owner()
        .await
        .all(&format!("/v1/clients/{}/requests", text(&staying["id"])))
        .await;
    assert_eq!(history.len(), 3);
    assert_eq!(world.outbox.to(CLIENT).len(), at_the_old_address);
}

#[tokio::test]
async fn a_merge_cannot_carry_a_client_away_from_their_erasure() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let erased = format!("/v1/clients/{}", text(&sent.read().await["client_id"]));
    let other = owner
        .post("/v1/clients", json!({ "email": "other@example.test" }))
        .await
        .json();
    assert!(owner.delete(&erased).await.status < 300);
    owner
        .post(&format!("{erased}/merge"), json!({ "into": other["id"] }))
        .await
        .fails_with(404, "not-found");
    world.pass(MINUTE).await;
    owner.get(&sent.path).await.is(404);
}

#[tokio::test]
async fn adding_someone_like_a_known_client_asks_first() {
    let world = World::new().await;
    let owner = world.owner().await;
    let add = async |email, reference, is_another| {
        let typed = [
            ("name", "Ann Test"),
            ("email", email),
            ("reference", reference),
            ("is_another", is_another),
        ];
        owner.submit("/clients/new", &typed).await
    };
    add("ann@example.test", "C1", "false").await.is(303);
    assert!(
        add("ann@example.test", "C2", "true")
            .await
            .is(409)
            .text()
            .contains("with the reference C1")
    );
    assert!(
        add("other@example.test", "", "false")
            .await
            .is(409)
            .text()
            .contains("This is someone else")
    );
    assert_eq!(owner.all("/v1/clients").await.len(), 1);
    add("other@example.test", "", "true").await.is(303);
    assert_eq!(owner.all("/v1/clients").await.len(), 2);
}
