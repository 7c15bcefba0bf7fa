//! What a verdict asks of the client stands until they have been told and have answered.

use serde_json::{Value, json};
use sheaf_domain::request::Delivery;

use crate::world::{CLIENT, DAY, HOUR, MINUTE, Sent, World, text};

async fn accept_but_ask(sent: &Sent<'_>, file: &str, note: &str) {
    sent.act(
        &format!("files/{file}/accept"),
        json!({ "more_needed": true, "note": note }),
    )
    .await
    .is(200);
}

async fn undo(sent: &Sent<'_>, file: &str) -> Value {
    sent.act(&format!("files/{file}/undo"), json!({}))
        .await
        .is(200)
        .json()
}

#[tokio::test]
async fn a_file_sent_before_the_client_was_told_does_not_answer_a_refusal() {
    let world = World::new().await;
    let sent = world.send(&["Payslips"]).await;
    sent.refuse(&sent.upload_pdf(0).await, "May is blurry")
        .await;
    let june = sent.upload_pdf(0).await;
    assert_eq!(sent.statuses().await, ["pending"]);
    assert_eq!(sent.accept(&june).await["status"], "open");

    world.pass(MINUTE).await;
    assert!(world.outbox.last_to(CLIENT).text.contains("May is blurry"));
    assert_eq!(
        sent.accept(&sent.upload_pdf(0).await).await["status"],
        "complete"
    );
}

#[tokio::test]
async fn a_file_picked_on_a_page_that_showed_the_refusal_answers_it() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.refuse(&sent.upload_pdf(0).await, "Blurry").await;
    let page = sent.page().await;
    let shown = page
        .split("data-shown=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let retake = sent.upload_with(json!({ "shown": [shown] })).await;

    assert_eq!(sent.accept(&retake).await["status"], "complete");
    world.pass(DAY).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn knowing_of_a_later_note_is_not_knowing_of_an_earlier_refusal() {
    let world = World::new().await;
    let sent = world.send(&["Payslips"]).await;
    let may = sent.upload_pdf(0).await;
    sent.refuse(&may, "May is blurry").await;
    let june = sent.upload_pdf(0).await;
    accept_but_ask(&sent, &june, "And July").await;
    let page = sent.page().await;
    let shown = page
        .split("data-shown=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let (_refusal, note) = shown.split_once(' ').unwrap();
    let july = sent.upload_with(json!({ "shown": [note] })).await;

    assert_eq!(sent.accept(&july).await["status"], "open");
    world.pass(MINUTE).await;
    let text = world.outbox.last_to(CLIENT).text;
    assert!(text.contains("May is blurry"));
    assert!(!text.contains("And July"));
}

#[tokio::test]
async fn a_retake_answers_the_refusal_of_the_file_that_it_replaces() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let blurry = sent.upload_pdf(0).await;
    sent.refuse(&blurry, "Blurry").await;
    let retake = sent.upload_with(json!({ "replaces": blurry })).await;

    assert_eq!(sent.accept(&retake).await["status"], "complete");
    world.pass(DAY).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn one_file_does_not_answer_two_refusals_unless_a_member_says_so() {
    let world = World::new().await;
    let sent = world.send(&["Payslips"]).await;
    let files = [sent.upload_pdf(0).await, sent.upload_pdf(0).await];
    sent.refuse(&files[0], "May is blurry").await;
    sent.refuse(&files[1], "June is cut off").await;
    world.pass(HOUR).await;

    let one = sent.upload_pdf(0).await;
    world.pass(DAY * 3).await;
    assert_eq!(sent.statuses().await, ["pending"]);
    let reminder = world.outbox.last_to(CLIENT);
    assert!(reminder.subject.starts_with("Reminder"));
    assert!(
        reminder.text.contains("May is blurry\n  June is cut off"),
        "{}",
        reminder.text
    );
    assert!(
        reminder
            .text
            .contains("Thank you for what you have sent. We need more")
    );
    assert_eq!(sent.accept(&one).await["status"], "open");

    let enough = sent
        .act(&format!("documents/{}/reset", sent.documents[0]), json!({}))
        .await
        .is(200);
    assert_eq!(enough.json()["status"], "complete");
}

#[tokio::test]
async fn a_refused_answer_takes_the_place_of_the_refusal_that_it_answered() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    for reason in ["Blurry", "Cut off"] {
        sent.refuse(&sent.upload_pdf(0).await, reason).await;
        world.pass(HOUR).await;
    }
    assert!(!world.outbox.last_to(CLIENT).text.contains("Blurry"));
    assert_eq!(
        sent.accept(&sent.upload_pdf(0).await).await["status"],
        "complete"
    );
}

#[tokio::test]
async fn every_note_on_a_document_reaches_the_client() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let files = [
        sent.upload_pdf(0).await,
        sent.upload_pdf(0).await,
        sent.upload_pdf(0).await,
    ];
    accept_but_ask(&sent, &files[0], "March too").await;
    accept_but_ask(&sent, &files[1], "The savings account too").await;
    sent.act(
        &format!("files/{}/refuse", files[2]),
        json!({ "reason": "Blurry", "more_needed": true }),
    )
    .await
    .is(200);
    for note in ["All pages", "In colour"] {
        sent.act(
            &format!("documents/{}/ask-again", sent.documents[0]),
            json!({ "note": note }),
        )
        .await
        .is(200);
    }
    world.pass(MINUTE).await;

    for said in [world.outbox.last_to(CLIENT).text, sent.page().await] {
        for note in [
            "March too",
            "The savings account too",
            "Blurry",
            "All pages",
            "In colour",
        ] {
            assert!(said.contains(note), "{note} is not in {said}");
        }
    }
}

#[tokio::test]
async fn each_different_note_needs_a_file_of_its_own() {
    for (second_note, after_one) in [("May too", "open"), ("April too", "complete")] {
        let world = World::new().await;
        let sent = world.send(&["Statements"]).await;
        let files = [sent.upload_pdf(0).await, sent.upload_pdf(0).await];
        accept_but_ask(&sent, &files[0], "April too").await;
        accept_but_ask(&sent, &files[1], second_note).await;
        world.pass(MINUTE).await;
        assert_eq!(
            sent.accept(&sent.upload_pdf(0).await).await["status"],
            after_one
        );
        assert_eq!(
            sent.accept(&sent.upload_pdf(0).await).await["status"],
            "complete"
        );
    }
}

#[tokio::test]
async fn undoing_an_acceptance_takes_back_what_it_asked_for() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let file = sent.upload_pdf(0).await;
    accept_but_ask(&sent, &file, "A slip").await;
    assert_eq!(undo(&sent, &file).await["client_was_told"], false);
    assert_eq!(sent.accept(&file).await["status"], "complete");
    world.pass(DAY * 30).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn undoing_a_verdict_restores_a_waiver_and_an_earlier_note() {
    let world = World::new().await;
    let sent = world.send(&["Lease", "Statements"]).await;
    let lease = sent.upload_pdf(0).await;
    sent.act(&format!("documents/{}/waive", sent.documents[0]), json!({}))
        .await
        .is(200);
    accept_but_ask(&sent, &lease, "A slip").await;
    accept_but_ask(&sent, &sent.upload_pdf(1).await, "March too").await;
    assert_eq!(sent.statuses().await, ["more_needed", "more_needed"]);
    undo(&sent, &lease).await;
    world.pass(HOUR).await;

    let wrong = sent.upload_pdf(1).await;
    sent.accept(&wrong).await;
    undo(&sent, &wrong).await;
    sent.refuse(&wrong, "This is April").await;
    assert_eq!(sent.statuses().await, ["waived", "more_needed"]);
    assert!(sent.page().await.contains("March too"));
}

#[tokio::test]
async fn an_undone_refusal_leaves_the_reminders_as_they_were_and_says_if_its_mail_has_gone() {
    for (wait, was_told) in [(MINUTE / 60, false), (HOUR, true)] {
        let world = World::new().await;
        let sent = world.send(&["Passport", "Payslip"]).await;
        let file = sent.upload_pdf(0).await;
        world.pass(DAY * 21).await;
        sent.refuse(&file, "A slip").await;
        world.pass(wait).await;

        let undone = [("action", "undo"), ("target", &file)];
        let landing = world
            .owner()
            .await
            .submit(&format!("/requests/{}", sent.id), &undone)
            .await
            .is(303);
        let address = landing.header("location").split('#').next().unwrap();
        let page = world.owner().await.get(address).await.is(200).text();
        assert_eq!(page.contains("had already been told"), was_told);

        sent.accept(&file).await;
        world.pass(DAY * 30).await;
        assert_eq!(world.outbox.times(CLIENT, "Reminder").len(), 4);
    }
}

#[tokio::test]
async fn undoing_one_refusal_does_not_mail_another_that_was_left_for_later() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let files = [sent.upload_pdf(0).await, sent.upload_pdf(1).await];
    sent.act(
        &format!("files/{}/refuse", files[0]),
        json!({ "reason": "Expired", "later": true }),
    )
    .await
    .is(200);
    sent.refuse(&files[1], "A slip").await;
    undo(&sent, &files[1]).await;
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_refusal_is_told_by_any_mail_that_carried_it_and_by_none_that_failed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let attention = async || {
        let rows = world
            .owner()
            .await
            .all("/v1/requests?status=attention")
            .await;
        rows.first().map(|row| text(&row["attention"]))
    };
    let file = sent.upload_pdf(0).await;
    world.pass(HOUR).await;
    world.outbox.answer([Delivery::Rejected {
        reason: "554 too spammy".to_owned(),
    }]);
    let request = sent.refuse(&file, "Expired").await;
    world.pass(HOUR).await;
    let failed = request["mails"].as_array().unwrap().len() + 1;
    sent.act(
        &format!("mails/{failed}/decide"),
        json!({ "send_again": false }),
    )
    .await
    .is(200);
    assert_eq!(attention().await.as_deref(), Some("client_not_told"));

    world.pass(DAY * 3).await;
    assert!(world.outbox.last_to(CLIENT).text.contains("Expired"));
    assert_eq!(attention().await, None);
}

#[tokio::test]
async fn a_refusal_that_stands_again_is_told_then() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let document = format!("documents/{}", sent.documents[0]);
    sent.refuse(&sent.upload_pdf(0).await, "Expired").await;
    sent.act(&format!("{document}/waive"), json!({}))
        .await
        .is(200);
    world.pass(HOUR).await;
    sent.act(&format!("{document}/reset"), json!({}))
        .await
        .is(200);
    world.pass(HOUR).await;
    assert_eq!(
        world.outbox.times(CLIENT, "Action needed"),
        ["Mon 4 Jan 11:00"]
    );
}

#[tokio::test]
async fn a_clock_that_steps_back_changes_nothing_about_who_answered_what() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    world.pass(HOUR).await;
    let file = sent.upload_pdf(0).await;
    world.set_clock(world.now() - MINUTE * 10);
    sent.refuse(&file, "Blurry").await;
    world.pass(MINUTE).await;
    assert!(world.outbox.last_to(CLIENT).text.contains("Blurry"));

    world.set_clock(world.now() - MINUTE * 10);
    assert_eq!(
        sent.accept(&sent.upload_pdf(0).await).await["status"],
        "complete"
    );
}

#[tokio::test]
async fn a_file_does_not_answer_a_refusal_whose_mail_may_have_been_lost() {
    let world = World::new().await;
    let sent = world.send(&["Payslips"]).await;
    let may = sent.upload_pdf(0).await;
    world.pass(HOUR).await;
    world.outbox.answer([Delivery::Unknown]);
    sent.refuse(&may, "May is blurry").await;
    world.pass(HOUR).await;

    let june = sent.upload_pdf(0).await;
    assert_eq!(sent.accept(&june).await["status"], "open");
}

#[tokio::test]
async fn undoing_refusals_that_were_mailed_on_different_days_leaves_no_reminders() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let files = [sent.upload_pdf(0).await, sent.upload_pdf(0).await];
    world.pass(DAY * 21).await;
    for file in &files {
        sent.refuse(file, "A slip").await;
        world.pass(DAY).await;
    }
    for file in &files {
        undo(&sent, file).await;
    }
    world.pass(DAY * 30).await;
    assert_eq!(world.outbox.times(CLIENT, "Reminder").len(), 4);
}

#[tokio::test]
async fn a_refusal_is_still_to_be_told_if_the_reminder_that_was_to_repeat_it_is_dropped() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    sent.act(
        &format!("files/{file}/refuse"),
        json!({ "reason": "Expired", "later": true }),
    )
    .await
    .is(200);
    world.pass(HOUR).await;
    world.outbox.answer([Delivery::Unknown]);
    world.pass(DAY * 2).await;

    let in_doubt = sent.read().await["mails"].as_array().unwrap().len();
    sent.act(
        &format!("mails/{in_doubt}/decide"),
        json!({ "send_again": true }),
    )
    .await
    .is(200);
    sent.act("reminders/stop", json!({})).await.is(200);
    world.pass(HOUR).await;
    let rows = world
        .owner()
        .await
        .all("/v1/requests?status=attention")
        .await;
    assert_eq!(
        rows.first().map(|row| text(&row["attention"])).as_deref(),
        Some("client_not_told")
    );
}
