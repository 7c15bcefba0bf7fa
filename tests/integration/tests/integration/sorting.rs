//! Files that come without a document: the check proposes, and a person decides.

use serde_json::{Value, json};
use sheaf_app::{
    files::{FileAddress, UPLOADS},
    ports::Files,
};

use crate::{
    people::{PARTNER, joint},
    world::{CLIENT, DAY, HOUR, PDF, Reply, Sent, World, text},
};

/// A scan whose pages the check puts under these documents.
async fn scan(world: &World, sent: &Sent<'_>, places: &[Option<usize>]) -> String {
    let file = sent.upload_unsorted("scan.pdf", PDF).await;
    let run = |(page, place): (u32, &Option<usize>)| json!({ "from": page, "to": page, "into": place.map(|it| &sent.documents[it]) });
    let runs: Vec<_> = (1..).zip(places).map(run).collect();
    world
        .check(
            &file,
            places.len() as u32,
            json!({ "sorted": { "runs": runs } }),
        )
        .await;
    file
}

fn parts(sent: &Sent<'_>, places: &[Option<usize>]) -> Value {
    let part = |(page, place): (u32, &Option<usize>)| json!({ "from": page, "to": page, "document_id": place.map(|it| &sent.documents[it]) });
    json!({ "parts": (1..).zip(places).map(part).collect::<Vec<_>>() })
}

async fn sort(sent: &Sent<'_>, file: &str, places: &[Option<usize>]) -> Reply {
    sent.client
        .post(
            &format!("{}/files/{file}/sort", sent.link),
            parts(sent, places),
        )
        .await
}

async fn file_of(sent: &Sent<'_>, document: usize) -> String {
    text(&sent.read().await["documents"][document]["files"][0]["id"])
}

async fn can_open(world: &World, sent: &Sent<'_>, file: &str) -> bool {
    world
        .owner()
        .await
        .get(&format!("{}/files/{file}", sent.path))
        .await
        .status
        == 303
}

#[tokio::test]
async fn nothing_is_filed_until_a_person_says_so_and_then_only_once() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let places = [Some(1), None, Some(0), Some(1)];
    let file = scan(&world, &sent, &places).await;
    world.pass(HOUR).await;
    let request = sent.read().await;
    assert_eq!(
        request["unsorted"][0]["parts"],
        parts(&sent, &places)["parts"]
    );
    assert_eq!(sent.statuses().await, ["missing"; 2]);
    assert_eq!(
        world.owner().await.all("/v1/requests").await[0]["attention"],
        "files_to_sort"
    );
    sent.act(&format!("files/{file}/accept"), json!({}))
        .await
        .is(409);

    for _ in 0..2 {
        sort(&sent, &file, &places).await.is(204);
        assert_eq!(sent.statuses().await, ["pending"; 2]);
        world.make_pdfs().await;
    }
    sort(&sent, &file, &[Some(0), Some(1)]).await.is(409);
    let request = sent.read().await;
    let payslips = request["documents"][1]["files"].as_array().unwrap();
    assert_eq!(payslips.len(), 1);
    assert_eq!(
        payslips[0]["source"],
        json!({ "file_id": file, "pages": [1, 4] })
    );
    assert_eq!(request["unsorted"][0]["name"], "scan (2).pdf");
    let original = world
        .owner()
        .await
        .get(&format!("{}/files/{file}", sent.path))
        .await;
    assert_eq!(
        world.nobody().get(original.header("location")).await.body,
        PDF
    );
}

#[tokio::test]
async fn a_whole_file_keeps_its_bytes_and_is_checked_against_its_document() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let file = scan(&world, &sent, &[Some(0)]).await;
    sort(&sent, &file, &[Some(1)]).await.is(204);
    world.settle().await;
    let order = world
        .object(&world.address_of(&file).await.order())
        .await
        .unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&order).unwrap()["check"]["expected"]["title"],
        "Payslip"
    );
    let flags = json!([{ "code": "wrong_document", "message": "This looks like a passport." }]);
    world
        .check(&file, 1, json!({ "findings": { "flags": flags } }))
        .await;
    assert_eq!(file_of(&sent, 1).await, file);
    assert!(sent.page().await.contains("This looks like a passport."));
}

#[tokio::test]
async fn pages_that_are_not_there_or_named_twice_are_refused() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let file = scan(&world, &sent, &[None, None]).await;
    for ranges in [
        &[(0, 1)][..],
        &[(1, 3)],
        &[(2, 1)],
        &[(1, 2), (2, 2)],
        &[(1, u32::MAX)],
    ] {
        let part = |&(from, to): &(u32, u32)| json!({ "from": from, "to": to, "document_id": sent.documents[0] });
        let body = json!({ "parts": ranges.iter().map(part).collect::<Vec<_>>() });
        assert_eq!(
            sent.act(&format!("files/{file}/sort"), body).await.json()["code"],
            "no-such-pages"
        );
    }
}

#[tokio::test]
async fn a_client_is_offered_and_allowed_only_their_own_and_shared_documents() {
    let world = World::new().await;
    let first = world.send_json(joint()).await;
    let second = first.through(PARTNER);
    let file = scan(&world, &first, &[Some(0), Some(1), Some(2)]).await;
    let page = first.page().await;
    assert!(
        page.contains("Is this right?")
            && !page.contains("Divorce")
            && !page.contains(&first.documents[1])
    );
    sort(&first, &file, &[Some(0), Some(1)]).await.is(404);
    assert!(!second.page().await.contains(&file));
    sort(&second, &file, &[Some(1)]).await.is(404);
    second
        .client
        .get(&format!("{}/files/{file}/thumbnail?page=2", second.link))
        .await
        .is(404);
    assert_eq!(
        first.read().await["unsorted"][0]["parts"][1]["document_id"],
        first.documents[1]
    );
}

#[tokio::test]
async fn a_file_under_one_document_that_holds_others_gets_the_same_offer() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let file = sent.upload_pdf(0).await;
    let runs = json!([{ "from": 1, "to": 1, "into": sent.documents[0] }, { "from": 2, "to": 3, "into": sent.documents[1] }]);
    world
        .check(&file, 3, json!({ "sorted": { "runs": runs } }))
        .await;
    assert!(sent.page().await.contains("seems to hold other documents"));
    assert_eq!(sent.statuses().await, ["pending", "missing"]);
    sort(&sent, &file, &[Some(0), Some(1), Some(1)])
        .await
        .is(204);
    world.make_pdfs().await;
    assert_eq!(sent.statuses().await, ["pending"; 2]);
    assert_ne!(file_of(&sent, 0).await, file);
}

#[tokio::test]
async fn a_part_that_is_taken_back_takes_its_scan_along_until_any_page_has_a_verdict() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let file = scan(&world, &sent, &[None, None]).await;
    sort(&sent, &file, &[Some(0), Some(1)]).await.is(204);
    world.make_pdfs().await;
    let (passport, payslip) = (file_of(&sent, 0).await, file_of(&sent, 1).await);
    let press = async |action, file: &str| sent.press(&[("action", action), ("file", file)]).await;
    let open = async || {
        [
            can_open(&world, &sent, &file).await,
            can_open(&world, &sent, &passport).await,
            can_open(&world, &sent, &payslip).await,
        ]
    };

    press("remove", &passport).await.is(303);
    assert_eq!(open().await, [false, false, true]);
    press("put_back", &passport).await.is(303);
    assert_eq!(open().await, [true; 3]);
    press("remove", &file).await.is(303);
    assert_eq!(open().await, [false; 3]);
    press("put_back", &payslip).await.is(303);
    assert_eq!(open().await, [false, false, true]);
    press("put_back", &file).await.is(303);
    assert_eq!(open().await, [true; 3]);

    sent.accept(&payslip).await;
    for stays in [&file, &passport] {
        press("remove", stays).await.is(409);
    }
    world.pass(DAY * 2).await;
    assert_eq!(open().await, [true; 3]);
}

#[tokio::test]
async fn erasing_one_person_destroys_the_scan_and_leaves_the_other_their_pages() {
    let world = World::new().await;
    let first = world.send_json(joint()).await;
    let file = scan(&world, &first.through(PARTNER), &[None, None, None]).await;
    first
        .act(
            &format!("files/{file}/sort"),
            parts(&first, &[Some(0), Some(1)]),
        )
        .await
        .is(200);
    let client = text(&first.read().await["client_id"]);
    // It begins before the parts are made, and must wait for them.
    let erased = world
        .owner()
        .await
        .delete(&format!("/v1/clients/{client}"))
        .await;
    assert!(erased.status < 300, "{}", erased.text());
    world.make_pdfs().await;
    world.pass(DAY).await;

    let request = first.read().await;
    assert!(!request.to_string().contains(CLIENT));
    let kept = [
        &request["documents"][0]["files"][0]["id"],
        &request["unsorted"][0]["id"],
    ]
    .map(text);
    let stored = world.files.list(UPLOADS).await;
    let mut stored: Vec<_> = stored
        .iter()
        .map(|key| {
            FileAddress::parse(UPLOADS, &key.0)
                .unwrap()
                .file
                .to_string()
        })
        .collect();
    stored.retain(|id| !kept.contains(id));
    assert_eq!(stored, [""; 0]);
    assert!(can_open(&world, &first, &kept[0]).await);
}

#[tokio::test]
async fn a_scan_that_cannot_be_cut_comes_back_unsorted() {
    let world = World::new().await;
    let sent = world.send(&["Passport", "Payslip"]).await;
    let file = scan(&world, &sent, &[None, None]).await;
    sort(&sent, &file, &[Some(0), Some(1)]).await.is(204);
    world.pass(HOUR).await;
    assert_eq!(sent.statuses().await, ["missing"; 2]);
    assert_eq!(sent.read().await["unsorted"][0]["id"], file);
    assert!(sent.page().await.contains("could not be opened"));
}

#[tokio::test]
async fn a_zip_of_a_hundred_is_unpacked_sorted_and_accepted_and_what_is_refused_is_named() {
    let world = World::new().await;
    let sent = world.send(&["Receipts", "Payslip"]).await;
    sent.announce(0, "all.zip", 9).await.is(415);
    let zip = sent.upload_unsorted("all.zip", b"PK\x03\x04\0\0").await;
    let address = world.address_of(&zip).await;
    let mut entries = vec![
        ("setup.exe".to_owned(), PDF),
        ("disguised.pdf".to_owned(), b"#!/bin/sh"),
    ];
    entries.extend((2..100).map(|number| (format!("{number}.pdf"), PDF)));
    for (position, (_, bytes)) in entries.iter().enumerate() {
        world
            .files
            .write_bytes(&address.entry(position), bytes.to_vec())
            .await
            .unwrap();
    }
    let listed: Vec<_> = entries
        .iter()
        .map(|(name, bytes)| json!({ "name": name, "size": bytes.len() }))
        .collect();
    world
        .check(&zip, 0, json!({ "sorted": { "entries": listed } }))
        .await;
    world.pass(HOUR).await;
    assert!(
        sent.page()
            .await
            .contains("cannot be sent: setup.exe, disguised.pdf.")
    );

    let request = sent.read().await;
    let unsorted = request["unsorted"].as_array().unwrap();
    let named = unsorted
        .iter()
        .map(|it| format!(" {}:{}:1:1", text(&it["id"]), text(&it["version"])));
    let field = format!("part{}", named.collect::<String>());
    sent.press(&[("action", "sort"), (&field, &sent.documents[0])])
        .await
        .is(303);
    let files: Vec<_> = unsorted.iter().map(|it| &it["id"]).collect();
    assert_eq!(files.len(), 98);
    sent.act(
        &format!("documents/{}/accept", sent.documents[0]),
        json!({ "file_ids": files }),
    )
    .await
    .is(200);
    assert_eq!(sent.statuses().await, ["accepted", "missing"]);
}

#[tokio::test]
async fn a_member_sees_who_sent_a_scan_and_its_name_reaches_no_other_person() {
    let world = World::new().await;
    let first = world.send_json(joint()).await;
    let file = scan(&world, &first, &[Some(0), Some(1)]).await;
    let page = world
        .owner()
        .await
        .get(&format!("/requests/{}/sort", first.id))
        .await;
    assert!(page.text().contains("scan.pdf, page 2, from "));
    first
        .act(
            &format!("files/{file}/sort"),
            parts(&first, &[Some(0), Some(1)]),
        )
        .await
        .is(200);
    world.make_pdfs().await;
    let document = &first.read().await["documents"][1];
    assert_eq!(
        document["files"][0]["name"],
        format!("{} (2).pdf", text(&document["title"]))
    );
}
