//! What a member is shown of an agent's work.

use serde_json::json;

use crate::world::{CLIENT, HOUR, World, ask, but, text};

#[tokio::test]
async fn a_revoked_keys_month_says_what_it_sent_read_and_tried() {
    let world = World::new().await;
    let key = world.trusted_agent(5).await;
    let sent = world.send(&["Passport"]).await;
    key.propose(world.templated("Payslip").await).await;
    world.pass(HOUR).await;
    let refused = key
        .propose(but(
            ask(&["P60"]),
            json!({ "recipient": { "email": "other@example.test" } }),
        ))
        .await;
    world.reject(&refused, "No.").await.is(200);
    key.get(&format!("requests/{}", sent.id)).await;
    key.caller
        .post(&format!("/v1/approvals/{refused}/approve"), json!({}))
        .await
        .is(403);
    let owner = world.owner().await;
    assert!(owner.delete(&format!("/v1/keys/{}", key.id)).await.status < 300);

    let month = owner.get("/keys/review").await.is(200).text();
    let activity = owner
        .get(&format!("/activity?key={}", key.id))
        .await
        .is(200)
        .text();
    assert!(
        month.contains("<dt>Mails unattended</dt><dd>1</dd>"),
        "{month}"
    );
    assert!(month.contains("Read a request: 1 time"), "{month}");
    for page in [&month, &activity] {
        for words in [
            &format!("To {CLIENT}"),
            "Within limits",
            "To other@example.test",
            "Rejected",
            "Test Client",
        ] {
            assert!(page.contains(words), "{words} in {page}");
        }
    }
    assert!(activity.contains("tried to approve a proposal"));
    assert!(!activity.contains("/v1/approvals/{"));
}

#[tokio::test]
async fn the_card_of_a_call_names_the_client_or_the_search() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let key = world.key(json!({ "preset": "interactive" })).await;
    for route in [
        format!("requests/{}", sent.id),
        "clients?search=smithson".into(),
        "requests?search=mortgage".into(),
    ] {
        key.caller
            .get(&format!("/agent/v1/{route}"))
            .await
            .fails_with(403, "approval-required");
    }
    let cards = world.owner().await.get("/approvals").await.text();
    for named in ["Test Client", "smithson", "mortgage"] {
        assert!(
            cards.contains(&format!("<strong>{named}</strong>")),
            "{named}"
        );
    }
}

#[tokio::test]
async fn a_held_mail_is_at_the_top_of_the_first_page_however_much_else_waits() {
    let world = World::new().await;
    let key = world.trusted_agent(5).await;
    world.send(&["Passport"]).await;
    for number in 0..31 {
        key.propose(but(
            ask(&["P60"]),
            json!({ "recipient": { "email": format!("c{number}@other.test") } }),
        ))
        .await;
    }
    let held = key.propose(world.templated("Payslip").await).await;
    assert_eq!(world.approval(&held).await["status"], "held");
    let page = world.owner().await.get("/approvals").await.text();
    assert!(
        page.split("<article id=\"approval-")
            .nth(1)
            .unwrap()
            .starts_with(&held)
    );
}

#[tokio::test]
async fn a_correction_is_kept_and_the_proposal_cannot_go_beside_it() {
    let world = World::new().await;
    let approval = world.agent().await.propose(ask(&["Pasport"])).await;
    let owner = world.owner().await;
    let correct = async || {
        owner
            .submit(&format!("/approvals/{approval}"), &[("action", "correct")])
            .await
            .is(303)
    };
    let page = correct().await;
    let draft = format!(
        "/v1/drafts/{}",
        page.header("location").rsplit('/').next().unwrap()
    );
    owner.put(&draft, ask(&["Passport"])).await.is(200);
    correct().await;
    assert!(owner.get("/v1/drafts").await.text().contains("Passport"));
    assert!(
        !owner
            .get(&format!("/approvals/{approval}"))
            .await
            .text()
            .contains("Approve and send")
    );
    world
        .approve(&approval)
        .await
        .fails_with(409, "being-corrected");

    assert!(owner.delete(&draft).await.status < 300);
    assert_eq!(
        text(&world.approve(&approval).await.is(200).json()["status"]),
        "approved"
    );
}
