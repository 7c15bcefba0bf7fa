//! What Sheaf does with the check's findings. Tests stand in for the check, through file storage as it does.

use serde_json::{Value, json};
use sheaf_app::{files::FileAddress, ports::Files};

use crate::world::{CLIENT, MINUTE, Sent, World};

async fn uploaded(world: &World, sent: &Sent<'_>) -> FileAddress {
    sent.upload_pdf(0).await;
    world.next_arrival().unwrap()
}

async fn answer(world: &World, file: FileAddress, bytes: impl ToString) {
    world
        .files
        .write_bytes(&file.findings(), bytes.to_string().into_bytes())
        .await
        .unwrap();
    world.worker.on_findings(file).await.unwrap();
}

fn wrong_document() -> Value {
    let flag = json!({ "code": "wrong_document", "message": "This looks like a payslip." });
    let findings = sheaf_domain::findings::Findings {
        flags: vec![serde_json::from_value(flag).unwrap()],
        fits_other: Some(0),
        ..Default::default()
    };
    json!({ "findings": findings, "previews": 0 })
}

async fn check_of(sent: &Sent<'_>, document: usize) -> Value {
    sent.read().await["documents"][document]["files"][0]["check"].clone()
}

#[tokio::test]
async fn a_flag_reaches_both_sides_and_is_only_advice() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = uploaded(&world, &sent).await;
    assert!(check_of(&sent, 0).await.is_null());
    answer(&world, file, wrong_document()).await;
    world.worker.on_findings(file).await.unwrap();
    world.settle().await;

    assert_eq!(check_of(&sent, 0).await["outcome"], "flagged");
    assert!(
        sent.page()
            .await
            .contains("This looks like a payslip. Replace it, or keep it.")
    );
    assert_eq!(
        (sent.statuses().await, world.outbox.to(CLIENT).len()),
        (vec!["pending".to_owned()], 1)
    );
    assert_eq!(
        sent.accept(&file.file.to_string()).await["status"],
        "complete"
    );
}

#[tokio::test]
async fn a_file_that_fits_another_document_moves_there_in_one_step() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let file = uploaded(&world, &sent).await;
    answer(&world, file, wrong_document()).await;
    assert_eq!(
        check_of(&sent, 0).await["fits_document_id"],
        sent.documents[1]
    );
    assert!(sent.page().await.contains("Move to “Payslip”"));

    let fields = [
        ("action", "move"),
        ("file", &file.file.to_string()),
        ("document", &sent.documents[1]),
    ];
    sent.client.submit(&sent.link, &fields).await.is(303);
    assert_eq!(sent.statuses().await, ["missing", "pending"]);
    assert_eq!(check_of(&sent, 1).await["flags"], json!([]));
}

#[tokio::test]
async fn a_check_that_never_answers_or_answers_nonsense_is_shown_as_not_checked() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = uploaded(&world, &sent).await;
    world.pass(MINUTE * 6).await;
    assert_eq!(check_of(&sent, 0).await["outcome"], "not_checked");

    answer(&world, file, wrong_document()).await;
    assert_eq!(check_of(&sent, 0).await["outcome"], "flagged");
    answer(&world, file, json!({ "status": "accepted" })).await;
    assert_eq!(check_of(&sent, 0).await["outcome"], "not_checked");
    assert_eq!(sent.statuses().await, ["pending"]);
}

#[tokio::test]
async fn switched_off_it_is_asked_nothing_and_says_nothing() {
    let world = World::new().await;
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "check_files": false }))
        .await
        .is(200);
    let sent = world.send(&["Passport"]).await;
    let file = uploaded(&world, &sent).await;
    let check_input = world
        .files
        .read(&file.check_input(), None)
        .await
        .unwrap()
        .unwrap()
        .into_bytes()
        .await
        .unwrap();
    assert!(serde_json::from_slice::<Value>(&check_input).unwrap()["expected"].is_null());

    answer(&world, file, wrong_document()).await;
    assert!(check_of(&sent, 0).await.is_null());
    assert!(!sent.page().await.contains("Checking"));
}

#[tokio::test]
async fn a_reason_that_starts_from_a_flag_is_in_the_clients_language() {
    let world = World::new().await;
    let owner = world.owner().await;
    owner
        .post(
            "/v1/clients",
            json!({ "email": CLIENT, "name": "Test Client", "language": "de" }),
        )
        .await
        .is(201);
    let sent = world.send(&["Passport"]).await;
    answer(&world, uploaded(&world, &sent).await, wrong_document()).await;

    let reason = sheaf_domain::language::Language::German.say("flag.wrong_document");
    for page in [format!("/requests/{}", sent.id), "/review".to_owned()] {
        assert!(
            owner
                .get(&page)
                .await
                .text()
                .contains(&format!(">{reason}</textarea>")),
            "{page}"
        );
    }
}
