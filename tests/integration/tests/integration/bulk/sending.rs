//! Templates, and one of them sent to many, again and again.

use serde_json::{Value, json};
use sheaf_app::usage::Plan;

use crate::world::{CLIENT, Caller, DAY, HOUR, MINUTE, Options, PDF, World, ask, but, text};

async fn template(owner: &Caller, fields: Value) -> Value {
    let plain =
        json!({ "name": "Books", "documents": [{ "title": "Statement for {Last Month}" }] });
    owner
        .post("/v1/templates", but(plain, fields))
        .await
        .is(201)
        .json()["id"]
        .clone()
}

/// A bulk send to new clients, as previewed and ready to post.
async fn previewed(owner: &Caller, clients: &[Value], fields: Value) -> Value {
    let mut ids = Vec::new();
    for client in clients {
        ids.push(
            owner
                .post("/v1/clients", client.clone())
                .await
                .is(201)
                .json()["id"]
                .clone(),
        );
    }
    let bulk = but(
        json!({ "template_id": template(owner, json!({ "cadence": [1] })).await, "client_ids": ids, "deadline": "2027-02-10" }),
        fields,
    );
    let preview = owner
        .post("/v1/bulk/preview", bulk.clone())
        .await
        .is(200)
        .json();
    but(
        bulk,
        json!({ "id": preview["id"], "digest": preview["digest"] }),
    )
}

#[tokio::test]
async fn a_requests_cadence_overrides_its_templates_which_overrides_the_workspaces() {
    let world = World::new().await;
    let owner = world.owner().await;
    let own = template(&owner, json!({ "cadence": [7] })).await;
    let plain = template(&owner, json!({})).await;
    let cases = [
        (json!({ "template_id": own, "cadence": [3] }), json!([3])),
        (json!({ "template_id": own }), json!([7])),
        (json!({ "template_id": plain }), json!([2, 5, 10, 14])),
    ];
    for (fields, days) in cases {
        let request = owner
            .post("/v1/requests", but(ask(&[]), fields))
            .await
            .is(201)
            .json();
        assert_eq!(
            (
                &request["reminders"]["cadence"]["after_sending"],
                &request["title"]
            ),
            (&days, &json!("Statement for December 2026"))
        );
    }
}

#[tokio::test]
async fn every_starter_can_be_sent_as_it_is() {
    let world = World::new().await;
    let starters = world.owner().await.all("/v1/templates").await;
    assert_eq!(starters.len(), 6);
    for starter in starters {
        let sent = world
            .send_json(but(ask(&[]), json!({ "template_id": starter["id"] })))
            .await;
        assert!(sent.documents.len() >= 2);
        assert!(!world.outbox.last_to(CLIENT).text.contains('{'));
    }
}

#[tokio::test]
async fn a_document_added_later_is_asked_for() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.accept(&sent.upload_pdf(0).await).await;
    assert_eq!(
        sent.act("documents", json!({ "title": "Lease" }))
            .await
            .is(200)
            .json()["status"],
        "open"
    );
    world.pass(MINUTE).await;
    assert!(world.outbox.last_to(CLIENT).text.contains("Lease"));
}

#[tokio::test]
async fn each_client_gets_one_mail_by_name_in_their_own_language_and_hours() {
    let world = World::new().await;
    let owner = world.owner().await;
    let couple = [
        json!({ "email": CLIENT, "name": "A Test", "language": "de", "time_zone": "Asia/Tokyo" }),
        json!({ "email": CLIENT, "name": "B Test" }),
    ];
    let bulk = previewed(&owner, &couple, json!({})).await;
    owner
        .post(
            "/v1/bulk",
            but(bulk.clone(), json!({ "deadline": "2027-02-11" })),
        )
        .await
        .fails_with(409, "stale");
    for _ in 0..2 {
        owner.post("/v1/bulk", bulk.clone()).await.is(200);
    }
    world.pass(DAY * 2).await;

    let greetings: Vec<_> = world
        .outbox
        .to(CLIENT)
        .iter()
        .map(|mail| mail.text.lines().next().unwrap().to_owned())
        .collect();
    assert_eq!(
        greetings,
        [
            "Guten Tag A Test,",
            "Hello B Test,",
            "Guten Tag A Test,",
            "Hello B Test,"
        ]
    );
    assert_eq!(
        [
            world.outbox.times(CLIENT, "Erinnerung"),
            world.outbox.times(CLIENT, "Reminder")
        ],
        [["Tue 5 Jan 00:00"], ["Tue 5 Jan 09:00"]]
    );
}

#[tokio::test]
async fn a_repeating_send_fills_in_each_period_until_it_is_ended() {
    let world = World::with(Options {
        start: "2027-01-31T10:00:00Z",
        ..Options::default()
    })
    .await;
    let owner = world.owner().await;
    owner
        .post(
            "/v1/bulk",
            previewed(
                &owner,
                &[json!({ "email": CLIENT })],
                json!({ "repeat": "month" }),
            )
            .await,
        )
        .await
        .is(200);
    world.pass(DAY * 65).await;
    let owner = world.owner().await;
    let recurrence = text(&owner.all("/v1/recurrences").await[0]["id"]);
    owner
        .delete(&format!("/v1/recurrences/{recurrence}"))
        .await
        .is(204);
    world.pass(DAY * 65).await;

    // 28 February is a Sunday.
    assert_eq!(
        world.outbox.times(CLIENT, "Test Firm needs"),
        ["Sun 31 Jan 10:00", "Mon 1 Mar 09:00", "Wed 31 Mar 08:00"]
    );
    let rounds: Vec<_> = world
        .owner()
        .await
        .all("/v1/requests")
        .await
        .iter()
        .map(|row| format!("{} {}", text(&row["title"]), text(&row["deadline"])))
        .collect();
    assert_eq!(
        rounds,
        [
            "Statement for February 2027 2027-04-10",
            "Statement for January 2027 2027-03-11",
            "Statement for December 2026 2027-02-10"
        ]
    );
}

#[tokio::test]
async fn the_csv_export_keeps_typed_text_from_running_as_a_formula() {
    let world = World::new().await;
    world
        .send_json(but(
            ask(&["@SUM(1)"]),
            json!({ "recipient": { "email": CLIENT, "name": "=HYPERLINK(\"x\")" } }),
        ))
        .await;
    let csv = world
        .owner()
        .await
        .get("/v1/requests.csv?status=unopened")
        .await
        .is(200)
        .text();
    assert!(
        csv.lines().nth(1).unwrap().starts_with(
            "\"'=HYPERLINK(\"\"x\"\")\",client@example.test,'@SUM(1),open,no,2027-06-30"
        ),
        "{csv}"
    );
}

#[tokio::test]
async fn the_plans_limits_hold_and_usage_adds_up() {
    let plan = Plan {
        requests_a_month: Some(120),
        storage_bytes: Some(PDF.len() as u64),
        mails_a_day: None,
    };
    let world = World::with(Options {
        plan,
        ..Options::default()
    })
    .await;
    let sent = world.send(&["Passport"]).await;
    let owner = world.owner().await;
    sent.upload_pdf(0).await;
    sent.announce(0, "more.pdf", 1)
        .await
        .fails_with(409, "plan-limit");
    for _ in 1..120 {
        owner
            .post("/v1/requests", but(ask(&["P60"]), json!({ "cadence": [] })))
            .await
            .is(201);
    }
    world.pass(HOUR).await;
    owner
        .post("/v1/requests", ask(&["P60"]))
        .await
        .fails_with(409, "plan-limit");
    owner.delete(&sent.path).await.is(204);

    let usage = owner.get("/v1/plan").await.json();
    assert_eq!(
        [
            &usage["requests_this_month"]["used"],
            &usage["mails_today"]["used"],
            &usage["storage_bytes"]["used"]
        ],
        [120, 121, 0]
    );
    world.pass(DAY * 28).await;
    world.send(&["P60"]).await;
}
