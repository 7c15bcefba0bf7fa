//! A file that the client takes back is gone for the firm at once, and for good after a day.

use serde_json::json;
use sheaf_app::files::FileAddress;

use crate::world::{DAY, HOUR, PDF, Reply, Sent, World};

async fn act(sent: &Sent<'_>, action: &str, file: &str) -> Reply {
    sent.client
        .submit(&sent.link, &[("action", action), ("file", file)])
        .await
}

#[tokio::test]
async fn the_firm_can_neither_open_nor_name_it_and_a_day_later_it_is_destroyed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload(0, "private.pdf", PDF).await;
    for _ in 0..2 {
        act(&sent, "remove", &file).await.is(303);
    }

    let owner = world.owner().await;
    owner
        .get(&format!("{}/files/{file}", sent.path))
        .await
        .is(404);
    owner
        .get(&format!("{}/files/{file}/pages/1", sent.path))
        .await
        .is(404);
    sent.act(&format!("files/{file}/accept"), json!({}))
        .await
        .fails_with(409, "file-withdrawn");
    let page = owner
        .get(&format!("/requests/{}", sent.id))
        .await
        .is(200)
        .text();
    assert!(page.contains("The client removed a file"));
    assert!(!page.contains("private"));
    for zip in [
        format!("{}/archive?refused=true", sent.path),
        "/v1/export".to_owned(),
    ] {
        for (path, bytes) in owner.get(&zip).await.is(200).unzipped() {
            assert_ne!(bytes, PDF, "{path}");
            assert!(
                !String::from_utf8_lossy(&bytes).contains("private"),
                "{path}"
            );
        }
    }

    world.pass(DAY + HOUR).await;
    assert!(world.files.list("uploads").await.is_empty());
    assert!(!sent.page().await.contains("private"));
    act(&sent, "put_back", &file)
        .await
        .fails_with(404, "not-found");
    assert!(
        world
            .owner()
            .await
            .get("/v1/audit")
            .await
            .text()
            .contains("file.destroyed")
    );
}

#[tokio::test]
async fn the_client_can_put_it_back_within_a_day_whatever_events_came_meanwhile() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    let arrival: FileAddress = world.next_arrival().unwrap();
    act(&sent, "remove", &file).await.is(303);
    world.worker.on_upload(arrival).await.unwrap();
    world.pass(HOUR * 23).await;
    assert!(sent.page().await.contains("put_back"));
    act(&sent, "put_back", &file).await.is(303);

    world.pass(DAY * 3).await;
    assert_eq!(sent.statuses().await, ["pending"]);
    let download = world
        .owner()
        .await
        .get(&format!("{}/files/{file}", sent.path))
        .await
        .is(303);
    assert_eq!(
        world.nobody().get(download.header("location")).await.body,
        PDF
    );
}

#[tokio::test]
async fn a_file_that_has_ever_had_a_verdict_stays() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.upload_pdf(0).await;
    sent.accept(&file).await;
    act(&sent, "remove", &file)
        .await
        .fails_with(409, "file-reviewed");
    sent.act(&format!("files/{file}/undo"), json!({}))
        .await
        .is(200);
    act(&sent, "remove", &file)
        .await
        .fails_with(409, "file-reviewed");
    assert!(!sent.page().await.contains("value=\"remove\""));

    // As format 1 stored it.
    world
        .store
        .alter_last(
            &format!("part#file#{file}"),
            r#","has_had_verdict":true"#,
            "",
        )
        .await;
    assert!(sent.page().await.contains("value=\"remove\""));
    act(&sent, "remove", &file)
        .await
        .fails_with(409, "file-reviewed");
}

#[tokio::test]
async fn removed_and_refused_files_leave_room_for_others() {
    let world = World::new().await;
    let sent = world.send(&["Receipts"]).await;
    let files = [sent.upload_pdf(0).await, sent.upload_pdf(0).await];
    // The limit on bytes is quicker to reach than that on files, and counts the same ones.
    const LARGEST: usize = 100 << 20;
    for _ in 0..51 {
        sent.announce(0, "large.pdf", LARGEST).await.is(201);
    }
    sent.announce(0, "rest.pdf", (5 << 30) - 51 * LARGEST - 2 * PDF.len())
        .await
        .is(201);
    sent.announce(0, "more.pdf", PDF.len())
        .await
        .fails_with(409, "too-many-files");

    act(&sent, "remove", &files[0]).await.is(303);
    sent.upload_pdf(0).await;
    act(&sent, "put_back", &files[0])
        .await
        .fails_with(409, "too-many-files");
    sent.refuse(&files[1], "Blurry").await;
    sent.upload_pdf(0).await;
}
