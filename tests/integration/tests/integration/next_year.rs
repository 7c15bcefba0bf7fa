//! Asking again a year on, and changing a send that repeats.

use serde_json::{Value, json};

use crate::{
    people::{PARTNER, joint},
    world::{CLIENT, Caller, DAY, HOUR, Sent, World, but, text},
};

/// The value of the first field of this name.
fn field(page: &str, name: &str) -> String {
    let (_, after) = page
        .split_once(&format!("name=\"{name}\" value=\""))
        .expect(name);
    after.split('"').next().unwrap().to_owned()
}

async fn last_years(world: &World) -> Sent<'_> {
    let change = json!({
        "title": "Tax return 2025/26",
        "documents": [
            { "title": "P60 for 2026, account ending 2026", "person": 1, "required": false },
            { "title": "Statements", "covers": { "from": "2026-03-01", "to": "2027-02-28" } },
            { "title": "Divorce decree" },
            { "title": "Rental accounts", "only_if": { "question": "lets", "is": true } },
        ],
        "questions": [{ "key": "lets", "title": "Do you let a home?", "type": "yes_no" }],
    });
    let sent = world.send_json(but(joint(), change)).await;
    sent.through(PARTNER).upload_pdf(0).await;
    sent.upload_pdf(1).await;
    sent.answer("lets", false).await.is(200);
    sent.act(&format!("documents/{}/waive", sent.documents[2]), json!({}))
        .await
        .is(200);
    sent
}

#[tokio::test]
async fn each_client_is_asked_once_for_what_they_supplied_with_the_periods_moved_on() {
    let world = World::new().await;
    let old = last_years(&world).await;
    let empty = world.send(&["Passport"]).await;
    world.pass(DAY * 340).await;
    let owner = world.owner().await;
    let preview = owner
        .get(&format!(
            "/requests/again?request={}&request={}",
            old.id, empty.id
        ))
        .await
        .is(200)
        .text();
    assert!(
        preview.contains("Left out, since nothing came for it: Divorce decree.")
            && preview.contains("Nothing came for it,")
    );
    let (send, deadline) = (field(&preview, "send"), field(&preview, "deadline"));
    let press = async |deadline: &str| {
        owner
            .submit(
                "/requests/again",
                &[
                    ("request", &old.id),
                    ("send", &send),
                    ("deadline", deadline),
                ],
            )
            .await
            .text()
    };
    assert!(
        press("2028-05-05")
            .await
            .contains("This has changed since you saw it")
    );
    for _ in 0..2 {
        assert!(press(&deadline).await.contains("Sent 1 new request."));
    }

    let all = owner.all("/v1/requests").await;
    assert_eq!(all.len(), 3);
    let new = world.sent(&text(&all[0]["id"])).await.read().await;
    let of_each = |name: &str| -> Value {
        new["documents"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it[name].clone())
            .collect()
    };
    assert_eq!(new["title"], "Tax return 2026/27");
    assert_eq!(
        of_each("title"),
        json!([
            "P60 for 2027, account ending 2026",
            "Statements",
            "Rental accounts"
        ])
    );
    assert_eq!(
        of_each("status"),
        json!(["missing", "missing", "not_applicable"])
    );
    assert_eq!(of_each("person"), json!([1, null, null]));
    assert_eq!(
        of_each("covers")[1],
        json!({ "from": "2027-03-01", "to": "2028-02-29" })
    );
    assert_eq!(new["people"][1]["language"], "de");
    assert!(world.outbox.last_to(PARTNER).text.contains("P60 for 2027"));
}

async fn repeating(owner: &Caller, template: &Value, clients: &[&str]) -> String {
    let form = json!({ "template_id": template["id"], "client_ids": clients, "deadline": "2027-01-14", "repeat": "month" });
    let preview = owner
        .post("/v1/bulk/preview", form.clone())
        .await
        .is(200)
        .json();
    owner
        .post(
            "/v1/bulk",
            but(
                form,
                json!({ "id": preview["id"], "digest": preview["digest"] }),
            ),
        )
        .await;
    text(&preview["id"])
}

#[tokio::test]
async fn a_repeating_send_takes_other_clients_and_another_day_and_warns_of_a_second() {
    let world = World::new().await;
    let owner = world.owner().await;
    let mut clients = Vec::new();
    for email in [CLIENT, PARTNER] {
        clients.push(text(
            &owner
                .post("/v1/clients", json!({ "email": email }))
                .await
                .json()["id"],
        ));
    }
    let template = owner
        .post(
            "/v1/templates",
            json!({ "name": "Books", "documents": [{ "title": "Receipts" }] }),
        )
        .await
        .json();
    let id = repeating(&owner, &template, &[&clients[0]]).await;
    world.pass(HOUR).await;
    let template = text(&template["id"]);
    let second = [
        ("template", &*template),
        ("client", &clients[0]),
        ("deadline", "2027-02-01"),
        ("repeat", "month"),
        ("then", "preview"),
    ];
    assert!(
        owner
            .submit("/bulk/new", &second)
            .await
            .text()
            .contains("will also get the repeating send")
    );

    let seen = field(
        &owner
            .get(&format!("/bulk/repeating/{id}"))
            .await
            .is(200)
            .text(),
        "seen",
    );
    let save = async |next: &str, deadline: &str| {
        let form = [
            ("recurrence", &*id),
            ("seen", &seen),
            ("template", &template),
            ("client", &clients[1]),
            ("next", next),
            ("deadline", deadline),
            ("repeat", "month"),
            ("then", "save"),
        ];
        owner.submit("/bulk/new", &form).await
    };
    save("2027-01-04", "2027-01-20").await.is(422);
    save("2027-02-10", "2027-02-01").await.is(422);
    save("2027-02-10", "2027-02-15").await.is(303);
    assert!(
        save("2027-02-11", "2027-02-15")
            .await
            .text()
            .contains("a colleague has changed this")
    );

    world.pass(DAY * 70).await;
    let rows = world.owner().await.all("/v1/requests").await;
    let rounds: Vec<_> = rows
        .iter()
        .rev()
        .map(|it| [text(&it["recipient"]["email"]), text(&it["deadline"])])
        .collect();
    assert_eq!(
        rounds,
        [
            [CLIENT, "2027-01-14"],
            [PARTNER, "2027-02-15"],
            [PARTNER, "2027-03-15"]
        ]
    );
}
