//! An assistant that connects by OAuth gets an agent key's powers, and nothing else.

use serde_json::{Value, json};

use crate::world::{BASE, Caller, DAY, HOUR, MINUTE, Reply, World, text};

const BACK: &str = "https://assistant.test/back";
// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

type Fields<'a> = [(&'a str, &'a str)];

pub struct Assistant<'a> {
    pub world: &'a World,
    pub id: String,
}

fn changed<'a>(usual: &Fields<'a>, changes: &Fields<'a>) -> Vec<(&'a str, &'a str)> {
    let kept = usual
        .iter()
        .filter(|(name, _)| changes.iter().all(|(other, _)| other != name));
    kept.chain(changes).copied().collect()
}

fn after(text: &str, start: &str, end: char) -> String {
    text.split_once(start)
        .unwrap()
        .1
        .split(end)
        .next()
        .unwrap()
        .to_owned()
}

fn refused(reply: Reply) -> String {
    text(&reply.is(400).json()["error"])
}

async fn register(world: &World, redirects: &[&str]) -> Reply {
    let body = json!({ "client_name": "<b>Helper</b>", "redirect_uris": redirects });
    world.nobody().post("/oauth/register", body).await
}

impl<'a> Assistant<'a> {
    pub async fn new(world: &'a World) -> Self {
        let registered = register(world, &[BACK, "http://127.0.0.1/back", "app://back"]).await;
        Self {
            world,
            id: text(&registered.is(201).json()["client_id"]),
        }
    }

    async fn ask(&self, changes: &Fields<'_>) -> Reply {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", BACK),
            ("state", "s1"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        let pairs: Vec<_> = changed(&usual, changes)
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        self.world
            .owner()
            .await
            .get(&format!("/oauth/authorize?{}", pairs.join("&")))
            .await
    }

    async fn answer(&self, member: &Caller, allow: &str) -> Reply {
        let ticket = after(
            &self.ask(&[]).await.is(200).text(),
            r#"name="ticket" value=""#,
            '"',
        );
        member
            .submit(
                "/oauth/authorize",
                &[
                    ("ticket", &ticket),
                    ("preset", "read_only"),
                    ("allow", allow),
                ],
            )
            .await
    }

    async fn code(&self) -> String {
        let back = self.answer(&self.world.owner().await, "true").await.is(303);
        after(back.header("location"), &format!("{BACK}?code="), '&')
    }

    async fn trade(&self, code: &str, changes: &Fields<'_>) -> Reply {
        let usual = [
            ("grant_type", "authorization_code"),
            ("client_id", &self.id),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", BACK),
        ];
        self.world
            .nobody()
            .submit("/oauth/token", &changed(&usual, changes))
            .await
    }

    pub async fn connect(&self) -> Value {
        self.trade(&self.code().await, &[]).await.is(200).json()
    }

    pub async fn refresh(&self, tokens: &Value) -> Reply {
        let token = text(&tokens["refresh_token"]);
        self.trade(
            "",
            &[("grant_type", "refresh_token"), ("refresh_token", &token)],
        )
        .await
    }

    fn holding(&self, tokens: &Value) -> Caller {
        self.world.nobody().with(
            "authorization",
            format!("Bearer {}", text(&tokens["access_token"])),
        )
    }

    async fn status_with(&self, tokens: &Value) -> u16 {
        self.holding(tokens).get("/agent/v1/requests").await.status
    }
}

#[tokio::test]
async fn a_connection_is_an_agent_key_with_the_preset_that_was_chosen() {
    let world = World::new().await;
    let turned_away = world.nobody().post("/agent/mcp", json!({})).await.is(401);
    let metadata = after(
        turned_away.header("www-authenticate"),
        "resource_metadata=\"",
        '"',
    );
    assert_eq!(
        world.nobody().get(&metadata).await.json()["resource"],
        format!("{BASE}/agent/mcp")
    );
    let assistant = Assistant::new(&world).await;
    let page = assistant.ask(&[]).await.text();
    assert!(page.contains("<strong>assistant.test</strong>"));
    assert!(!page.contains("<b>Helper"));

    let tokens = assistant.connect().await;
    let caller = assistant.holding(&tokens);
    assert_eq!(assistant.status_with(&tokens).await, 200);
    caller
        .post("/agent/v1/drafts", json!({}))
        .await
        .fails_with(403, "tool-off");
    caller
        .get("/v1/requests")
        .await
        .fails_with(403, "agent-endpoint-not-allowed");
    let as_cookie = format!("sheaf_session={}", text(&tokens["access_token"]));
    world
        .nobody()
        .with("cookie", as_cookie)
        .get("/v1/requests")
        .await
        .is(401);
    assert_eq!(
        assistant
            .status_with(&json!({ "access_token": tokens["refresh_token"] }))
            .await,
        401
    );
    let theirs = world
        .stranger()
        .await
        .post("/v1/requests", crate::world::ask(&["Passport"]))
        .await
        .is(201)
        .json();
    caller
        .get(&format!("/agent/v1/requests/{}", text(&theirs["id"])))
        .await
        .is(404);

    let owner = world.owner().await;
    let key = text(&owner.all("/v1/keys").await[0]["id"]);
    assert!(owner.delete(&format!("/v1/keys/{key}")).await.status < 300);
    assert_eq!(assistant.status_with(&tokens).await, 401);
    assert_eq!(refused(assistant.refresh(&tokens).await), "invalid_grant");
}

#[tokio::test]
async fn a_code_needs_its_own_verifier_redirect_client_and_resource_and_works_once() {
    let world = World::new().await;
    let assistant = Assistant::new(&world).await;
    let code = assistant.code().await;
    for (change, error) in [
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1/back"), "invalid_grant"),
        (("client_id", "another"), "invalid_grant"),
        (("resource", "https://elsewhere.test/mcp"), "invalid_target"),
        (("grant_type", "password"), "unsupported_grant_type"),
    ] {
        assert_eq!(refused(assistant.trade(&code, &[change]).await), error);
    }
    let tokens = assistant.trade(&code, &[]).await.is(200).json();
    assert_eq!(refused(assistant.trade(&code, &[]).await), "invalid_grant");
    assert_eq!(assistant.status_with(&tokens).await, 401);

    let late = assistant.code().await;
    world.pass(6 * MINUTE).await;
    assert_eq!(refused(assistant.trade(&late, &[]).await), "invalid_grant");
}

#[tokio::test]
async fn refresh_tokens_rotate_and_a_reused_one_ends_the_connection() {
    let world = World::new().await;
    let assistant = Assistant::new(&world).await;
    let [first, idle, leaving] = [
        assistant.connect().await,
        assistant.connect().await,
        assistant.connect().await,
    ];
    assistant
        .holding(&leaving)
        .submit(
            "/oauth/revoke",
            &[("token", &text(&leaving["refresh_token"]))],
        )
        .await
        .is(200);
    assert_eq!(assistant.status_with(&leaving).await, 401);

    world.pass(HOUR).await;
    assert_eq!(assistant.status_with(&first).await, 401);
    let second = assistant.refresh(&first).await.is(200).json();
    assert_eq!(assistant.status_with(&second).await, 200);
    assert_eq!(refused(assistant.refresh(&first).await), "invalid_grant");
    assert_eq!(assistant.status_with(&second).await, 401);
    assert_eq!(refused(assistant.refresh(&second).await), "invalid_grant");
    let activity = world.owner().await.get("/activity").await.text();
    assert_eq!(activity.matches("had been used before").count(), 1);

    world.outage(90 * DAY).await;
    assert_eq!(refused(assistant.refresh(&idle).await), "invalid_grant");
    let keys = world.owner().await.all("/v1/keys").await;
    assert!(keys.iter().all(|key| key["status"] != "active"));
    assert!(text(&keys[0]["name"]).contains('@'));
}

#[tokio::test]
async fn a_member_is_sent_only_to_the_assistants_own_address_and_only_by_their_own_answer() {
    let world = World::new().await;
    let long = format!("{BACK}/{}", "a".repeat(800));
    for wrong in [
        "http://assistant.test/back",
        "javascript:alert(1)",
        "https://a.test/#b",
        "https://a.test@b.test/",
        &long,
    ] {
        assert_eq!(
            refused(register(&world, &[wrong]).await),
            "invalid_redirect_uri"
        );
    }
    let assistant = Assistant::new(&world).await;
    for wrong in [
        "https://assistant.test/back/",
        "https://assistant.test:8443/back",
        "http://localhost/back",
        "app://back",
    ] {
        assistant.ask(&[("redirect_uri", wrong)]).await.is(422);
    }
    assistant
        .ask(&[("redirect_uri", "http://127.0.0.1:5123/back")])
        .await
        .is(200);
    for wrong in [
        ("code_challenge_method", "plain"),
        ("response_type", "token"),
        ("resource", BACK),
    ] {
        let page = assistant.ask(&[wrong]).await.is(400).text();
        assert!(
            page.contains("iss=") && !page.contains("ticket"),
            "{wrong:?}"
        );
    }
    assistant
        .answer(&world.stranger().await, "true")
        .await
        .is(422);
    let owner = world.owner().await;
    assistant
        .answer(&owner.with("origin", "https://assistant.test"), "true")
        .await
        .is(403);
    let no = assistant.answer(&owner, "false").await.is(303);
    assert!(
        no.header("location")
            .starts_with(&format!("{BACK}?error=access_denied&state=s1&iss="))
    );
    assert!(owner.all("/v1/keys").await.is_empty());
}

#[tokio::test]
async fn an_assistant_can_be_named_by_the_address_of_its_own_metadata() {
    let world = World::new().await;
    let assistant = Assistant {
        world: &world,
        id: "https://assistant.test/client.json".to_owned(),
    };
    assert!(
        assistant
            .ask(&[])
            .await
            .text()
            .contains("published by <strong>assistant.test")
    );
    assistant
        .ask(&[("client_id", "https://copycat.test/client.json")])
        .await
        .is(422);
    assert_eq!(assistant.status_with(&assistant.connect().await).await, 200);
}
