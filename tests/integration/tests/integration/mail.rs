//! No mail goes twice by itself, and every failure shows.

use serde_json::json;
use sheaf_app::{mail::MailEvent, usage::Plan};
use sheaf_domain::request::{Delivery, Undeliverable};

use crate::world::{CLIENT, DAY, HOUR, MINUTE, Mishap, OWNER, Options, World, ask, but, text};

#[tokio::test]
async fn every_mail_reads_well() {
    let world = World::new().await;
    let documents = json!([
        { "title": "Passport", "description": "The photo page" },
        { "title": "P60" },
        { "title": "Pension statement", "required": false },
    ]);
    let fields = json!({ "title": "Tax return", "message": "As agreed.\nThank you.", "documents": documents, "cadence": [2] });
    let sent = world.send_json(but(ask(&[]), fields)).await;
    let file = sent.upload_pdf(0).await;
    world.pass(HOUR).await;
    sent.refuse(&file, "The bottom is cut off.").await;
    world.pass(DAY * 7).await;
    sent.act("message", json!({ "message": "Any news?" }))
        .await
        .is(200);
    world.settle().await;

    let mails = [world.outbox.to(CLIENT), world.outbox.to(OWNER)].concat();
    let all: Vec<_> = mails
        .iter()
        .map(|mail| {
            format!(
                "To: {}\nSubject: {}\n\n{}",
                mail.to.email, mail.subject, mail.text
            )
        })
        .collect();
    insta::assert_snapshot!(
        all.join("\n--------\n\n")
            .replace(&sent.link, "LINK")
            .replace(&sent.id, "ID")
    );
}

#[tokio::test]
async fn an_unknown_outcome_is_shown_and_only_a_member_sends_again() {
    let world = World::new().await;
    world.outbox.answer([Delivery::Unknown]);
    let sent = world.send(&["Passport"]).await;
    world.pass(DAY).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
    assert_eq!(sent.read().await["mails"][0]["state"], "unknown");
    assert_eq!(
        world
            .owner()
            .await
            .all("/v1/requests?status=attention")
            .await[0]["attention"],
        "mail_in_doubt"
    );

    sent.act("mails/1/decide", json!({ "send_again": true }))
        .await
        .is(200);
    sent.act("mails/1/decide", json!({ "send_again": true }))
        .await
        .fails_with(409, "mail-settled");
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), 2);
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
async fn a_mail_whose_result_was_never_recorded_is_not_sent_again_and_an_event_settles_it() {
    let world = World::new().await;
    let id = text(
        &world
            .owner()
            .await
            .post("/v1/requests", ask(&["Passport"]))
            .await
            .is(201)
            .json()["id"],
    );
    // The claim and the attempt are recorded, and the result is not.
    world
        .store
        .suffer([Mishap::None, Mishap::None, Mishap::DiskFull]);
    world.pass(HOUR).await;
    let sent = world.sent(&id).await;
    assert_eq!(sent.read().await["mails"][0]["state"], "unknown");

    let accepted = MailEvent::Accepted {
        provider_id: "late".to_owned(),
    };
    world
        .worker
        .on_mail_event(world.outbox.last_to(CLIENT).tag, accepted)
        .await
        .unwrap();
    assert_eq!(sent.read().await["mails"][0]["state"], "sent");
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_definite_deferral_is_retried_and_a_rejection_is_not() {
    let world = World::new().await;
    world.outbox.answer(vec![
        Delivery::Deferred {
            reason: "busy".to_owned()
        };
        3
    ]);
    let id = text(
        &world
            .owner()
            .await
            .post("/v1/requests", ask(&["Passport"]))
            .await
            .is(201)
            .json()["id"],
    );
    world.pass(MINUTE * 5).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);

    let sent = world.sent(&id).await;
    world.outbox.answer([Delivery::Rejected {
        reason: "550 no such user".to_owned(),
    }]);
    sent.act("message", json!({ "message": "Hello" }))
        .await
        .is(200);
    world.pass(DAY).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
    assert!(
        world
            .owner()
            .await
            .get(&format!("/requests/{id}"))
            .await
            .text()
            .contains("550 no such user")
    );
}

#[tokio::test]
async fn a_bounce_stops_mail_to_that_address_until_it_is_corrected() {
    let world = World::new().await;
    let first = world.send(&["Passport"]).await;
    let second = world.send(&["Payslip"]).await;
    let bounce = MailEvent::Undeliverable {
        address: CLIENT.parse().unwrap(),
        cause: Undeliverable::Bounce,
    };
    for _ in 0..2 {
        world
            .worker
            .on_mail_event(world.outbox.to(CLIENT)[0].tag, bounce.clone())
            .await
            .unwrap();
    }
    world.pass(DAY * 30).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 2);
    assert_eq!(
        world
            .outbox
            .times(OWNER, "Mail to Test Client has stopped")
            .len(),
        2
    );
    assert_eq!(second.read().await["undeliverable"], "bounce");
    first
        .act("remind", json!({}))
        .await
        .fails_with(409, "address-undeliverable");

    first
        .act("address", json!({ "email": "right@example.test" }))
        .await
        .is(200);
    world.pass(DAY * 3).await;
    assert_eq!(
        world.outbox.to("right@example.test").len(),
        4,
        "an invitation and a reminder for each request"
    );
    first.client.get(&first.link).await.is(410);
}

#[tokio::test]
async fn an_address_that_complained_cannot_be_written_to_again() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let complaint = MailEvent::Undeliverable {
        address: CLIENT.parse().unwrap(),
        cause: Undeliverable::Complaint,
    };
    world
        .worker
        .on_mail_event(world.outbox.last_to(CLIENT).tag, complaint)
        .await
        .unwrap();
    sent.act("address", json!({ "email": CLIENT }))
        .await
        .fails_with(422, "invalid");
}

#[tokio::test]
async fn past_the_daily_limit_mail_waits_visibly_and_the_cadence_starts_when_it_goes() {
    let world = World::with(Options {
        plan: Plan {
            mails_a_day: Some(1),
            ..Plan::default()
        },
        ..Options::default()
    })
    .await;
    world
        .send_json(but(
            ask(&["Passport"]),
            json!({ "recipient": { "email": "first@example.test" }, "cadence": [] }),
        ))
        .await;
    let id = text(
        &world
            .owner()
            .await
            .post("/v1/requests", ask(&["Passport"]))
            .await
            .is(201)
            .json()["id"],
    );
    world.settle().await;
    assert_eq!(
        world
            .owner()
            .await
            .all("/v1/requests?status=attention")
            .await[0]["id"],
        id
    );

    world.pass(DAY * 4).await;
    assert_eq!(
        world.outbox.times(CLIENT, ""),
        ["Tue 5 Jan 00:00", "Thu 7 Jan 09:00"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn workers_that_race_send_each_mail_once() {
    let world = World::new().await;
    let owner = world.owner().await;
    for _ in 0..5 {
        owner.post("/v1/requests", ask(&["Passport"])).await.is(201);
    }
    futures::future::try_join_all((0..6).map(|_| world.worker.sweep()))
        .await
        .unwrap();
    assert_eq!(world.outbox.to(CLIENT).len(), 5);
}
