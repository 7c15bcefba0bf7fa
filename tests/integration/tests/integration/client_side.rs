//! The firm's look, the client's language, and the code before the page.

use std::collections::BTreeSet;

use serde_json::json;

use crate::world::{CLIENT, DAY, MINUTE, World, text};

#[test]
fn every_language_has_every_message_with_the_same_blanks() {
    let shape = |code: &str| -> BTreeSet<String> {
        let file =
            std::fs::read_to_string(format!("../../functions/lib/domain/messages/{code}.txt"))
                .unwrap();
        let blanks = |words: &str| {
            words
                .split('{')
                .skip(1)
                .map(|rest| rest.split('}').next().unwrap().to_owned())
                .collect::<BTreeSet<_>>()
        };
        file.lines()
            .filter_map(|line| line.split_once(" = "))
            .map(|(key, words)| format!("{key} {:?}", blanks(words)))
            .collect()
    };
    assert!(shape("en").len() > 90);
    for code in ["fr", "de", "es"] {
        assert_eq!(shape(code), shape("en"), "{code}");
    }
}

#[tokio::test]
async fn page_and_mail_come_in_the_clients_language() {
    for (language, date, word) in [
        ("fr", "30 juin 2027", "À renvoyer"),
        ("de", "30. Juni 2027", "Erneut senden"),
        ("es", "30 de junio de 2027", "Enviar de nuevo"),
    ] {
        let world = World::new().await;
        world
            .owner()
            .await
            .put("/v1/settings", json!({ "language": language }))
            .await
            .is(200);
        let sent = world.send(&["X"]).await;
        sent.refuse(&sent.upload_pdf(0).await, "Y").await;
        world.pass(DAY * 3).await;
        let page = sent.page().await;
        assert!(page.contains(&format!("lang=\"{language}\"")));
        assert!(page.contains(date));
        assert!(page.contains(word));
        assert!(
            world
                .outbox
                .to(CLIENT)
                .iter()
                .all(|mail| mail.text.contains(date) && !mail.text.contains("Hello"))
        );
    }
}

#[tokio::test]
async fn page_and_mail_carry_the_firms_colour_and_logo() {
    let world = World::new().await;
    let owner = world.owner().await;
    owner
        .put("/v1/settings", json!({ "colour": "red; x" }))
        .await
        .is(422);
    owner
        .put("/v1/settings", json!({ "colour": " #FD0" }))
        .await
        .is(200);
    let logo = owner
        .post(
            "/v1/attachments",
            json!({ "name": "logo", "content_base64": "iVBORw0KGgoAAAANSUhEUg==" }),
        )
        .await
        .is(201)
        .json();
    owner
        .submit("/settings/logo", &[("attachment", &text(&logo["id"]))])
        .await
        .is(303);
    let sent = world.send(&["Passport"]).await;

    let page = sent.page().await;
    let mail = world.outbox.last_to(CLIENT).html;
    let address = mail
        .split("<img src=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    assert!(page.contains(address));
    assert!(page.contains("/assets/colours/ffdd00"));
    assert!(mail.contains("background:#ffdd00;border-radius:8px;color:#000000"));
    let picture = sent
        .client
        .get(sent.client.get(address).await.is(303).header("location"))
        .await
        .is(200);
    assert_eq!(picture.header("content-type"), "image/png");
}

#[tokio::test]
async fn with_a_code_required_the_link_alone_shows_and_does_nothing() {
    let world = World::new().await;
    let mut sent = world.send(&["Passport"]).await;
    let other = world.send(&["Payslip"]).await;
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "require_code": true }))
        .await
        .is(200);
    let gate = sent.client.get(&sent.link).await.is(403).text();
    assert!(gate.contains("Mail me a code"));
    assert!(!gate.contains("Passport"));
    assert!(!gate.contains("Test Client"));
    sent.announce(0, "a.pdf", 9)
        .await
        .fails_with(403, "code-required");
    sent.client
        .submit(&sent.link, &[("action", "stop_reminders")])
        .await
        .is(403);

    let mailed_code = async || {
        sent.client
            .submit(&sent.link, &[("action", "mail_code")])
            .await
            .is(303);
        world.settle().await;
        world
            .outbox
            .last_to(CLIENT)
            .text
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    let enter = async |code: &str| {
        sent.client
            .submit(&sent.link, &[("action", "enter_code"), ("code", code)])
            .await
    };
    let stale = mailed_code().await;
    world.pass(MINUTE * 16).await;
    assert!(
        enter(&stale)
            .await
            .is(403)
            .text()
            .contains("wrong or has expired")
    );
    let code = mailed_code().await;
    let cookie = enter(&format!(" {} {}", &code[..3], &code[3..]))
        .await
        .is(303)
        .cookie();
    enter(&code).await.is(403);
    let fresh = mailed_code().await;
    for wrong in (0..)
        .map(|guess| format!("{guess:06}"))
        .filter(|guess| *guess != fresh)
        .take(9)
    {
        enter(&wrong).await.is(403);
    }
    assert!(
        enter(&fresh)
            .await
            .is(403)
            .text()
            .contains("Too many attempts")
    );

    sent.client = sent.client.with("cookie", cookie);
    sent.upload_pdf(0).await;
    sent.client.get(&other.link).await.is(403);
}
