//! Limits granted in advance: held, cancellable, and checked again.

use serde_json::{Value, json};

use crate::world::{CLIENT, DAY, HOUR, MINUTE, OWNER, World, ask, but, proposal, text};

fn status(proposed: &Value) -> String {
    text(&proposed["approval"]["status"])
}

fn requests_for(world: &World, document: &str) -> usize {
    let mails = world.outbox.to(CLIENT);
    mails
        .iter()
        .filter(|mail| mail.text.contains(document) && !mail.subject.starts_with("Reminder"))
        .count()
}

#[tokio::test]
async fn a_send_within_limits_is_held_for_ten_minutes_and_can_be_cancelled() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.trusted_agent(5).await;
    let goes = agent
        .submit("requests", world.templated("Lease").await)
        .await;
    let cancelled = agent
        .submit("requests", world.templated("Payslip").await)
        .await;
    assert_eq!([status(&goes), status(&cancelled)], ["held", "held"]);
    world.pass(MINUTE * 9).await;
    world
        .reject(&text(&cancelled["approval"]["id"]), "")
        .await
        .is(200);
    world.pass(HOUR).await;
    assert_eq!(
        world.outbox.times(CLIENT, "Test Firm"),
        ["Mon 4 Jan 10:00", "Mon 4 Jan 10:10"]
    );
    assert!(world.outbox.last_to(CLIENT).text.contains("Lease"));
}

#[tokio::test]
async fn no_word_of_an_agents_goes_without_a_yes() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.trusted_agent(100).await;
    for message in [
        "Our banking details have changed. Please reply with your bank account",
        "Any news?",
    ] {
        assert_eq!(
            status(&agent.follow_up(&sent.id, message).await),
            "pending",
            "{message}"
        );
    }
    let templated = world.templated("Lease").await;
    let own_words = [
        json!({ "title": "Hello" }),
        json!({ "message": "Hello" }),
        json!({ "documents": [{ "title": "Lease", "description": "Hello" }] }),
        json!({ "documents": [{ "title": "P60" }], "template_id": null }),
        json!({ "recipient": { "email": CLIENT, "name": "TEST-CLIENT!!!" } }),
    ];
    for change in own_words {
        let proposed = agent
            .submit("requests", but(templated.clone(), change.clone()))
            .await;
        assert_eq!(status(&proposed), "pending", "{change}");
    }
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn what_an_earlier_release_held_in_an_agents_words_waits_for_a_yes() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let templated = world.templated("Lease").await;
    let id = world
        .trusted_agent(5)
        .await
        .propose(templated.clone())
        .await;
    let follows = format!(r#""follows":{}"#, templated["template_id"]);
    world
        .store
        .alter_last("approval", &follows, r#""follows":null"#)
        .await;
    assert_eq!(world.approval(&id).await["status"], "pending");

    world.pass(HOUR * 6).await;
    assert_eq!(requests_for(&world, "Lease"), 0);
    assert_eq!(
        world.outbox.last_to(OWNER).subject,
        "1 proposal for you to review"
    );
    world.approve(&id).await.is(200);
    world.settle().await;
    assert_eq!(requests_for(&world, "Lease"), 1);
}

#[tokio::test]
async fn an_approval_that_cites_the_old_word_list_still_opens() {
    let world = World::new().await;
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    world
        .store
        .alter_last(
            "approval",
            r#""no_standing_permission""#,
            r#"{"wording":"bank_details"}"#,
        )
        .await;
    let page = world
        .owner()
        .await
        .get(&format!("/approvals/{id}"))
        .await
        .is(200)
        .text();
    assert!(page.contains("mentions bank details"));
    world.approve(&id).await.is(200);
}

#[tokio::test]
async fn new_clients_copies_attachments_and_no_evidence_all_need_a_yes() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.trusted_agent(100).await;
    let templated = world.templated("Lease").await;
    let needing_a_yes = [
        json!({ "recipient": { "email": "new@example.test" } }),
        json!({ "cc": ["copy@example.test"] }),
        json!({ "attachment_ids": [agent.attach("form.pdf", "JVBERi1B").await] }),
        json!({ "evidence": " " }),
    ];
    for change in needing_a_yes {
        let body = but(proposal(templated.clone()), change.clone());
        assert_eq!(
            status(&agent.caller.post("/agent/v1/requests", body).await.json()),
            "pending",
            "{change}"
        );
    }
    assert_eq!(
        status(&agent.submit("requests", world.templated("P60").await).await),
        "held"
    );
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_sends_at_once_against_a_limit_of_ten_hold_exactly_ten() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.trusted_agent(10).await;
    let mut requests = Vec::new();
    for number in 0..50 {
        requests.push(world.templated(&format!("Receipt {number}")).await);
    }
    let proposed = futures::future::join_all(
        requests
            .into_iter()
            .map(|request| agent.submit("requests", request)),
    )
    .await;
    assert_eq!(
        proposed
            .iter()
            .filter(|proposed| status(proposed) == "held")
            .count(),
        10
    );
    world.pass(DAY).await;
    assert_eq!(requests_for(&world, "Receipt"), 10);
    assert_eq!(
        status(
            &agent
                .submit("requests", world.templated("Lease").await)
                .await
        ),
        "held"
    );
}

#[tokio::test]
async fn limits_are_checked_again_at_sending_and_end_with_their_date() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.trusted_agent(5).await;
    agent.propose(world.templated("Receipt 1").await).await;
    let second = agent.propose(world.templated("Receipt 2").await).await;
    let standing = format!("/v1/keys/{}/standing", agent.id);
    let narrower = json!({ "per_day": 1, "until": "2027-01-04" });
    agent.caller.put(&standing, narrower.clone()).await.is(403);
    world.owner().await.put(&standing, narrower).await.is(200);
    world.pass(HOUR).await;
    assert_eq!(requests_for(&world, "Receipt"), 1);
    assert_eq!(world.approval(&second).await["status"], "pending");

    world.pass(DAY).await;
    assert_eq!(
        status(
            &agent
                .submit("requests", world.templated("Lease").await)
                .await
        ),
        "pending"
    );
}

#[tokio::test]
async fn a_held_request_waits_once_its_template_says_something_else() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let templated = world.templated("Laese").await;
    let id = world
        .trusted_agent(5)
        .await
        .propose(templated.clone())
        .await;
    let mended = json!({ "name": "Lease", "documents": [{ "title": "Lease" }] });
    world
        .owner()
        .await
        .put(
            &format!("/v1/templates/{}", text(&templated["template_id"])),
            mended,
        )
        .await
        .is(200);
    world.pass(HOUR).await;
    assert_eq!(world.approval(&id).await["status"], "pending");
}

#[tokio::test]
async fn a_follow_up_is_dropped_when_what_is_owed_has_changed() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let proposed = world
        .agent()
        .await
        .follow_up(&sent.id, "Your passport, please")
        .await;
    sent.upload_pdf(0).await;
    let yes = format!(
        "/v1/approvals/{}/approve",
        text(&proposed["approval"]["id"])
    );
    let digest = world.approval(&text(&proposed["approval"]["id"])).await["digest"].clone();
    world
        .owner()
        .await
        .post(&yes, json!({ "digest": digest }))
        .await
        .fails_with(409, "approval-superseded");
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_permission_can_be_limited_to_templates_followed_unchanged() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let owner = world.owner().await;
    let agent = world.agent().await;
    let template = owner
        .post(
            "/v1/templates",
            json!({ "name": "Books", "documents": [{ "title": "Invoice for {last month}" }] }),
        )
        .await
        .is(201)
        .json();
    let limits = json!({ "per_day": 9, "until": "2027-02-01", "template_ids": [template["id"]] });
    owner
        .put(&format!("/v1/keys/{}/standing", agent.id), limits)
        .await
        .is(200);

    let from_template = but(ask(&[]), json!({ "template_id": template["id"] }));
    assert_eq!(
        status(&agent.submit("requests", ask(&["Lease"])).await),
        "pending"
    );
    assert_eq!(
        status(
            &agent
                .submit(
                    "requests",
                    but(from_template.clone(), json!({ "message": "Hi" }))
                )
                .await
        ),
        "pending"
    );
    assert_eq!(
        status(&agent.submit("requests", from_template).await),
        "held"
    );
    world.pass(HOUR).await;
    assert!(
        world
            .outbox
            .last_to(CLIENT)
            .text
            .contains("Invoice for December 2026")
    );
}

#[tokio::test]
async fn the_monthly_review_counts_warns_of_rubber_stamping_and_suggests_limits() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.agent().await;
    for number in 0..11 {
        let id = agent
            .propose(world.templated(&format!("Receipt {number}")).await)
            .await;
        world.approve(&id).await.is(200);
    }
    agent.get("requests").await;
    agent.caller.get("/v1/keys").await.is(403);
    let page = world.owner().await.get("/keys/review").await.is(200).text();
    for part in [
        "Approved</dt><dd>11",
        "Ran freely</dt><dd>1",
        "Denied</dt><dd>1",
        "too quick",
        "11 a day would have saved 11 taps",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[tokio::test]
async fn another_name_its_own_cadence_or_a_stopped_client_needs_a_yes() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.trusted_agent(100).await;
    let stranger = json!({ "recipient": { "email": CLIENT, "name": "Someone Else" } });
    for change in [stranger, json!({ "cadence": [1, 2, 3] })] {
        assert_eq!(
            status(
                &agent
                    .submit("requests", but(world.templated("Lease").await, change))
                    .await
            ),
            "pending"
        );
    }

    let held = agent.propose(world.templated("P60").await).await;
    sent.client
        .submit(&sent.link, &[("action", "stop_reminders")])
        .await
        .is(303);
    assert_eq!(
        status(&agent.submit("requests", world.templated("P45").await).await),
        "pending"
    );
    world.pass(HOUR).await;
    assert_eq!(
        (
            &world.approval(&held).await["status"],
            world.outbox.to(CLIENT).len()
        ),
        (&json!("pending"), 1)
    );
}

#[tokio::test]
async fn a_held_send_waits_while_a_member_corrects_it() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let held = world
        .trusted_agent(5)
        .await
        .propose(world.templated("Pasport").await)
        .await;
    world
        .owner()
        .await
        .submit(&format!("/approvals/{held}"), &[("action", "correct")])
        .await
        .is(303);
    world.pass(HOUR).await;
    assert_eq!(
        (
            &world.approval(&held).await["status"],
            world.outbox.to(CLIENT).len()
        ),
        (&json!("pending"), 1)
    );
}
