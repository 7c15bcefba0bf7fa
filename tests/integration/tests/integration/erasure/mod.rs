//! Erasing, retention, and taking everything out.

mod export;
mod retention;

use serde_json::{Value, json};
use sheaf_app::ports::{Expect, ItemKey, Store, Transaction, Write};
use sheaf_domain::request::Delivery;

use crate::world::{CLIENT, DAY, HOUR, MINUTE, OWNER, SECOND, World, ask, but, text};

const GONE: &str = "gone@erased.test";

/// Gives the path of a client at [`GONE`], who has no requests.
async fn add_client(world: &World) -> String {
    let client = world
        .owner()
        .await
        .post("/v1/clients", json!({ "email": GONE }))
        .await
        .json();
    format!("/v1/clients/{}", text(&client["id"]))
}

async fn is_stored(world: &World, trace: &str) -> bool {
    world.store.sqlite.tidy(world.now()).await.unwrap();
    world.stored_text().contains(trace)
}

/// Removes a record behind Sheaf's back.
async fn lose(world: &World, partition: &str, sort: &str) {
    let workspace =
        world.owner().await.get("/v1/audit/checkpoint").await.json()["workspace"].clone();
    let key = ItemKey {
        partition: format!("w#{}#{partition}", text(&workspace)),
        sort: sort.to_owned(),
    };
    assert!(world.store.get(&key).await.unwrap().is_some(), "{key:?}");
    let loss = Transaction::new(vec![Write::Delete(key, Expect::Anything)]).unwrap();
    world.store.sqlite.commit(&loss).await.unwrap();
}

#[tokio::test]
async fn erasing_a_client_leaves_no_trace_in_the_database_files_and_spares_the_others() {
    let world = World::new().await;
    let owner = world.owner().await;
    let agent = world.agent().await;
    let to = json!({ "recipient": { "email": "r&d.gone@erased.test", "name": "Zebulon Quixote" } });
    let about_them = |title: &str| but(ask(&[title]), to.clone());
    let kept = world.send(&["Passport"]).await;
    let sent = world
        .send_json(but(
            about_them("P60"),
            json!({ "attachment_ids": [agent.attach("quixote.pdf", "JVBERi1B").await] }),
        ))
        .await;
    kept.upload_pdf(0).await;
    sent.refuse(&sent.upload_pdf(0).await, "Not Zebulon's")
        .await;
    agent
        .caller
        .post(
            &format!("/agent{}/replacement", sent.path),
            json!({ "message": "Chasing Zebulon" }),
        )
        .await
        .is(200);
    agent.follow_up(&sent.id, "Hello Zebulon").await;
    let own_form = json!({ "attachment_ids": [agent.attach("zebulon.pdf", "JVBERi1C").await] });
    let pending = agent.propose(but(about_them("Lease"), own_form)).await;
    agent
        .propose(but(
            ask(&["Lease"]),
            json!({ "recipient": { "email": "r&d.gona@erased.test" } }),
        ))
        .await;
    agent
        .submit(
            "batches",
            json!({ "shared": ask(&["P45"]), "requests": [but(to.clone(), json!({ "title": "Zebulon's divorce" })), { "recipient": { "email": CLIENT } }] }),
        )
        .await;
    let own_form = json!({ "attachment_ids": [agent.attach("zebulon.pdf", "JVBERi1D").await] });
    owner
        .post("/v1/drafts", but(about_them("P11D"), own_form))
        .await
        .is(201);
    owner
        .post(
            "/v1/drafts",
            but(
                ask(&["P11D"]),
                json!({ "message": "Ask r&d.gone@erased.test" }),
            ),
        )
        .await
        .is(201);

    owner
        .delete(&format!(
            "/v1/clients/{}",
            text(&sent.read().await["client_id"])
        ))
        .await
        .is(204);
    world.pass(HOUR).await;
    world.store.sqlite.tidy(world.now()).await.unwrap();

    let stored = world.stored_text().to_lowercase();
    for trace in ["r&d.gone@erased.test", "zebulon", "quixote"] {
        assert!(!stored.contains(trace), "{trace}");
    }
    assert_eq!(
        (
            world.files.list("uploads").await.len(),
            world.files.list("attachments").await.len()
        ),
        (1, 0)
    );
    sent.client.get(&sent.link).await.is(404);
    world.approve(&pending).await.is(409);
    assert_eq!(kept.statuses().await, ["pending"]);
    let trail = world.audited().await;
    assert!(
        ["client.erased", "request.erased", "file.refused"]
            .iter()
            .all(|kind| trail.iter().any(|event| event == kind))
    );
    assert!(!trail.contains(&"job.failed".to_owned()));
}

#[tokio::test]
async fn erasing_a_client_spares_a_spouse_or_a_member_at_the_same_address() {
    let world = World::new().await;
    let owner = world.owner().await;
    let agent = world.agent().await;
    let to = |email: &str, name: &str, title: &str| {
        but(
            ask(&[title]),
            json!({ "recipient": { "email": email, "name": name } }),
        )
    };
    owner
        .post("/v1/requests", to(CLIENT, "Stays", "P60"))
        .await
        .is(201);
    let stays = agent.propose(to(CLIENT, "Stays", "P45")).await;
    let goes = agent.propose(to(CLIENT, "Goes", "P45")).await;
    for name in ["Stays", "Goes"] {
        owner
            .post("/v1/drafts", to(CLIENT, name, "Lease"))
            .await
            .is(201);
    }

    for email in [CLIENT, OWNER] {
        let sent = owner
            .post("/v1/requests", to(email, "Goes", "P60"))
            .await
            .is(201)
            .json();
        owner
            .delete(&format!("/v1/clients/{}", text(&sent["client_id"])))
            .await
            .is(204);
    }
    world.pass(HOUR).await;
    assert_eq!(owner.all("/v1/drafts").await.len(), 1);
    world.approve(&goes).await.is(409);
    world.approve(&stays).await.is(200);
}

#[tokio::test]
async fn an_erased_address_goes_from_other_clients_copies_and_their_reminders_go_on() {
    let world = World::new().await;
    let client = add_client(&world).await;
    let copied = |role: &str| {
        but(
            ask(&["Passport"]),
            json!({ role: [GONE, "stays@example.test"] }),
        )
    };
    let with_cc = world.send_json(copied("cc")).await;
    let approval = world
        .agent()
        .await
        .propose(but(copied("bcc"), json!({ "title": "Approved" })))
        .await;
    world.approve(&approval).await.is(200);
    world.settle().await;
    let quoting = Delivery::Rejected {
        reason: format!("550 <{GONE}> is over quota"),
    };
    world.outbox.answer([quoting.clone(), quoting]);
    let bcc_only = json!({ "recipient": { "email": "third@example.test" }, "bcc": [GONE] });
    let failed = world
        .owner()
        .await
        .post("/v1/requests", but(ask(&["P60"]), bcc_only))
        .await
        .is(201)
        .json();
    world.settle().await;

    world.owner().await.delete(&client).await.is(204);
    world.pass(HOUR).await;

    assert!(!is_stored(&world, GONE).await);
    assert_eq!(with_cc.read().await["cc"], json!(["stays@example.test"]));
    let copy = format!("/v1/requests/{}/mails/2/decide", text(&failed["id"]));
    world
        .owner()
        .await
        .post(&copy, json!({ "send_again": true }))
        .await
        .is(409);
    world.pass(DAY * 2).await;
    assert_eq!(world.outbox.times(CLIENT, "Reminder").len(), 2);
}

#[tokio::test]
async fn a_batch_that_is_under_way_stops_copying_an_erased_client() {
    let world = World::new().await;
    let client = add_client(&world).await;
    let row = |row| json!({ "recipient": { "email": format!("row{row}@example.test") } });
    let shared = but(ask(&["P60"]), json!({ "cc": [GONE] }));
    let rows: Vec<Value> = (0..30).map(row).collect();
    let batch = world
        .agent()
        .await
        .submit("batches", json!({ "shared": shared, "requests": rows }))
        .await;
    world.owner().await.delete(&client).await.is(204);
    world.approve(&text(&batch["approval"]["id"])).await.is(200);
    world.pass(HOUR).await;

    assert!(!is_stored(&world, GONE).await);
    assert_eq!(world.outbox.to("row29@example.test").len(), 1);
}

#[tokio::test]
async fn an_address_is_found_whatever_stands_before_it() {
    let world = World::new().await;
    let client = add_client(&world).await;
    for before in ["\t", "\r", "\u{8}", "\n"] {
        let draft = but(
            ask(&["P60"]),
            json!({ "message": format!("Write to{before}{GONE}") }),
        );
        world.owner().await.post("/v1/drafts", draft).await.is(201);
    }
    world.owner().await.delete(&client).await.is(204);
    world.pass(HOUR).await;
    assert!(!is_stored(&world, GONE).await);
}

#[tokio::test]
async fn a_long_erasure_goes_in_turns_and_does_not_begin_again() {
    let world = World::new().await;
    let client = add_client(&world).await;
    let owner = world.owner().await;
    for _ in 0..210 {
        owner
            .post("/v1/drafts", json!({ "message": GONE }))
            .await
            .is(201);
    }
    let stays = owner
        .post("/v1/drafts", json!({ "message": "Another matter" }))
        .await
        .is(201)
        .json();
    owner.delete(&client).await.is(204);
    assert!(world.worker.sweep().await.unwrap() > 0);
    assert_eq!(owner.all("/v1/drafts").await.len(), 12);

    // Were it to read this draft again, it would fail.
    world
        .store
        .alter_last(&text(&stays["id"]), "\"saved_at\"", "\"unreadable\"")
        .await;
    world.outage(SECOND * 2).await;
    owner.get(&client).await.is(404);
    assert!(!is_stored(&world, GONE).await);
}

#[tokio::test]
async fn an_erasure_goes_on_past_a_record_that_is_not_there() {
    let world = World::new().await;
    let to_them = but(
        ask(&["Passport"]),
        json!({ "recipient": { "email": GONE } }),
    );
    let sent = world.send_json(to_them).await;
    sent.upload_pdf(0).await;
    let client = format!("/v1/clients/{}", text(&sent.read().await["client_id"]));
    let follow_up = world.agent().await.follow_up(&sent.id, "Any news?").await;
    lose(
        &world,
        &format!("approval#{}", text(&follow_up["approval"]["id"])),
        "approval",
    )
    .await;

    world.owner().await.delete(&client).await.is(204);
    world.pass(MINUTE).await;
    world.owner().await.get(&client).await.is(404);
    assert!(world.files.list("uploads").await.is_empty());
}

#[tokio::test]
async fn a_job_that_lacks_a_record_fails_in_sight_unless_its_subject_has_gone() {
    let world = World::new().await;
    let erased = world.send(&["Passport"]).await;
    erased.upload_pdf(0).await;
    world.owner().await.delete(&erased.path).await.is(204);
    world.pass(DAY * 3).await;
    assert!(!world.audited().await.contains(&"job.failed".to_owned()));

    let key = world.agent().await;
    world
        .owner()
        .await
        .delete(&format!("/v1/keys/{}", key.id))
        .await
        .is(204);
    lose(&world, "keys", &key.id).await;
    world.pass(DAY).await;
    assert!(world.audited().await.contains(&"job.failed".to_owned()));
}

#[tokio::test]
async fn erasure_finds_drafts_and_proposals_under_an_address_that_was_since_corrected() {
    let world = World::new().await;
    let owner = world.owner().await;
    let to_them = but(ask(&["Lease"]), json!({ "recipient": { "email": GONE } }));
    let sent = world.send_json(to_them.clone()).await;
    owner.post("/v1/drafts", to_them.clone()).await.is(201);
    let proposal = world.agent().await.propose(to_them).await;
    let moved = sent
        .act("address", json!({ "email": "moved@erased.test" }))
        .await
        .is(200)
        .json();

    owner
        .delete(&format!("/v1/clients/{}", text(&moved["client_id"])))
        .await;
    world.settle().await;
    assert_eq!(world.approval(&proposal).await["status"], "superseded");
    assert!(!is_stored(&world, "erased.test").await);
}
