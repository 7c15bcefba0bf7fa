//! What a member is shown, before a decision and after it.

use serde_json::{Value, json};

use crate::world::{CLIENT, DAY, World, ask, but, text};

async fn page(world: &World, proposed: &Value, below: &str) -> String {
    let path = format!("/approvals/{}{below}", text(&proposed["approval"]["id"]));
    world.owner().await.get(&path).await.is(200).text()
}

fn batch(second: &str) -> Value {
    let rows = [CLIENT, second].map(|email| json!({ "recipient": { "email": email } }));
    json!({ "shared": but(ask(&["P60"]), json!({ "deadline": "2027-01-04" })), "requests": rows })
}

#[tokio::test]
async fn a_revised_batch_or_follow_up_shows_what_changed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let agent = world.agent().await;
    let replacing =
        |old: &Value, new: Value| but(new, json!({ "replaces": old["approval"]["id"] }));

    let old = agent.submit("batches", batch("meant@example.test")).await;
    let new = agent
        .submit("batches", replacing(&old, batch("swapped@example.test")))
        .await;
    assert!(
        page(&world, &new, "")
            .await
            .contains("<del>meant@example.test</del>")
    );

    let old = agent.follow_up(&sent.id, "Any news?").await;
    let route = format!("requests/{}/message", sent.id);
    let new = agent
        .submit(&route, replacing(&old, json!({ "message": "Hurry up" })))
        .await;
    assert!(
        page(&world, &new, "")
            .await
            .contains("<del>Any news?</del>")
    );
}

#[tokio::test]
async fn a_batch_cannot_be_approved_after_its_deadline() {
    let world = World::new().await;
    let proposed = world
        .agent()
        .await
        .submit("batches", batch("other@example.test"))
        .await;
    world.pass(DAY * 3 / 4).await;
    world
        .approve(&text(&proposed["approval"]["id"]))
        .await
        .fails_with(409, "deadline-passed");
}

#[tokio::test]
async fn an_approved_follow_up_is_shown_as_it_went_and_not_as_the_request_is_now() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let proposed = world.agent().await.follow_up(&sent.id, "Any news?").await;
    world
        .approve(&text(&proposed["approval"]["id"]))
        .await
        .is(200);
    world.settle().await;
    let before = page(&world, &proposed, "/mail").await;

    sent.accept(&sent.upload_pdf(0).await).await;
    sent.act("deadline", json!({ "deadline": "2027-06-30" }))
        .await
        .is(200);
    assert!(before.contains("Passport"));
    assert!(before == page(&world, &proposed, "/mail").await);
}
