//! After a restore, mail that may have gone since the backup waits for a member.

use serde_json::json;

use crate::world::{CLIENT, DAY, MINUTE, Options, PDF, World, ask, but, text};

async fn restored(world: &World, at: &'static str) -> World {
    let backups = tempfile::tempdir().unwrap();
    world.back_up(&backups.path().join("copy"));
    let restored = World::empty(Options {
        from: Some(backups.path().join("copy")),
        start: at,
        ..Options::default()
    });
    restored.worker.take_up_after_restore().await.unwrap();
    restored
}

#[tokio::test]
async fn queued_held_and_bulk_mail_waits_for_a_member() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let key = world.trusted_agent(5).await;
    key.remind(&[&sent.id]).await;
    let queued = but(
        ask(&["Payslip"]),
        json!({ "recipient": { "email": "queued@example.test" } }),
    );
    let queued = text(
        &world
            .owner()
            .await
            .post("/v1/requests", queued)
            .await
            .is(201)
            .json()["id"],
    );
    let rows: Vec<_> = (0..30)
        .map(|row| json!({ "recipient": { "email": format!("row{row}@example.test") } }))
        .collect();
    let batch = key
        .submit(
            "batches",
            json!({ "shared": ask(&["P60"]), "requests": rows }),
        )
        .await;
    world.approve(&text(&batch["approval"]["id"])).await.is(200);

    let world = restored(&world, "2027-01-04T15:00:00Z").await;
    world.outage(MINUTE).await;
    let owner = world.owner().await;
    assert_eq!(owner.all("/v1/requests?status=attention").await.len(), 32);
    assert!(
        [CLIENT, "queued@example.test", "row29@example.test"]
            .iter()
            .all(|to| world.outbox.to(to).is_empty())
    );
    assert!(
        world
            .audited()
            .await
            .contains(&"workspace.restored".to_owned())
    );

    owner
        .post(
            &format!("/v1/requests/{queued}/mails/1/decide"),
            json!({ "send_again": true }),
        )
        .await
        .is(200);
    world.outage(MINUTE).await;
    assert_eq!(world.outbox.to("queued@example.test").len(), 1);
}

#[tokio::test]
async fn a_reminder_that_fell_due_meanwhile_waits_even_at_night_and_later_ones_go() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    sent.upload_pdf(0).await;

    let world = restored(&world, "2027-01-06T23:00:00Z").await;
    for _ in 0..5 {
        world.outage(DAY / 2).await;
        world.outage(DAY / 2).await;
    }
    assert_eq!(world.outbox.times(CLIENT, "Reminder"), ["Mon 11 Jan 11:00"]);
    let archive = world
        .owner()
        .await
        .get(&format!("{}/archive", sent.path))
        .await
        .is(200);
    assert_eq!(archive.unzipped()["01 Passport/scan.pdf"], PDF);
}
