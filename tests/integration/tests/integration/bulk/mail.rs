//! What the firm is told about a bulk send's mail.

use serde_json::{Value, json};
use sheaf_domain::request::Delivery;

use crate::{
    mailer::{Provider, send_to},
    world::{CLIENT, DAY, HOUR, MINUTE, OWNER, SECOND, World, but, text},
};

/// Sends to so many new clients, with one reminder the next day. Gives the send's path.
async fn send_to_many(world: &World, clients: usize) -> String {
    let owner = world.owner().await;
    let mut ids = Vec::new();
    for client in 0..clients {
        let details = json!({ "email": format!("client{client:02}@example.test") });
        ids.push(owner.post("/v1/clients", details).await.is(201).json()["id"].clone());
    }
    let template =
        json!({ "name": "Books", "documents": [{ "title": "Statement" }], "cadence": [1] });
    let template = owner.post("/v1/templates", template).await.is(201).json();
    let bulk =
        json!({ "template_id": template["id"], "client_ids": ids, "deadline": "2027-02-10" });
    let preview = owner
        .post("/v1/bulk/preview", bulk.clone())
        .await
        .is(200)
        .json();
    owner
        .post(
            "/v1/bulk",
            but(
                bulk,
                json!({ "id": preview["id"], "digest": preview["digest"] }),
            ),
        )
        .await
        .is(200);
    format!("/v1/bulk/{}", text(&preview["id"]))
}

/// The counts that are not zero.
async fn mail_of(world: &World, bulk: &str) -> Value {
    let mut mail = world.owner().await.get(bulk).await.is(200).json()["mail"].take();
    mail.as_object_mut().unwrap().retain(|_, count| *count != 0);
    mail
}

async fn page(world: &World, path: &str) -> String {
    world.owner().await.get(path).await.is(200).text()
}

fn subjects(world: &World) -> Vec<String> {
    world
        .outbox
        .to(OWNER)
        .into_iter()
        .map(|mail| mail.subject)
        .collect()
}

fn bounce() -> Delivery {
    Delivery::Bounced {
        reason: "550 5.1.1 No such user".to_owned(),
    }
}

fn rejection() -> Delivery {
    Delivery::Rejected {
        reason: "554 Not this one".to_owned(),
    }
}

#[tokio::test]
async fn a_paused_send_says_what_has_gone_and_why_the_rest_waits() {
    let mut world = World::new().await;
    Provider::serve(&mut world, 3);
    let bulk = send_to_many(&world, 5).await;
    world.pass(SECOND * 30).await;
    assert_eq!(
        mail_of(&world, &bulk).await,
        json!({ "sent": 3, "waiting": 2 })
    );
    let progress = page(&world, "/bulk").await;
    assert!(progress.contains("3 of 5 sent · 2 waiting"), "{progress}");
    assert!(!progress.contains("Done"));
    for shown in [progress, page(&world, "/").await] {
        assert!(shown.contains("451 4.7.1 … Slow down"));
    }
    assert!(
        !world
            .stranger()
            .await
            .get("/")
            .await
            .text()
            .contains("@example.test")
    );

    world.pass(MINUTE).await;
    assert_eq!(mail_of(&world, &bulk).await, json!({ "sent": 5 }));
    assert!(page(&world, "/bulk").await.contains("Done"));
    assert!(!page(&world, "/").await.contains("Mail is paused"));
}

#[tokio::test]
async fn a_note_goes_ahead_of_a_paused_bulk_send() {
    let mut world = World::new().await;
    let provider = Provider::serve(&mut world, 0);
    send_to_many(&world, 5).await;
    world.pass(MINUTE * 5).await;
    send_to(&world.owner().await, CLIENT).await;
    world.pass(MINUTE * 5).await;
    provider.recover();
    world.pass(MINUTE * 5).await;
    assert_eq!(provider.recipients().len(), 6);
    assert_eq!(provider.recipients()[0], CLIENT);
}

#[tokio::test]
async fn a_request_that_is_erased_before_its_mail_goes_never_counts_as_sent() {
    let mut world = World::new().await;
    let provider = Provider::serve(&mut world, 0);
    let bulk = send_to_many(&world, 2).await;
    world.settle().await;
    let owner = world.owner().await;
    owner
        .delete(&format!(
            "/v1/requests/{}",
            text(&owner.all("/v1/requests").await[0]["id"])
        ))
        .await
        .is(204);
    provider.recover();
    world.pass(MINUTE).await;
    assert_eq!(
        mail_of(&world, &bulk).await,
        json!({ "sent": 1, "dropped": 1 })
    );
}

#[tokio::test]
async fn what_needs_resending_is_resent_together_and_once() {
    let world = World::new().await;
    world
        .outbox
        .answer([rejection(), rejection(), Delivery::Unknown, bounce()]);
    let bulk = send_to_many(&world, 5).await;
    world.settle().await;
    assert_eq!(
        mail_of(&world, &bulk).await,
        json!({ "sent": 1, "failed": 2, "unknown": 1, "undeliverable": 1 })
    );
    for path in ["/", "/bulk"] {
        assert!(
            page(&world, path).await.contains("/mail\""),
            "{path} does not lead there"
        );
    }

    let list = page(&world, "/mail").await;
    let boxes = list
        .split("name=\"mail\" value=\"")
        .skip(1)
        .map(|rest| rest.split_once('"').unwrap());
    let (ticked, unticked): (Vec<_>, Vec<_>) =
        boxes.partition(|(_, rest)| rest.starts_with(" checked"));
    assert_eq!([ticked.len(), unticked.len()], [2, 1]);
    let resend = [
        ("mail", ticked[0].0),
        ("mail", ticked[1].0),
        ("decision", "resend"),
    ];
    let leave = [("mail", unticked[0].0), ("decision", "leave")];
    for (caller, fields, said) in [
        (world.stranger().await, &resend[..], "Nothing was changed."),
        (
            world.owner().await,
            &resend,
            "Sheaf is sending 2 mails again.",
        ),
        (
            world.owner().await,
            &resend,
            "Nothing was changed. 2 mails had been settled already",
        ),
        (world.owner().await, &leave, "You have left 1 mail."),
    ] {
        let reply = caller.submit("/mail", fields).await.is(303);
        assert!(
            caller
                .get(reply.header("location"))
                .await
                .text()
                .contains(said),
            "{said}"
        );
    }
    world.settle().await;
    assert_eq!(
        mail_of(&world, &bulk).await,
        json!({ "sent": 3, "unknown": 1, "undeliverable": 1 })
    );
    assert!(page(&world, "/mail").await.contains("Nothing to resend"));
}

#[tokio::test]
async fn the_firm_gets_one_mail_when_the_reminders_run_out() {
    let world = World::new().await;
    send_to_many(&world, 30).await;
    world.pass(DAY * 3 - HOUR + MINUTE).await;
    let owner = world.owner().await;
    let newest = text(&owner.all("/v1/requests").await[0]["id"]);
    owner
        .post(&format!("/v1/requests/{newest}/cancel"), json!({}))
        .await
        .is(200);
    world.pass(DAY * 10).await;
    assert_eq!(subjects(&world), ["Reminders to 29 clients have run out"]);
    let text = world.outbox.last_to(OWNER).text;
    assert!(text.contains("client00@example.test"), "{text}");
    assert!(text.contains("And 9 more."), "{text}");
}

#[tokio::test]
async fn the_firm_gets_one_mail_about_the_bounces_within_minutes() {
    for (bounces, subject) in [
        (4, "Mail to 4 clients has stopped"),
        (1, "Mail to client00@example.test has stopped"),
    ] {
        let world = World::new().await;
        world.outbox.answer(vec![bounce(); bounces]);
        send_to_many(&world, 6).await;
        world.pass(MINUTE * 3).await;
        assert_eq!(subjects(&world), [subject]);
    }
}
