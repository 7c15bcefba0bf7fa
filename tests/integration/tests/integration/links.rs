//! The life of the client's link.

use serde_json::json;

use crate::world::{CLIENT, DAY, HOUR, OWNER, Sent, World, ask, but};

#[tokio::test]
async fn it_works_past_the_deadline_until_ninety_idle_days() {
    let world = World::new().await;
    let sent = world
        .send_json(but(
            ask(&["Passport"]),
            json!({ "deadline": "2027-01-05", "cadence": [] }),
        ))
        .await;
    world.pass(DAY * 89).await;
    assert!(sent.page().await.contains("You can still send"));
    sent.client
        .submit(&sent.link, &[("action", "visit")])
        .await
        .is(303);
    world.pass(DAY * 89).await;
    sent.page().await;

    world.pass(DAY + HOUR).await;
    let ended = sent.client.get(&sent.link).await.is(410).text();
    assert!(ended.contains("has expired"));
    assert!(ended.contains(OWNER));
    assert!(!ended.contains("Passport"));
    sent.announce(0, "a.pdf", 10)
        .await
        .fails_with(410, "link-expired");
}

#[tokio::test]
async fn it_works_for_thirty_days_after_completion() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.accept(&sent.upload_pdf(0).await).await;
    world.pass(DAY * 30 - HOUR).await;
    assert!(sent.page().await.contains("All done"));
    world.pass(HOUR * 2).await;
    sent.client.get(&sent.link).await.is(410);
}

#[tokio::test]
async fn an_expired_link_is_renewed_to_the_same_address_and_itself_stays_dead() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let renew = async || sent.client.submit(&sent.link, &[("action", "renew")]).await;
    renew().await.fails_with(409, "link-still-works");
    world.pass(DAY * 120).await;
    let before = world.outbox.to(CLIENT).len();

    assert_eq!(
        renew().await.is(303).header("location"),
        format!("{}?renewed", sent.link)
    );
    renew().await.fails_with(410, "link-replaced");
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), before + 1);
    sent.client
        .get(&Sent::link_in(&world.outbox.last_to(CLIENT)))
        .await
        .is(200);
    sent.client.get(&sent.link).await.is(410);
}

#[tokio::test]
async fn replacing_it_ends_the_old_one() {
    let world = World::new().await;
    let old = world.send(&["Passport"]).await;
    old.act("replace-link", json!({})).await.is(200);
    old.announce(0, "a.pdf", 10)
        .await
        .fails_with(410, "link-replaced");
    assert!(
        old.client
            .get(&old.link)
            .await
            .is(410)
            .text()
            .contains("newer link")
    );
    world.sent(&old.id).await.upload_pdf(0).await;
}

#[tokio::test]
async fn a_cancelled_link_says_so_and_works_again_when_reopened() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.act("cancel", json!({})).await.is(200);
    assert!(
        sent.client
            .get(&sent.link)
            .await
            .is(410)
            .text()
            .contains("was cancelled")
    );
    sent.client
        .submit(&sent.link, &[("action", "renew")])
        .await
        .fails_with(409, "request-cancelled");
    sent.act("reopen", json!({})).await.is(200);
    sent.upload_pdf(0).await;
}

#[tokio::test]
async fn opening_it_changes_nothing_and_it_leaks_nowhere() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let before = sent.read().await;
    let page = sent.client.get(&sent.link).await.is(200);
    assert_eq!(sent.read().await, before);
    assert_eq!(
        (page.header("referrer-policy"), page.header("cache-control")),
        ("no-referrer", "no-store")
    );

    let token = sent.link.rsplit('/').next().unwrap();
    let dashboard = world
        .owner()
        .await
        .get(&format!("/requests/{}", sent.id))
        .await
        .is(200)
        .text();
    for place in [dashboard, before.to_string(), world.stored_text()] {
        assert!(place.contains("Passport"));
        assert!(!place.contains(token));
    }
}

#[tokio::test]
async fn a_link_with_any_character_changed_opens_nothing() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    for position in sent.link.rfind('/').unwrap() + 1..sent.link.len() {
        let mut link = sent.link.clone();
        link.replace_range(
            position..=position,
            if &link[position..=position] == "A" {
                "B"
            } else {
                "A"
            },
        );
        sent.client.get(&link).await.fails_with(404, "not-found");
    }
}

#[tokio::test]
async fn it_opens_with_the_punctuation_that_followed_it_in_a_sentence() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    for stray in [".", ").", ",", "%20"] {
        assert!(
            sent.client
                .get(&format!("{}{stray}", sent.link))
                .await
                .is(200)
                .text()
                .contains("Passport")
        );
    }
    assert!(
        sent.client
            .get(&format!("{}/", sent.link))
            .await
            .is(303)
            .header("location")
            .ends_with(&sent.link)
    );
}

#[tokio::test]
async fn it_reaches_only_its_own_request() {
    let world = World::new().await;
    let mut mine = world.send(&["Passport"]).await;
    let theirs = world.send(&["Passport"]).await;
    let their_file = theirs.upload_pdf(0).await;
    mine.documents = theirs.documents.clone();
    mine.announce(0, "a.pdf", 10)
        .await
        .fails_with(404, "not-found");
    mine.complete(&their_file)
        .await
        .fails_with(404, "not-found");
    mine.client
        .submit(&mine.link, &[("action", "remove"), ("file", &their_file)])
        .await
        .fails_with(404, "not-found");
}
