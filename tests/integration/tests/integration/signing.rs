//! A form that a person signs with a mailed code.

use serde_json::{Value, json};
use sheaf_domain::request::Delivery;

use crate::{
    people::{PARTNER, joint},
    world::{CLIENT, MINUTE, Reply, Sent, World, but, text},
};

async fn attach(world: &World, name: &str, base64: &str) -> Value {
    let body = json!({ "name": name, "content_base64": base64 });
    world
        .owner()
        .await
        .post("/v1/attachments", body)
        .await
        .is(201)
        .json()
}

async fn with_a_form(world: &World) -> (Sent<'_>, Value) {
    let form = attach(world, "Authority.pdf", "JVBERi0xLjQgYSBmb3Jt").await;
    let documents = json!([
        { "title": "Authority to act", "person": 0, "sign_attachment_id": form["id"] },
        { "title": "Passport", "person": 1 },
    ]);
    (
        world
            .send_json(but(joint(), json!({ "documents": documents })))
            .await,
        form,
    )
}

async fn mailed_code(world: &World, sent: &Sent<'_>) -> String {
    sent.press(&[("action", "mail_code")]).await.is(303);
    world.settle().await;
    let mail = world.outbox.last_to(CLIENT).text;
    mail.lines()
        .find(|line| line.len() == 6 && line.parse::<u32>().is_ok())
        .unwrap()
        .to_owned()
}

async fn sign(sent: &Sent<'_>, name: &str, drawing: &str, code: &str) -> Reply {
    sent.press(&[
        ("action", "sign"),
        ("item", &sent.documents[0]),
        ("signer", name),
        ("drawing", drawing),
        ("code", code),
    ])
    .await
}

#[tokio::test]
async fn the_link_alone_signs_nothing_and_the_code_signs_once() {
    let world = World::new().await;
    let (sent, form) = with_a_form(&world).await;
    sign(&sent, "Ann Lee", "", "000000").await.is(422);
    let code = mailed_code(&world, &sent).await;
    for (name, drawing) in [(" ", ""), ("Ann Lee", "1,2 x"), ("Ann Lee", "9999,1")] {
        sign(&sent, name, drawing, &code).await.is(422);
    }
    assert_eq!(sent.statuses().await[0], "missing");
    for _ in 0..2 {
        sign(&sent, "Ann  Lee", ";10,20 30,40;5,5", &code)
            .await
            .is(303);
    }
    world.make_pdfs().await;
    world.pass(MINUTE).await;

    let files = sent.read().await["documents"][0]["files"].clone();
    assert_eq!(
        (files.as_array().unwrap().len(), &files[0]["name"]),
        (1, &json!("Authority (signed).pdf"))
    );
    let copy = world
        .outbox
        .last_to(CLIENT)
        .pdf
        .expect("the signer gets a copy");
    let record = String::from_utf8(copy.bytes).unwrap();
    for part in [
        "Ann Lee",
        CLIENT,
        &text(&form["sha256"]),
        "[[10,20],[30,40]]",
        "simple electronic signature",
    ] {
        assert!(record.contains(part), "{part}");
    }
    let events = world.owner().await.all("/v1/audit").await;
    let event = |kind: &str| events.iter().find(|it| it["type"] == kind).unwrap();
    assert_eq!(event("document.signed")["sha256"], form["sha256"]);
    assert_eq!(event("file.received")["sha256"], files[0]["sha256"]);
    assert!(!json!(events).to_string().contains("Ann Lee"));
    sent.press(&[("action", "remove"), ("file", &text(&files[0]["id"]))])
        .await
        .is(409);
}

#[tokio::test]
async fn a_form_is_nothing_to_the_other_person() {
    let world = World::new().await;
    let (first, form) = with_a_form(&world).await;
    let second = first.through(PARTNER);
    let fetch = async |sent: &Sent<'_>| {
        sent.client
            .get(&format!("{}/attachments/{}", sent.link, text(&form["id"])))
            .await
    };
    fetch(&first).await.is(303);
    sign(&second, "Zebulon", "", &mailed_code(&world, &first).await)
        .await
        .is(404);
    let mails = world.outbox.last_to(PARTNER);
    second.press(&[("action", "mail_code")]).await;
    world.settle().await;
    assert_eq!(world.outbox.last_to(PARTNER), mails);
    // Nor does it become one of their downloads once its item has gone.
    world
        .owner()
        .await
        .delete(&format!("{}/documents/{}", first.path, first.documents[0]))
        .await
        .is(200);
    fetch(&second).await.is(404);
    assert!(!mails.text.contains("Authority") && !second.page().await.contains("Authority"));
}

#[tokio::test]
async fn only_a_pdf_can_be_signed_and_one_that_does_not_open_stays_owed() {
    let world = World::new().await;
    let sheet = attach(&world, "sums.csv", "YSxiCjEsMg==").await;
    let body = but(
        joint(),
        json!({ "documents": [{ "title": "Sums", "sign_attachment_id": sheet["id"] }] }),
    );
    world.owner().await.post("/v1/requests", body).await.is(422);

    let (sent, _) = with_a_form(&world).await;
    sign(&sent, "Ann Lee", "", &mailed_code(&world, &sent).await)
        .await
        .is(303);
    world.fail_pdfs().await;
    assert_eq!(sent.statuses().await[0], "missing");
    assert!(sent.page().await.contains("so it is not signed"));
}

#[tokio::test]
async fn a_signed_form_stays_whole_and_says_if_its_code_was_never_mailed() {
    let world = World::new().await;
    let (sent, _) = with_a_form(&world).await;
    world.settle().await;
    world.outbox.answer([Delivery::Kept]);
    let code = mailed_code(&world, &sent).await;
    sign(&sent, "Ann Lee", "", &code).await.is(303);
    world.make_pdfs().await;
    world.pass(MINUTE).await;
    let record = String::from_utf8(world.outbox.last_to(CLIENT).pdf.unwrap().bytes).unwrap();
    assert!(record.contains("does not show who signed"));

    let file = text(&sent.read().await["documents"][0]["files"][0]["id"]);
    world.check(&file, 2, json!({})).await;
    let pages = json!({ "pages": [{ "file_id": file, "page": 1, "left_out": true }] });
    let path = format!("{}/documents/{}/pages", sent.path, sent.documents[0]);
    world.owner().await.put(&path, pages).await.is(409);
}
