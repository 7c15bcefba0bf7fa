//! Granting a standing permission says what it changes, and one that has ended says so.

use serde_json::{Value, json};

use crate::world::{DAY, Key, World, but};

async fn grant(world: &World, key: &Key, more: Value) -> Value {
    let limits = but(json!({ "per_day": 5, "until": "2027-01-04" }), more);
    world
        .owner()
        .await
        .put(&format!("/v1/keys/{}/standing", key.id), limits)
        .await
        .is(200)
        .json()
}

#[tokio::test]
async fn a_grant_names_the_tools_that_stop_asking() {
    let world = World::new().await;
    let key = world.agent().await;
    let granted = grant(&world, &key, json!({})).await;
    assert_eq!(
        granted["made_automatic"],
        json!(["create_request", "send_reminders"])
    );
    assert_eq!(granted["tools"]["send_message"], "ask");
    assert!(world.audited().await.contains(&"key.changed".to_owned()));

    let narrowed = grant(&world, &key, json!({ "tools": ["send_reminders"] })).await;
    assert_eq!(narrowed["tools"]["create_request"], "ask");
    assert_eq!(narrowed["tools"]["send_reminders"], "automatic");
}

#[tokio::test]
async fn a_tool_that_a_member_set_to_ask_goes_on_asking() {
    let world = World::new().await;
    let interactive = world.key(json!({ "preset": "interactive" })).await;
    assert_eq!(
        grant(&world, &interactive, json!({})).await["tools"]["create_request"],
        "ask"
    );

    let trusted = world.trusted_agent(5).await;
    let controls = format!("/v1/keys/{}/controls", trusted.id);
    world
        .owner()
        .await
        .put(&controls, json!({ "preset": "guided" }))
        .await
        .is(200);
    assert_eq!(
        grant(&world, &trusted, json!({ "per_day": 9 })).await["tools"]["create_request"],
        "ask"
    );
}

#[tokio::test]
async fn a_permission_that_has_ended_is_not_shown_as_in_force() {
    let world = World::new().await;
    let key = world.agent().await;
    grant(&world, &key, json!({})).await;
    assert!(key.get("key").await["standing_permission"].is_string());
    world.pass(DAY).await;

    assert_eq!(key.get("key").await["standing_permission"], Value::Null);
    let owner = world.owner().await;
    assert_eq!(
        owner.all("/v1/keys").await[0]["standing_permission"],
        Value::Null
    );
    assert!(
        owner
            .get(&format!("/keys/{}", key.id))
            .await
            .text()
            .contains("It ended on")
    );
    let host = key
        .caller
        .with("accept", "application/json, text/event-stream")
        .with("mcp-protocol-version", "2025-11-25");
    let tools = host
        .post(
            "/agent/mcp",
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }),
        )
        .await;
    assert!(!tools.is(200).text().contains("Up to 5 mails"));
}
