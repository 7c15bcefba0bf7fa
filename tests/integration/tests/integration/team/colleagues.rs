//! Two members at work on the same things.

use serde_json::json;

use crate::world::{Caller, MINUTE, World, text};

const COLLEAGUE: &str = "colleague@firm.test";

/// The value of the first attribute `name` after `marker`.
fn value_after(page: &str, marker: &str, name: &str) -> Option<String> {
    let (_, rest) = page.split_once(marker)?;
    let (_, rest) = rest.split_once(&format!("{name}=\""))?;
    Some(rest.split('"').next()?.to_owned())
}

/// What the form with that button says that the member saw.
fn seen_by_form(page: &str, action: &str) -> String {
    let form = page
        .split("<form")
        .find(|form| form.contains(&format!("name=\"action\" value=\"{action}\"")));
    value_after(form.unwrap(), "name=\"seen\"", "value").unwrap()
}

async fn colleague(world: &World) -> Caller {
    world.add_user("Test Firm", COLLEAGUE).await;
    world.sign_in(COLLEAGUE).await
}

#[tokio::test]
async fn a_verdict_from_a_stale_page_is_turned_back_with_who_did_what() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    let colleague = colleague(&world).await;
    let seen = seen_by_form(
        &colleague
            .get(&format!("/requests/{}", sent.id))
            .await
            .is(200)
            .text(),
        "accept",
    );
    sent.refuse(&file, "Expired").await;

    for (page, action, target) in [
        ("requests", "accept_more", &file),
        ("review", "accept_document_more", &sent.documents[0]),
    ] {
        let fields = [
            ("action", action),
            ("target", target),
            ("files", &file),
            ("seen", &seen),
            ("text", "The back too"),
        ];
        let answer = colleague
            .submit(&format!("/{page}/{}", sent.id), &fields)
            .await
            .is(409)
            .text();
        assert!(
            answer.contains("owner@firm.test refused “scan.pdf”. Nothing"),
            "{answer}"
        );
        assert!(answer.contains("The back too"));
    }
    assert_eq!(sent.statuses().await, ["refused"]);
}

#[tokio::test]
async fn a_program_may_name_the_version_that_it_saw_and_repeat_its_call() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    let seen = text(&sent.read().await["documents"][0]["files"][0]["version"]);
    for _ in 0..2 {
        sent.act(
            &format!("files/{file}/refuse"),
            json!({ "reason": "Expired", "seen": seen }),
        )
        .await
        .is(200);
    }
    for verb in ["accept", "undo"] {
        sent.act(&format!("files/{file}/{verb}"), json!({ "seen": seen }))
            .await
            .fails_with(409, "stale");
    }
    assert_eq!(sent.accept(&file).await["status"], "complete");
}

#[tokio::test]
async fn other_decisions_from_a_stale_page_overwrite_nothing() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let colleague = colleague(&world).await;
    let address = format!("/requests/{}", sent.id);
    let stale = colleague.get(&address).await.is(200).text();
    sent.upload_pdf(0).await;
    sent.act("deadline", json!({ "deadline": "2027-05-01" }))
        .await
        .is(200);
    sent.act("cadence", json!({ "cadence": [3] })).await.is(200);
    sent.act("address", json!({ "email": "right@example.test" }))
        .await
        .is(200);

    let before = sent.read().await;
    for (action, target, typed) in [
        ("waive", sent.documents[0].as_str(), ""),
        ("deadline", "", "2027-08-01"),
        ("cadence", "", "9"),
        ("address", "", "other@example.test"),
    ] {
        let seen = seen_by_form(&stale, action);
        let fields = [
            ("action", action),
            ("target", target),
            ("text", typed),
            ("seen", &seen),
        ];
        colleague.submit(&address, &fields).await.is(409);
    }
    assert_eq!(sent.read().await, before);
}

#[tokio::test]
async fn two_members_in_the_review_queue_get_different_documents() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let files = [sent.upload_pdf(0).await, sent.upload_pdf(1).await];
    let owner = world.owner().await;
    let colleague = colleague(&world).await;
    let shown = async |who: &Caller, address: &str| {
        value_after(
            &who.get(address).await.is(200).text(),
            "class=\"desk\"",
            "data-reviewing",
        )
    };
    for _ in 0..2 {
        assert_eq!(shown(&owner, "/review").await.as_ref(), Some(&files[0]));
        assert_eq!(shown(&colleague, "/review").await.as_ref(), Some(&files[1]));
    }
    sent.accept(&files[1]).await;
    assert!(
        colleague
            .get("/review")
            .await
            .text()
            .contains("A colleague is looking at")
    );

    world.pass(MINUTE * 6).await;
    assert_eq!(shown(&colleague, "/review").await.as_ref(), Some(&files[0]));
    assert_eq!(
        shown(
            &colleague,
            &format!("/review?request={}&document={}", sent.id, sent.documents[0])
        )
        .await,
        None
    );
    assert_eq!(shown(&owner, "/review").await.as_ref(), Some(&files[0]));
}
