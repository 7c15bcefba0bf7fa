//! What Sheaf makes of the facts that the check reads: coverage, repeats, and who may see them.

use jiff::ToSpan;
use serde_json::{Value, json};
use sheaf_app::ports::Files;
use sheaf_domain::{
    findings::{Fact, Facts, Findings, Flag, FlagCode, Paper, Period},
    language::Language,
};

use crate::world::{CLIENT, MINUTE, Sent, World, ask, but};

const HOLDER: &str = "Zebulon Quixote";

fn months_ago(world: &World, count: i32) -> Period {
    Period::month_of(
        jiff::tz::TimeZone::UTC
            .to_datetime(world.now())
            .date()
            .first_of_month()
            - count.months(),
    )
}

fn payslip(period: Period) -> Findings {
    let fact = |value: &str| {
        Some(Fact {
            value: value.to_owned(),
            place: None,
        })
    };
    let facts = Facts {
        kind: fact("Payslip"),
        holder: fact(HOLDER),
        period: Some(Fact {
            value: period,
            place: None,
        }),
        papers: vec![Paper {
            period,
            account_ending: None,
            pages: None,
        }],
        ..Facts::default()
    };
    Findings {
        facts,
        ..Findings::default()
    }
}

/// Uploads a file with this much to tell it from others, and answers for the check.
async fn send_file(
    world: &World,
    sent: &Sent<'_>,
    document: usize,
    content: &str,
    findings: Findings,
) -> String {
    let file = sent
        .upload(
            document,
            "scan.pdf",
            format!("%PDF-1.4 {content}").as_bytes(),
        )
        .await;
    let address = world.next_arrival().unwrap();
    let answer = json!({ "findings": findings, "previews": 0 }).to_string();
    world
        .files
        .write_bytes(&address.findings(), answer.into_bytes())
        .await
        .unwrap();
    world.worker.on_findings(address).await.unwrap();
    file
}

async fn three_months(world: &World) -> Sent<'_> {
    let documents =
        json!({ "documents": [{ "title": "Payslips", "covers": { "last_months": 3 } }] });
    world.send_json(but(ask(&[]), documents)).await
}

async fn coverage(sent: &Sent<'_>) -> Value {
    sent.read().await["documents"][0]["coverage"].clone()
}

async fn codes(sent: &Sent<'_>, document: usize, file: usize) -> Vec<Value> {
    let flags = sent.read().await["documents"][document]["files"][file]["check"]["flags"].clone();
    flags
        .as_array()
        .unwrap()
        .iter()
        .map(|flag| flag["code"].clone())
        .collect()
}

#[tokio::test]
async fn a_missing_month_is_advice_until_a_member_asks_for_it() {
    let world = World::new().await;
    let sent = three_months(&world).await;
    assert!(
        world.outbox.to(CLIENT)[0]
            .text
            .contains("To cover the last 3 months.")
    );
    let [latest, middle, first] = [1, 2, 3].map(|count| months_ago(&world, count));
    send_file(&world, &sent, 0, "a", payslip(first)).await;
    send_file(&world, &sent, 0, "b", payslip(latest)).await;
    world.settle().await;

    let words = format!("{} is missing.", Language::English.period(middle));
    assert_eq!(coverage(&sent).await["missing"], json!([middle]));
    let page = sent.page().await;
    assert!(page.contains(&words));
    assert_eq!(sent.read().await["documents"][0]["owed"], true);
    let all_sent = [("action", "all_sent"), ("document", &sent.documents[0])];
    sent.press(&all_sent).await.is(303);
    assert!(sent.page().await.contains("Something seems to be missing"));
    assert_eq!(sent.read().await["documents"][0]["owed"], false);
    assert_eq!(world.outbox.to(CLIENT).len(), 1);

    let owner = world.owner().await;
    let address = format!("/requests/{}", sent.id);
    assert!(
        owner
            .get(&address)
            .await
            .text()
            .contains("for what is missing")
    );
    let fields = [
        ("action", "ask_again"),
        ("target", sent.documents[0].as_str()),
        ("text", &words),
    ];
    owner.submit(&address, &fields).await.is(303);
    assert!(
        !owner
            .get(&address)
            .await
            .text()
            .contains("for what is missing")
    );
    world.pass(10 * MINUTE).await;
    assert!(world.outbox.to(CLIENT)[1].text.contains(&words));

    send_file(&world, &sent, 0, "c", payslip(middle)).await;
    assert_eq!(coverage(&sent).await["missing"], json!([]));
    sent.press(&all_sent).await.is(303);
    assert!(sent.page().await.contains("Nothing more to send"));
}

#[tokio::test]
async fn a_file_whose_period_was_not_read_makes_it_not_sure() {
    let world = World::new().await;
    let sent = three_months(&world).await;
    send_file(&world, &sent, 0, "a", payslip(months_ago(&world, 1))).await;
    send_file(&world, &sent, 0, "b", Findings::default()).await;
    let coverage = coverage(&sent).await;
    assert_eq!(coverage["missing"], json!([]));
    assert_eq!(
        coverage["not_sure"],
        json!([months_ago(&world, 3).with(months_ago(&world, 2))])
    );
    assert!(!sent.page().await.contains("missing."));
}

#[tokio::test]
async fn another_persons_file_covers_nothing_unless_a_member_accepts_it() {
    let world = World::new().await;
    let sent = world.send(&["Payslips for last month"]).await;
    let last_month = months_ago(&world, 1);
    let flags = vec![Flag::new(FlagCode::WrongPerson, "The name differs.")];
    let file = send_file(
        &world,
        &sent,
        0,
        "a",
        Findings {
            flags,
            ..payslip(last_month)
        },
    )
    .await;
    assert_eq!(coverage(&sent).await["missing"], json!([last_month]));
    sent.accept(&file).await;
    assert_eq!(coverage(&sent).await["missing"], json!([]));
}

#[tokio::test]
async fn a_repeat_is_flagged_anywhere_in_the_request_while_the_first_is_there() {
    let world = World::new().await;
    let sent = world.send(&["Gas bill", "Water bill"]).await;
    let first = send_file(&world, &sent, 0, "same", Findings::default()).await;
    send_file(&world, &sent, 1, "same", Findings::default()).await;
    assert_eq!(
        (codes(&sent, 0, 0).await, codes(&sent, 1, 0).await),
        (vec![], vec![json!("duplicate")])
    );
    assert!(sent.page().await.contains("already sent for “Gas bill”"));
    sent.client
        .submit(&sent.link, &[("action", "remove"), ("file", &first)])
        .await
        .is(303);
    assert!(codes(&sent, 1, 0).await.is_empty());
}

#[tokio::test]
async fn facts_reach_the_firm_and_neither_the_client_nor_the_trail_and_go_with_the_request() {
    let world = World::new().await;
    let sent = three_months(&world).await;
    let period = months_ago(&world, 1);
    send_file(&world, &sent, 0, "a", payslip(period)).await;
    world.settle().await;

    let owner = world.owner().await;
    let read = format!("Payslip, {} · {HOLDER}", Language::English.period(period));
    assert!(owner.get("/review").await.text().contains(&read));
    assert!(!sent.page().await.contains(HOLDER));
    assert!(
        !owner
            .get("/v1/audit/export")
            .await
            .is(200)
            .text()
            .contains("Quixote")
    );
    let for_agent = world
        .agent()
        .await
        .get(&format!("requests/{}", sent.id))
        .await;
    assert_eq!(
        for_agent["documents"][0]["files"][0]["check"]["facts"]["holder"],
        HOLDER
    );
    assert!(
        for_agent["untrusted"]["fields"]
            .as_array()
            .unwrap()
            .contains(&json!("documents[].files[].check"))
    );

    owner.delete(&sent.path).await;
    world.settle().await;
    world.store.sqlite.tidy(world.now()).await.unwrap();
    assert!(!world.stored_text().contains("Quixote"));
}

#[tokio::test]
async fn a_span_that_makes_no_sense_is_refused_by_its_field() {
    let world = World::new().await;
    let owner = world.owner().await;
    for covers in [
        json!({}),
        json!({ "from": "2026-01-01" }),
        json!({ "last_months": 0 }),
        json!({ "from": "2026-03-01", "to": "2026-01-31" }),
        json!({ "from": "2026-01-01", "to": "2026-01-31", "last_months": 1 }),
    ] {
        let body = but(
            ask(&[]),
            json!({ "documents": [{ "title": "Payslips", "covers": covers }] }),
        );
        let reply = owner.post("/v1/requests", body).await.is(422);
        assert!(reply.text().contains("documents[0].covers"), "{covers}");
    }
}

#[tokio::test]
async fn accepting_a_short_set_ends_the_clients_part_and_the_member_can_still_ask() {
    let world = World::new().await;
    let sent = three_months(&world).await;
    let file = send_file(&world, &sent, 0, "a", payslip(months_ago(&world, 1))).await;
    assert_eq!(sent.accept(&file).await["status"], "complete");
    assert!(!sent.page().await.contains("missing"));
    let page = world
        .owner()
        .await
        .get(&format!("/requests/{}", sent.id))
        .await;
    assert!(page.text().contains("for what is missing"));
}

#[tokio::test]
async fn advice_on_accounts_follows_the_wording_as_it_is_now() {
    let world = World::new().await;
    let sent = world.send(&["Statements for last month"]).await;
    let last_month = months_ago(&world, 1);
    let mut statement = payslip(last_month);
    statement.facts.account_ending = Some(Fact {
        value: "4821".to_owned(),
        place: None,
    });
    statement.facts.papers[0].account_ending = Some("4821".to_owned());
    send_file(&world, &sent, 0, "a", statement).await;
    let owner = world.owner().await;
    let document = format!("{}/documents/{}", sent.path, sent.documents[0]);

    owner
        .put(
            &document,
            json!({ "title": "Statements for last month, ending 4821 and 7730" }),
        )
        .await
        .is(200);
    assert_eq!(
        coverage(&sent).await["missing"],
        json!([but(json!(last_month), json!({ "account_ending": "7730" }))])
    );
    owner
        .put(
            &document,
            json!({ "title": "Statements for last month, ending 7730" }),
        )
        .await
        .is(200);
    assert_eq!(codes(&sent, 0, 0).await, ["wrong_document"]);
}
