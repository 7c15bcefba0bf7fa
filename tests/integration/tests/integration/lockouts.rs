//! Guessing at a password or a code is bounded, and shuts out nobody but the guesser.

use serde_json::json;

use crate::world::{CLIENT, Caller, MINUTE, OWNER, PASSWORD, Reply, Sent, World};

async fn sign_in(browser: &Caller, email: &str, password: &str) -> Reply {
    browser
        .post(
            "/v1/session",
            json!({ "email": email, "password": password }),
        )
        .await
}

/// A browser that has kept the answer's cookies, but not its session.
fn signed_out_after(world: &World, reply: &Reply) -> Caller {
    let set = reply
        .headers
        .get_all("set-cookie")
        .iter()
        .map(|set| set.to_str().unwrap());
    let kept: Vec<_> = set
        .filter_map(|set| set.split(';').next())
        .filter(|set| !set.contains("session"))
        .collect();
    world.nobody().with("cookie", kept.join("; "))
}

async fn use_up_guesses(browser: &Caller) {
    for _ in 0..10 {
        sign_in(browser, OWNER, "a wrong guess").await.is(401);
    }
    sign_in(browser, OWNER, PASSWORD)
        .await
        .fails_with(429, "rate-limited");
}

#[tokio::test]
async fn a_strangers_guesses_stop_neither_a_known_browser_nor_a_change_of_password() {
    let world = World::new().await;
    world.add_user("Test Firm", "member@firm.test").await;
    let known = signed_out_after(&world, &sign_in(&world.nobody(), OWNER, PASSWORD).await);
    let colleagues = signed_out_after(
        &world,
        &sign_in(&world.nobody(), "member@firm.test", PASSWORD).await,
    );
    let signed_in = world.owner().await;

    use_up_guesses(&world.nobody()).await;
    sign_in(&known, OWNER, PASSWORD).await.is(200);
    sign_in(&colleagues, OWNER, PASSWORD).await.is(429);
    use_up_guesses(&known).await;
    let change = [
        ("current_password", PASSWORD),
        ("new_password", "a new password"),
    ];
    signed_in
        .submit("/settings/password", &change)
        .await
        .is(303);
}

#[tokio::test]
async fn on_a_new_browser_the_reset_link_gets_past_a_strangers_guesses_and_resets() {
    let world = World::new().await;
    let anyone = world.nobody();
    use_up_guesses(&anyone).await;
    for _ in 0..3 {
        anyone.submit("/reset", &[("email", OWNER)]).await.is(303);
    }
    world.settle().await;

    let turned_back = anyone
        .submit("/sign-in", &[("email", OWNER), ("password", PASSWORD)])
        .await
        .is(429);
    assert!(
        turned_back
            .text()
            .contains("a browser that you have signed in with before")
    );
    assert!(
        anyone
            .submit("/reset", &[("email", OWNER)])
            .await
            .is(429)
            .text()
            .contains("the latest")
    );
    let mail = world.outbox.last_to(OWNER).text;
    let link = mail
        .lines()
        .find(|line| line.starts_with("https:"))
        .unwrap();
    let known = signed_out_after(
        &world,
        &anyone.submit(link, &[("password", PASSWORD)]).await.is(303),
    );
    use_up_guesses(&anyone).await;
    sign_in(&known, OWNER, PASSWORD).await.is(200);
}

async fn behind_a_code(world: &World) -> Sent<'_> {
    world
        .owner()
        .await
        .put("/v1/settings", json!({ "require_code": true }))
        .await
        .is(200);
    world.send(&["Passport"]).await
}

async fn ask_for_code(world: &World, sent: &Sent<'_>) -> Reply {
    let reply = sent
        .client
        .submit(&sent.link, &[("action", "mail_code")])
        .await;
    world.settle().await;
    reply
}

fn latest_code(world: &World) -> String {
    world
        .outbox
        .last_to(CLIENT)
        .text
        .lines()
        .last()
        .unwrap()
        .to_owned()
}

async fn enter(sent: &Sent<'_>, code: &str) -> Reply {
    sent.client
        .submit(&sent.link, &[("action", "enter_code"), ("code", code)])
        .await
}

fn wrong_codes(right: &str) -> impl Iterator<Item = String> {
    (0..)
        .map(|guess| format!("{guess:06}"))
        .filter(move |guess| guess != right)
}

#[tokio::test]
async fn reloading_the_page_of_a_wrong_code_costs_nothing() {
    let world = World::new().await;
    let sent = behind_a_code(&world).await;
    ask_for_code(&world, &sent).await.is(303);
    let code = latest_code(&world);
    let wrong = wrong_codes(&code).next().unwrap();
    for _ in 0..15 {
        assert!(
            enter(&sent, &wrong)
                .await
                .is(403)
                .text()
                .contains("wrong or has expired")
        );
    }
    enter(&sent, &code).await.is(303);
}

#[tokio::test]
async fn after_ten_wrong_codes_no_short_one_works_and_a_long_one_is_mailed() {
    let world = World::new().await;
    let sent = behind_a_code(&world).await;
    while ask_for_code(&world, &sent).await.status == 303 {
        world.pass(MINUTE).await;
    }
    let short = latest_code(&world);
    let guesses: Vec<_> = wrong_codes(&short).take(14).collect();
    let answers = futures::future::join_all(guesses.iter().map(|guess| enter(&sent, guess))).await;
    assert_eq!(
        answers
            .iter()
            .filter(|answer| answer.text().contains("wrong or has expired"))
            .count(),
        10
    );
    for _ in 0..2 {
        assert!(
            enter(&sent, &short)
                .await
                .is(403)
                .text()
                .contains("Too many attempts")
        );
    }

    ask_for_code(&world, &sent).await.is(303);
    let long = latest_code(&world);
    assert_eq!(long.len(), 12);
    enter(&sent, &long).await.is(303);
}

#[tokio::test]
async fn whenever_no_more_codes_are_mailed_the_latest_still_works() {
    let world = World::new().await;
    let sent = behind_a_code(&world).await;
    while ask_for_code(&world, &sent).await.status == 303 {
        world.pass(MINUTE).await;
    }
    world.pass(MINUTE * 16).await;
    while ask_for_code(&world, &sent).await.status == 303 {
        world.pass(MINUTE).await;
    }
    // It is a minute old already.
    world.pass(MINUTE * 13).await;
    enter(&sent, &latest_code(&world)).await.is(303);
}
