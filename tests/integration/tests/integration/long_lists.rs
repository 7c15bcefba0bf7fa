//! A list that is too long for its page says how long it is, and has a way to the rest.

use axum::http::Method;
use serde_json::json;
use sheaf_app::ports::{Expect, ItemKey, Store, Transaction, Write};

use crate::world::{MINUTE, World, ask, but, text};

async fn with_clients(count: usize) -> World {
    let world = World::new().await;
    let list: String = (0..count)
        .map(|number| format!("Client {number:03},c{number}@example.test\n"))
        .collect();
    world
        .owner()
        .await
        .call(Method::POST, "/v1/clients/import?save=true", list)
        .await
        .is(200);
    world.pass(MINUTE).await;
    world
}

#[tokio::test]
async fn clients_are_counted_and_chosen_from_a_page_at_a_time() {
    let world = with_clients(550).await;
    let owner = world.owner().await;
    assert!(owner.get("/clients").await.text().contains("550 in all"));
    assert!(
        owner
            .get("/clients?search=client+549")
            .await
            .text()
            .contains("c549@")
    );
    let first = owner.get("/bulk/new").await.is(200).text();
    assert_eq!(
        first.matches(r#"type="checkbox" name="client""#).count(),
        400
    );
    assert!(first.contains("Next page"));
    let all = owner
        .submit("/bulk/new", &[("then", "all")])
        .await
        .is(200)
        .text();
    assert_eq!(all.matches(r#"" checked>"#).count(), 550);
    let found = owner
        .submit("/bulk/new", &[("search", "client 549")])
        .await
        .is(200)
        .text();
    assert_eq!(found.matches(r#"name="client""#).count(), 1);
}

#[tokio::test]
async fn the_overview_counts_past_99() {
    let world = World::new().await;
    let owner = world.owner().await;
    for _ in 0..103 {
        owner.post("/v1/requests", ask(&["Passport"])).await.is(201);
    }
    assert!(
        owner
            .get("/")
            .await
            .text()
            .contains("<strong>103</strong>Waiting")
    );
    assert!(owner.get("/requests").await.text().contains("103 in all"));
}

#[tokio::test]
async fn a_long_timeline_leads_to_its_start() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    for _ in 0..52 {
        sent.upload_pdf(0).await;
    }
    let owner = world.owner().await;
    let page = owner.get(&format!("/requests/{}", sent.id)).await.text();
    assert!(!page.contains("sent the request"));
    let link = page
        .split("\">Earlier events")
        .next()
        .unwrap()
        .rsplit('"')
        .next()
        .unwrap();
    assert!(
        owner
            .get(&link.replace("&amp;", "&"))
            .await
            .is(200)
            .text()
            .contains("sent the request")
    );
}

#[tokio::test]
async fn a_name_is_found_by_what_follows_its_apostrophe_even_as_the_first_release_stored_it() {
    let world = World::new().await;
    let recipient = json!({ "recipient": { "email": "pat@example.test", "name": "Pat O’Brien" } });
    let sent = world.send_json(but(ask(&["Passport"]), recipient)).await;
    let found = async |search: &str| {
        let owner = world.owner().await;
        let clients = owner.all(&format!("/v1/clients?search={search}")).await;
        [
            clients.len(),
            owner
                .all(&format!("/v1/requests?search={search}"))
                .await
                .len(),
        ]
    };
    for search in ["brien", "obrien", "o+brien", "o'brien"] {
        assert_eq!(found(search).await, [1, 1], "{search}");
    }

    sent.upload_pdf(0).await;
    let workspace = world.next_arrival().unwrap().workspace;
    let client = text(&sent.read().await["client_id"]);
    let unwritten = [("client", client), ("request", sent.id.clone())].map(|(index, id)| {
        let key = ItemKey {
            partition: format!("w#{workspace}#{index}-words#b"),
            sort: format!("brien#{id}"),
        };
        Write::Delete(key, Expect::Anything)
    });
    world
        .store
        .commit(&Transaction::new(unwritten.into()).unwrap())
        .await
        .unwrap();
    assert_eq!(found("brien").await, [0, 0]);
    world.worker.upgrade_search().await.unwrap();
    world.pass(MINUTE).await;
    assert_eq!(found("brien").await, [1, 1]);
}
