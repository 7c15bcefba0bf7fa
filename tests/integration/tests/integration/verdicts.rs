//! Accepting, refusing, and what follows from each.

use serde_json::json;

use crate::world::{CLIENT, DAY, HOUR, MINUTE, OWNER, SECOND, World, ask, but};

#[tokio::test]
async fn a_document_is_accepted_with_an_accepted_file_none_pending_and_no_more_needed() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let first = sent.upload_pdf(0).await;
    let second = sent.upload_pdf(0).await;
    sent.accept(&first).await;
    assert_eq!(sent.statuses().await, ["pending"]);

    sent.act(
        &format!("files/{second}/accept"),
        json!({ "more_needed": true, "note": "March too" }),
    )
    .await
    .is(200);
    assert_eq!(sent.statuses().await, ["more_needed"]);
    world.pass(MINUTE).await;
    assert!(world.outbox.last_to(CLIENT).text.contains("March too"));
    assert!(sent.page().await.contains("March too"));

    let request = sent.accept(&sent.upload_pdf(0).await).await;
    assert_eq!(
        (&request["status"], &request["documents"][0]["status"]),
        (&json!("complete"), &json!("accepted"))
    );
}

#[tokio::test]
async fn refusing_one_page_of_several_can_keep_the_document_open() {
    let world = World::new().await;
    let sent = world.send(&["Lease"]).await;
    let good = sent.upload_pdf(0).await;
    let bad = sent.upload_pdf(0).await;
    sent.act(
        &format!("files/{bad}/refuse"),
        json!({ "reason": "Page 2 is cut off", "more_needed": true }),
    )
    .await
    .is(200);
    sent.accept(&good).await;
    assert_eq!(sent.statuses().await, ["more_needed"]);
}

#[tokio::test]
async fn a_request_is_complete_when_each_required_document_is_settled_one_way_or_another() {
    let world = World::new().await;
    let documents = json!([{ "title": "A" }, { "title": "B" }, { "title": "C" }, { "title": "D", "required": false }]);
    let sent = world
        .send_json(but(ask(&[]), json!({ "documents": documents })))
        .await;
    sent.accept(&sent.upload_pdf(0).await).await;
    sent.act(&format!("documents/{}/waive", sent.documents[1]), json!({}))
        .await
        .is(200);
    assert_eq!(sent.read().await["status"], "open");

    sent.act(
        &format!("documents/{}/received-elsewhere", sent.documents[2]),
        json!({}),
    )
    .await
    .is(200);
    assert_eq!(sent.read().await["status"], "complete");
    assert_eq!(
        sent.statuses().await,
        ["accepted", "waived", "received_elsewhere", "missing"]
    );
}

#[tokio::test]
async fn a_request_of_only_optional_documents_does_not_start_complete() {
    let world = World::new().await;
    let sent = world
        .send_json(but(
            ask(&[]),
            json!({ "documents": [{ "title": "A", "required": false }] }),
        ))
        .await;
    assert_eq!(sent.read().await["status"], "open");
}

#[tokio::test]
async fn refusals_made_together_send_one_mail_and_restart_the_cadence() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip", "Lease"]).await;
    let files = [
        sent.upload_pdf(0).await,
        sent.upload_pdf(1).await,
        sent.upload_pdf(2).await,
    ];
    world.pass(DAY * 7).await;
    sent.act(
        &format!("files/{}/refuse", files[0]),
        json!({ "reason": " " }),
    )
    .await
    .fails_with(422, "invalid");
    sent.refuse(&files[0], "Too blurry").await;
    world.pass(SECOND * 5).await;
    sent.refuse(&files[1], "Wrong month").await;
    world.pass(DAY * 30).await;

    let notices: Vec<_> = world
        .outbox
        .to(CLIENT)
        .into_iter()
        .filter(|m| m.subject.starts_with("Action needed"))
        .collect();
    let [notice] = &notices[..] else {
        panic!("{} notices", notices.len())
    };
    assert!(notice.text.contains("Too blurry"));
    assert!(notice.text.contains("Wrong month"));
    assert!(!notice.text.contains("Lease"));
    let days = [
        "Wed 13 Jan 09:00",
        "Mon 18 Jan 09:00",
        "Thu 21 Jan 09:00",
        "Mon 25 Jan 09:00",
    ];
    assert_eq!(world.outbox.times(CLIENT, "Reminder"), days);
    assert!(sent.page().await.contains("Too blurry"));
}

#[tokio::test]
async fn in_the_dashboard_the_mail_waits_while_files_are_left_to_review() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let files = [sent.upload_pdf(0).await, sent.upload_pdf(1).await];
    let owner = world.owner().await;
    let page = format!("/requests/{}", sent.id);
    for file in &files {
        owner
            .submit(
                &page,
                &[("action", "refuse"), ("target", file), ("text", "No good")],
            )
            .await
            .is(303);
        world.pass(MINUTE * 3).await;
    }
    assert_eq!(
        world.outbox.times(CLIENT, "Action needed"),
        ["Mon 4 Jan 10:03"]
    );
}

#[tokio::test]
async fn a_refusal_left_for_later_sends_nothing_until_the_member_says() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    world.pass(DAY * 20).await;
    sent.act(
        &format!("files/{file}/refuse"),
        json!({ "reason": "Expired", "later": true }),
    )
    .await
    .is(200);
    world.pass(DAY).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
    let needs_you = async || {
        world
            .owner()
            .await
            .all("/v1/requests?status=attention")
            .await
    };
    assert_eq!(needs_you().await[0]["attention"], "client_not_told");

    let request = sent.act("tell", json!({})).await.is(200).json();
    assert!(needs_you().await.is_empty());
    sent.act("tell", json!({})).await.is(200);
    world.pass(HOUR).await;
    assert_eq!(
        world.outbox.times(CLIENT, "Action needed"),
        ["Mon 25 Jan 10:00"]
    );
    assert_eq!(request["reminders"]["next_at"], "2027-01-27T09:00:00Z");
}

#[tokio::test]
async fn a_refusal_undone_in_time_is_never_mailed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    sent.refuse(&file, "A slip").await;
    sent.act(&format!("files/{file}/undo"), json!({}))
        .await
        .is(200);
    world.pass(DAY * 30).await;
    assert_eq!(
        (world.outbox.to(CLIENT).len(), sent.statuses().await),
        (1, vec!["pending".to_owned()])
    );
}

#[tokio::test]
async fn a_complete_request_reopens_by_a_reversed_verdict_or_by_asking() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    sent.accept(&file).await;
    assert_eq!(sent.refuse(&file, "On second look").await["status"], "open");
    assert_eq!(sent.accept(&file).await["status"], "complete");

    let request = sent
        .act("reopen", json!({ "note": "It has since expired" }))
        .await
        .is(200)
        .json();
    world.pass(MINUTE).await;
    assert_eq!(
        (&request["status"], &request["documents"][0]["status"]),
        (&json!("open"), &json!("more_needed"))
    );
    assert!(
        world
            .outbox
            .last_to(CLIENT)
            .text
            .contains("It has since expired")
    );
    sent.act("reopen", json!({}))
        .await
        .fails_with(409, "request-open");
}

#[tokio::test]
async fn not_having_a_document_pauses_it_until_a_member_asks_again() {
    let world = World::new().await;
    let sent = world.send(&["P60"]).await;
    let say = async |reason| {
        let fields = [
            ("action", "unavailable"),
            ("document", &sent.documents[0]),
            ("reason", reason),
        ];
        sent.client.submit(&sent.link, &fields).await
    };
    say(" ").await.fails_with(422, "invalid");
    say("I was not employed").await.is(303);
    world.pass(DAY * 21).await;
    assert!(world.outbox.times(CLIENT, "Reminder").is_empty());
    assert!(
        world
            .outbox
            .last_to(OWNER)
            .text
            .contains("I was not employed")
    );
    assert_eq!(
        world
            .owner()
            .await
            .all("/v1/requests?status=attention")
            .await[0]["attention"],
        "document_unavailable"
    );

    sent.act(
        &format!("documents/{}/ask-again", sent.documents[0]),
        json!({ "note": "Your pension sends one" }),
    )
    .await
    .is(200);
    world.pass(DAY * 3).await;
    assert_eq!(
        world.outbox.times(CLIENT, "Action needed"),
        ["Mon 25 Jan 10:00"]
    );
    assert_eq!(world.outbox.times(CLIENT, "Reminder"), ["Wed 27 Jan 09:00"]);
}

#[tokio::test]
async fn a_client_who_answers_a_refusal_with_not_having_it_is_asked_for_nothing_more() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.refuse(&sent.upload_pdf(0).await, "Expired").await;
    world.pass(HOUR).await;
    let answer = [
        ("action", "unavailable"),
        ("document", &sent.documents[0]),
        ("reason", "It is being renewed"),
    ];
    sent.client.submit(&sent.link, &answer).await.is(303);
    assert!(sent.page().await.contains("Nothing more to send"));
}

#[tokio::test]
async fn the_mail_and_the_page_agree_on_a_refusal_that_leaves_nothing_owed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let good = sent.upload_pdf(0).await;
    let stray = sent.upload_pdf(0).await;
    sent.accept(&good).await;
    assert_eq!(
        sent.refuse(&stray, "This is a menu").await["status"],
        "complete"
    );
    world.pass(MINUTE).await;
    for said in [world.outbox.last_to(CLIENT).text, sent.page().await] {
        assert!(said.contains("Send another if you have one"));
        assert!(said.contains("This is a menu"));
    }
}
