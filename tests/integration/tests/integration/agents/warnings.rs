//! Warnings are about how things stand when a card is shown, a yes is given or a hold ends.

use serde_json::json;

use crate::world::{CLIENT, HOUR, World, ask, but, text};

#[tokio::test]
async fn a_card_warns_of_what_is_so_when_it_is_shown() {
    let world = World::new().await;
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    world.send(&["Passport"]).await;
    for path in ["/approvals".to_owned(), format!("/approvals/{id}")] {
        let page = world.owner().await.get(&path).await.is(200).text();
        assert!(page.contains("similar request open"), "{path}");
        assert!(!page.contains("never written to"), "{path}");
    }
}

#[tokio::test]
async fn a_yes_to_a_card_that_has_since_gained_a_warning_is_turned_back() {
    let world = World::new().await;
    let id = world.agent().await.propose(ask(&["Passport"])).await;
    let owner = world.owner().await;
    let path = format!("/approvals/{id}");
    let approve = async |page: &str| {
        let field = |name: &str| {
            let (_, rest) = page
                .split_once(&format!(r#"name="{name}" value=""#))
                .unwrap_or_default();
            rest.split('"').next().unwrap().to_owned()
        };
        let digest = field("digest");
        let seen = field("seen");
        let fields = [
            ("action", "approve"),
            ("digest", &digest),
            ("seen", &seen),
            ("note", "Go on"),
        ];
        owner.submit(&path, &fields).await
    };
    let stale = owner.get(&path).await.text();
    world.send(&["Passport"]).await;

    let fresh = approve(&stale).await.is(409).text();
    assert!(fresh.contains("similar request open"));
    assert!(fresh.contains("Go on</textarea>"));
    assert_eq!(world.approval(&id).await["status"], "pending");
    approve(&fresh).await.is(303);
}

#[tokio::test]
async fn a_request_like_one_that_is_open_waits_however_many_came_after_that() {
    let world = World::new().await;
    world.send(&["Lease"]).await;
    for number in 0..9 {
        world.send(&[&format!("Receipt {number}")]).await;
    }
    let id = world
        .trusted_agent(9)
        .await
        .propose(world.templated("Lease").await)
        .await;
    assert_eq!(world.approval(&id).await["status"], "pending");
}

#[tokio::test]
async fn of_three_held_requests_for_the_same_thing_one_goes() {
    let world = World::new().await;
    world.send(&["Passport"]).await;
    let agent = world.trusted_agent(9).await;
    let templated = world.templated("Lease").await;
    for deadline in ["2027-07-01", "2027-07-02", "2027-07-03"] {
        agent
            .propose(but(templated.clone(), json!({ "deadline": deadline })))
            .await;
    }
    world.pass(HOUR).await;
    assert_eq!(world.outbox.to(CLIENT).len(), 2);
    let waiting = world.owner().await.all("/v1/approvals?open=true").await;
    assert_eq!(waiting.len(), 2);
    let warning = world.approval(&text(&waiting[0]["id"])).await["warnings"][0]["message"].clone();
    assert_eq!(warning, "This client already has a similar request open.");
}
