//! Changing the documents of a request that has been sent.

use serde_json::json;

use crate::world::{CLIENT, DAY, HOUR, World, text};

#[tokio::test]
async fn a_document_that_was_added_by_mistake_is_put_right_before_any_mail_names_it() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let mut added = Vec::new();
    for title in ["Paysilp", "Not theirs"] {
        let request = sent
            .act("documents", json!({ "title": title }))
            .await
            .is(200)
            .json();
        added.push(format!(
            "{}/documents/{}",
            sent.path,
            text(&request["documents"].as_array().unwrap().last().unwrap()["id"])
        ));
    }
    owner
        .put(&added[0], json!({ "title": "Payslip for {last month}" }))
        .await
        .is(200);
    owner.delete(&added[1]).await.is(200);
    world.pass(HOUR).await;
    let mail = world.outbox.last_to(CLIENT).text;
    assert!(mail.contains("Payslip for December 2026"), "{mail}");
    assert!(!mail.contains("Paysilp"), "{mail}");
    assert!(!mail.contains("Not theirs"), "{mail}");
}

#[tokio::test]
async fn removing_the_last_thing_owed_completes_the_request_and_ends_its_mail() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    sent.accept(&sent.upload_pdf(0).await).await;
    let remove = async |position: usize| {
        world
            .owner()
            .await
            .delete(&format!(
                "{}/documents/{}",
                sent.path, sent.documents[position]
            ))
            .await
    };
    remove(0).await.fails_with(409, "document-has-files");
    assert_eq!(remove(1).await.is(200).json()["status"], "complete");
    world.pass(DAY * 20).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);

    let lone = world.send(&["Passport"]).await;
    let only = format!("{}/documents/{}", lone.path, lone.documents[0]);
    world
        .owner()
        .await
        .delete(&only)
        .await
        .fails_with(409, "last-document");
}
