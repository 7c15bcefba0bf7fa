//! Two people at one draft, template or client. The second is told, keeps what they typed and overwrites nothing.

use serde_json::json;

use crate::world::{CLIENT, Caller, OWNER, Reply, SETTINGS_FORM, World, ask, but, text};

const COLLEAGUE: &str = "colleague@firm.test";

async fn two_people(world: &World) -> (Caller, Caller) {
    world.add_user("Test Firm", COLLEAGUE).await;
    (world.owner().await, world.sign_in(COLLEAGUE).await)
}

/// The value of a page's hidden field.
fn hidden(page: &Reply, name: &str) -> String {
    let page = page.text();
    let rest = page
        .split(&format!("name=\"{name}\" value=\""))
        .nth(1)
        .unwrap_or_default();
    rest.split('"').next().unwrap().to_owned()
}

/// Sends a page's form for a draft or a template, with this title.
async fn save(who: &Caller, to: &str, page: &Reply, title: &str) -> Reply {
    let id = hidden(page, "id");
    let version = hidden(page, "version");
    let mut fields = vec![
        ("name", "A name"),
        ("title", title),
        ("document_title", "Passport"),
        ("document_description", ""),
        ("document_need", "required"),
    ];
    if !id.is_empty() {
        fields.extend([("id", id.as_str()), ("version", version.as_str())]);
    }
    who.submit(to, &fields).await
}

#[track_caller]
fn assert_says(page: &Reply, all: &[&str]) {
    for words in all {
        assert!(
            page.text().contains(words),
            "{words} is not in {}",
            page.text()
        );
    }
}

async fn new_draft(who: &Caller) -> String {
    text(
        &who.post("/v1/drafts", ask(&["Passport"]))
            .await
            .is(201)
            .json()["id"],
    )
}

async fn new_template(who: &Caller) -> String {
    let template = json!({ "name": "Books", "documents": [{ "title": "Passport" }] });
    text(&who.post("/v1/templates", template).await.is(201).json()["id"])
}

#[tokio::test]
async fn the_second_save_of_a_draft_or_template_is_turned_back_and_can_then_be_made() {
    let world = World::new().await;
    let (first, second) = two_people(&world).await;
    let editors = [
        ("/drafts", format!("/drafts/{}", new_draft(&second).await)),
        (
            "/templates",
            format!("/templates/edit?template={}", new_template(&second).await),
        ),
    ];
    for (to, editor) in editors {
        let opened = second.get(&editor).await.is(200);
        save(&first, to, &opened, "The first title").await.is(303);
        save(&first, to, &opened, "The first title").await.is(303);

        let turned_back = save(&second, to, &opened, "The second title").await.is(409);
        assert_says(
            &turned_back,
            &[OWNER, "The first title", "value=\"The second title\""],
        );
        assert_says(&first.get(&editor).await, &["value=\"The first title\""]);
        save(&second, to, &turned_back, "The second title")
            .await
            .is(303);
        assert_says(&first.get(&editor).await, &["value=\"The second title\""]);
    }
}

#[tokio::test]
async fn what_was_typed_outlives_a_draft_or_template_that_a_colleague_has_removed() {
    let world = World::new().await;
    let (first, second) = two_people(&world).await;
    let draft = new_draft(&second).await;
    let template = new_template(&second).await;
    let cases = [
        (
            "/drafts",
            format!("/drafts/{draft}"),
            format!("/v1/drafts/{draft}"),
            "discarded",
        ),
        (
            "/templates",
            format!("/templates/edit?template={template}"),
            format!("/v1/templates/{template}"),
            "deleted",
        ),
    ];
    for (to, editor, record, did) in cases {
        let opened = second.get(&editor).await.is(200);
        first.delete(&record).await.is(204);
        let turned_back = save(&second, to, &opened, "Kept").await.is(409);
        assert_says(
            &turned_back,
            &[&format!("{OWNER} {did} it"), "value=\"Kept\""],
        );
        save(&second, to, &turned_back, "Kept").await.is(303);
        assert_says(&second.get(&format!("/v1{to}")).await, &["Kept"]);
    }
}

#[tokio::test]
async fn a_preview_sends_nothing_once_a_colleague_has_changed_sent_or_discarded_the_draft() {
    let world = World::new().await;
    let (first, second) = two_people(&world).await;
    let preview =
        async |who: &Caller, id: &str| who.get(&format!("/drafts/{id}/preview")).await.is(200);
    let send = async |who: &Caller, id: &str, page: &Reply| {
        who.submit(
            &format!("/drafts/{id}/send"),
            &[("digest", &hidden(page, "digest"))],
        )
        .await
    };
    let id = new_draft(&second).await;
    let seen = preview(&second, &id).await;
    first
        .put(&format!("/v1/drafts/{id}"), ask(&["Payslip"]))
        .await
        .is(200);
    assert_says(
        &send(&second, &id, &seen).await.is(409),
        &["Nothing was sent", &format!("{OWNER} last saved it")],
    );

    let own = preview(&first, &id).await;
    send(&first, &id, &own).await.is(303);
    send(&first, &id, &own).await.is(303);
    assert_says(
        &send(&second, &id, &seen).await.is(409),
        &[&format!("{OWNER} sent it")],
    );

    let id = new_draft(&second).await;
    let seen = preview(&second, &id).await;
    first.delete(&format!("/v1/drafts/{id}")).await.is(204);
    assert_says(
        &send(&second, &id, &seen).await.is(409),
        &[&format!("{OWNER} discarded it")],
    );
    world.settle().await;
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn a_call_that_names_a_version_is_held_to_it_and_one_that_names_none_is_not() {
    let world = World::new().await;
    let (first, second) = two_people(&world).await;
    let template = json!({ "name": "Books", "documents": [{ "title": "Passport" }] });
    for (list, body) in [
        ("/v1/drafts", ask(&["Passport"])),
        ("/v1/templates", template),
    ] {
        let made = second.post(list, body.clone()).await.is(201).json();
        let record = format!("{list}/{}", text(&made["id"]));
        let as_seen = format!("{record}?version={}", text(&made["version"]));
        let titled = |title| but(body.clone(), json!({ "title": title }));

        let (one, other) = tokio::join!(
            first.put(&as_seen, titled("One")),
            second.put(&as_seen, titled("Other"))
        );
        assert_eq!(
            [one.status.min(other.status), one.status.max(other.status)],
            [200, 409]
        );
        second.delete(&as_seen).await.fails_with(409, "stale");
        let saved = second
            .put(&record, titled("Whatever is there"))
            .await
            .is(200)
            .json();
        second
            .delete(&format!("{record}?version={}", text(&saved["version"])))
            .await
            .is(204);
    }
}

#[tokio::test]
async fn a_stale_form_does_not_put_back_a_clients_old_address() {
    let world = World::new().await;
    let (first, second) = two_people(&world).await;
    let client = first
        .post("/v1/clients", json!({ "email": "wrong@example.test" }))
        .await
        .is(201)
        .json();
    let path = format!("/clients/{}", text(&client["id"]));
    let opened = second.get(&path).await.is(200);
    let as_seen = format!("/v1{path}?version={}", text(&client["version"]));
    first
        .put(&as_seen, json!({ "email": CLIENT }))
        .await
        .is(200);
    second
        .put(&as_seen, json!({ "name": "Other" }))
        .await
        .fails_with(409, "stale");

    let name = async |page: &Reply, email: &str| {
        second
            .submit(
                &path,
                &[
                    ("version", &hidden(page, "version")),
                    ("name", "Typed Name"),
                    ("email", email),
                ],
            )
            .await
    };
    let turned_back = name(&opened, "wrong@example.test").await.is(409);
    assert_says(
        &turned_back,
        &[
            &format!("{OWNER} last saved it"),
            &format!("<dd>{CLIENT}</dd>"),
            "value=\"Typed Name\"",
        ],
    );
    assert_eq!(
        first.get(&format!("/v1{path}")).await.json()["email"],
        CLIENT
    );
    let mistyped = name(&turned_back, "no address").await.is(422);
    assert_says(&mistyped, &["value=\"Typed Name\""]);
    name(&mistyped, CLIENT).await.is(303);
}

#[tokio::test]
async fn a_stale_settings_page_does_not_switch_off_what_was_switched_on_since() {
    let world = World::new().await;
    let owner = world.owner().await;
    let save = async |page: &Reply| {
        let version = hidden(page, "version");
        owner
            .submit(
                "/settings",
                &[&SETTINGS_FORM[..], &[("version", &version)]].concat(),
            )
            .await
    };
    let stale = owner.get("/settings").await;
    owner
        .put("/v1/settings", json!({ "require_code": true }))
        .await
        .is(200);

    let turned_back = save(&stale).await.is(409);
    assert_says(
        &turned_back,
        &[
            "You last saved it",
            "A code for each client</strong>",
            "Renamed Firm",
        ],
    );
    assert_eq!(owner.get("/v1/settings").await.json()["require_code"], true);
    for _ in 0..2 {
        save(&turned_back).await.is(303);
    }
}

#[tokio::test]
async fn a_stale_page_does_not_widen_a_key_that_was_narrowed_since() {
    let world = World::new().await;
    let owner = world.owner().await;
    let id = text(
        &owner
            .post("/v1/keys", json!({ "name": "Assistant" }))
            .await
            .is(201)
            .json()["id"],
    );
    let address = format!("/keys/{id}");
    let save = async |page: &Reply, preset| {
        let version = hidden(page, "version");
        owner
            .submit(
                &address,
                &[
                    ("action", "controls"),
                    ("preset", preset),
                    ("version", &version),
                ],
            )
            .await
    };
    let both_saw = owner.get(&address).await;
    save(&both_saw, "read_only").await.is(303);
    let narrowed = owner.get("/v1/keys").await.json();

    let turned_back = save(&both_saw, "guided").await.is(409);
    assert_says(&turned_back, &["You last changed it", "<dd>Off</dd>"]);
    assert_eq!(owner.get("/v1/keys").await.json(), narrowed);
    save(&turned_back, "guided").await.is(303);
}
