//! Getting files in.

use axum::http::Method;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::world::{DAY, HOUR, MINUTE, OWNER, PDF, World, text};

const JPEG: &[u8] = b"\xFF\xD8\xFF\xE0\x00\x10JFIF\x00";

#[tokio::test]
async fn two_files_with_one_name_are_two_files_and_come_back_unchanged() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let contents = [[JPEG, b"front"].concat(), [JPEG, b"back"].concat()];
    for bytes in &contents {
        sent.upload(0, "image.jpg", bytes).await;
    }

    let request = sent.read().await;
    let owner = world.owner().await;
    let files = request["documents"][0]["files"].as_array().unwrap();
    assert_eq!(files.len(), 2);
    for (file, bytes) in files.iter().zip(contents) {
        assert_eq!(file["sha256"], hex::encode(Sha256::digest(&bytes)));
        let redirect = owner
            .get(&format!("{}/files/{}", sent.path, text(&file["id"])))
            .await
            .is(303);
        let download = world
            .nobody()
            .get(redirect.header("location"))
            .await
            .is(200);
        assert_eq!(download.body, bytes);
        assert!(
            download
                .header("content-disposition")
                .starts_with("attachment")
        );
        assert!(
            download
                .header("content-security-policy")
                .contains("sandbox")
        );
    }
}

#[tokio::test]
async fn the_type_comes_from_the_bytes() {
    let world = World::new().await;
    let sent = world.send(&["Anything"]).await;
    let heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic";
    let cases: [(&str, &[u8], &str); 7] = [
        ("really a photo.pdf", JPEG, "image/jpeg"),
        ("from a cloud drive", PDF, "application/pdf"),
        ("IMG_0001.HEIC", heic, "image/heif"),
        ("bank.csv", b"MZ Ltd;12,50\r\n", "text/csv"),
        ("wide.CSV", b"\xFF\xFEa\0,\0b\0", "text/csv"),
        (
            "old.xls",
            b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0",
            "application/vnd.ms-excel",
        ),
        (
            "letter",
            b"PK\x03\x04\0word/document.xml",
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        ),
    ];
    for (position, (name, bytes, media_type)) in cases.into_iter().enumerate() {
        sent.upload(0, name, bytes).await;
        assert_eq!(
            sent.read().await["documents"][0]["files"][position]["media_type"],
            media_type,
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_clients_ordinary_file_is_kept_under_its_own_ending_and_is_never_served_as_a_page() {
    let world = World::new().await;
    let sent = world.send(&["Anything"]).await;
    let signed =
        b"\x30\x82\x0D\xE7\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02\xA0\x82\x01\0%PDF-1.3";
    let cases: [(&str, &[u8], &str); 11] = [
        (
            "invoice.xml",
            b"<?xml version=\"1.0\"?><Invoice/>",
            "invoice.xml",
        ),
        ("marked.XML", b"\xEF\xBB\xBF<Invoice/>", "marked.xml"),
        ("bank.xls", b"<html><table><tr><td>1", "bank.xls"),
        ("bank.sta", b":20:STATEMENT\r\n", "bank.sta"),
        ("bank.940", b":20:STATEMENT\r\n", "bank.940"),
        ("letter.pdf.p7m", signed, "letter.pdf.p7m"),
        ("letter.pdf.p7s", signed, "letter.pdf.p7s"),
        ("renamed.pdf", signed, "renamed.p7m"),
        (
            "accounts.pages",
            b"PK\x03\x04\0Index/Document.iwa",
            "accounts.pages",
        ),
        (
            "accounts.numbers",
            b"PK\x03\x04\0Data/photo.jpg",
            "accounts.numbers",
        ),
        ("shortcut.url", b"[InternetShortcut]\r\n", "shortcut.txt"),
    ];
    let owner = world.owner().await;
    for (name, bytes, saved_as) in cases {
        let file = sent.upload(0, name, bytes).await;
        let zip = owner
            .get(&format!("{}/archive", sent.path))
            .await
            .is(200)
            .unzipped();
        assert_eq!(zip[&format!("01 Anything/{saved_as}")], bytes);
        let redirect = owner
            .get(&format!("{}/files/{file}", sent.path))
            .await
            .is(303);
        let download = owner.get(redirect.header("location")).await.is(200);
        assert!(
            download
                .header("content-disposition")
                .starts_with("attachment"),
            "{name}"
        );
        assert!(
            !["html", "/xml", "svg"]
                .iter()
                .any(|live| download.header("content-type").contains(live)),
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_refusal_gives_its_true_reason() {
    let world = World::new().await;
    let sent = world.send(&["Anything"]).await;
    let cases: [(&str, &[u8], &str); 5] = [
        (
            "a.xml",
            b"<a xmlns=\"http://www.w3.org/1999/xhtml\"/>",
            "This is a web page",
        ),
        ("a.pdf", b"\xEF\xBB\xBF<HTML>", "This is a web page"),
        (
            "a.pdf",
            b"\x30\x82\x01\x0A\x02\x82\x01\x01\0",
            "This kind of file",
        ),
        ("a.pdf", b"SQLite format 3\0", "This kind of file"),
        ("a.pdf", b"Rar!\x1A\x07\0", "A bundle cannot go"),
    ];
    for (name, bytes, reason) in cases {
        let refusal = sent
            .complete(&sent.put(0, name, bytes).await)
            .await
            .fails_with(415, "file-type-refused");
        assert!(
            text(&refusal.json()["detail"]).starts_with(reason),
            "{}",
            refusal.text()
        );
    }
}

#[tokio::test]
async fn programs_and_oversized_files_are_refused_before_they_are_sent() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.announce(0, "passport.pdf.EXE ", 10)
        .await
        .fails_with(415, "file-type-refused");
    sent.announce(0, "passport.pdf", (100 << 20) + 1)
        .await
        .fails_with(413, "file-too-large");
    sent.announce(0, "passport.pdf", 0)
        .await
        .fails_with(422, "file-empty");
    sent.announce(0, "passport.pdf", 100 << 20).await.is(201);
}

#[tokio::test]
async fn a_program_or_web_page_under_another_name_is_refused_and_destroyed() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let disguised: [&[u8]; 5] = [
        b"MZ\x90\0\x03\0",
        b"#!/bin/sh\n",
        b" <svg onload=x>",
        b"<!doctype html>",
        b"PK\x03\x04\0META-INF/MANIFEST.MF",
    ];
    for bytes in disguised {
        let file = sent.put(0, "passport.pdf", bytes).await;
        sent.complete(&file)
            .await
            .fails_with(415, "file-type-refused");
    }
    assert_eq!(sent.statuses().await, ["missing"]);
    assert!(world.files.list("uploads").await.is_empty());
}

#[tokio::test]
async fn the_client_is_told_why_even_when_storage_announces_a_program_first() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let file = sent.put(0, "passport.pdf", b"MZ\x90\0\x03\0").await;
    world.settle().await;
    sent.complete(&file)
        .await
        .fails_with(415, "file-type-refused");
}

#[tokio::test]
async fn an_upload_address_takes_one_put_of_the_announced_length_for_a_while() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let announced = sent.announce(0, "a.pdf", PDF.len()).await.is(201).json();
    let id = text(&announced["id"]);
    let url = text(&announced["upload"]["url"]);
    let put = async |bytes: &[u8]| {
        sent.client
            .call(Method::PUT, &url, bytes.to_vec())
            .await
            .status
    };

    assert_eq!(
        (put(&PDF[..10]).await, put(&[PDF, b"more"].concat()).await),
        (400, 400)
    );
    sent.complete(&id)
        .await
        .fails_with(409, "upload-incomplete");
    assert_eq!(
        (put(PDF).await, put(&vec![b'x'; PDF.len()]).await),
        (200, 412)
    );
    sent.client.get(&url).await.is(403);
    let receipts = [
        sent.complete(&id).await.is(200).json(),
        sent.complete(&id).await.is(200).json(),
    ];
    assert_eq!(
        receipts.map(|receipt| text(&receipt["sha256"])),
        [(); 2].map(|()| hex::encode(Sha256::digest(PDF)))
    );
    world.pass(MINUTE * 16).await;
    assert_eq!(put(PDF).await, 403);
}

#[tokio::test]
async fn bytes_that_arrive_unannounced_are_received_even_if_the_storage_event_is_lost() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    sent.put(0, "a.pdf", PDF).await;
    world.settle().await;
    sent.put(1, "b.pdf", PDF).await;
    world.next_arrival().unwrap();

    world.pass(MINUTE).await;
    assert_eq!(sent.statuses().await, ["pending", "missing"]);
    world.pass(MINUTE * 15).await;
    assert_eq!(sent.statuses().await, ["pending", "pending"]);
}

#[tokio::test]
async fn an_upload_that_never_comes_leaves_nothing_behind() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    sent.announce(0, "a.pdf", 10).await.is(201);
    assert_eq!(world.files.list("briefs").await.len(), 1);
    world.pass(DAY * 2).await;
    assert!(world.files.list("briefs").await.is_empty());
    assert!(
        world
            .audited()
            .await
            .contains(&"upload.discarded".to_owned())
    );
}

#[tokio::test]
async fn a_retry_with_the_same_key_is_the_same_file_with_a_fresh_address() {
    let world = World::new().await;
    let mut sent = world.send(&["Passport"]).await;
    sent.client = sent.client.with("idempotency-key", "retry");
    let first = sent.announce(0, "a.pdf", PDF.len()).await.is(201).json();
    world.pass(HOUR).await;
    assert_eq!(first["id"], sent.upload(0, "a.pdf", PDF).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn uploads_made_at_once_are_all_kept() {
    let world = World::new().await;
    let sent = world.send(&["Receipts"]).await;
    futures::future::join_all((0..24).map(|_| sent.upload_pdf(0))).await;
    assert_eq!(
        sent.read().await["documents"][0]["files"]
            .as_array()
            .unwrap()
            .len(),
        24
    );
}

#[tokio::test]
async fn a_member_uploads_what_came_by_post_and_the_client_cannot_remove_it() {
    let world = World::new().await;
    let sent = world.send(&["Passport"]).await;
    let body =
        json!({ "document_id": sent.documents[0], "name": "by post.pdf", "size": PDF.len() });
    let announced = sent.act("files", body).await.is(201).json();
    world
        .nobody()
        .call(Method::PUT, &text(&announced["upload"]["url"]), PDF)
        .await
        .is(200);
    let file = text(&announced["id"]);
    sent.act(&format!("files/{file}/complete"), json!({}))
        .await
        .is(200);

    assert!(sent.page().await.contains("Added by the firm"));
    sent.client
        .submit(&sent.link, &[("action", "remove"), ("file", &file)])
        .await
        .fails_with(409, "file-not-yours");
    world.pass(HOUR).await;
    assert!(world.outbox.to(OWNER).is_empty());
}

#[tokio::test]
async fn the_member_hears_once_after_the_client_goes_quiet() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    for document in [0, 0, 1] {
        sent.upload_pdf(document).await;
        world.pass(MINUTE * 6).await;
    }
    assert!(world.outbox.to(OWNER).is_empty());
    world.pass(DAY).await;
    assert_eq!(
        world.outbox.times(OWNER, "Test Client sent 3 files"),
        ["Mon 4 Jan 10:22"]
    );
    assert_eq!(world.outbox.to(OWNER).len(), 1);
}
