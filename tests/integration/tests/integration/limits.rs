//! Past a limit, a call is refused before it costs anything, and what a stranger sends never runs.

use axum::http::Method;

use crate::world::{MINUTE, World};

#[tokio::test]
async fn a_request_takes_500_files_and_5_gb() {
    let world = World::new().await;
    let many = world.send(&["Receipts"]).await;
    let large = world.send(&["Scans"]).await;
    for (sent, size, room) in [(many, 1, 500), (large, 100 << 20, 51)] {
        for _ in 0..room {
            sent.announce(0, "a.pdf", size).await.is(201);
        }
        sent.announce(0, "a.pdf", size)
            .await
            .fails_with(409, "too-many-files");
    }
}

#[tokio::test]
async fn a_link_in_a_loop_is_slowed_and_no_other_is() {
    let world = World::new().await;
    let looping = world.send(&["Passport"]).await;
    let other = world.send(&["Payslip"]).await;
    let mut statuses = Vec::new();
    for _ in 0..1_510 {
        statuses.push(
            looping
                .client
                .post(&format!("{}/files", looping.link), "no upload".into())
                .await
                .status,
        );
    }
    assert_eq!((statuses[1_499], statuses[1_509]), (422, 429));
    other.page().await;
    world.pass(MINUTE).await;
    looping.page().await;
}

#[tokio::test]
async fn bodies_that_are_too_large_or_too_deep_are_refused() {
    let world = World::new().await;
    let owner = world.owner().await;
    owner
        .call(Method::POST, "/v1/requests", vec![b' '; (1 << 20) + 1])
        .await
        .fails_with(413, "too-large");
    owner
        .call(Method::POST, "/v1/attachments", vec![b' '; 6 << 20])
        .await
        .fails_with(413, "too-large");
    owner
        .call(Method::POST, "/v1/requests", "[".repeat(100_000))
        .await
        .fails_with(400, "malformed-json");
}

#[tokio::test]
async fn markup_that_gets_in_as_text_is_only_ever_a_sandboxed_download() {
    let world = World::new().await;
    let sent = world.send(&["Notes"]).await;
    let uploads: [(&str, &[u8], &str); 3] = [
        ("page.txt", b"<script>alert(1)</script>", "page.txt"),
        (
            "../\"a\r\nb.txt",
            b"\xEF\xBB\xBF<html><script>alert(1)</script>",
            "_a b.txt",
        ),
        ("drawing.pdf", b"x <svg onload=alert(1)>", "drawing.txt"),
    ];
    for (name, bytes, saved_as) in uploads {
        let address = format!("{}/files/{}", sent.path, sent.upload(0, name, bytes).await);
        let download = world
            .nobody()
            .get(
                world
                    .owner()
                    .await
                    .get(&address)
                    .await
                    .is(303)
                    .header("location"),
            )
            .await
            .is(200);
        assert_eq!(
            (
                download.header("content-type"),
                download.header("x-content-type-options")
            ),
            ("text/plain", "nosniff")
        );
        assert_eq!(
            download.header("content-security-policy"),
            "default-src 'none'; sandbox"
        );
        let disposition = download.header("content-disposition");
        assert!(
            disposition.starts_with(&format!("attachment; filename=\"{saved_as}\";")),
            "{disposition}"
        );
    }
}
