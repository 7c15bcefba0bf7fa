use serde_json::json;

use super::{Holder, by_code, codes_on, give_password, in_session, security};
use crate::world::{
    BASE, Caller, Device, HOUR, MINUTE, OWNER, Options, PASSWORD, Reply, World, attribute,
};

async fn by_passkey(visitor: &Caller) -> Reply {
    visitor.submit("/sign-in/passkey", &[]).await
}

async fn with_code(world: &World, code: &str) -> Reply {
    let answer = by_code(give_password(&world.nobody(), OWNER).await, code);
    give_password(&world.nobody().with("sheaf-passkey", answer), OWNER).await
}

/// The answer that a device gives to the sign-in page's own prompt.
async fn unprompted_answer(world: &World, device: &Device) -> String {
    let asked = world.nobody().with("sheaf-passkey", "{}");
    device.answer(give_password(&asked, OWNER).await)
}

#[tokio::test]
async fn a_passkey_signs_in_once_for_each_touch_and_a_password_alone_does_not() {
    let world = World::new().await;
    let holder = Holder::new(&world, OWNER).await;
    let asked = give_password(&world.nobody(), OWNER).await;
    assert!(!asked.headers.contains_key("set-cookie"));
    let answering = world
        .nobody()
        .with("sheaf-passkey", holder.device.answer(asked));
    in_session(&world, give_password(&answering, OWNER).await.is(200))
        .get("/v1/session")
        .await
        .is(200);
    give_password(&answering, OWNER).await.is(403);

    let alone = world.nobody().with(
        "sheaf-passkey",
        unprompted_answer(&world, &holder.device).await,
    );
    in_session(&world, by_passkey(&alone).await.is(303))
        .get("/v1/session")
        .await
        .is(200);
    by_passkey(&alone).await.is(403);

    let prompt = world
        .nobody()
        .submit("/sign-in", &[("email", OWNER), ("password", PASSWORD)])
        .await
        .is(403);
    assert!(!prompt.text().contains("horse"));
}

#[tokio::test]
async fn a_mailbox_resets_the_password_but_does_not_get_past_the_passkey() {
    let world = World::new().await;
    Holder::new(&world, OWNER).await;
    world.settle().await;
    assert!(
        world
            .outbox
            .last_to(OWNER)
            .subject
            .contains("passkey was added")
    );
    world.nobody().submit("/reset", &[("email", OWNER)]).await;
    world.settle().await;
    let mail = world.outbox.last_to(OWNER).text;
    let link = mail.lines().find(|line| line.starts_with(BASE)).unwrap();
    let reset = world
        .nobody()
        .submit(link, &[("password", "the thief's own words")])
        .await
        .is(303);
    assert!(!reset.headers.contains_key("set-cookie"));
    let signing_in = json!({ "email": OWNER, "password": "the thief's own words" });
    world
        .nobody()
        .post("/v1/session", signing_in)
        .await
        .fails_with(403, "passkey-required");
}

#[tokio::test]
async fn a_recovery_code_works_once_however_it_is_typed_and_is_good_for_one_new_passkey() {
    let world = World::new().await;
    let holder = Holder::new(&world, OWNER).await;
    assert!(
        !world
            .stored_text()
            .contains(&holder.codes[0].replace('-', ""))
    );
    let without_password = by_code(
        give_password(&world.nobody().with("sheaf-passkey", "{}"), OWNER).await,
        &holder.codes[0],
    );
    by_passkey(&world.nobody().with("sheaf-passkey", without_password))
        .await
        .is(403);
    with_code(&world, "AAAA-AAAA-AAAA-AAAA").await.is(403);
    with_code(&world, "").await.is(403);

    world.pass(MINUTE).await;
    let typed = format!(
        " {} ",
        holder.codes[0]
            .to_lowercase()
            .replace('-', " ")
            .replace('0', "o")
            .replace('1', "l")
    );
    let recovered = in_session(&world, with_code(&world, &typed).await.is(200));
    with_code(&world, &holder.codes[0]).await.is(403);
    world.settle().await;
    assert!(
        world
            .outbox
            .last_to(OWNER)
            .subject
            .contains("recovery codes was used")
    );

    let mut phone = Device::new("new phone");
    phone
        .create(&recovered, security(&recovered, "begin_passkey").await)
        .await
        .is(303);
    security(&recovered, "begin_passkey").await.is(403);
    let fresh = codes_on(
        phone
            .confirm(&recovered, async |member| {
                security(member, "replace_codes").await
            })
            .await,
    );
    with_code(&world, &holder.codes[1]).await.is(403);
    with_code(&world, &fresh[0]).await.is(200);

    let lost = holder.first_passkey().await;
    let removing = async |member: &Caller| {
        member
            .submit(
                "/settings/security",
                &[("action", "remove_passkey"), ("id", &lost)],
            )
            .await
    };
    phone.confirm(&recovered, removing).await.is(303);
    let thief = world.nobody().with(
        "sheaf-passkey",
        unprompted_answer(&world, &holder.device).await,
    );
    by_passkey(&thief).await.is(403);
}

#[tokio::test]
async fn a_password_that_was_given_counts_for_ten_minutes_and_only_while_it_is_the_password() {
    let world = World::new().await;
    let holder = Holder::new(&world, OWNER).await;
    let answering = async |asked, code: &str| {
        give_password(
            &world.nobody().with("sheaf-passkey", by_code(asked, code)),
            OWNER,
        )
        .await
    };
    let asked = give_password(&world.nobody(), OWNER).await;
    world.pass(MINUTE * 6).await;
    let asked_again = answering(asked, "a wrong code").await;
    world.pass(MINUTE * 6).await;
    answering(asked_again, &holder.codes[0]).await.is(403);

    let asked = give_password(&world.nobody(), OWNER).await;
    let change = [
        ("current_password", PASSWORD),
        ("new_password", "some other long words"),
    ];
    holder
        .caller
        .submit("/settings/password", &change)
        .await
        .is(303);
    answering(asked, &holder.codes[0]).await.is(403);
}

#[tokio::test]
async fn a_code_that_is_given_for_a_passkey_is_spent_only_when_one_is_made() {
    let world = World::new().await;
    let Holder { caller, codes, .. } = Holder::new(&world, OWNER).await;
    let begin = async || {
        let answer = by_code(security(&caller, "begin_passkey").await, &codes[0]);
        security(&caller.with("sheaf-passkey", answer), "begin_passkey").await
    };
    let abandoned = begin().await.is(200);
    Device::new("second")
        .create(&caller, begin().await)
        .await
        .is(303);
    Device::new("third")
        .create(&caller, abandoned)
        .await
        .is(422);
    begin().await.is(403);
}

#[tokio::test]
async fn a_first_passkey_needs_a_recent_sign_in_and_a_second_needs_the_first() {
    let world = World::new().await;
    let stolen = world.owner().await;
    world.pass(HOUR).await;
    assert!(
        security(&stolen, "begin_passkey")
            .await
            .is(303)
            .header("location")
            .contains("/sign-in")
    );

    let rival = world.owner().await;
    let begun_before = security(&rival, "begin_passkey").await;
    let holder = Holder::new(&world, OWNER).await;
    Device::new("rival")
        .create(&rival, begun_before)
        .await
        .is(422);
    security(&rival, "begin_passkey")
        .await
        .fails_with(403, "passkey-required");

    let mut careless = Device::new("no PIN");
    careless.verifies_user = false;
    let begin = async || {
        holder
            .confirm(async |member| security(member, "begin_passkey").await)
            .await
    };
    careless.create(&holder.caller, begin().await).await.is(422);
    Device::new("second")
        .create(&holder.caller, begin().await)
        .await
        .is(303);
    assert_eq!(holder.audited("passkey.added").await.len(), 2);
}

#[tokio::test]
async fn a_new_host_name_leaves_the_guard_up_and_a_recovery_code_as_the_way_in() {
    let old = World::new().await;
    let holder = Holder::new(&old, OWNER).await;
    let copy = tempfile::tempdir().unwrap();
    old.back_up(&copy.path().join("data"));
    let moved_to = |public_url| {
        World::empty(Options {
            from: Some(copy.path().join("data")),
            start: "2027-01-04T11:00:00Z",
            public_url,
            ..Options::default()
        })
    };

    let world = moved_to("https://new.test/live");
    let asked = give_password(&world.nobody(), OWNER).await.is(403).json();
    assert!(asked["passkey"]["options"].is_null());
    assert!(asked["detail"].to_string().contains("made for sheaf.test"));
    let member = in_session(&world, with_code(&world, &holder.codes[0]).await.is(200));
    let mut device = Device::new("after the move");
    device.origin = "https://new.test";
    device
        .create(&member, security(&member, "begin_passkey").await)
        .await
        .is(303);
    device
        .confirm(&member, async |member| member.get("/v1/export").await)
        .await
        .is(200);

    let world = moved_to("https://192.0.2.1/live");
    let member = in_session(&world, with_code(&world, &holder.codes[0]).await.is(200));
    member.get("/v1/export").await.is(403);
    assert!(
        security(&member, "begin_passkey")
            .await
            .is(422)
            .text()
            .contains("do not work at this address")
    );
    world.app.reset_passkeys(OWNER).await.unwrap();
    world.owner().await.get("/v1/export").await.is(200);
}

#[tokio::test]
async fn the_operators_reset_leaves_one_new_code_as_the_only_way_in() {
    let world = World::new().await;
    let holder = Holder::new(&world, OWNER).await;
    world.pass(MINUTE).await;
    assert!(world.app.reset_passkeys("nobody@firm.test").await.is_err());
    world.add_user("Test Firm", "none@firm.test").await;
    assert!(world.app.reset_passkeys("none@firm.test").await.is_err());
    let code = world.app.reset_passkeys(" Owner@Firm.test ").await.unwrap();
    holder.caller.get("/v1/session").await.is(401);
    let lost = world.nobody().with(
        "sheaf-passkey",
        unprompted_answer(&world, &holder.device).await,
    );
    by_passkey(&lost).await.is(403);
    world.settle().await;
    let mail = world.outbox.last_to(OWNER);
    assert!(mail.subject.contains("were reset") && !mail.text.contains(&code));

    // A password, which the mailbox can set, is still not enough.
    give_password(&world.nobody(), OWNER).await.is(403);
    with_code(&world, &holder.codes[0]).await.is(403);
    with_code(&world, &code).await.is(200);
    let caller = in_session(&world, with_code(&world, &code).await.is(200));
    caller.get("/v1/export").await.is(403);
    let mut device = Device::new("new phone");
    let begun = security(&caller, "begin_passkey").await;
    let codes = codes_on(device.create(&caller, begun).await);
    assert_eq!(codes.len(), 10);
    with_code(&world, &code).await.is(403);
    let holder = Holder {
        caller,
        device,
        codes,
    };
    assert_eq!(holder.audited("passkey.reset").await.len(), 1);
}

#[tokio::test]
async fn a_member_sees_their_own_sessions_and_can_end_one() {
    let world = World::new().await;
    let iphone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Mobile/15E148 Safari/604.1";
    let phone = in_session(
        &world,
        give_password(&world.nobody().with("user-agent", iphone), OWNER).await,
    );
    world.owner().await.delete("/v1/session").await.is(204);
    let (desk, stranger) = (world.owner().await, world.stranger().await);
    let page = desk.get("/settings/security").await.text();
    assert_eq!(page.matches("Signed in ").count(), 2);
    assert!(page.contains("Safari on iPhone"));

    let ending = [
        ("action", "end_session"),
        ("id", &*attribute(&page, r#"name="id" value="#)),
    ];
    stranger.submit("/settings/security", &ending).await.is(303);
    phone.get("/v1/session").await.is(200);
    desk.submit("/settings/security", &ending).await.is(303);
    phone.get("/v1/session").await.is(401);
    assert!(
        !desk
            .get("/settings/security")
            .await
            .is(200)
            .text()
            .contains("iPhone")
    );
}
