//! Writing, sending and finding requests.

use serde_json::{Value, json};

use crate::world::{CLIENT, DAY, OWNER, PDF, World, ask, but, text};

#[tokio::test]
async fn the_client_gets_one_mail_in_the_firms_name_with_replies_to_the_member() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;

    let [mail] = &world.outbox.to(CLIENT)[..] else {
        panic!("not one mail")
    };
    assert_eq!(
        (
            mail.from_name.as_str(),
            mail.reply_to.as_ref().unwrap().as_str()
        ),
        ("Test Firm", OWNER)
    );
    assert!(mail.html.contains(&sent.link));
    let request = sent.read().await;
    assert_eq!(
        (&request["status"], &request["mails"][0]["state"]),
        (&json!("open"), &json!("sent"))
    );
}

#[tokio::test]
async fn fields_as_people_type_them_give_the_same_request() {
    let world = World::new().await;
    let owner = world.owner().await;
    let typed = [
        (" Client@Example.TEST ", "30 June 2027"),
        ("Test Client <client@example.test>", "June 30th, 2027"),
        ("mailto:client@example.test", "30/06/2027"),
        ("client@example.test;", "6/30/2027"),
        (
            "\u{FEFF}client@example.test\u{A0}",
            "2027-06-30T23:30:00-08:00",
        ),
    ];
    for (email, deadline) in typed {
        let documents = json!([{ "title": "" }, { "title": "  Bank \t statement " }]);
        let body = json!({ "recipient": { "email": email }, "deadline": deadline, "documents": documents });
        let request = owner.post("/v1/requests", body).await.is(201).json();
        let seen = (
            &request["recipient"]["email"],
            &request["deadline"],
            &request["title"],
        );
        assert_eq!(
            seen,
            (
                &json!(CLIENT),
                &json!("2027-06-30"),
                &json!("Bank statement")
            ),
            "{email} {deadline}"
        );
    }
}

#[tokio::test]
async fn one_answer_names_every_wrong_field_and_nothing_is_sent() {
    let world = World::new().await;
    let body = json!({
        "recipient": { "email": "a@b.test, c@d.test" },
        "deadline": "02/03/2027",
        "documents": [{ "title": "Fine" }, { "title": "x".repeat(151) }],
        "cadence": [0],
    });
    let problem = world
        .owner()
        .await
        .post("/v1/requests", body)
        .await
        .fails_with(422, "invalid")
        .json();

    let fields: Vec<_> = problem["errors"]
        .as_array()
        .unwrap()
        .iter()
        .map(|error| text(&error["field"]))
        .collect();
    assert_eq!(
        fields,
        [
            "recipient.email",
            "deadline",
            "documents[1].title",
            "cadence"
        ]
    );
    assert!(text(&problem["detail"]).contains("could be 2 March 2027 or 3 February 2027"));
    world.settle().await;
    assert!(world.owner().await.all("/v1/requests").await.is_empty());
}

#[tokio::test]
async fn a_request_at_its_limits_fits_and_one_past_them_is_refused() {
    let world = World::new().await;
    let document = json!({ "title": "語".repeat(150), "description": "語".repeat(600) });
    let with = |count| {
        but(
            ask(&[]),
            json!({ "documents": vec![document.clone(); count], "message": "語".repeat(5000) }),
        )
    };
    let owner = world.owner().await;
    owner.post("/v1/requests", with(100)).await.is(201);
    owner
        .post("/v1/requests", with(101))
        .await
        .fails_with(422, "invalid");
    owner
        .post("/v1/requests", json!({ "message": "x".repeat(2 << 20) }))
        .await
        .fails_with(413, "too-large");
}

#[tokio::test]
async fn typed_text_stays_text_in_headers_mail_and_pages() {
    let world = World::new().await;
    let hostile = "<script>x</script>\r\nBcc: spy@example.test";
    let fields = json!({ "title": hostile, "message": hostile, "recipient": { "email": CLIENT, "name": hostile } });
    let sent = world.send_json(but(ask(&[hostile]), fields)).await;
    sent.upload(0, "<script>x.pdf", PDF).await;

    let mail = world.outbox.last_to(CLIENT);
    assert!(!mail.subject.contains(['\r', '\n']));
    assert!(!mail.to.name.unwrap().contains(['\r', '\n']));
    let dashboard = world
        .owner()
        .await
        .get(&format!("/requests/{}", sent.id))
        .await
        .is(200)
        .text();
    for html in [mail.html, sent.page().await, dashboard] {
        assert!(html.contains("Bcc: spy"));
        assert!(!html.contains("<script>x"));
    }
}

#[tokio::test]
async fn an_idempotency_key_sends_once_even_when_calls_race() {
    let world = World::new().await;
    let owner = world.owner().await.with("idempotency-key", "one");
    let replies =
        futures::future::join_all((0..8).map(|_| owner.post("/v1/requests", ask(&["Passport"]))))
            .await;
    let mut ids: Vec<_> = replies
        .into_iter()
        .map(|reply| reply.is(201).json()["id"].clone())
        .collect();
    ids.dedup();
    world.settle().await;

    assert_eq!((ids.len(), world.outbox.to(CLIENT).len()), (1, 1));
    owner
        .post("/v1/requests", ask(&["Payslip"]))
        .await
        .fails_with(422, "idempotency-key-reused");
}

#[tokio::test]
async fn a_draft_sends_exactly_what_was_previewed_and_only_once() {
    let world = World::new().await;
    let owner = world.owner().await;
    let draft = owner
        .post("/v1/drafts", json!({ "title": "Half-written" }))
        .await
        .is(201)
        .json();
    let path = format!("/v1/drafts/{}", text(&draft["id"]));
    let preview = async || owner.get(&format!("{path}/preview")).await;
    let send = async |seen: &Value| {
        owner
            .post(&format!("{path}/send"), json!({ "digest": seen["digest"] }))
            .await
    };
    preview().await.fails_with(422, "invalid");

    owner.put(&path, ask(&["Passport"])).await.is(200);
    let before = preview().await.is(200).json();
    owner
        .put("/v1/settings", json!({ "name": "Renamed Firm" }))
        .await
        .is(200);
    send(&before).await.fails_with(409, "stale");

    let after = preview().await.is(200).json();
    send(&after).await.is(200);
    send(&after).await.is(200);
    let sent = world.sent(&text(&draft["id"])).await;
    let [mail] = &world.outbox.to(CLIENT)[..] else {
        panic!("not one mail")
    };
    assert_eq!(
        mail.text,
        text(&after["text"]).replace("#the-clients-link", &sent.link)
    );
    assert_eq!(sent.read().await["reminders"]["coming"], after["reminders"]);
    assert!(owner.all("/v1/drafts").await.is_empty());
}

#[tokio::test]
async fn lists_show_what_waits_for_review_what_is_late_and_what_is_done() {
    let world = World::new().await;
    let titled = async |title: &str, deadline: &str| {
        world
            .send_json(but(
                ask(&["Passport"]),
                json!({ "title": title, "deadline": deadline }),
            ))
            .await
    };
    titled("late", "2027-01-04").await;
    titled("due today", "2027-01-05").await;
    titled("to review", "2027-01-04").await.upload_pdf(0).await;
    let done = titled("done", "2027-01-04").await;
    done.accept(&done.upload_pdf(0).await).await;
    titled("cancelled", "2027-01-04")
        .await
        .act("cancel", json!({}))
        .await
        .is(200);
    world.pass(DAY).await;

    let owner = world.owner().await;
    let titles = async |status: &str| -> Vec<String> {
        owner
            .all(&format!("/v1/requests?limit=2&status={status}"))
            .await
            .iter()
            .map(|row| text(&row["title"]))
            .collect()
    };
    assert_eq!(titles("late").await, ["late"]);
    assert_eq!(titles("waiting").await, ["late", "due today"]);
    assert_eq!(titles("review").await, ["to review"]);
    assert_eq!(titles("Complete").await, ["done"]);
    assert_eq!(
        titles("").await,
        ["cancelled", "done", "to review", "due today", "late"]
    );
    owner
        .get("/v1/requests?status=lost")
        .await
        .fails_with(422, "invalid");
    owner
        .get("/v1/requests?cursor=%00")
        .await
        .fails_with(422, "invalid");
}

#[tokio::test]
async fn search_finds_each_request_once_by_the_start_of_any_word() {
    let world = World::new().await;
    for (name, email) in [
        ("Émile Émileson", "one@example.test"),
        ("Emily O'Test", "two@example.test"),
        ("Zed", "z@else.test"),
    ] {
        world
            .send_json(but(
                ask(&["Tax return"]),
                json!({ "recipient": { "name": name, "email": email } }),
            ))
            .await;
    }
    let owner = world.owner().await;
    for (search, expected) in [
        ("EMIL", 2),
        ("emileson", 1),
        ("o'test", 1),
        ("two@example.test", 1),
        ("tax+z", 1),
        ("mil", 0),
    ] {
        assert_eq!(
            owner
                .all(&format!("/v1/requests?limit=1&search={search}"))
                .await
                .len(),
            expected,
            "{search}"
        );
    }
}

#[tokio::test]
async fn the_audit_trail_has_every_step_and_nothing_that_anyone_wrote() {
    let world = World::new().await;
    let sent = world.send(&["Secret title"]).await;
    let file = sent.upload(0, "secret.pdf", PDF).await;
    sent.refuse(&file, "Secret reason").await;
    sent.accept(&file).await;

    let timeline = world
        .owner()
        .await
        .all(&format!("{}/timeline", sent.path))
        .await;
    let types: Vec<_> = timeline
        .iter()
        .rev()
        .map(|event| text(&event["type"]))
        .collect();
    let expected = "request.sent mail.queued mail.attempted mail.sent link.opened upload.started file.received \
                    file.refused file.accepted request.completed";
    assert_eq!(types.join(" "), expected);
    let everything = json!(world.owner().await.all("/v1/audit").await)
        .to_string()
        .to_lowercase();
    assert!(everything.contains("provider-1"));
    assert!(!everything.contains("secret"));
    assert!(!everything.contains('@'));
}

#[tokio::test]
async fn the_audit_trail_pages_without_gaps_or_repeats() {
    let world = World::new().await;
    let owner = world.owner().await;
    for _ in 0..130 {
        owner.post("/v1/drafts", json!({})).await.is(201);
    }
    let events = owner.all("/v1/audit").await;
    assert_eq!(
        events
            .iter()
            .filter(|event| event["type"] == "draft.saved")
            .count(),
        130
    );
    assert!(events.is_sorted_by(|a, b| text(&a["id"]) > text(&b["id"])));
}

#[tokio::test]
async fn the_openapi_document_has_every_json_route_and_no_dangling_reference() {
    let world = World::new().await;
    let document = world.nobody().get("/openapi.json").await.is(200).json();
    for route in world
        .routes
        .iter()
        .filter(|route| route.path.starts_with("/v1/"))
    {
        assert!(
            document["paths"][&route.path][route.method.as_str().to_lowercase()].is_object(),
            "{route:?}"
        );
    }
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}
