//! The whole workspace as one zip.

use std::{collections::BTreeMap, fs};

use futures::TryStreamExt;
use sha2::{Digest, Sha256};
use sheaf_app::exports::ArchiveDelivery;

use crate::world::{CLIENT, DAY, MINUTE, Options, PDF, Reply, World};

fn scans(entries: &BTreeMap<String, Vec<u8>>) -> usize {
    entries.values().filter(|bytes| *bytes == PDF).count()
}

async fn as_on_aws() -> World {
    World::with(Options {
        archives: ArchiveDelivery::Stored,
        ..Options::default()
    })
    .await
}

/// Asks until the export is ready, as a caller does who is told 202.
async fn wait_for_export(world: &World) -> BTreeMap<String, Vec<u8>> {
    let owner = world.owner().await;
    for _ in 0..3 {
        let reply = owner.get("/v1/export").await;
        if reply.status != 202 {
            return world
                .nobody()
                .get(reply.is(303).header("location"))
                .await
                .is(200)
                .unzipped();
        }
        world.settle().await;
    }
    panic!("the export was never ready");
}

#[tokio::test]
async fn the_export_has_every_file_client_and_event() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.refuse(&sent.upload_pdf(0).await, "Blurry").await;
    let entries = world
        .owner()
        .await
        .get("/v1/export")
        .await
        .is(200)
        .unzipped();
    let with = |part: &str| {
        entries
            .iter()
            .filter(|(path, _)| path.contains(part))
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .collect::<String>()
    };
    assert!(with("01 Passport/Refused/scan.pdf").starts_with("%PDF"));
    assert!(with("request.json").contains("Blurry"));
    assert!(with("clients.json").contains(CLIENT));
    assert!(with("audit/").contains("file.refused"));
    assert!(!with("").contains("argon2"));
}

#[tokio::test]
async fn a_lost_or_altered_file_is_named_and_all_the_rest_is_there() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip", "P60"]).await;
    let mut stored = Vec::new();
    for document in 0..3 {
        sent.upload_pdf(document).await;
        stored.push(
            world
                .folder
                .path()
                .join("files")
                .join(world.next_arrival().unwrap().original().0),
        );
    }
    fs::remove_file(&stored[0]).unwrap();
    fs::write(&stored[1], b"%PDF- altered").unwrap();

    let entries = world
        .owner()
        .await
        .get("/v1/export")
        .await
        .is(200)
        .unzipped();
    assert_eq!(
        entries.keys().filter(|path| path.ends_with(".pdf")).count(),
        1
    );
    assert_eq!(scans(&entries), 1);
    let missing = String::from_utf8_lossy(&entries["MISSING FILES.csv"]);
    assert!(
        missing.contains("01 Passport/scan.pdf,It is not in storage."),
        "{missing}"
    );
    assert!(
        missing.contains("02 Payslip/scan.pdf,Its bytes are not those"),
        "{missing}"
    );
}

#[tokio::test]
async fn requests_that_are_erased_during_it_are_left_out() {
    let world = World::new().await;
    let stays = world.send(&["Stays"]).await;
    let not_reached = world.send(&["Not reached"]).await;
    let under_way = world.send(&["Under way", "Second"]).await;
    stays.upload_pdf(0).await;
    not_reached.upload_pdf(0).await;
    // It does not compress, so the stream has to pause within it.
    let noise = (0..1u32 << 15).flat_map(|count| Sha256::digest(count.to_le_bytes()));
    under_way
        .upload(
            0,
            "large.pdf",
            &PDF.iter().copied().chain(noise).collect::<Vec<_>>(),
        )
        .await;
    under_way.upload_pdf(1).await;

    let mut stream = world.owner().await.stream("/v1/export").await;
    let mut zip = stream.try_next().await.unwrap().unwrap().to_vec();
    for erased in [&not_reached, &under_way] {
        world.owner().await.delete(&erased.path).await.is(204);
    }
    world.settle().await;
    zip.extend(stream.map_ok(Vec::from).try_concat().await.unwrap());

    let entries = Reply {
        status: 200,
        headers: Default::default(),
        body: zip.into(),
    }
    .unzipped();
    assert_eq!(scans(&entries), 1);
    assert!(!entries.keys().any(|path| path.contains("Not reached")));
    assert!(!entries.contains_key("MISSING FILES.csv"));
}

#[tokio::test]
async fn built_into_storage_each_export_has_all_that_came_before_it_was_asked_for() {
    let world = as_on_aws().await;
    let sent = world.send(&["Passport"]).await;
    for files in 1..=2 {
        sent.upload_pdf(0).await;
        assert_eq!(scans(&wait_for_export(&world).await), files);
    }

    world.owner().await.get("/v1/export").await.is(202);
    world.pass(MINUTE * 10).await;
    sent.upload_pdf(0).await;
    assert_eq!(scans(&wait_for_export(&world).await), 3);
    world.pass(DAY).await;
    assert!(world.files.list("archives").await.is_empty());
}

#[tokio::test]
async fn built_into_storage_it_is_built_again_after_an_erasure() {
    let world = as_on_aws().await;
    let client = super::add_client(&world).await;
    world.owner().await.get("/v1/export").await.is(202);
    world.settle().await;
    world.owner().await.delete(&client).await.is(204);
    world.settle().await;

    assert!(world.files.list("archives").await.is_empty());
    assert_eq!(wait_for_export(&world).await["clients.json"], b"[]\n");
}
