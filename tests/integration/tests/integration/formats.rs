//! What a release has stored opens whole in every later one, and what a later one has stored is refused.

use std::{fs, path::Path};

use serde_json::{Value, json};
use sheaf_app::{
    audit,
    format::{self, FORMAT},
};
use sheaf_embedded::Sqlite;

use crate::{
    agents::connecting::Assistant,
    passkeys::{Holder, by_code, give_password},
    world::{CLIENT, DAY, Device, Options, PDF, World, ask, but, samples, text},
};

const HOLDER: &str = "holder@firm.test";

/// Whether `new` says all that `old` does. A later release may add fields.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old
            .iter()
            .all(|(name, old)| new.get(name).is_some_and(|new| keeps(new, old))),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn every_sample_record_opens_whole() {
    let records: Vec<_> = (1..=FORMAT).flat_map(samples::records).collect();
    assert!(!records.is_empty());
    for record in records {
        let reopened: Value = serde_json::from_str(&format::reopen(&record).unwrap()).unwrap();
        assert!(
            keeps(&reopened["value"], &samples::body(&record)["value"]),
            "{record:?} became {reopened}"
        );
    }
}

/// Records alone would not show that keys, links, passwords and digests are still derived the same way.
#[tokio::test]
async fn a_sample_data_folder_goes_on_where_it_left_off() {
    let present = samples::folder(FORMAT);
    if samples::is_recording() && !present.join("data").exists() {
        record_a_firm(&present).await;
    }
    for format in 1..=FORMAT {
        let folder = samples::folder(format);
        let held: Value =
            serde_json::from_slice(&fs::read(folder.join("held.json")).unwrap()).unwrap();
        let world = World::empty(Options {
            from: Some(folder.join("data")),
            start: "2027-01-04T11:00:00Z",
            ..Options::default()
        });
        let owner = world.owner().await;
        assert_eq!(owner.all("/v1/requests?search=client").await.len(), 1);
        let zip = owner
            .get(&format!("{}/archive", text(&held["request"])))
            .await
            .is(200);
        assert_eq!(zip.unzipped()["01 Passport/scan.pdf"], PDF);
        assert!(
            world
                .nobody()
                .get(&text(&held["link"]))
                .await
                .is(200)
                .text()
                .contains("Payslip")
        );
        world
            .nobody()
            .with("x-api-key", text(&held["key"]))
            .get("/agent/v1/requests")
            .await
            .is(200);
        if format >= 2 {
            passkeys_and_connections_go_on(&world, &held).await;
        }

        world.approve(&text(&held["approval"])).await.is(200);
        world.outage(DAY * 2).await;
        assert!(
            world
                .outbox
                .last_to("proposed@example.test")
                .text
                .contains("P60")
        );
        assert!(world.outbox.last_to(CLIENT).subject.starts_with("Reminder"));
        let export = world.owner().await.get("/v1/audit/export").await.is(200);
        audit::verify(
            &export.body[..],
            Some(&serde_json::from_value(held["checkpoint"].clone()).unwrap()),
        )
        .unwrap();
    }
}

async fn passkeys_and_connections_go_on(world: &World, held: &Value) {
    let asked = async || give_password(&world.nobody(), HOLDER).await;
    for answer in [
        Device::new(HOLDER).answer(asked().await),
        by_code(asked().await, &text(&held["recovery_code"])),
    ] {
        give_password(&world.nobody().with("sheaf-passkey", answer), HOLDER)
            .await
            .is(200);
    }
    let assistant = Assistant {
        world,
        id: text(&held["client_id"]),
    };
    assistant.refresh(&held["tokens"]).await.is(200);
}

async fn record_a_firm(folder: &Path) {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let owner = world.owner().await;
    sent.accept(&sent.upload_pdf(0).await).await;
    let key = owner
        .post("/v1/keys", json!({ "name": "Kept" }))
        .await
        .is(201)
        .json();
    let proposed = but(
        ask(&["P60"]),
        json!({ "recipient": { "email": "proposed@example.test" } }),
    );
    let approval = world.agent().await.propose(proposed).await;
    world.add_user("Test Firm", HOLDER).await;
    let codes = Holder::new(&world, HOLDER).await.codes;
    let assistant = Assistant::new(&world).await;
    let tokens = assistant.connect().await;
    let checkpoint = owner.get("/v1/audit/checkpoint").await.is(200).json();
    world.back_up(&folder.join("data"));
    let held = json!({
        "request": sent.path, "link": sent.link, "key": key["key"], "approval": approval, "checkpoint": checkpoint,
        "recovery_code": codes[0], "client_id": assistant.id, "tokens": tokens,
    });
    fs::write(folder.join("held.json"), format!("{held:#}\n")).unwrap();
}

#[test]
fn a_newer_format_is_refused_with_what_to_do() {
    let mut record = samples::records(1).remove(0);
    record.body = record
        .body
        .replace(r#""format":1"#, &format!(r#""format":{}"#, FORMAT + 1));
    assert!(
        format::reopen(&record)
            .unwrap_err()
            .to_string()
            .ends_with("run a newer release")
    );

    const USER_VERSION_IN_HEADER: std::ops::Range<usize> = 60..64;
    let newer = tempfile::NamedTempFile::new().unwrap();
    let mut bytes = fs::read(samples::folder(1).join("data/sheaf.db")).unwrap();
    bytes[USER_VERSION_IN_HEADER].copy_from_slice(&(FORMAT + 1).to_be_bytes());
    fs::write(&newer, bytes).unwrap();
    assert!(
        Sqlite::open(newer.path())
            .err()
            .unwrap()
            .to_string()
            .ends_with("run a newer release")
    );
}
