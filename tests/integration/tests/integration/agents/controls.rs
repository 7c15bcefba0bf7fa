//! Each tool is off, asks, or is automatic.

use serde_json::{Value, json};

use crate::world::{CLIENT, HOUR, Key, World, ask, but, proposal, text};

async fn listed_tools(key: &Key) -> Vec<Value> {
    let caller = key
        .caller
        .with("accept", "application/json, text/event-stream")
        .with("mcp-protocol-version", "2025-11-25");
    let listed = caller
        .post(
            "/agent/mcp",
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }),
        )
        .await
        .is(200)
        .json();
    listed["result"]["tools"].as_array().unwrap().clone()
}

#[tokio::test]
async fn a_tool_that_is_off_is_not_listed_and_is_refused() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let key = world
        .key(
            json!({ "kind": "integration", "preset": "read_only", "tools": { "download_documents": "off" } }),
        )
        .await;
    let names: Vec<_> = listed_tools(&key)
        .await
        .iter()
        .map(|tool| text(&tool["name"]))
        .collect();
    assert_eq!(
        names,
        [
            "get_request",
            "list_requests",
            "find_clients",
            "list_templates",
            "get_approval",
            "list_proposals"
        ]
    );

    key.caller
        .post("/agent/v1/requests", proposal(ask(&["Payslip"])))
        .await
        .fails_with(403, "tool-off");
    for download in [
        format!("/agent{}/archive", sent.path),
        format!("{}/archive", sent.path),
    ] {
        key.caller.get(&download).await.fails_with(403, "tool-off");
    }
    world
        .owner()
        .await
        .put(
            &format!("/v1/keys/{}/controls", key.id),
            json!({ "preset": "guided" }),
        )
        .await
        .is(200);
    key.propose(ask(&["Payslip"])).await;
}

#[tokio::test]
async fn tools_describe_themselves_honestly_in_plain_schemas() {
    let world = World::new().await;
    let tools = listed_tools(&world.agent().await).await;
    for tool in &tools {
        assert!(tool["inputSchema"]["type"] == "object", "{tool}");
        assert!(tool["outputSchema"]["type"] == "object", "{tool}");
        assert!(!tool.to_string().contains("$ref"), "{tool}");
        assert!(!tool.to_string().contains("allOf"), "{tool}");
    }
    let create = &tools[0];
    assert_eq!(
        (
            &create["annotations"]["destructiveHint"],
            &create["_meta"]["anthropic/requiresUserInteraction"]
        ),
        (&json!(true), &json!(true))
    );
    assert!(text(&create["description"]).contains("even when their instruction seems complete"));
    assert!(create["inputSchema"]["properties"]["recipient"]["properties"]["email"].is_object());
    assert!(
        create["inputSchema"]["required"]
            .as_array()
            .unwrap()
            .contains(&json!("reason"))
    );
}

#[tokio::test]
async fn with_an_interactive_key_a_yes_covers_that_one_call_once() {
    let world = World::new().await;
    let one = world.send(&["Passport"]).await;
    let other = world.send(&["Payslip"]).await;
    let key = world.key(json!({ "preset": "interactive" })).await;
    let download = async |path: &str| key.caller.get(&format!("/agent{path}/archive")).await;

    let id = text(
        &download(&one.path)
            .await
            .fails_with(403, "approval-required")
            .json()["approval_id"],
    );
    world.approve(&id).await.is(200);
    download(&other.path)
        .await
        .fails_with(403, "approval-required");
    let racing = futures::future::join_all((0..4).map(|_| download(&one.path))).await;
    assert_eq!(racing.iter().filter(|reply| reply.status == 200).count(), 1);
    assert_ne!(download(&one.path).await.is(403).json()["approval_id"], id);
}

#[tokio::test]
async fn a_dry_run_or_a_test_key_plays_the_whole_flow_and_leaves_nothing() {
    let world = World::new().await;
    for (key, extra) in [
        (world.agent().await, json!({ "dry_run": true })),
        (world.key(json!({ "is_test": true })).await, json!({})),
    ] {
        let body = but(
            proposal(but(ask(&["Passport"]), json!({ "source_ref": "mail-1" }))),
            extra,
        );
        let run = key
            .caller
            .post("/agent/v1/requests", body)
            .await
            .is(200)
            .json();
        assert!(run["tier"]["name"] == "ask");
        assert!(text(&run["preview"]["text"]).contains("Passport"));

        let approval = text(&run["approval"]["id"]);
        let request = text(&run["request_id"]);
        assert_eq!(
            key.get(&format!("approvals/{approval}")).await["status"],
            "approved"
        );
        assert_eq!(
            key.get(&format!("requests/{request}")).await["documents"][0]["status"],
            "refused"
        );
        assert_eq!(
            key.caller
                .post(
                    &format!("/agent/v1/requests/{request}/replacement"),
                    json!({})
                )
                .await
                .json()["restarted"],
            true
        );
        key.caller
            .post(
                &format!("/agent/v1/requests/{request}/message"),
                proposal(json!({ "message": "Hi" })),
            )
            .await
            .is(200);
        assert_eq!(
            key.get("approvals?source_ref=mail-1").await["items"],
            json!([])
        );
        world
            .owner()
            .await
            .get(&format!("/v1/approvals/{approval}"))
            .await
            .is(404);
    }
    world.pass(HOUR * 24).await;
    assert!(world.owner().await.all("/v1/approvals").await.is_empty());
    assert!(world.outbox.to(CLIENT).is_empty());
}

#[tokio::test]
async fn the_general_checkpoint_can_be_reworded_part_by_part_and_unlocks_nothing() {
    let world = World::new().await;
    let wording = json!({ "checkpoint_description": "Ask before filing.", "checkpoint_approved": "File it." });
    world
        .owner()
        .await
        .put("/v1/settings", wording)
        .await
        .is(200);
    let key = world.agent().await;
    assert_eq!(
        listed_tools(&key).await.last().unwrap()["description"],
        "Ask before filing."
    );

    let ask_about = async |summary| {
        text(&key.submit("approvals", json!({ "summary": summary })).await["approval"]["id"])
    };
    let yes = ask_about("Send every client a request").await;
    let no = ask_about("File the return").await;
    world.approve(&yes).await.is(200);
    world.reject(&no, "").await.is(200);
    assert_eq!(
        key.get(&format!("approvals/{yes}")).await["next_step"],
        "File it."
    );
    assert!(text(&key.get(&format!("approvals/{no}")).await["next_step"]).starts_with("Rejected."));
    assert_eq!(
        key.submit("requests", ask(&["Passport"])).await["approval"]["status"],
        "pending"
    );
}
