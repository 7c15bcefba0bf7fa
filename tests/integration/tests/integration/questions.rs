//! Questions, the items that depend on their answers, and documents that take several files.

use serde_json::{Value, json};

use crate::world::{CLIENT, DAY, MINUTE, OWNER, PDF, World, ask, but, text};

fn asking() -> Value {
    but(
        ask(&[]),
        json!({
            "questions": [
                { "key": "self", "title": "Self-employed?", "type": "yes_no" },
                { "key": "form", "title": "As what?", "type": "choice", "choices": ["Sole trader", "Company"], "only_if": { "question": "self", "is": true } },
            ],
            "documents": [
                { "title": "Passport" },
                { "title": "Company accounts", "only_if": { "question": "form", "is": "company" } },
            ],
        }),
    )
}

fn one_of_each(language: &str) -> Value {
    let questions =
        ["text", "number", "date"].map(|kind| json!({ "key": kind, "title": kind, "type": kind }));
    but(
        ask(&[]),
        json!({ "recipient": { "email": CLIENT, "language": language }, "questions": questions }),
    )
}

#[tokio::test]
async fn an_answer_brings_in_what_depends_on_it_and_changing_it_destroys_nothing() {
    let world = World::new().await;
    let sent = world.send_json(asking()).await;
    let mail = world.outbox.last_to(CLIENT);
    assert!(
        mail.subject
            .ends_with("needs 1 document and 1 answer from you")
    );
    assert!(!mail.text.contains("Company") && !sent.page().await.contains("Company"));
    assert_eq!(sent.statuses().await, ["missing", "not_applicable"]);
    let firms = world
        .owner()
        .await
        .get(&format!("/requests/{}", sent.id))
        .await
        .text();
    assert!(firms.contains("Only if “As what?” is Company"));
    sent.answer("form", "Company").await.is(404);

    sent.answer("self", "yes").await.is(200);
    sent.answer("form", " COMPANY ").await.is(200);
    assert!(sent.page().await.contains("Company accounts"));
    sent.upload_pdf(1).await;
    sent.accept(&sent.upload_pdf(0).await).await;

    sent.answer("self", false).await.is(200);
    assert!(!sent.page().await.contains("Company"));
    assert_eq!(sent.read().await["status"], "complete");
    world.pass(DAY * 3).await;
    let zip = world
        .owner()
        .await
        .get(&format!("{}/archive", sent.path))
        .await
        .is(200)
        .unzipped();
    assert_eq!(zip["02 Company accounts/scan.pdf"], PDF);

    sent.answer("self", true).await.is(200);
    assert_eq!(sent.statuses().await, ["accepted", "pending"]);
    assert_eq!(sent.read().await["status"], "open");
}

#[tokio::test]
async fn numbers_and_dates_are_read_in_the_persons_language() {
    let world = World::new().await;
    for (language, number, date) in [
        ("en", json!("£1,250.50"), "3rd April 1985"),
        ("fr", json!("1 250,5 €"), "03/04/1985"),
        ("de", json!("1.250,50"), "3.4.1985"),
        ("es", json!(1250.5), "3 de abril de 1985"),
    ] {
        let sent = world.send_json(one_of_each(language)).await;
        sent.answer("number", number).await.is(200);
        sent.answer("date", date).await.is(200);
        assert_eq!(
            sent.question("number").await["answer"],
            1250.5,
            "{language}"
        );
        assert_eq!(
            sent.question("date").await["answer"],
            "1985-04-03",
            "{language}"
        );
    }
}

#[tokio::test]
async fn an_answer_that_cannot_be_read_says_why_and_leaves_the_old_one() {
    let world = World::new().await;
    let sent = world.send_json(one_of_each("en")).await;
    sent.answer("number", 2).await.is(200);
    for (key, typed, why) in [
        ("number", "a few", "digits"),
        ("date", "03/04/1985", "either way round"),
        ("date", "3/14/85", "four digits"),
    ] {
        let problem = sent
            .answer(key, typed)
            .await
            .fails_with(422, "answer-invalid")
            .json();
        assert!(text(&problem["detail"]).contains(why), "{problem}");
    }
    assert_eq!(sent.question("number").await["answer"], 2);
    sent.answer("number", "").await.is(200);
    assert_eq!(sent.question("number").await["status"], "missing");
}

#[tokio::test]
async fn a_member_asks_again_and_the_same_answer_settles_it() {
    let world = World::new().await;
    let sent = world.send_json(asking()).await;
    sent.answer("self", "no").await.is(200);
    let id = text(&sent.question("self").await["id"]);
    sent.act(
        &format!("documents/{id}/ask-again"),
        json!({ "note": "Even on the side?" }),
    )
    .await
    .is(200);
    world.pass(MINUTE).await;
    let mail = world.outbox.last_to(CLIENT);
    assert!(mail.subject.contains("needs 1 answer") && mail.text.contains("Even on the side?"));
    let question = sent.question("self").await;
    assert_eq!(
        (&question["owed"], &question["answer"]),
        (&json!(true), &json!(false))
    );
    sent.answer("self", "no").await.is(200);
    assert_eq!(sent.question("self").await["status"], "answered");
}

#[tokio::test]
async fn answers_reach_the_archive_the_list_and_agents_as_text_and_stay_out_of_mail_and_the_trail()
{
    let world = World::new().await;
    let sent = world.send_json(one_of_each("en")).await;
    let hostile = "=HYPERLINK(\"x\") <script>";
    sent.answer("text", hostile).await.is(200);
    sent.answer("number", "-5").await.is(200);
    world.pass(MINUTE * 11).await;

    let owner = world.owner().await;
    let zip = owner
        .get(&format!("{}/archive", sent.path))
        .await
        .is(200)
        .unzipped();
    let answers = String::from_utf8_lossy(&zip["answers.csv"]).into_owned();
    assert!(
        answers.contains("text,answered,\"'=HYPERLINK") && answers.contains("number,answered,-5,")
    );
    assert!(
        owner
            .get("/v1/requests.csv")
            .await
            .is(200)
            .text()
            .contains("\"text: =HYPERLINK")
    );
    let read = world
        .agent()
        .await
        .get(&format!("requests/{}", sent.id))
        .await;
    assert_eq!(read["questions"][0]["answer"], hostile);
    assert!(
        read["untrusted"]["fields"]
            .as_array()
            .unwrap()
            .contains(&json!("questions[].answer"))
    );
    for page in [
        sent.page().await,
        owner.get(&format!("/requests/{}", sent.id)).await.text(),
    ] {
        assert!(page.contains("HYPERLINK") && !page.contains("\") <script>"));
    }
    let news = world.outbox.last_to(OWNER);
    assert!(news.subject.ends_with("answered 2 questions") && !news.text.contains("HYPERLINK"));
    assert!(
        !owner
            .get("/v1/audit/export")
            .await
            .text()
            .contains("HYPERLINK")
    );
}

#[tokio::test]
async fn questions_and_conditions_that_cannot_work_are_refused_with_the_field() {
    let world = World::new().await;
    let owner = world.owner().await;
    let yes_no = |key: &str, on: Option<&str>| {
        let only_if = on.map(|on| json!({ "question": on, "is": "yes" }));
        json!({ "key": key, "title": key, "type": "yes_no", "only_if": only_if })
    };
    for (questions, field) in [
        (
            json!([yes_no("a", None), yes_no("a", None)]),
            "questions[1].key",
        ),
        (json!([yes_no("a", Some("b"))]), "questions[0].only_if"),
        (
            json!([yes_no("a", Some("b")), yes_no("b", Some("a"))]),
            "questions[0].only_if",
        ),
        (
            json!([{ "key": "a", "title": "A", "type": "number" }, yes_no("b", Some("a"))]),
            "questions[1].only_if",
        ),
        (
            json!([{ "title": "A", "type": "colour" }]),
            "questions[0].type",
        ),
        (
            json!([{ "title": "A", "type": "choice", "choices": ["One", "one"] }]),
            "questions[0].choices",
        ),
    ] {
        let problem = owner
            .post(
                "/v1/requests",
                but(ask(&["Passport"]), json!({ "questions": questions })),
            )
            .await;
        assert_eq!(problem.is(422).json()["errors"][0]["field"], field);
    }
}

#[tokio::test]
async fn items_can_be_added_grouped_and_moved_after_sending() {
    let world = World::new().await;
    let documents = [("A", "Income"), ("B", "Home"), ("C", "Income")]
        .map(|(title, section)| json!({ "title": title, "section": section }));
    let sent = world
        .send_json(but(ask(&[]), json!({ "documents": documents })))
        .await;
    let order = |request: Value| {
        let documents = request["documents"].as_array().unwrap().iter();
        documents
            .map(|it| format!("{} {}", text(&it["section"]), text(&it["title"])))
            .collect::<Vec<_>>()
    };
    assert_eq!(order(sent.read().await), ["Income A", "Income C", "Home B"]);
    let up = async || {
        let path = format!("items/{}/move", sent.documents[2]);
        order(
            sent.act(&path, json!({ "direction": "up" }))
                .await
                .is(200)
                .json(),
        )
    };
    assert_eq!(up().await, ["Income A", "Income C", "Income B"]);
    assert_eq!(up().await, ["Income A", "Income B", "Income C"]);

    sent.act(
        "questions",
        json!({ "key": "let", "title": "Do you let?", "type": "yes_no" }),
    )
    .await
    .is(200);
    sent.act(
        "documents",
        json!({ "title": "Lease", "only_if": { "question": "let", "is": "yes" } }),
    )
    .await
    .is(200);
    world.pass(MINUTE).await;
    let mail = world.outbox.last_to(CLIENT).text;
    assert!(mail.contains("Do you let?") && !mail.contains("Lease"));
    let question = format!(
        "{}/documents/{}",
        sent.path,
        text(&sent.question("let").await["id"])
    );
    world
        .owner()
        .await
        .delete(&question)
        .await
        .fails_with(409, "item-depended-on");
}

#[tokio::test]
async fn a_document_with_a_span_is_owed_until_the_client_or_a_member_says_otherwise() {
    let world = World::new().await;
    let spanned = json!({ "title": "Payslips", "covers": { "last_months": 3 } });
    let documents = json!([spanned, spanned, { "title": "Your last three payslips" }]);
    let sent = world
        .send_json(but(ask(&[]), json!({ "documents": documents })))
        .await;
    let owed = async || {
        [0, 1, 2].map({
            let request = sent.read().await;
            move |at| request["documents"][at]["owed"] == true
        })
    };
    let all_sent = [("action", "all_sent"), ("document", &sent.documents[0])];
    sent.press(&all_sent).await.is(409);
    let files = [
        sent.upload_pdf(0).await,
        sent.upload_pdf(1).await,
        sent.upload_pdf(2).await,
    ];
    assert_eq!(
        owed().await,
        [true, true, false],
        "a guessed span holds nothing open"
    );
    world.pass(DAY * 3).await;
    assert!(
        world
            .outbox
            .last_to(CLIENT)
            .text
            .contains("tell us on the page that this is everything")
    );

    sent.press(&all_sent).await.is(303);
    sent.accept(&files[1]).await;
    assert_eq!(owed().await, [false; 3]);
    sent.act(&format!("files/{}/undo", files[1]), json!({}))
        .await
        .is(200);
    sent.act(
        &format!("documents/{}/ask-again", sent.documents[0]),
        json!({}),
    )
    .await
    .is(200);
    sent.upload_pdf(0).await;
    assert_eq!(
        owed().await,
        [true, true, false],
        "one more file does not end what was asked again"
    );
}
