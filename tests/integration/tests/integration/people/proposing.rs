//! Several people in drafts, templates, bulk sends and an agent's proposals.

use serde_json::json;

use super::{OWN, PARTNER, SHARED, both, joint, reminders};
use crate::world::{CLIENT, HOUR, World, ask, but, text};

#[tokio::test]
async fn an_approval_shows_every_mail_and_sends_just_those() {
    let world = World::new().await;
    let id = world.agent().await.propose(joint()).await;
    world.settle().await;
    assert!(world.outbox.to(PARTNER).is_empty());
    let owner = world.owner().await;
    let page = owner.get(&format!("/approvals/{id}")).await.is(200).text();
    assert!(page.contains(&format!("never written to {PARTNER}")) && page.contains("mail?mail=1"));
    assert!(
        owner
            .get(&format!("/approvals/{id}/mail?mail=1"))
            .await
            .is(200)
            .text()
            .contains("Divorce decree")
    );

    let preview = world.approval(&id).await["preview"].clone();
    let request = world.approve(&id).await.is(200).json()["request_id"].clone();
    let sent = world.sent(&text(&request)).await;
    for (to, shown) in [(CLIENT, &preview), (PARTNER, &preview["other_mails"][0])] {
        let went = world
            .outbox
            .last_to(to)
            .text
            .replace(&sent.through(to).link, "#the-clients-link");
        assert_eq!(went, text(&shown["text"]));
    }
}

#[tokio::test]
async fn a_standing_permission_does_not_cover_a_person_whom_the_agent_adds() {
    let world = World::new().await;
    world.send(&["Old"]).await;
    let agent = world.trusted_agent(5).await;
    let added = but(
        world.templated("Deed").await,
        json!({ "people": [{ "email": PARTNER }] }),
    );
    assert_eq!(
        agent.submit("requests", added).await["approval"]["status"],
        "pending"
    );
}

#[tokio::test]
async fn an_agents_reminder_goes_to_those_who_owe_something() {
    let world = World::new().await;
    let (first, _) = both(&world).await;
    first.upload_pdf(OWN).await;
    first.upload_pdf(SHARED).await;
    let proposed = world.agent().await.remind(&[&first.id]).await;
    world
        .approve(&text(&proposed["approval"]["id"]))
        .await
        .is(200);
    world.pass(HOUR).await;
    assert_eq!(reminders(&world), [0, 1]);
}

#[tokio::test]
async fn each_row_of_a_batch_has_its_own_people() {
    let world = World::new().await;
    let rows = json!([
        { "recipient": { "email": CLIENT }, "people": [{ "email": PARTNER }] },
        { "recipient": { "email": "single@example.test" } },
    ]);
    let proposed = world
        .agent()
        .await
        .submit(
            "batches",
            json!({ "shared": ask(&["Deed"]), "requests": rows }),
        )
        .await;
    let id = text(&proposed["approval"]["id"]);
    let preview = world.approval(&id).await["preview"].clone();
    assert_eq!(preview["rows"][0]["other_mails"][0]["to"]["email"], PARTNER);
    assert!(
        world
            .owner()
            .await
            .get(&format!("/approvals/{id}"))
            .await
            .text()
            .contains(PARTNER)
    );
    world.approve(&id).await.is(200);
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(PARTNER).len(), 1);
    assert_eq!(
        world
            .owner()
            .await
            .all("/v1/requests?search=partner")
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn a_draft_and_a_template_keep_people_and_questions_and_an_unfilled_role_is_left_out() {
    let world = World::new().await;
    let owner = world.owner().await;
    let draft = owner.post("/v1/drafts", joint()).await.is(201).json();
    let preview = owner
        .get(&format!("/v1/drafts/{}/preview", text(&draft["id"])))
        .await
        .is(200)
        .json();
    assert!(text(&preview["other_mails"][0]["text"]).contains("Any debts?"));

    let template = but(
        joint(),
        json!({ "name": "Joint", "roles": ["Applicant", "Partner"] }),
    );
    let template = owner.post("/v1/templates", template).await.is(201).json();
    assert_eq!(
        (&template["roles"][1], &template["questions"][0]["person"]),
        (&json!("Partner"), &json!(1))
    );
    let alone = but(ask(&[]), json!({ "template_id": template["id"] }));
    let together = but(alone.clone(), json!({ "people": [{ "email": PARTNER }] }));
    assert_eq!(world.send_json(alone).await.documents.len(), 2);
    let request = world.send_json(together).await.read().await;
    assert_eq!(
        (
            &request["people"][1]["role"],
            &request["documents"][1]["person"]
        ),
        (&json!("Partner"), &json!(1))
    );
}

#[tokio::test]
async fn a_row_of_the_form_can_be_for_each_person_with_a_condition_on_their_own_answer() {
    let world = World::new().await;
    let mut fields = vec![
        ("email", CLIENT),
        ("deadline", "2027-02-01"),
        ("then", "preview"),
        ("person_role", ""),
        ("person_name", ""),
        ("person_email", PARTNER),
    ];
    for (kind, title, key, person, only_if) in [
        ("section", "Income", "", "", ""),
        ("yes_no", "Self-employed?", "self", "each", ""),
        ("document", "Accounts", "", "", "self\tyes"),
        ("document", "Gas bill", "", "", ""),
    ] {
        fields.extend([
            ("item_kind", kind),
            ("document_title", title),
            ("item_key", key),
            ("item_person", person),
            ("item_only_if", only_if),
        ]);
    }
    let owner = world.owner().await;
    let saved = owner.submit("/drafts", &fields).await.is(303);
    let id = saved
        .header("location")
        .rsplit('/')
        .nth(1)
        .unwrap()
        .to_owned();
    let digest = owner
        .get(&format!("/v1/drafts/{id}/preview"))
        .await
        .is(200)
        .json()["digest"]
        .clone();
    owner
        .submit(&format!("/drafts/{id}/send"), &[("digest", &text(&digest))])
        .await
        .is(303);
    let first = world.sent(&id).await;
    first.through(PARTNER).answer("self_2", true).await.is(200);
    assert_eq!(
        first.statuses().await,
        ["not_applicable", "missing", "missing"]
    );
    assert_eq!(first.read().await["documents"][2]["section"], "Income");
}
