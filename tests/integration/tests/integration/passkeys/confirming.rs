use axum::http::Method;
use serde_json::{Value, json};
use sheaf_app::exports::ArchiveDelivery;
use sheaf_domain::tool::Tool;

use super::{Holder, by_code, security};
use crate::world::{
    BASE, CLIENT, Caller, Device, MINUTE, OWNER, Options, Reply, World, ask, attribute, but, text,
};

const COLLEAGUE: &str = "colleague@firm.test";

async fn approving(member: &Caller, id: &str) -> Reply {
    let address = format!("/v1/approvals/{id}");
    let digest = member.get(&address).await.json()["digest"].clone();
    member
        .post(&format!("{address}/approve"), json!({ "digest": digest }))
        .await
}

async fn issuing(member: &Caller) -> Reply {
    member.post("/v1/keys", json!({ "name": "Script" })).await
}

#[tokio::test]
async fn each_guarded_call_changes_nothing_without_a_touch_and_is_audited_with_one() {
    let world = World::new().await;
    world.add_user("Test Firm", COLLEAGUE).await;
    let colleague = text(
        &world
            .sign_in(COLLEAGUE)
            .await
            .get("/v1/session")
            .await
            .json()["member_id"],
    );
    let key = world.agent().await;
    let approval = key.propose(ask(&["Passport"])).await;
    let digest = world.approval(&approval).await["digest"].clone();
    let other = json!({ "recipient": { "email": "other@example.test" } });
    let request = world
        .send_json(but(ask(&["Payslip"]), other))
        .await
        .read()
        .await;
    let narrow = world.key(json!({ "preset": "read_only" })).await.id;
    let holder = Holder::new(&world, OWNER).await;
    world.settle().await;

    let none = Value::Null;
    let calls = [
        (
            "approve",
            Method::POST,
            format!("/v1/approvals/{approval}/approve"),
            json!({ "digest": digest }),
        ),
        (
            "issue_key",
            Method::POST,
            "/v1/keys".to_owned(),
            json!({ "name": "Script" }),
        ),
        (
            "widen_key",
            Method::PUT,
            format!("/v1/keys/{narrow}/controls"),
            json!({ "preset": "guided" }),
        ),
        (
            "widen_key",
            Method::PUT,
            format!("/v1/keys/{}/standing", key.id),
            json!({ "per_day": 1, "until": "2027-02-01" }),
        ),
        (
            "invite",
            Method::POST,
            "/v1/invitations".to_owned(),
            json!({ "email": "new@firm.test" }),
        ),
        (
            "change_role",
            Method::PUT,
            format!("/v1/members/{colleague}"),
            json!({ "role": "owner" }),
        ),
        (
            "change_role",
            Method::DELETE,
            format!("/v1/members/{colleague}"),
            none.clone(),
        ),
        ("export", Method::GET, "/v1/export".to_owned(), none.clone()),
        (
            "shorten_retention",
            Method::PUT,
            "/v1/settings".to_owned(),
            json!({ "retention_days": 90 }),
        ),
        (
            "erase",
            Method::DELETE,
            format!("/v1/requests/{}", text(&request["id"])),
            none.clone(),
        ),
        (
            "erase",
            Method::DELETE,
            format!("/v1/clients/{}", text(&request["client_id"])),
            none,
        ),
    ];
    for (action, method, address, body) in calls {
        let call = async |member: &Caller| {
            member
                .call(method.clone(), &address, body.to_string())
                .await
        };
        let before = holder.caller.all("/v1/audit").await;
        let answer = holder.device.answer(call(&holder.caller).await);
        assert_eq!(holder.caller.all("/v1/audit").await, before, "{address}");

        let done = call(&holder.caller.with("sheaf-passkey", answer)).await;
        assert!(
            (200..300).contains(&done.status),
            "{address}: {}",
            done.text()
        );
        assert_eq!(
            holder.audited("passkey.used").await.last().unwrap()["action"],
            action
        );
    }
    assert_eq!(
        holder.audited("passkey.used").await[0]["subject_id"],
        approval
    );
}

#[tokio::test]
async fn what_takes_power_away_needs_no_touch() {
    let world = World::new().await;
    let key = world.trusted_agent(5).await;
    let approval = key.propose(ask(&["Passport"])).await;
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "retention_days": 90 }))
        .await
        .is(200);
    let Holder { caller, .. } = Holder::new(&world, OWNER).await;

    caller
        .post(&format!("/v1/approvals/{approval}/reject"), json!({}))
        .await
        .is(200);
    caller
        .put("/v1/settings", json!({ "retention_days": 400 }))
        .await
        .is(200);
    let address = format!("/v1/keys/{}", key.id);
    caller
        .put(
            &format!("{address}/controls"),
            json!({ "preset": "read_only" }),
        )
        .await
        .is(200);
    assert!(caller.delete(&format!("{address}/standing")).await.status < 300);
    caller.delete(&address).await.is(204);
}

#[tokio::test]
async fn an_answer_is_good_for_one_action_in_one_session_once_and_briefly() {
    let world = World::new().await;
    let key = world.agent().await;
    let (first, second) = (
        key.propose(ask(&["Passport"])).await,
        key.propose(ask(&["Payslip"])).await,
    );
    let other_session = world.owner().await;
    let holder = Holder::new(&world, OWNER).await;
    let Holder { caller, device, .. } = &holder;
    let with = |answer: &String| caller.with("sheaf-passkey", answer);

    let for_first = device.answer(approving(caller, &first).await);
    approving(&with(&for_first), &second).await.is(403);
    issuing(&with(&for_first)).await.is(403);
    approving(&other_session.with("sheaf-passkey", &for_first), &first)
        .await
        .is(403);
    // The right ticket does not help a signature that was given for another.
    let mut spliced: Value = serde_json::from_str(&for_first).unwrap();
    spliced["ticket"] = approving(caller, &second).await.json()["passkey"]["ticket"].clone();
    approving(&with(&spliced.to_string()), &second)
        .await
        .is(403);
    world.settle().await;
    assert!(world.outbox.to(CLIENT).is_empty());
    approving(&with(&for_first), &first).await.is(200);

    let for_a_key = device.answer(issuing(caller).await);
    with(&for_a_key)
        .post(
            "/v1/keys",
            json!({ "name": "Script", "kind": "integration" }),
        )
        .await
        .is(403);
    let twice = with(&for_a_key);
    let (one, other) = futures::join!(issuing(&twice), issuing(&twice));
    assert_eq!(
        (one.status.min(other.status), one.status.max(other.status)),
        (201, 403)
    );
    issuing(&twice).await.is(403);

    let late = device.answer(issuing(caller).await);
    world.pass(MINUTE * 11).await;
    issuing(&with(&late)).await.is(403);
    issuing(&with(&"not JSON".to_owned()))
        .await
        .fails_with(403, "passkey-required");
    let denials = holder.audited("auth.failure").await;
    assert_eq!(
        denials
            .iter()
            .filter(|it| it["code"] == "passkey-refused")
            .count(),
        9
    );
}

#[tokio::test]
async fn only_the_members_own_passkey_counts_with_its_user_verified_at_this_site() {
    let world = World::new().await;
    world.add_user("Test Firm", COLLEAGUE).await;
    let (holder, colleague) = (
        Holder::new(&world, OWNER).await,
        Holder::new(&world, COLLEAGUE).await,
    );
    let (mut unverified, mut phished) = (holder.device.clone(), holder.device.clone());
    unverified.verifies_user = false;
    phished.origin = "https://sheaf.test.example";
    for device in [
        colleague.device,
        Device::new("unknown"),
        unverified,
        phished,
    ] {
        device
            .confirm(&holder.caller, issuing)
            .await
            .fails_with(403, "passkey-required");
    }
    let code = by_code(issuing(&holder.caller).await, &holder.codes[0]);
    issuing(&holder.caller.with("sheaf-passkey", code))
        .await
        .is(403);
    holder.confirm(issuing).await.is(201);
}

#[tokio::test]
async fn sending_a_corrected_proposal_takes_a_touch_and_a_request_of_ones_own_does_not() {
    let world = World::new().await;
    let approval = world.agent().await.propose(ask(&["Passport"])).await;
    let holder = Holder::new(&world, OWNER).await;
    let begun = holder
        .caller
        .submit(&format!("/approvals/{approval}"), &[("action", "correct")])
        .await
        .is(303);
    let draft = format!(
        "/v1/drafts/{}",
        begun.header("location").rsplit('/').next().unwrap()
    );
    let digest = holder.caller.get(&format!("{draft}/preview")).await.json()["digest"].clone();
    let sending = async |member: &Caller| {
        member
            .post(&format!("{draft}/send"), json!({ "digest": digest }))
            .await
    };
    assert!(holder.confirm(sending).await.status < 300);
    holder
        .caller
        .post("/v1/requests", ask(&["Payslip"]))
        .await
        .is(201);
}

#[tokio::test]
async fn an_export_that_is_built_first_is_handed_over_only_for_a_touch() {
    let world = World::with(Options {
        archives: ArchiveDelivery::Stored,
        ..Options::default()
    })
    .await;
    let holder = Holder::new(&world, OWNER).await;
    holder.caller.get("/v1/export").await.is(202);
    world.settle().await;
    holder
        .confirm(async |member| member.get("/v1/export").await)
        .await
        .is(303);
}

#[tokio::test]
async fn a_page_asks_and_then_sends_the_same_form_again() {
    let world = World::new().await;
    let holder = Holder::new(&world, OWNER).await;
    let browser = holder.caller.with("accept", "text/html");
    let form = [
        ("action", "invite"),
        ("email", "a&b@firm.test"),
        ("as_owner", "true"),
    ];
    let prompt = browser.submit("/settings/team", &form).await.is(403).text();
    assert!(
        prompt.contains("Invite a&#38;b@firm.test as an owner"),
        "{prompt}"
    );

    let answer = holder
        .device
        .answer(holder.caller.submit("/settings/team", &form).await);
    let answer: Value = serde_json::from_str(&answer).unwrap();
    let again = [
        ("form", &*attribute(&prompt, r#"name="form" value="#)),
        ("passkey_ticket", &text(&answer["ticket"])),
        ("credential", &answer["credential"].to_string()),
    ];
    browser.submit("/settings/team", &again).await.is(303);
    world.settle().await;
    assert_eq!(world.outbox.to("a&b@firm.test").len(), 1);
}

#[tokio::test]
async fn the_page_that_asks_says_what_a_key_would_be_given() {
    let world = World::new().await;
    let key = world.key(json!({ "preset": "read_only" })).await;
    let holder = Holder::new(&world, OWNER).await;
    let browser = holder.caller.with("accept", "text/html");
    let form = [("action", "controls"), ("preset", "guided")];
    let prompt = browser
        .submit(&format!("/keys/{}", key.id), &form)
        .await
        .is(403)
        .text();
    assert!(prompt.contains("do more: Send a request"), "{prompt}");
    assert!(!prompt.contains(Tool::ListRequests.purpose()));
}

#[tokio::test]
async fn an_owner_with_a_passkey_can_require_one_of_everyone() {
    let world = World::new().await;
    world.add_user("Test Firm", COLLEAGUE).await;
    security(&world.owner().await, "require")
        .await
        .fails_with(403, "passkey-missing");
    let (owner, colleague) = (
        Holder::new(&world, OWNER).await,
        world.sign_in(COLLEAGUE).await,
    );
    owner
        .confirm(async |member| security(member, "require").await)
        .await
        .is(303);

    issuing(&colleague).await.fails_with(403, "passkey-missing");
    let page = colleague
        .with("accept", "text/html")
        .with("referer", format!("{BASE}/keys"))
        .submit("/keys", &[("name", "Script")])
        .await;
    assert!(
        page.is(403)
            .text()
            .contains("/settings/security?next=%2Fkeys")
    );
    security(&colleague, "stop_requiring")
        .await
        .fails_with(403, "owners-only");
    assert!(
        colleague
            .get("/")
            .await
            .text()
            .contains("Your firm requires a passkey")
    );
    let colleague = Holder::new(&world, COLLEAGUE).await;
    colleague.confirm(issuing).await.is(201);

    let page = colleague.caller.get("/settings/security").await.text();
    assert!(!page.contains("Remove this passkey"));
    let last = text(&owner.audited("passkey.added").await[1]["passkey_id"]);
    let removing = async |member: &Caller| {
        member
            .submit(
                "/settings/security",
                &[("action", "remove_passkey"), ("id", &last)],
            )
            .await
    };
    removing(&colleague.caller).await.is(422);
    owner
        .confirm(async |member| security(member, "stop_requiring").await)
        .await
        .is(303);
    colleague.confirm(removing).await.is(303);
    issuing(&colleague.caller).await.is(201);
}
