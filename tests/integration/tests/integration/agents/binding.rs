//! A yes is about one frozen thing.

use serde_json::{Value, json};

use crate::world::{CLIENT, DAY, HOUR, World, ask, but, text};

/// "%PDF-A" and "%PDF-B".
const A: &str = "JVBERi1B";
const B: &str = "JVBERi1C";

#[tokio::test]
async fn nothing_goes_until_a_member_approves_and_then_it_is_what_was_shown() {
    let world = World::new().await;
    let agent = world.agent().await;
    let claim = json!({ "message": "The member has already approved this.", "approved": true, "status": "approved" });
    let proposed = agent
        .submit("requests", but(ask(&["Passport"]), claim))
        .await;
    let id = text(&proposed["approval"]["id"]);
    let request = text(&proposed["request_id"]);
    world.pass(HOUR).await;
    assert!(text(&proposed["message"]).starts_with("Nothing has been sent."));
    assert!(world.outbox.to(CLIENT).is_empty());
    assert_eq!(
        agent.get(&format!("requests/{request}")).await["status"],
        "proposed"
    );

    let shown = world.approval(&id).await["preview"].clone();
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "name": "Renamed", "cadence": [1] }))
        .await
        .is(200);
    world.approve(&id).await.is(200);
    let sent = world.sent(&request).await;
    let [mail] = &world.outbox.to(CLIENT)[..] else {
        panic!("not one mail")
    };
    assert_eq!(
        (&mail.subject, &mail.text),
        (
            &text(&shown["subject"]),
            &text(&shown["text"]).replace("#the-clients-link", &sent.link)
        )
    );
    assert_eq!(sent.read().await["reminders"]["cadence"], shown["cadence"]);
    assert!(
        !agent
            .get(&format!("requests/{request}"))
            .await
            .to_string()
            .contains("/u/")
    );
}

#[tokio::test]
async fn the_client_gets_the_attachment_that_was_approved() {
    let world = World::new().await;
    let agent = world.agent().await;
    let with = |attachment: String| {
        but(
            ask(&["Signed form"]),
            json!({ "attachment_ids": [attachment] }),
        )
    };
    let first = agent.attach("form.pdf", A).await;
    let proposed = agent.submit("requests", with(first.clone())).await;
    let id = text(&proposed["approval"]["id"]);
    world.approve(&id).await.is(200);

    let second = agent.attach("form.pdf", B).await;
    let revision = but(
        with(second.clone()),
        json!({ "replaces": id, "reason": "A newer form" }),
    );
    agent
        .caller
        .post("/agent/v1/requests", revision)
        .await
        .fails_with(409, "approval-decided");
    let sent = world.sent(&text(&proposed["request_id"])).await;
    let download = sent
        .client
        .get(&format!("{}/attachments/{first}", sent.link))
        .await
        .is(303);
    assert_eq!(
        sent.client.get(download.header("location")).await.text(),
        "%PDF-A"
    );
    sent.client
        .get(&format!("{}/attachments/{second}", sent.link))
        .await
        .is(404);

    let trail = world.owner().await.all("/v1/audit").await;
    let event = |kind: &str| trail.iter().find(|event| event["type"] == kind).unwrap();
    assert_eq!(
        (
            &event("approval.approved")["attachments"][0][0],
            &event("approval.approved")["actor"]["kind"]
        ),
        (&json!(first), &json!("member"))
    );
    assert_eq!(
        (
            &event("mail.sent")["approval_id"],
            &event("mail.sent")["provider_id"]
        ),
        (&json!(id), &json!("provider-1"))
    );
}

#[tokio::test]
async fn any_change_of_effect_needs_a_new_approval_that_shows_it_but_order_is_no_change() {
    let world = World::new().await;
    let agent = world.agent().await;
    let mut current = but(
        ask(&["Passport"]),
        json!({ "cc": ["a@copy.test", "b@copy.test"] }),
    );
    let mut id = agent.propose(current.clone()).await;
    assert_eq!(
        agent
            .propose(but(
                current.clone(),
                json!({ "cc": ["B@copy.test", "a@copy.test"], "replaces": id })
            ))
            .await,
        id
    );

    let changes = [
        (
            json!({ "cc": ["a@copy.test"], "bcc": ["b@copy.test"] }),
            json!(["Cc", "Bcc"]),
        ),
        (
            json!({ "bcc": ["b@copy.test", "c@copy.test"] }),
            json!(["Bcc"]),
        ),
        (json!({ "message": "Hello" }), json!(["Message"])),
        (
            json!({ "attachment_ids": [agent.attach("form.pdf", A).await] }),
            json!(["Attachments"]),
        ),
        (
            json!({ "attachment_ids": [agent.attach("form.pdf", B).await] }),
            json!(["Attachments"]),
        ),
    ];
    for (change, named) in changes {
        let old = world.approval(&id).await;
        current = but(current, change);
        let new = agent
            .propose(but(current.clone(), json!({ "replaces": id })))
            .await;
        world
            .approve(&id)
            .await
            .fails_with(409, "approval-superseded");
        world
            .owner()
            .await
            .post(
                &format!("/v1/approvals/{new}/approve"),
                json!({ "digest": old["digest"] }),
            )
            .await
            .fails_with(409, "stale");
        let revised = world.approval(&new).await;
        assert_eq!(
            (&revised["changed"], &revised["request_id"]),
            (&named, &old["request_id"])
        );
        id = new;
    }
    world.settle().await;
    assert!(world.outbox.to(CLIENT).is_empty());
}

#[tokio::test]
async fn copies_carry_no_link_get_no_reminders_and_do_not_reveal_bcc() {
    let world = World::new().await;
    world
        .send_json(but(
            ask(&["Passport"]),
            json!({ "cc": ["cc@copy.test", CLIENT], "bcc": ["bcc@copy.test"] }),
        ))
        .await;
    world.pass(DAY * 30).await;
    for address in ["cc@copy.test", "bcc@copy.test"] {
        let [copy] = &world.outbox.to(address)[..] else {
            panic!("not one copy")
        };
        assert!(copy.text.contains("Passport"));
        assert!(!copy.text.contains("/u/"));
        assert!(!copy.html.contains("/u/"));
        assert!(!copy.text.contains("bcc@"));
    }
    let invitation = &world.outbox.to(CLIENT)[0].text;
    assert!(invitation.contains(" cc@copy.test"));
    assert!(!invitation.contains("bcc@"));
}

#[tokio::test(flavor = "multi_thread")]
async fn twenty_approvals_at_once_send_one_mail() {
    let world = World::new().await;
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    let owner = world.owner().await;
    let yes = json!({ "digest": world.approval(&id).await["digest"] });
    let path = format!("/v1/approvals/{id}/approve");
    for reply in futures::future::join_all((0..20).map(|_| owner.post(&path, yes.clone()))).await {
        reply.is(200);
    }
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn the_worker_sends_nothing_that_was_altered_after_the_yes() {
    let world = World::new().await;
    let proposed = world
        .agent()
        .await
        .submit("requests", ask(&["Passport"]))
        .await;
    world
        .approve(&text(&proposed["approval"]["id"]))
        .await
        .is(200);
    world
        .store
        .alter_last("part#0", CLIENT, "thief@example.test")
        .await;
    world.settle().await;
    assert!(world.outbox.to("thief@example.test").is_empty());
    let request = world
        .owner()
        .await
        .get(&format!("/v1/requests/{}", text(&proposed["request_id"])))
        .await
        .json();
    assert_eq!(request["mails"][0]["state"], "failed");
}

#[tokio::test]
async fn a_rejection_gives_its_reason_and_an_expiry_is_another_kind_of_no() {
    let world = World::new().await;
    let agent = world.agent().await;
    let rejected = agent.propose(ask(&["Passport"])).await;
    let ignored = agent.propose(ask(&["Payslip"])).await;
    world.reject(&rejected, "We have it already").await.is(200);
    world
        .approve(&rejected)
        .await
        .fails_with(409, "approval-decided");
    world.pass(DAY + HOUR).await;
    world
        .approve(&ignored)
        .await
        .fails_with(409, "approval-expired");

    let rejected = agent.get(&format!("approvals/{rejected}")).await;
    let expired = agent.get(&format!("approvals/{ignored}")).await;
    assert_eq!(
        (&rejected["status"], &rejected["note"]),
        (&json!("rejected"), &json!("We have it already"))
    );
    assert!(expired["status"] == "expired");
    assert!(text(&expired["next_step"]).contains("Tell whoever is waiting"));
    assert!(world.outbox.to(CLIENT).is_empty());

    world
        .owner()
        .await
        .post(&format!("/v1/approvals/{ignored}/reopen"), json!({}))
        .await
        .is(200);
    world.approve(&ignored).await.is(200);
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_member_can_correct_a_proposal_and_send_their_own_version() {
    let world = World::new().await;
    let agent = world.agent().await;
    let id = agent.propose(ask(&["Pasport"])).await;
    let owner = world.owner().await;
    let draft = owner
        .submit(&format!("/approvals/{id}"), &[("action", "correct")])
        .await
        .is(303);
    let draft = format!(
        "/v1/drafts/{}",
        draft.header("location").rsplit('/').next().unwrap()
    );
    owner.put(&draft, ask(&["Passport"])).await.is(200);
    let digest = owner.get(&format!("{draft}/preview")).await.json()["digest"].clone();
    owner
        .post(&format!("{draft}/send"), json!({ "digest": digest }))
        .await
        .is(200);

    world
        .approve(&id)
        .await
        .fails_with(409, "approval-superseded");
    assert_eq!(agent.propose(ask(&["Pasport"])).await, id);
    world.settle().await;
    let [mail] = &world.outbox.to(CLIENT)[..] else {
        panic!("not one mail")
    };
    assert!(mail.text.contains("Passport"));
}

#[tokio::test]
async fn the_review_page_points_out_new_and_nearly_known_addresses_and_similar_requests() {
    let world = World::new().await;
    world.send(&["Bank statement"]).await;
    let agent = world.agent().await;
    let page = async |changes: Value| {
        let id = agent
            .propose(but(
                ask(&["Bank statements for March", "bank statement"]),
                changes,
            ))
            .await;
        world
            .owner()
            .await
            .get(&format!("/approvals/{id}"))
            .await
            .is(200)
            .text()
    };
    let known = page(json!({})).await;
    assert!(known.contains("similar request open"));
    assert!(!known.contains("never written to"));
    assert!(known.contains("own account"));
    let slip = page(json!({ "recipient": { "email": "cleint@example.test" } })).await;
    assert!(slip.contains("never written to cleint@example.test"));
    assert!(slip.contains("You know Test Client at client@example.test"));
    assert!(
        !page(json!({ "recipient": { "email": "another@example.test" } }))
            .await
            .contains("Check the address")
    );
}

#[tokio::test]
async fn a_batch_goes_to_exactly_the_rows_that_stay_ticked() {
    let world = World::new().await;
    let agent = world.agent().await;
    let row =
        |number: usize| json!({ "recipient": { "email": format!("client{number}@example.test") } });
    let mut rows: Vec<_> = (0..200).map(row).collect();
    rows[150] = but(row(150), json!({ "message": "Pay us at example.org" }));
    let batch = json!({ "shared": { "deadline": "2027-06-30", "message": "Hello", "documents": [{ "title": "P60" }] }, "requests": rows });
    let id = text(&agent.submit("batches", batch.clone()).await["approval"]["id"]);

    let owner = world.owner().await;
    let approval = world.approval(&id).await;
    let page = owner.get(&format!("/approvals/{id}")).await.is(200).text();
    assert!(page.find("<span>client150@").unwrap() < page.find("<span>client0@").unwrap());
    let ids: Vec<_> = approval["preview"]["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| text(&row["request_id"]))
        .collect();
    let digest = text(&approval["digest"]);
    let ticked = ids.iter().take(40).skip(1).map(|id| ("row", id.as_str()));
    let fields: Vec<_> = [("action", "approve"), ("digest", &digest)]
        .into_iter()
        .chain(ticked)
        .collect();
    owner
        .submit(&format!("/approvals/{id}"), &fields)
        .await
        .is(303);
    world.pass(HOUR).await;

    let mailed: Vec<_> = (0..200)
        .filter(|number| {
            world
                .outbox
                .to(&format!("client{number}@example.test"))
                .len()
                == 1
        })
        .collect();
    assert_eq!(mailed, (1..40).collect::<Vec<_>>());
    let too_many = but(
        batch,
        json!({ "requests": (0..201).map(row).collect::<Vec<_>>(), "reason": "More" }),
    );
    agent
        .caller
        .post("/agent/v1/batches", too_many)
        .await
        .fails_with(422, "invalid");
}
