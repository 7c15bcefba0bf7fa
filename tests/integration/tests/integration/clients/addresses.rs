//! A corrected address reaches every request of that client.

use serde_json::json;
use sheaf_app::mail::MailEvent;
use sheaf_domain::request::Undeliverable;

use crate::world::{CLIENT, DAY, HOUR, World, ask, but, text};

const RIGHT: &str = "right@example.test";

#[tokio::test]
async fn whether_it_is_corrected_on_a_request_or_on_the_clients_record() {
    for on_the_record in [false, true] {
        let world = World::new().await;
        let done = world.send(&["Lease"]).await;
        done.accept(&done.upload_pdf(0).await).await;
        let open = [
            world.send(&["Passport"]).await,
            world.send(&["Payslip"]).await,
        ];
        let housemate =
            json!({ "recipient": { "email": CLIENT, "name": "Another Client" }, "cadence": [] });
        let housemate = world.send_json(but(ask(&["P60"]), housemate)).await;

        if on_the_record {
            let path = format!("/v1/clients/{}", text(&done.read().await["client_id"]));
            world
                .owner()
                .await
                .put(&path, json!({ "email": RIGHT, "name": "Test Client" }))
                .await
                .is(200);
        } else {
            open[0]
                .act("address", json!({ "email": RIGHT }))
                .await
                .is(200);
        }
        world.pass(HOUR).await;
        assert_eq!(world.outbox.to(RIGHT).len(), 2);
        for sent in open.iter().chain([&done]) {
            sent.client.get(&sent.link).await.is(410);
        }
        housemate.page().await;

        done.act("reopen", json!({})).await.is(200);
        world.pass(DAY * 30).await;
        assert_eq!(world.outbox.to(CLIENT).len(), 4);
    }
}

#[tokio::test]
async fn a_request_that_went_to_the_wrong_client_can_move_alone() {
    let world = World::new().await;
    let own = world.send(&["Passport"]).await;
    let stray = world.send(&["Payslip"]).await;
    stray
        .act(
            "address",
            json!({ "email": RIGHT, "only_this_request": true }),
        )
        .await
        .is(200);
    world.pass(HOUR).await;

    assert_eq!(world.outbox.to(RIGHT).len(), 1);
    assert_eq!(own.read().await["recipient"]["email"], CLIENT);
    assert_ne!(
        own.read().await["client_id"],
        stray.read().await["client_id"]
    );
    own.page().await;
}

#[tokio::test]
async fn a_client_who_was_entered_twice_becomes_one() {
    let world = World::new().await;
    let right = json!({ "recipient": { "email": RIGHT, "name": "Test Client" } });
    let first = world.send_json(but(ask(&["Lease"]), right)).await;
    let mistyped = [
        world.send(&["Passport"]).await,
        world.send(&["Payslip"]).await,
    ];
    mistyped[0]
        .act("address", json!({ "email": RIGHT }))
        .await
        .is(200);
    world.pass(HOUR).await;

    let owner = world.owner().await;
    assert_eq!(owner.all("/v1/clients").await.len(), 1);
    let history = format!(
        "/v1/clients/{}/requests",
        text(&first.read().await["client_id"])
    );
    assert_eq!(owner.all(&history).await.len(), 3);
    first.page().await;
}

#[tokio::test]
async fn saying_that_a_bounced_address_works_takes_up_each_request_with_its_own_link() {
    let world = World::new().await;
    let both = [
        world.send(&["Passport"]).await,
        world.send(&["Payslip"]).await,
    ];
    let bounce = MailEvent::Undeliverable {
        address: CLIENT.parse().unwrap(),
        cause: Undeliverable::Bounce,
    };
    for mail in world.outbox.to(CLIENT) {
        world
            .worker
            .on_mail_event(mail.tag, bounce.clone())
            .await
            .unwrap();
    }
    both[0]
        .act("address", json!({ "email": CLIENT }))
        .await
        .is(200);
    world.pass(HOUR).await;

    assert_eq!(world.outbox.to(CLIENT).len(), 4);
    for sent in &both {
        assert_eq!(sent.read().await["undeliverable"], json!(null));
        sent.page().await;
    }
}

#[tokio::test]
async fn the_page_says_how_far_a_new_address_has_reached() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let record = format!("/clients/{}", text(&sent.read().await["client_id"]));
    for (address, fields) in [
        (
            format!("/requests/{}", sent.id),
            [("action", "address"), ("seen", CLIENT), ("text", RIGHT)],
        ),
        (
            record,
            [("name", "Test Client"), ("language", ""), ("email", CLIENT)],
        ),
    ] {
        let saved = owner.submit(&address, &fields).await.is(303);
        let page = owner.get(saved.header("location")).await.text();
        assert!(
            page.contains("corrected for this client and all of their requests"),
            "{address}"
        );
    }
}
