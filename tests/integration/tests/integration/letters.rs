//! Sheaf's own mails say what is so when they go.

use serde_json::json;
use sheaf_domain::request::Delivery;

use crate::world::{CLIENT, DAY, HOUR, OWNER, World, ask, but, text};

const RIGHT: &str = "right@example.test";

fn rejection() -> Delivery {
    Delivery::Rejected {
        reason: "554 too spammy".to_owned(),
    }
}

#[tokio::test]
async fn a_corrected_address_is_asked_only_for_what_is_still_owed() {
    let world = World::new().await;
    let fields = json!({ "deadline": "2027-01-05", "cadence": [] });
    let sent = world
        .send_json(but(ask(&["Passport", "Lease", "Payslip"]), fields))
        .await;
    sent.accept(&sent.upload_pdf(0).await).await;
    sent.act(&format!("documents/{}/waive", sent.documents[1]), json!({}))
        .await
        .is(200);
    sent.refuse(&sent.upload_pdf(2).await, "Blurry").await;
    world.pass(DAY * 3).await;
    sent.act("address", json!({ "email": RIGHT })).await.is(200);
    world.pass(HOUR).await;

    let [mail] = &world.outbox.to(RIGHT)[..] else {
        panic!("not one mail")
    };
    assert_eq!(mail.subject, "Test Firm needs 1 document from you");
    let list =
        "Please send us the following:\n\n- Payslip\n  Blurry\n\nThe deadline was 5 January 2027.";
    assert!(mail.text.contains(list), "{}", mail.text);
}

#[tokio::test]
async fn correcting_the_address_of_a_complete_request_or_to_the_same_one_sends_nothing() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.act("address", json!({ "email": CLIENT }))
        .await
        .is(200);
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);

    sent.accept(&sent.upload_pdf(0).await).await;
    sent.act("address", json!({ "email": RIGHT })).await.is(200);
    world.pass(DAY * 30).await;
    assert!(world.outbox.to(RIGHT).is_empty());
}

#[tokio::test]
async fn a_client_whose_invitation_never_went_gets_that_and_not_a_reminder() {
    let world = World::new().await;
    world.outbox.answer([rejection()]);
    world
        .owner()
        .await
        .post("/v1/requests", ask(&["Passport"]))
        .await
        .is(201);
    world.pass(DAY * 5).await;

    let subjects: Vec<_> = world
        .outbox
        .to(CLIENT)
        .into_iter()
        .map(|mail| mail.subject)
        .collect();
    assert_eq!(
        subjects,
        [
            "Test Firm needs 1 document from you",
            "Reminder: Test Firm still needs 1 document"
        ]
    );
    assert!(
        world
            .owner()
            .await
            .all("/v1/requests?status=attention")
            .await
            .is_empty()
    );
}

#[tokio::test]
async fn an_invitation_and_its_copy_that_waited_ask_for_nothing_that_was_waived_meanwhile() {
    let world = World::new().await;
    let owner = world.owner().await;
    let form = but(ask(&["Passport", "Lease"]), json!({ "cc": [RIGHT] }));
    let request = owner.post("/v1/requests", form).await.is(201).json();
    let lease = format!(
        "/v1/requests/{}/documents/{}",
        text(&request["id"]),
        text(&request["documents"][1]["id"])
    );
    owner
        .post(&format!("{lease}/waive"), json!({}))
        .await
        .is(200);
    world.settle().await;

    for mail in [world.outbox.last_to(CLIENT), world.outbox.last_to(RIGHT)] {
        assert!(mail.text.contains("Passport"));
        assert!(!mail.text.contains("Lease"));
    }
}

#[tokio::test]
async fn the_firm_is_not_told_that_a_reminder_has_gone_when_it_failed() {
    let world = World::new().await;
    world
        .send_json(but(ask(&["Passport"]), json!({ "cadence": [2] })))
        .await;
    world.outbox.answer([rejection()]);
    world.pass(DAY * 10).await;
    let notice = world.outbox.last_to(OWNER).text;
    assert!(notice.contains("could not be delivered"), "{notice}");
}
