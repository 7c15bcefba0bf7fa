//! Every host can read the tools' schemas, and a model that gets one wrong is told where.

use serde_json::{Map, Value, json};

use crate::world::{Key, World, ask, but, proposal, text};

async fn rpc(key: &Key, method: &str, params: Value) -> Value {
    let caller = key
        .caller
        .with("accept", "application/json, text/event-stream")
        .with("mcp-protocol-version", "2025-11-25");
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    caller.post("/agent/mcp", call).await.is(200).json()["result"].take()
}

async fn create_request(key: &Key, changes: Value) -> Value {
    let arguments = but(proposal(ask(&["Passport"])), changes);
    rpc(
        key,
        "tools/call",
        json!({ "name": "create_request", "arguments": arguments }),
    )
    .await
}

fn assert_plain(schema: &Value) {
    for keyword in schema.as_object().unwrap().keys() {
        let known = [
            "type",
            "description",
            "enum",
            "items",
            "properties",
            "required",
        ];
        assert!(known.contains(&keyword.as_str()), "{keyword} in {schema}");
    }
    match text(&schema["type"]).as_str() {
        "array" => assert_plain(&schema["items"]),
        "object" => schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::values)
            .for_each(assert_plain),
        other => assert!(
            ["string", "integer", "number", "boolean"].contains(&other),
            "{schema}"
        ),
    }
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(
            schema["properties"][text(name)].is_object(),
            "{name} in {schema}"
        );
    }
}

#[tokio::test]
async fn each_field_has_one_type_and_the_list_is_short() {
    let world = World::new().await;
    let listed = rpc(&world.agent().await, "tools/list", json!({})).await;
    for tool in listed["tools"].as_array().unwrap() {
        assert_plain(&tool["inputSchema"]);
        assert_plain(&tool["outputSchema"]);
    }
    let size = listed.to_string().len();
    assert!(
        size < 27_000,
        "every conversation pays for these {size} bytes"
    );
}

#[tokio::test]
async fn what_a_request_cannot_do_without_is_marked_as_required() {
    let world = World::new().await;
    let listed = rpc(&world.agent().await, "tools/list", json!({})).await;
    let input = |name: &str| {
        &listed["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap()["inputSchema"]
    };
    assert_eq!(
        input("create_request")["required"],
        json!(["reason", "recipient", "deadline"])
    );
    assert_eq!(
        input("create_request")["properties"]["recipient"]["required"],
        json!(["email"])
    );
    let row = &input("create_requests")["properties"]["requests"]["items"];
    assert_eq!(row["properties"]["recipient"]["required"], json!(["email"]));
    assert_eq!(input("save_draft")["required"], Value::Null);
}

#[tokio::test]
async fn null_and_each_earlier_spelling_are_still_taken() {
    let world = World::new().await;
    let agent = world.agent().await;
    let accepted = [
        json!({ "title": null, "cadence": null, "cc": null, "attachment_ids": null, "urgent": null }),
        json!({ "cadence": [3], "evidence": ["One", "Two"] }),
        json!({ "cadence": { "after_sending": [], "before_deadline": null } }),
    ];
    for changes in accepted {
        let answer = create_request(&agent, changes).await;
        assert_eq!(
            answer["structuredContent"]["approval"]["status"], "pending",
            "{answer}"
        );
    }
}

#[tokio::test]
async fn a_value_of_the_wrong_kind_is_named_over_mcp_and_rest() {
    let world = World::new().await;
    let agent = world.agent().await;
    let mistakes = [
        (json!({ "documents": "Passport" }), "documents"),
        (
            json!({ "documents": [{ "title": "Passport", "required": "yes" }] }),
            "documents[0].required",
        ),
        (
            json!({ "documents": [{ "description": "Both sides" }] }),
            "documents[0].title",
        ),
        (json!({ "urgent": "true" }), "urgent"),
        (json!({ "template_id": "Tax return" }), "template_id"),
        (json!({ "cadence": [-1] }), "cadence[0]"),
        (json!({ "cadence": { "days": [2] } }), "cadence.days"),
        (json!({ "cadence": {} }), "cadence"),
    ];
    for (changes, field) in mistakes {
        let answer = create_request(&agent, changes.clone()).await;
        assert!(
            text(&answer["content"][0]["text"]).starts_with(&format!("{field}: ")),
            "{answer}"
        );
        let body = but(proposal(ask(&["Passport"])), changes);
        let problem = agent
            .caller
            .post("/agent/v1/requests", body)
            .await
            .is(422)
            .json();
        assert_eq!(problem["errors"][0]["field"], field);
    }
}
