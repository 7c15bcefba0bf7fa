//! What goes wrong for a client is said in their language.

use serde_json::json;

use crate::world::{CLIENT, Caller, DAY, SECOND, Sent, World, text};

async fn french(world: &World) -> (Sent<'_>, Caller) {
    let client = json!({ "email": CLIENT, "name": "Test Client", "language": "fr" });
    world
        .owner()
        .await
        .post("/v1/clients", client)
        .await
        .is(201);
    (
        world.send(&["Passport"]).await,
        world.nobody().with("accept", "text/html"),
    )
}

#[tokio::test]
async fn the_pages_script_gets_each_problem_in_the_pages_language() {
    let world = World::new().await;
    let (mut sent, _) = french(&world).await;
    sent.client = sent.client.with("accept-language", "fr");
    let zip = sent
        .announce(0, "all.zip", 9)
        .await
        .fails_with(415, "file-type-refused");
    assert!(text(&zip.json()["detail"]).starts_with("Une archive"));
    sent.act("cancel", json!({})).await.is(200);
    assert_eq!(
        sent.announce(0, "a.pdf", 9).await.json()["detail"],
        "Cette demande a été annulée"
    );
}

#[tokio::test]
async fn a_form_sent_without_the_script_comes_back_as_the_page_and_sizes_are_french() {
    let world = World::new().await;
    let (sent, browser) = french(&world).await;
    let blank = [
        ("action", "unavailable"),
        ("document", sent.documents[0].as_str()),
        ("reason", " "),
    ];
    assert!(
        browser
            .submit(&sent.link, &blank)
            .await
            .is(422)
            .text()
            .contains("Expliquez en quelques mots")
    );
    sent.upload(0, "long.txt", &[b'a'; 1_600_000]).await;
    assert!(sent.page().await.contains("1,5 Mo"));
}

#[tokio::test]
async fn a_link_that_leads_to_no_request_says_why_in_every_language_and_the_browsers_first() {
    let world = World::new().await;
    let (sent, browser) = french(&world).await;
    let cut = browser
        .with("accept-language", "fr-CA,en;q=0.8")
        .get(&sent.link[..sent.link.len() - 9])
        .await
        .is(404)
        .text();
    assert!(cut.contains("<h1>Ce lien est incomplet"));
    assert!(cut.contains("<h2>This link is not complete"));
    assert!(world.owner().await.delete(&sent.path).await.status < 300);
    assert!(
        browser
            .get(&sent.link)
            .await
            .is(404)
            .text()
            .contains("<h2>Cette demande n")
    );
}

#[tokio::test]
async fn a_double_tap_on_renewing_mails_one_link_and_says_where_it_is() {
    let world = World::new().await;
    let (sent, browser) = french(&world).await;
    world.pass(DAY * 120).await;
    let before = world.outbox.to(CLIENT).len();
    for said in [
        "Nous vous avons envoyé un nouveau lien",
        "Il existe un lien plus récent",
    ] {
        let onward = browser
            .submit(&sent.link, &[("action", "renew")])
            .await
            .is(303);
        assert!(
            browser
                .get(onward.header("location"))
                .await
                .text()
                .contains(said)
        );
    }
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), before + 1);
}

#[tokio::test]
async fn a_double_tap_mails_one_code_and_the_page_says_that_it_has() {
    let world = World::new().await;
    let (sent, browser) = french(&world).await;
    let owner = world.owner().await;
    let mut settings = owner.get("/v1/settings").await.json();
    settings["require_code"] = true.into();
    owner.put("/v1/settings", settings).await.is(200);
    for _ in 0..2 {
        browser
            .submit(&sent.link, &[("action", "mail_code")])
            .await
            .is(303);
        world.pass(SECOND).await;
    }
    assert_eq!(world.outbox.to(CLIENT).len(), 2);
    assert!(
        browser
            .get(&sent.link)
            .await
            .text()
            .contains("Nous vous avons envoyé un code")
    );
}
