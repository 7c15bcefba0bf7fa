//! Erasing one person leaves the request whole for the others.

use serde_json::json;

use super::{OWN, PARTNER, PARTNERS, SHARED, both, joint, reminders};
use crate::world::{CLIENT, DAY, HOUR, SECOND, Sent, World, text};

async fn erase(world: &World, sent: &Sent<'_>, position: usize) {
    let client = text(&sent.read().await["people"][position]["client_id"]);
    let erased = world
        .owner()
        .await
        .delete(&format!("/v1/clients/{client}"))
        .await;
    assert!(erased.status < 300, "{}", erased.text());
    world.pass(HOUR).await;
    world.store.sqlite.tidy(world.now()).await.unwrap();
}

#[tokio::test]
async fn nothing_of_theirs_is_left_and_the_other_goes_on() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    let own = first.upload_pdf(OWN).await;
    for page in 0..60 {
        second
            .upload(
                PARTNERS,
                &format!("decree {page}.pdf"),
                b"%PDF-1.4 their bytes",
            )
            .await;
        world.pass(SECOND).await;
    }
    second.answer("debts", "A gambling debt").await.is(200);
    second
        .press(&[
            ("action", "message"),
            ("item", &first.documents[SHARED]),
            ("text", "Which flat?"),
        ])
        .await
        .is(303);

    erase(&world, &first, 1).await;
    let stored = world.stored_text();
    for trace in [
        PARTNER,
        "Quixote",
        "Divorce",
        "decree",
        "gambling",
        "Which flat",
        "their bytes",
    ] {
        assert!(!stored.contains(trace), "{trace}");
    }
    second.client.get(&second.link).await.is(404);
    assert_eq!(first.statuses().await, ["pending", "missing"]);
    first.accept(&own).await;
    world.pass(DAY * 3).await;
    assert_eq!(reminders(&world), [1, 0]);
}

#[tokio::test]
async fn when_the_recipient_goes_the_partner_keeps_their_link_and_is_not_chased_for_what_was_accepted()
 {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    first.accept(&first.upload_pdf(SHARED).await).await;
    erase(&world, &first, 0).await;

    assert!(!world.stored_text().contains(CLIENT));
    first.client.get(&first.link).await.is(404);
    let request = second.read().await;
    assert_eq!(
        (
            &request["recipient"]["email"],
            &request["people"][0]["person"]
        ),
        (&json!(PARTNER), &json!(1))
    );
    assert_eq!(second.statuses().await, ["missing", "erased"]);
    let done = second.accept(&second.upload_pdf(PARTNERS).await).await;
    assert_eq!(done["status"], "complete");
    world
        .owner()
        .await
        .get(&format!("/requests/{}", second.id))
        .await
        .is(200);

    erase(&world, &second, 0).await;
    world.owner().await.get(&second.path).await.is(404);
}

#[tokio::test]
async fn an_approved_request_goes_on_reminding_the_one_who_is_left() {
    let world = World::new().await;
    let proposed = world.agent().await.submit("requests", joint()).await;
    world
        .approve(&text(&proposed["approval"]["id"]))
        .await
        .is(200);
    let sent = world.sent(&text(&proposed["request_id"])).await;
    erase(&world, &sent, 0).await;
    assert!(!world.stored_text().contains("Ann Lee"));
    world.pass(DAY * 3).await;
    assert_eq!(reminders(&world), [0, 1]);
}
