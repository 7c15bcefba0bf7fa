//! The connector's seven calls, in the order that it makes them.

use serde_json::{Value, json};

use crate::world::{CLIENT, Caller, World, text};

const REQUESTS: &str = "/agent/dokutrak/v1/requests";

async fn create(connector: &Caller, document: Value) -> Value {
    let new = json!({ "recipientEmail": CLIENT, "deadline": "2027-06-30T12:00:00.000Z", "documents": [document] });
    connector.post(REQUESTS, new).await.is(201).json()["data"].take()
}

#[tokio::test]
async fn the_connector_can_run_a_request_from_start_to_end() {
    let world = World::new().await;
    let connector = world.agent().await.caller;
    let new = json!({
        "recipientEmail": CLIENT, "recipientName": "Test Client", "deadline": "2027-06-30T12:00:00.000Z", "sendEmail": false,
        "documents": [{ "title": "Passport", "required": true, "coverage_days": 90 }],
    });
    let id = text(
        &connector
            .post("/agent/dokutrak/v1/requests", new)
            .await
            .is(201)
            .json()["data"]["id"],
    );
    let at = |rest: &str| format!("/agent/dokutrak/v1/requests/{id}{rest}");

    let detail = text(&connector.post(&at("/send"), json!({})).await.is(409).json()["detail"]);
    let review = detail.split(' ').next_back().unwrap();
    assert!(
        world
            .owner()
            .await
            .get(review)
            .await
            .is(200)
            .text()
            .contains("There is no reason on record")
    );
    assert_eq!(
        connector.get(&at("")).await.json()["data"]["status"],
        "awaiting_approval"
    );
    world
        .approve(review.rsplit('/').next().unwrap())
        .await
        .is(200);
    connector.post(&at("/send"), json!({})).await.is(200);

    let sent = world.sent(&id).await;
    let file = sent.upload_pdf(0).await;
    let listed = connector
        .get("/agent/dokutrak/v1/requests?search=test&limit=10")
        .await
        .is(200)
        .json();
    assert_eq!(
        (&listed["pagination"]["total"], &listed["data"][0]["status"]),
        (&json!(1), &json!("in_progress"))
    );
    connector
        .post(&at("/request-resubmission"), json!({}))
        .await
        .is(400);
    sent.refuse(&file, "Blurry").await;
    connector
        .post(&at("/request-resubmission"), json!({ "message": "Again" }))
        .await
        .is(200)
        .json();

    let request = connector.get(&at("")).await.json();
    let files = connector.get(&at("/documents")).await.json();
    assert_eq!(
        (&request["data"]["status"], &request["data"]["deadline"]),
        (
            &json!("pending_resubmission"),
            &json!("2027-06-30T12:00:00.000Z")
        )
    );
    assert_eq!(
        (
            &files["data"][0]["validationStatus"],
            &files["data"][0]["rejectionReason"]
        ),
        (&json!("rejected"), &json!("Blurry"))
    );
    let zip = connector.get(&at("/download-zip")).await.is(200);
    assert!(zip.body.starts_with(b"PK"));
    assert!(zip.header("content-disposition").contains(".zip"));
    assert_eq!(world.outbox.to(CLIENT).len(), 1);
}

#[tokio::test]
async fn an_open_proposal_is_found_and_is_not_to_be_created_again() {
    let world = World::new().await;
    let connector = world.agent().await.caller;
    let id = text(&create(&connector, json!({ "title": "Passport" })).await["id"]);
    let problem = connector
        .post(&format!("{REQUESTS}/{id}/send"), json!({}))
        .await
        .is(409)
        .json();
    assert!(text(&problem["detail"]).contains("Do not create it again"));

    let search = async |words: &str| {
        connector
            .get(&format!("{REQUESTS}?search={words}"))
            .await
            .json()
    };
    let found = search("passp").await;
    assert_eq!(found["data"][0]["id"], id);
    assert_eq!(found["data"][0]["status"], "awaiting_approval");
    assert_eq!(search("payslip").await["data"], json!([]));
    world
        .approve(text(&problem["detail"]).rsplit('/').next().unwrap())
        .await
        .is(200);
    assert_eq!(search("passp").await["pagination"]["total"], 1);
}

#[tokio::test]
async fn it_hears_of_the_link_a_refusal_and_stopped_reminders() {
    let world = World::new().await;
    let connector = world.agent().await.caller;
    let sent = world.send(&["Passport"]).await;
    let path = format!("{REQUESTS}/{}", sent.id);
    sent.refuse(&sent.upload_pdf(0).await, "Blurry").await;
    assert_eq!(
        connector.get(REQUESTS).await.json()["data"][0]["status"],
        "pending_resubmission"
    );
    assert_eq!(
        connector.get(&path).await.json()["data"]["hasMagicLink"],
        true
    );

    sent.client
        .submit(&sent.link, &[("action", "stop_reminders")])
        .await
        .is(303);
    let reply = connector
        .post(&format!("{path}/request-resubmission"), json!({}))
        .await;
    assert!(
        reply
            .fails_with(409, "no-reminders")
            .text()
            .contains("The client stopped")
    );
    let request = connector.get(&path).await.json()["data"].take();
    assert_eq!(request["reminderEnabled"], false);
    assert_eq!(
        request["reminderPauseReason"],
        "The client stopped the reminders."
    );

    sent.act("cancel", json!({})).await.is(200);
    assert_eq!(
        connector.get(&path).await.json()["data"]["hasMagicLink"],
        false
    );
}

#[tokio::test]
async fn one_yes_covers_the_two_calls_that_read_a_request_and_no_third() {
    let world = World::new().await;
    let connector = world.key(json!({ "preset": "interactive" })).await.caller;
    let request = format!("{REQUESTS}/{}", world.send(&["Passport"]).await.id);
    let files = format!("{request}/documents");
    let read = async || tokio::join!(connector.get(&request), connector.get(&files));

    let (asked, _) = read().await;
    world
        .approve(&text(&asked.is(403).json()["approval_id"]))
        .await
        .is(200);
    let (one, other) = read().await;
    assert_eq!([one.status, other.status], [200, 200]);
    connector
        .get(&request)
        .await
        .fails_with(403, "approval-required");
}

#[tokio::test]
async fn the_days_to_cover_reach_the_client_in_their_language() {
    let world = World::new().await;
    world
        .owner()
        .await
        .post("/v1/clients", json!({ "email": CLIENT, "language": "fr" }))
        .await
        .is(201);
    let statements =
        json!({ "title": "Relevés", "description": "Compte courant.", "coverage_days": 90 });
    let proposed = create(&world.agent().await.caller, statements).await;
    assert_eq!(
        proposed["documentRequirements"][0]["description"],
        "Compte courant.\nNombre de jours à couvrir : 90."
    );
}
