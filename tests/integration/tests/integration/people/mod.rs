//! A request to several people.

mod erasing;
mod privacy;
mod proposing;

use serde_json::{Value, json};
use sheaf_app::mail::MailEvent;
use sheaf_domain::request::Undeliverable;

use crate::world::{CLIENT, DAY, MINUTE, Sent, World, ask, but, text};

pub const PARTNER: &str = "partner@example.test";
/// The documents' places in [`joint`].
const OWN: usize = 0;
const PARTNERS: usize = 1;
const SHARED: usize = 2;

pub fn joint() -> Value {
    but(
        ask(&[]),
        json!({
            "title": "Mortgage",
            "recipient": { "email": CLIENT, "name": "Ann Lee" },
            "people": [{ "email": PARTNER, "name": "Zebulon Quixote", "language": "de" }],
            "documents": [
                { "title": "Passport", "person": 0 },
                { "title": "Divorce decree", "person": 1 },
                { "title": "Gas bill" },
            ],
            "questions": [{ "key": "debts", "title": "Any debts?", "type": "text", "person": 1, "required": false }],
        }),
    )
}

async fn both(world: &World) -> (Sent<'_>, Sent<'_>) {
    let first = world.send_json(joint()).await;
    let second = first.through(PARTNER);
    (first, second)
}

fn reminders(world: &World) -> [usize; 2] {
    [
        world.outbox.times(CLIENT, "Reminder").len(),
        world.outbox.times(PARTNER, "Erinnerung").len(),
    ]
}

#[tokio::test]
async fn each_has_their_own_link_language_and_list() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    assert_ne!(first.link, second.link);
    let [own, partners] = [CLIENT, PARTNER].map(|to| world.outbox.last_to(to).text);
    assert!(own.contains("- Passport") && own.contains("- Gas bill (one of you is enough)"));
    assert!(
        partners.contains("Zebulon Quixote")
            && partners.contains("- Gas bill (eine Person genügt)")
    );
    assert!(!own.contains("Divorce") && !own.contains("debts") && !partners.contains("Passport"));
    assert!(second.page().await.contains(r#"lang="de""#));

    let owner = world.owner().await;
    for found in ["/v1/requests?search=quix", "/v1/clients?search=quix"] {
        assert_eq!(owner.all(found).await.len(), 1, "{found}");
    }
}

#[tokio::test]
async fn each_is_chased_only_for_what_they_owe() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    first.upload_pdf(OWN).await;
    world.pass(DAY * 3).await;
    assert_eq!(reminders(&world), [1, 1], "both owe the shared bill");
    assert!(!world.outbox.last_to(CLIENT).text.contains("Passport"));

    let bill = second.upload_pdf(SHARED).await;
    world.pass(DAY * 5).await;
    assert_eq!(reminders(&world), [1, 2]);
    assert!(first.page().await.contains("Nothing more to send"));

    first.refuse(&bill, "Too old").await;
    world.pass(MINUTE).await;
    for to in [CLIENT, PARTNER] {
        assert!(world.outbox.last_to(to).text.contains("Gas bill"), "{to}");
    }
}

#[tokio::test]
async fn a_refusal_of_ones_own_file_is_told_to_nobody_else() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    first
        .refuse(&second.upload_pdf(PARTNERS).await, "Unsigned")
        .await;
    world.pass(DAY * 3).await;
    assert_eq!(world.outbox.times(PARTNER, "Handlungsbedarf").len(), 1);
    assert!(
        world
            .outbox
            .to(CLIENT)
            .iter()
            .all(|mail| !mail.text.contains("Unsigned"))
    );
    assert!(!first.page().await.contains("Unsigned"));
}

#[tokio::test]
async fn a_stop_a_bounce_or_a_new_link_is_one_persons_alone() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    second.press(&[("action", "stop_reminders")]).await.is(303);
    world.pass(DAY * 3).await;
    assert_eq!(reminders(&world), [1, 0]);
    first
        .act("remind?person=1", json!({}))
        .await
        .fails_with(409, "reminders-stopped");
    second
        .press(&[("action", "resume_reminders")])
        .await
        .is(303);

    let bounce = MailEvent::Undeliverable {
        address: CLIENT.parse().unwrap(),
        cause: Undeliverable::Bounce,
    };
    world
        .worker
        .on_mail_event(world.outbox.last_to(CLIENT).tag, bounce)
        .await
        .unwrap();
    world.pass(DAY * 5).await;
    assert_eq!(reminders(&world), [1, 1]);

    first.act("replace-link?person=1", json!({})).await.is(200);
    second.client.get(&second.link).await.is(410);
    first.page().await;
    first.act("replace-link?person=2", json!({})).await.is(404);
}

#[tokio::test]
async fn correcting_one_address_leaves_the_other_link_alone() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    let request = first
        .act("address?person=1", json!({ "email": "new@example.test" }))
        .await
        .is(200)
        .json();
    assert_eq!(request["people"][1]["email"], "new@example.test");
    world.settle().await;
    second.client.get(&second.link).await.is(410);
    assert!(
        first
            .through("new@example.test")
            .page()
            .await
            .contains("Divorce decree")
    );
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
    first.page().await;
}

#[tokio::test]
async fn six_people_with_long_names_fit_and_a_seventh_does_not() {
    let world = World::new().await;
    let words = |number: u8| {
        (0..12)
            .map(|word| format!("n{number}w{word}"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let people: Vec<_> = (1..7)
        .map(|n| json!({ "email": format!("p{n}@example.test"), "name": words(n) }))
        .collect();
    let owner = world.owner().await;
    let seven = owner
        .post(
            "/v1/requests",
            but(ask(&["Deed"]), json!({ "people": people })),
        )
        .await;
    assert_eq!(seven.is(422).json()["errors"][0]["field"], "people");

    let copies: Vec<_> = (1..6).map(|n| format!("copy{n}@example.test")).collect();
    world
        .send_json(but(
            ask(&["Deed"]),
            json!({ "people": people[..5], "cc": copies }),
        ))
        .await;
    assert_eq!(world.outbox.to("p5@example.test").len(), 1);
    assert_eq!(owner.all("/v1/clients").await.len(), 6);
    assert_eq!(owner.all("/v1/clients?search=n5w11").await.len(), 1);
}

#[tokio::test]
async fn a_list_of_people_that_cannot_work_is_refused_with_the_field() {
    let world = World::new().await;
    let owner = world.owner().await;
    for (change, field) in [
        (
            json!({ "people": [{ "email": CLIENT }] }),
            "people[0].email",
        ),
        (json!({ "people": [{ "email": "" }] }), "people[0].email"),
        (json!({ "people": [] }), "questions[0].person"),
        (
            json!({ "questions": [], "documents": [{ "title": "Passport", "person": 0 }] }),
            "people[0].email",
        ),
    ] {
        let problem = owner
            .post("/v1/requests", but(joint(), change))
            .await
            .is(422)
            .json();
        assert_eq!(problem["errors"][0]["field"], field);
    }
}

#[tokio::test]
async fn a_couple_can_share_an_address_and_someone_can_be_asked_only_what_is_optional() {
    let world = World::new().await;
    let documents = json!([{ "title": "Passport", "person": 0 }, { "title": "Photo", "person": 1, "required": false }]);
    let change = json!({ "people": [{ "email": CLIENT, "name": "Bo Lee" }], "questions": [], "documents": documents });
    let request = world.send_json(but(joint(), change)).await.read().await;
    assert_ne!(
        request["people"][0]["client_id"],
        request["people"][1]["client_id"]
    );
    world.pass(DAY * 3).await;
    let to_bo: Vec<_> = world
        .outbox
        .to(CLIENT)
        .into_iter()
        .filter(|mail| mail.text.contains("Bo Lee"))
        .collect();
    assert_eq!(to_bo.len(), 1, "asked, and not chased");
    assert!(to_bo[0].text.contains("Photo (optional)"));
}

#[tokio::test]
async fn a_member_can_copy_a_link_and_the_trail_says_so() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    let copied = first.act("link?person=1", json!({})).await.is(200).json();
    assert_eq!(copied["url"], second.link);
    assert!(text(&copied["text"]).contains("Dokumente"));
    assert!(world.audited().await.contains(&"link.copied".to_owned()));
    let token = second.link.rsplit('/').next().unwrap();
    assert!(!world.stored_text().contains(token));

    world.pass(DAY * 120).await;
    let later = first.act("link", json!({})).await.is(200).json();
    first.client.get(&first.link).await.is(410);
    first.client.get(&text(&later["url"])).await.is(200);
}

#[tokio::test]
async fn a_link_that_has_been_used_is_not_handed_to_someone_else() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    second.answer("debts", "Some").await.is(200);
    let to_another = |person: u8| json!({ "email": format!("p{person}@example.test"), "person": person, "only_this_request": true });
    let refused = first.act("address", to_another(1)).await.is(409);
    assert_eq!(refused.json()["code"], "link-was-used");
    first.act("address", to_another(0)).await.is(200);
}

#[tokio::test]
async fn why_a_shared_file_was_refused_is_told_only_to_whoever_sent_it() {
    let world = World::new().await;
    let (first, second) = both(&world).await;
    let file = first.upload_pdf(SHARED).await;
    first.refuse(&file, "It shows arrears").await;
    world.pass(DAY * 8).await;
    assert!(
        first.page().await.contains("arrears")
            && world.outbox.last_to(CLIENT).text.contains("arrears")
    );
    let mail = world.outbox.last_to(PARTNER).text;
    assert!(mail.contains("Gas bill") && !mail.contains("arrears"));
    assert!(!second.page().await.contains("arrears"));
}

#[tokio::test]
async fn a_conversation_outlasts_the_answer_that_brought_its_item_in() {
    let world = World::new().await;
    let change = json!({
        "questions": [{ "key": "employed", "title": "Employed?", "type": "yes_no" }],
        "documents": [{ "title": "Payslips", "only_if": { "question": "employed", "is": true } }],
    });
    let sent = world.send_json(but(ask(&[]), change)).await;
    sent.answer("employed", true).await.is(200);
    let question = [
        ("action", "message"),
        ("item", &sent.documents[0]),
        ("text", "Which months?"),
    ];
    sent.press(&question).await.is(303);
    sent.answer("employed", false).await.is(200);
    assert!(sent.page().await.contains("Which months?"));
}

#[tokio::test]
async fn a_stale_page_does_not_overwrite_the_other_persons_answer() {
    let world = World::new().await;
    let change = json!({ "questions": [{ "key": "price", "title": "Price?", "type": "number" }] });
    let first = world.send_json(but(joint(), change)).await;
    let second = first.through(PARTNER);
    first.answer("price", 350).await.is(200);
    let question = first.question("price").await;
    let save = async |seen: &str| {
        let item = text(&question["id"]);
        second
            .press(&[
                ("action", "answer"),
                ("item", &item),
                ("value", "300"),
                ("seen", seen),
            ])
            .await;
        first.question("price").await["answer"].clone()
    };
    assert_eq!(save("").await, 350);
    let seen = text(&question["answered_at"]);
    assert!(second.page().await.contains(&seen));
    assert_eq!(save(&seen).await, 300);
}

#[tokio::test]
async fn that_is_everything_can_be_taken_back() {
    let world = World::new().await;
    let change = json!({ "documents": [{ "title": "Payslips", "covers": { "last_months": 3 } }] });
    let sent = world.send_json(but(ask(&[]), change)).await;
    sent.upload_pdf(0).await;
    for (action, is_owed) in [("all_sent", false), ("more_to_come", true)] {
        assert!(sent.page().await.contains(&format!("value=\"{action}\"")));
        sent.press(&[("action", action), ("document", &sent.documents[0])])
            .await
            .is(303);
        assert_eq!(sent.read().await["documents"][0]["owed"], is_owed);
    }
}

#[tokio::test]
async fn a_new_client_keeps_the_language_that_was_chosen_for_them() {
    let world = World::new().await;
    both(&world).await;
    let clients = world.owner().await.all("/v1/clients").await;
    let languages: Vec<_> = clients.iter().map(|it| it["language"].clone()).collect();
    assert_eq!(languages, [Value::Null, json!("de")]);
}
