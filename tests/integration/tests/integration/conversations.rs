//! What a client and the firm write about one item, and members' notes.

use serde_json::json;

use crate::{
    people::{PARTNER, joint},
    world::{CLIENT, MINUTE, OWNER, Sent, World, text},
};

async fn ask_about(sent: &Sent<'_>, document: usize, words: &str) {
    let form = [
        ("action", "message"),
        ("item", &sent.documents[document]),
        ("text", words),
    ];
    sent.press(&form).await.is(303);
}

async fn needing_you(world: &World) -> Vec<String> {
    let rows = world
        .owner()
        .await
        .all("/v1/requests?status=attention")
        .await;
    rows.iter().map(|row| text(&row["attention"])).collect()
}

#[tokio::test]
async fn a_question_needs_a_member_until_it_is_answered_by_mail_to_the_asker_alone() {
    let world = World::new().await;
    let first = world.send_json(joint()).await;
    let second = first.through(PARTNER);
    for _ in 0..2 {
        ask_about(&second, 2, "Is <b>last year's</b> fine?").await;
    }
    assert_eq!(needing_you(&world).await, ["client_question"]);
    world.pass(MINUTE * 11).await;
    assert_eq!(
        world.outbox.last_to(OWNER).subject,
        "Zebulon Quixote has a question"
    );

    let reply = format!("items/{}/reply", first.documents[2]);
    for _ in 0..2 {
        first
            .act(&reply, json!({ "message": "No, a recent one." }))
            .await
            .is(200);
    }
    world.settle().await;
    let mails = world.outbox.to(PARTNER);
    assert_eq!(mails.len(), 2);
    assert!(
        mails[1]
            .text
            .contains("Zu „Gas bill“:\n\nNo, a recent one.")
            && !mails[1].text.contains("fine?")
    );
    assert!(needing_you(&world).await.is_empty());
    assert_eq!(
        first.read().await["documents"][2]["conversation"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let page = second.page().await;
    assert!(page.contains("No, a recent one.") && !page.contains("<b>"));
    assert!(!first.page().await.contains("recent one"));
    assert_eq!(world.outbox.to(CLIENT).len(), 1);

    ask_about(&first, 2, "Whose name should be on it?").await;
    let unnamed = first.act(&reply, json!({ "message": "Either." })).await;
    assert!(unnamed.is(409).text().contains("person-required"));
}

#[tokio::test]
async fn an_answer_to_a_stale_conversation_is_turned_back_and_thanks_can_be_dismissed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.accept(&sent.upload_pdf(0).await).await;
    ask_about(&sent, 0, "Do you need the back?").await;
    ask_about(&sent, 0, "Never mind, thanks").await;
    assert_eq!(
        needing_you(&world).await,
        ["client_question"],
        "even once it is complete"
    );

    let target = format!("{}.0", sent.documents[0]);
    let form = [
        ("action", "reply"),
        ("target", &target),
        ("seen", "1"),
        ("text", "Yes please"),
    ];
    let page = world
        .owner()
        .await
        .submit(&format!("/requests/{}", sent.id), &form)
        .await
        .is(409)
        .text();
    assert!(page.contains("Never mind") && page.contains(">Yes please</textarea>"));
    sent.act(&format!("items/{}/dismiss", sent.documents[0]), json!({}))
        .await
        .is(200);
    assert!(needing_you(&world).await.is_empty());
}

#[tokio::test]
async fn an_agent_reads_it_and_its_answer_waits_for_a_yes() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.trusted_agent(5).await;
    ask_about(&sent, 0, "Will a licence do?").await;
    let read = agent.get(&format!("requests/{}", sent.id)).await;
    assert_eq!(
        read["documents"][0]["conversation"][0]["awaits_reply"],
        true
    );
    let propose = async |words: &str| {
        let body = json!({ "message": words, "item_id": sent.documents[0] });
        text(
            &agent
                .submit(&format!("requests/{}/message", sent.id), body)
                .await["approval"]["id"],
        )
    };

    let first = propose("A licence is fine.").await;
    world.pass(MINUTE * 30).await;
    assert!(!sent.page().await.contains("is fine") && world.outbox.to(CLIENT).len() == 1);
    assert!(
        world
            .owner()
            .await
            .get(&format!("/approvals/{first}"))
            .await
            .text()
            .contains("Will a licence do?")
    );
    world.approve(&first).await.is(200);
    world.settle().await;
    assert!(
        world
            .outbox
            .last_to(CLIENT)
            .text
            .contains("A licence is fine.")
    );
    assert!(
        sent.page().await.contains("A licence is fine.") && needing_you(&world).await.is_empty()
    );

    ask_about(&sent, 0, "And an old one?").await;
    let second = propose("That too.").await;
    sent.act(
        &format!("items/{}/reply", sent.documents[0]),
        json!({ "message": "No." }),
    )
    .await
    .is(200);
    world.approve(&second).await;
    world.settle().await;
    assert_eq!(world.approval(&second).await["status"], "superseded");
    assert!(!sent.page().await.contains("That too."));
}

#[tokio::test]
async fn notes_are_for_members_alone() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let notes = sent
        .act("notes", json!({ "text": "Slow to pay" }))
        .await
        .is(200)
        .json();
    let owner = world.owner().await;
    assert!(
        owner
            .get(&format!("/requests/{}", sent.id))
            .await
            .text()
            .contains("Slow to pay")
    );

    let key = world.key(json!({ "kind": "integration" })).await;
    key.caller
        .get(&format!("{}/notes", sent.path))
        .await
        .is(403);
    let zip = key
        .caller
        .get(&format!("{}/archive", sent.path))
        .await
        .is(200)
        .unzipped();
    let seen_by_others = [
        sent.page().await,
        key.caller.get(&sent.path).await.is(200).text(),
        key.get(&format!("requests/{}", sent.id)).await.to_string(),
        key.caller.get("/v1/audit").await.is(200).text(),
        String::from_utf8_lossy(&zip.into_values().flatten().collect::<Vec<_>>()).into_owned(),
    ];
    assert!(
        seen_by_others
            .iter()
            .all(|seen| !seen.contains("Slow to pay"))
    );

    owner
        .delete(&format!(
            "{}/notes/{}",
            sent.path,
            text(&notes["items"][0]["id"])
        ))
        .await
        .is(204);
    assert!(owner.all(&format!("{}/notes", sent.path)).await.is_empty());
}
