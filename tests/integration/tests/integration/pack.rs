//! One verdict on a document's pages, and the PDFs and the pack that follow from it.

use std::io::Cursor;

use serde_json::{Value, json};
use sheaf_app::files::{ORDERS, OUTCOMES};

use crate::world::{CLIENT, DAY, MINUTE, Reply, Sent, World, ask, but, text};

const JPEG: &[u8] = b"\xFF\xD8\xFF\xE0\0\x10JFIF\0";

async fn photo(world: &World, sent: &Sent<'_>, name: &str, findings: Value) -> String {
    let file = sent
        .upload(0, name, &[JPEG, name.as_bytes()].concat())
        .await;
    world.check(&file, 1, json!({ "findings": findings })).await;
    file
}

async fn pdf_of(world: &World, sent: &Sent<'_>, document: usize, pages: u32) -> String {
    let file = sent.upload_pdf(document).await;
    world.check(&file, pages, json!({})).await;
    file
}

fn of_month(month: u8, page: u32) -> Value {
    let period = json!({ "from": format!("2026-{month}-01"), "to": format!("2026-{month}-30") });
    json!({ "starts_at": page, "facts": { "period": { "value": period, "place": null } } })
}

async fn judge(sent: &Sent<'_>, body: Value) -> Reply {
    sent.act(&format!("documents/{}/accept", sent.documents[0]), body)
        .await
}

/// Asks until it is built, and gives what was downloaded.
async fn fetch(world: &World, sent: &Sent<'_>, below: &str) -> Reply {
    let owner = world.owner().await;
    let path = format!("{}/{below}", sent.path);
    let mut reply = owner.get(&path).await;
    if reply.status == 202 {
        world.make_pdfs().await;
        reply = owner.get(&path).await;
    }
    if reply.status == 303 {
        world.nobody().get(reply.header("location")).await
    } else {
        reply
    }
}

/// The file, page and turns of each page that went into the first document's PDF.
async fn built(world: &World, sent: &Sent<'_>) -> Vec<(String, u64, u64)> {
    let pdf = fetch(world, sent, &format!("documents/{}/pdf", sent.documents[0]))
        .await
        .is(200)
        .text();
    let order: Value = serde_json::from_str(pdf.trim_start_matches("%PDF-1.7 ")).unwrap();
    let mut pages = Vec::new();
    for excerpt in order["bind"]["excerpts"].as_array().unwrap() {
        let file = text(&excerpt["key"]).rsplit('/').next().unwrap().to_owned();
        let leaves = excerpt["leaves"].as_array().unwrap().iter();
        pages.extend(leaves.map(|it| {
            (
                file.clone(),
                it["page"].as_u64().unwrap(),
                it["turns"].as_u64().unwrap(),
            )
        }));
    }
    pages
}

async fn names_in_pack(world: &World, sent: &Sent<'_>) -> Vec<String> {
    let zip = fetch(world, sent, "pack").await.is(200).body;
    let zip = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
    zip.file_names()
        .map(|name| name.unwrap().into_owned())
        .collect()
}

#[tokio::test]
async fn photos_go_in_order_of_period_and_page_and_an_unread_number_fills_its_gap() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let december = photo(&world, &sent, "a.jpg", of_month(12, 1)).await;
    let third = photo(&world, &sent, "b.jpg", of_month(11, 3)).await;
    let unread = photo(&world, &sent, "c.jpg", json!({})).await;
    let first = photo(&world, &sent, "d.jpg", json!({ "starts_at": 1 })).await;
    let wanted = [first, unread, third, december];
    judge(&sent, json!({ "file_ids": wanted })).await.is(200);
    assert_eq!(built(&world, &sent).await, wanted.map(|file| (file, 1, 0)));
    assert_eq!(sent.read().await["status"], "complete");
}

#[tokio::test]
async fn a_verdict_covers_only_the_files_that_it_names_and_never_a_colleagues_refusal() {
    let world = World::new().await;
    let sent = world.send(&["Statements", "Passport"]).await;
    let seen = [
        photo(&world, &sent, "a.jpg", json!({})).await,
        photo(&world, &sent, "b.jpg", json!({})).await,
    ];
    let late = photo(&world, &sent, "c.jpg", json!({})).await;
    let elsewhere = sent.upload_pdf(1).await;
    judge(&sent, json!({ "file_ids": [] })).await.is(422);
    judge(&sent, json!({ "file_ids": [seen[0], elsewhere] }))
        .await
        .is(409);
    for _ in 0..2 {
        judge(&sent, json!({ "file_ids": seen })).await.is(200);
    }
    assert_eq!(
        sent.read().await["documents"][0]["files"][2]["status"],
        "pending"
    );
    assert_eq!(built(&world, &sent).await.len(), 2);
    sent.refuse(&late, "Blurred").await;
    assert_eq!(
        judge(&sent, json!({ "file_ids": [late] }))
            .await
            .is(409)
            .json()["code"],
        "stale"
    );
}

#[tokio::test]
async fn a_refused_page_is_asked_for_again_and_left_out_until_that_is_undone() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let file = pdf_of(&world, &sent, 0, 3).await;
    let verdict = json!({ "file_ids": [file], "refuse": [{ "file_id": file, "page": 2 }] });
    judge(&sent, verdict.clone()).await.is(422);
    judge(&sent, but(verdict, json!({ "reason": "It is cut off" })))
        .await
        .is(200);
    world.pass(MINUTE).await;
    assert!(
        world
            .outbox
            .last_to(CLIENT)
            .text
            .contains("Please send page 2 again: It is cut off")
    );
    assert_eq!(sent.statuses().await, ["more_needed"]);
    assert_eq!(
        built(&world, &sent).await,
        [(file.clone(), 1, 0), (file.clone(), 3, 0)]
    );

    sent.act(&format!("files/{file}/undo"), json!({}))
        .await
        .is(200);
    sent.accept(&file).await;
    let whole = fetch(
        &world,
        &sent,
        &format!("documents/{}/pdf", sent.documents[0]),
    )
    .await;
    assert_eq!(
        whole.body,
        crate::world::PDF,
        "one PDF that is the whole document keeps its bytes"
    );
}

#[tokio::test]
async fn pages_stay_as_a_member_put_them_when_another_comes() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let file = pdf_of(&world, &sent, 0, 3).await;
    let owner = world.owner().await;
    let path = format!("{}/documents/{}/pages", sent.path, sent.documents[0]);
    let page = |page: u32, more| but(json!({ "file_id": file, "page": page }), more);
    let pages = [
        page(3, json!({ "turns": 5 })),
        page(1, json!({ "left_out": true })),
        page(2, json!({})),
    ];
    owner
        .put(&path, json!({ "pages": [pages[0], pages[0]] }))
        .await
        .is(409);
    owner.put(&path, json!({ "pages": pages })).await.is(200);
    let later = photo(&world, &sent, "a.jpg", json!({})).await;
    assert_eq!(
        built(&world, &sent).await,
        [(file.clone(), 3, 1), (file, 2, 0), (later, 1, 0)]
    );
}

#[tokio::test]
async fn a_pack_has_what_was_accepted_under_the_firms_names() {
    let world = World::new().await;
    let owner = world.owner().await;
    let client = json!({ "email": CLIENT, "name": "Test Client", "reference": "A/17" });
    owner.post("/v1/clients", client).await.is(201);
    let sent = world
        .send_json(ask(&["Statements", "Passport", "passport", "Lease"]))
        .await;
    let sheet = sent.upload(0, "sums.csv", b"a,b\n1,2").await;
    world.check(&sheet, 0, json!({})).await;
    let statement = photo(&world, &sent, "a.jpg", of_month(11, 1)).await;
    judge(&sent, json!({ "file_ids": [sheet, statement] }))
        .await
        .is(200);
    for document in [1, 2] {
        sent.accept(&pdf_of(&world, &sent, document, 1).await).await;
    }
    pdf_of(&world, &sent, 3, 1).await;
    assert_eq!(
        names_in_pack(&world, &sent).await,
        [
            "A_17 - Test Client - Statements - November 2026.pdf",
            "A_17 - Test Client - Statements - November 2026 - 1 sums.csv",
            "A_17 - Test Client - Passport.pdf",
            "A_17 - Test Client - passport (2).pdf",
        ]
    );

    for wrong in ["{client}", "{document} {date}", "{document"] {
        owner
            .put("/v1/settings", json!({ "pdf_name": wrong }))
            .await
            .is(422);
    }
    owner
        .put(
            "/v1/settings",
            json!({ "pdf_name": " {Period}_{ document }.pdf" }),
        )
        .await
        .is(200);
    let names = names_in_pack(&world, &sent).await;
    assert_eq!(
        [&names[0], &names[2]],
        ["November 2026_Statements.pdf", "Passport.pdf"]
    );
}

#[tokio::test]
async fn a_pdf_that_cannot_be_made_is_said_so_and_brings_back_no_page_that_was_left_out() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    let files = [
        pdf_of(&world, &sent, 0, 2).await,
        photo(&world, &sent, "a.jpg", json!({})).await,
    ];
    let refuse = json!([{ "file_id": files[0], "page": 1 }]);
    judge(
        &sent,
        json!({ "file_ids": files, "refuse": refuse, "reason": "Private" }),
    )
    .await
    .is(200);
    let path = format!("{}/documents/{}/pdf", sent.path, sent.documents[0]);
    world.owner().await.get(&path).await.is(202);
    world.fail_pdfs().await;
    assert_eq!(
        world.owner().await.get(&path).await.json()["code"],
        "pdf-failed"
    );
    assert_eq!(
        names_in_pack(&world, &sent).await,
        ["Test Client - Statements - 1 a.jpg", "READ ME.txt"]
    );
}

#[tokio::test]
async fn a_built_pdf_is_gone_within_a_day_and_at_once_with_its_request() {
    let world = World::new().await;
    let sent = world.send(&["Statements"]).await;
    photo(&world, &sent, "a.jpg", json!({})).await;
    let made = async || {
        let mut count = 0;
        for folder in [ORDERS, OUTCOMES, "products"] {
            count += world.files.list(folder).await.len();
        }
        count
    };
    built(&world, &sent).await;
    assert_eq!(made().await, 3);
    world.pass(DAY).await;
    assert_eq!(made().await, 0);
    built(&world, &sent).await;
    assert!(world.owner().await.delete(&sent.path).await.status < 300);
    world.settle().await;
    assert_eq!(made().await, 0);
}

#[tokio::test]
async fn a_month_whose_page_is_refused_or_left_out_is_neither_covered_nor_in_the_name() {
    let world = World::new().await;
    let months = ["04", "06", "09"]
        .map(|it| json!({ "from": format!("2026-{it}-01"), "to": format!("2026-{it}-30") }));
    let covers = json!({ "from": "2026-04-01", "to": "2026-09-30" });
    let documents = json!({ "documents": [{ "title": "Payslips", "covers": covers }] });
    let sent = world.send_json(but(ask(&[]), documents)).await;
    let file = sent.upload_pdf(0).await;
    let paper = |(page, period): (u32, &Value)| json!({ "period": period, "pages": [page, page] });
    let papers: Vec<_> = (1..).zip(&months).map(paper).collect();
    let facts = json!({ "period": { "value": covers, "place": null }, "papers": papers });
    world
        .check(&file, 3, json!({ "findings": { "facts": facts } }))
        .await;

    let pages = json!({ "pages": [{ "file_id": file, "page": 1, "left_out": true }] });
    let path = format!("{}/documents/{}/pages", sent.path, sent.documents[0]);
    world.owner().await.put(&path, pages).await.is(200);
    let refuse = json!([{ "file_id": file, "page": 3 }]);
    judge(
        &sent,
        json!({ "file_ids": [file], "refuse": refuse, "reason": "Blurred." }),
    )
    .await
    .is(200);
    assert_eq!(
        sent.read().await["documents"][0]["coverage"]["missing"],
        json!([{ "from": "2026-04-01", "to": "2026-05-31" }, { "from": "2026-07-01", "to": "2026-09-30" }])
    );
    assert_eq!(
        names_in_pack(&world, &sent).await[0],
        "Test Client - Payslips - June 2026.pdf"
    );
}

#[tokio::test]
async fn the_pack_says_which_document_is_not_complete() {
    let world = World::new().await;
    let sent = world.send(&["Statement"]).await;
    sent.accept(&pdf_of(&world, &sent, 0, 1).await).await;
    assert_eq!(names_in_pack(&world, &sent).await.len(), 1);
    photo(&world, &sent, "more.jpg", json!({})).await;
    let notes = &fetch(&world, &sent, "pack").await.unzipped()["READ ME.txt"];
    assert!(String::from_utf8_lossy(notes).contains("Statement” is not complete"));
}
