//! Signing in, and staying signed in.

use serde_json::json;

use crate::world::{
    BASE, Caller, HOUR, MINUTE, ORIGIN, OWNER, Options, PASSWORD, World, ask, text,
};

#[tokio::test]
async fn the_first_starts_link_creates_the_owner_once() {
    let world = World::empty(Options::default());
    let stale = world.app.setup_link().await.unwrap().unwrap();
    let link = world.app.setup_link().await.unwrap().unwrap();
    let set_up = async |link: &str, password: &str| {
        let fields = [
            ("firm", "Firm"),
            ("email", OWNER),
            ("password", password),
            ("time_zone", "Europe/Paris"),
        ];
        world.nobody().submit(link, &fields).await
    };
    set_up(&stale, PASSWORD).await.is(404);
    world.nobody().get(&link).await.is(200);
    assert!(
        set_up(&link, "short")
            .await
            .is(422)
            .text()
            .contains("Use 8 to 256 characters")
    );

    let cookie = set_up(&link, PASSWORD).await.is(303).cookie();
    assert_eq!(
        world
            .nobody()
            .with("cookie", cookie)
            .get("/v1/session")
            .await
            .json()["role"],
        "owner"
    );
    set_up(&link, PASSWORD).await.is(404);
    assert_eq!(world.app.setup_link().await.unwrap(), None);
}

#[tokio::test]
async fn the_cookie_is_out_of_reach_of_scripts_other_sites_and_plain_http() {
    let world = World::new().await;
    let reply = world
        .nobody()
        .post(
            "/v1/session",
            json!({ "email": " Owner@Firm.test", "password": PASSWORD }),
        )
        .await
        .is(200);
    for part in [
        "__Host-sheaf_session=",
        "HttpOnly",
        "SameSite=Lax",
        "Secure",
    ] {
        assert!(reply.header("set-cookie").contains(part), "{part}");
    }
}

#[tokio::test]
async fn guessing_is_throttled_whether_or_not_the_address_is_known() {
    let world = World::new().await;
    for email in [OWNER, "nobody@firm.test"] {
        let sign_in = async |password| {
            world
                .nobody()
                .post(
                    "/v1/session",
                    json!({ "email": email, "password": password }),
                )
                .await
        };
        let guesses = futures::future::join_all((0..14).map(|_| sign_in("a wrong guess"))).await;
        assert_eq!(
            guesses.iter().filter(|reply| reply.status == 401).count(),
            10
        );
        assert!(
            sign_in(PASSWORD)
                .await
                .fails_with(429, "rate-limited")
                .headers
                .contains_key("retry-after")
        );
    }
    world.pass(MINUTE * 16).await;
    assert!(world.audited().await.contains(&"auth.failure".to_owned()));
}

#[tokio::test]
async fn a_write_from_another_site_is_refused_and_audited() {
    let world = World::new().await;
    let owner = world.owner().await;
    for forged in [
        owner.with("origin", "https://evil.test"),
        owner.with("origin", "null"),
        owner.without("origin"),
    ] {
        forged
            .post("/v1/requests", ask(&["Passport"]))
            .await
            .fails_with(403, "cross-site-request");
    }
    let elsewhere = world.nobody().with("origin", "https://evil.test");
    elsewhere
        .submit("/sign-in", &[("email", OWNER), ("password", PASSWORD)])
        .await
        .is(403);
    assert!(owner.all("/v1/requests").await.is_empty());
    assert_eq!(
        owner.all("/v1/audit").await[0]["code"],
        "cross-site-request"
    );
}

#[tokio::test]
async fn a_session_ends_on_signing_out_after_a_day_unused_and_after_two_weeks() {
    let world = World::new().await;
    let signed_out = world.owner().await;
    let idle = world.owner().await;
    let busy = world.owner().await;
    signed_out.delete("/v1/session").await.is(204);
    signed_out
        .get("/v1/session")
        .await
        .fails_with(401, "not-signed-in");
    for _ in 0..16 {
        world.pass(HOUR * 20).await;
        busy.get("/v1/session").await.is(200);
    }
    idle.get("/v1/session").await.is(401);
    world.pass(HOUR * 20).await;
    busy.get("/v1/session").await.is(401);
}

#[tokio::test]
async fn changing_the_password_needs_the_old_one_and_ends_other_sessions() {
    let world = World::new().await;
    let here = world.owner().await;
    let elsewhere = world.owner().await;
    let change = async |current| {
        here.submit(
            "/settings/password",
            &[
                ("current_password", current),
                ("new_password", "a new password"),
            ],
        )
        .await
    };
    change("not the password").await.is(422);
    let cookie = change(PASSWORD).await.is(303).cookie();
    here.with("cookie", cookie).get("/v1/session").await.is(200);
    elsewhere.get("/v1/session").await.is(401);
    world
        .nobody()
        .post(
            "/v1/session",
            json!({ "email": OWNER, "password": PASSWORD }),
        )
        .await
        .is(401);
}

#[tokio::test]
async fn signing_in_returns_to_the_page_that_was_wanted_and_never_to_another_site() {
    let world = World::new().await;
    let browser = world
        .nobody()
        .with("accept", "text/html")
        .with("origin", ORIGIN);
    let sent_to = browser.get("/requests?status=late").await.is(303);
    assert_eq!(
        sent_to.header("location"),
        format!("{BASE}/sign-in?next=%2Frequests%3Fstatus%3Dlate")
    );
    for (next, lands) in [
        ("/requests?status=late", "/requests?status=late"),
        ("@evil.test", "/"),
        ("https://evil.test", "/"),
    ] {
        let reply = browser
            .submit(
                "/sign-in",
                &[("email", OWNER), ("password", PASSWORD), ("next", next)],
            )
            .await;
        assert_eq!(reply.is(303).header("location"), format!("{BASE}{lands}"));
    }
}

#[tokio::test]
async fn only_an_owner_changes_settings() {
    let world = World::new().await;
    world.add_user(" test FIRM ", "member@firm.test").await;
    let member = world.sign_in("member@firm.test").await;
    assert_eq!(
        member.get("/v1/session").await.json()["workspace"],
        "Test Firm"
    );
    member
        .put("/v1/settings", json!({ "name": "Mine" }))
        .await
        .fails_with(403, "owners-only");
}

#[tokio::test]
async fn signing_in_again_gives_a_new_random_token_and_ends_the_old_one() {
    let world = World::new().await;
    let before = world.owner().await;
    let credentials = json!({ "email": OWNER, "password": PASSWORD });
    let cookie = before
        .post("/v1/session", credentials)
        .await
        .is(200)
        .cookie();
    let token = cookie.split_once('=').unwrap().1;
    assert!(token.len() * 6 >= 256);
    assert!(!world.stored_text().contains(token));
    before.get("/v1/session").await.is(401);
    before
        .with("cookie", cookie)
        .get("/v1/session")
        .await
        .is(200);
}

#[tokio::test]
async fn a_member_ends_their_own_sessions_and_an_owner_anyones() {
    let world = World::new().await;
    world.add_user("Test Firm", "member@firm.test").await;
    let owner = world.owner().await;
    let member = world.sign_in("member@firm.test").await;
    let sessions_of = async |who: &Caller| {
        format!(
            "/v1/members/{}/sessions",
            text(&who.get("/v1/session").await.json()["member_id"])
        )
    };
    member
        .delete(&sessions_of(&owner).await)
        .await
        .fails_with(403, "owners-only");
    owner.delete(&sessions_of(&member).await).await.is(204);
    member.get("/v1/session").await.is(401);

    let elsewhere = world.owner().await;
    owner.delete(&sessions_of(&owner).await).await.is(204);
    elsewhere.get("/v1/session").await.is(401);
}
