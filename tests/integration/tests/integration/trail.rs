//! The sealed audit trail, and what `sheaf audit verify` makes of one that was tampered with.

use axum::http::Method;
use serde_json::{Value, json};
use sheaf_app::{
    audit::{Checkpoint, Flaw, verify},
    exports::ArchiveDelivery,
};
use sheaf_domain::request::Delivery;

use crate::world::{CLIENT, MINUTE, Options, World, ask, text};

async fn export(world: &World) -> Vec<String> {
    world
        .owner()
        .await
        .get("/v1/audit/export")
        .await
        .is(200)
        .text()
        .lines()
        .map(str::to_owned)
        .collect()
}

fn checked(lines: &[String], kept: Option<&Checkpoint>) -> Result<Checkpoint, Flaw> {
    verify(lines.join("\n").as_bytes(), kept)
}

#[tokio::test]
async fn it_holds_every_event_once_however_many_seal_it_at_a_time() {
    let world = World::new().await;
    let owner = world.owner().await;
    for _ in 0..40 {
        owner.post("/v1/requests", ask(&["Passport"])).await.is(201);
    }
    world.settle().await;
    futures::future::try_join_all((0..4).map(|_| world.worker.seal_trails()))
        .await
        .unwrap();

    let lines = export(&world).await;
    let ids = lines.iter().filter_map(|line| {
        serde_json::from_str::<Value>(line)
            .unwrap()
            .get("id")
            .cloned()
    });
    let listed: Vec<_> = owner
        .all("/v1/audit")
        .await
        .iter()
        .rev()
        .map(|event| event["id"].clone())
        .collect();
    assert_eq!(ids.collect::<Vec<_>>(), listed);
    assert_eq!(checked(&lines, None).unwrap().tip.seq, listed.len() as u64);
}

#[tokio::test]
async fn any_edit_deletion_reordering_or_cut_is_caught() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.refuse(&sent.upload_pdf(0).await, "Blurry").await;
    let lines = export(&world).await;
    let events = lines.len() - 1;
    for at in 0..events {
        let tampered = |tamper: &dyn Fn(&mut Vec<String>)| {
            let mut lines = lines.clone();
            tamper(&mut lines);
            checked(&lines, None).unwrap_err()
        };
        let edited = tampered(&|lines| lines[at] = lines[at].replace("2027-01-04", "2027-01-03"));
        assert!(
            matches!(edited, Flaw::Changed(line) if line == at + 1),
            "{edited}"
        );
        let is_last = at + 1 == events;
        for moved in [
            tampered(&|lines| drop(lines.remove(at))),
            tampered(&|lines| lines.swap(at, at + 1)),
        ] {
            assert!(
                matches!(
                    (&moved, is_last),
                    (Flaw::OutOfPlace { .. }, false) | (Flaw::Mismatched(_), true)
                ),
                "{moved}"
            );
        }
        assert!(matches!(
            tampered(&|lines| lines.truncate(at + 1)),
            Flaw::Unfinished
        ));
    }

    let last: Value = serde_json::from_str(&lines[events - 2]).unwrap();
    let mut forged: Value = serde_json::from_str(&lines[events]).unwrap();
    (forged["seq"], forged["hash"]) = (last["seq"].clone(), last["hash"].clone());
    assert!(matches!(
        checked(
            &[&lines[..events - 1], &[forged.to_string()]].concat(),
            None
        ),
        Err(Flaw::Forged)
    ));
}

#[tokio::test]
async fn a_kept_checkpoint_catches_an_older_another_or_a_rewritten_trail() {
    let world = World::new().await;
    let backup = tempfile::tempdir().unwrap();
    let older = export(&world).await;
    world.back_up(&backup.path().join("copy"));
    world.send(&["Passport"]).await;
    let kept = serde_json::from_value(
        world
            .owner()
            .await
            .get("/v1/audit/checkpoint")
            .await
            .is(200)
            .json(),
    )
    .unwrap();

    checked(&export(&world).await, Some(&kept)).unwrap();
    assert!(matches!(
        checked(&older, Some(&kept)),
        Err(Flaw::Shortened { .. })
    ));
    assert!(matches!(
        checked(&export(&World::new().await).await, Some(&kept)),
        Err(Flaw::Unrelated)
    ));
    let fork = World::empty(Options {
        from: Some(backup.path().join("copy")),
        start: "2027-01-05T10:00:00Z",
        ..Options::default()
    });
    fork.send(&["Payslip"]).await;
    assert!(matches!(
        checked(&export(&fork).await, Some(&kept)),
        Err(Flaw::Rewritten(_))
    ));
}

#[tokio::test]
async fn erasing_a_client_does_not_break_it() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.upload_pdf(0).await;
    let kept = checked(&export(&world).await, None).unwrap();
    world
        .owner()
        .await
        .delete(&format!(
            "/v1/clients/{}",
            text(&sent.read().await["client_id"])
        ))
        .await
        .is(204);
    world.pass(MINUTE).await;

    let lines = export(&world).await;
    checked(&lines, Some(&kept)).unwrap();
    assert!(lines.concat().contains("client.erased"));
    assert!(!lines.concat().contains(CLIENT));
}

#[tokio::test]
async fn sheaf_signs_nothing_on_top_of_a_chain_that_was_changed_in_the_store() {
    let world = World::new().await;
    let tip = checked(&export(&world).await, None).unwrap().tip;
    world
        .store
        .alter_last(&format!("{:020}", 1), &tip.hash, &"0".repeat(64))
        .await;
    let owner = world.owner().await;
    let stranger = world.stranger().await;

    assert!(
        world
            .worker
            .seal_trails()
            .await
            .unwrap_err()
            .to_string()
            .contains("tampered with")
    );
    let evidence = owner
        .get(&format!("/v1/audit/export?through={}", tip.seq))
        .await
        .is(200);
    assert!(matches!(
        verify(&evidence.body[..], None),
        Err(Flaw::Changed(_))
    ));
    verify(
        &stranger.get("/v1/audit/export").await.is(200).body[..],
        None,
    )
    .unwrap();
}

#[tokio::test]
async fn built_into_storage_it_is_fetched_by_its_checkpoint() {
    let world = World::with(Options {
        archives: ArchiveDelivery::Stored,
        ..Options::default()
    })
    .await;
    let owner = world.owner().await;
    let checkpoint = owner.get("/v1/audit/checkpoint").await.is(200).json();
    let path = format!("/v1/audit/export?through={}", checkpoint["seq"]);
    owner.get(&path).await.is(202);
    world.send(&["Passport"]).await;
    let export = world
        .nobody()
        .get(owner.get(&path).await.is(303).header("location"))
        .await
        .is(200);
    assert_eq!(json!(verify(&export.body[..], None).unwrap()), checkpoint);
}

#[tokio::test]
async fn one_page_shows_what_was_approved_by_whom_and_what_the_provider_accepted() {
    let world = World::new().await;
    let rows = [
        json!({ "recipient": { "email": "first@example.test" } }),
        json!({ "recipient": { "email": CLIENT } }),
    ];
    let batch = world
        .agent()
        .await
        .submit(
            "batches",
            json!({ "shared": ask(&["Passport"]), "requests": rows }),
        )
        .await;
    let approval = text(&batch["approval"]["id"]);
    let request = text(&batch["preview"]["rows"][1]["request_id"]);
    world.approve(&approval).await.is(200);
    world.pass(MINUTE).await;

    let owner = world.owner().await;
    let disputed = format!("/approvals/{approval}?row={request}");
    assert!(
        owner
            .get(&format!("/requests/{request}"))
            .await
            .is(200)
            .text()
            .contains(&disputed)
    );
    let page = owner.get(&disputed).await.is(200).text();
    for fact in [
        "Passport",
        "owner@firm.test approved",
        "to client@example.test: the provider accepted it",
        "provider-1",
    ] {
        assert!(page.contains(fact), "{fact}");
    }
}

#[tokio::test]
async fn small_changes_are_in_it_too() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let key = world.trusted_agent(1).await;
    let owner = world.owner().await;
    let create = async |path: &str, body| {
        format!(
            "{path}/{}",
            text(&owner.post(path, body).await.is(201).json()["id"])
        )
    };
    let made = [
        create("/v1/drafts", json!({})).await,
        create(
            "/v1/templates",
            json!({ "name": "Own", "documents": [{ "title": "Passport" }] }),
        )
        .await,
        create("/v1/invitations", json!({ "email": "invited@firm.test" })).await,
        create("/v1/webhooks", json!({ "url": "https://hook.test/" })).await,
        format!(
            "/v1/bulk/{}",
            text(
                &owner
                    .call(
                        Method::POST,
                        "/v1/clients/import?save=true",
                        "new@example.test"
                    )
                    .await
                    .json()["progress"]["id"]
            )
        ),
        format!("/v1/keys/{}/standing", key.id),
    ];
    for path in made {
        owner.delete(&path).await;
    }
    // The public key is the base point of P-256.
    let point =
        "BGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU";
    owner
        .post(
            "/v1/devices",
            json!({ "endpoint": "https://push.test/", "keys": { "p256dh": point, "auth": "A".repeat(22) } }),
        )
        .await
        .is(204);
    owner
        .submit("/settings/name", &[("member_name", "Owner")])
        .await
        .is(303);
    sent.act("cadence", json!({ "cadence": [3] })).await.is(200);
    for action in ["waive", "reset"] {
        sent.act(
            &format!("documents/{}/{action}", sent.documents[0]),
            json!({}),
        )
        .await
        .is(200);
    }
    world.outbox.answer([Delivery::Kept]);
    sent.act("remind", json!({})).await.is(200);
    world.settle().await;

    let trail = export(&world).await.concat();
    let expected = "draft.discarded template.deleted member.invitation_withdrawn webhook.removed bulk.stopped \
        key.standing_withdrawn member.devices_changed member.renamed reminders.cadence_changed document.reset mail.kept";
    assert_eq!(
        Vec::from_iter(expected.split(' ').filter(|event| !trail.contains(event))),
        [""; 0]
    );
}
