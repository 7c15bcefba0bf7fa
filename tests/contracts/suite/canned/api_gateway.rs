use sheaf_app::ports::Metering;
use sheaf_aws::UsagePlan;

use super::{Canned, Reply};
use crate::samples::new_id;

const FIND: &str = "GET /apikeys?name=sheaf-";
const CREATE: &str = "POST /apikeys ";
const ADD: &str = "POST /usageplans/plan/keys ";

fn reply(status: u16, body: &str) -> Reply {
    Reply::With(status, body.to_owned())
}

fn plan(canned: &Canned) -> UsagePlan {
    UsagePlan::new(&canned.account(), "plan".to_owned())
}

#[tokio::test]
async fn a_new_key_goes_on_the_plan_despite_throttling() {
    let created = reply(201, r#"{"id": "k1"}"#);
    let script = [
        (FIND, reply(200, "{}")),
        (CREATE, reply(429, "")),
        (CREATE, created),
        (ADD, reply(201, "{}")),
    ];
    let canned = Canned::new(script).await;
    assert_eq!(
        plan(&canned).register(new_id(), "the-key").await.unwrap(),
        "k1"
    );
    assert!(canned.calls_with(CREATE)[1].contains(r#""value":"the-key""#));
    assert!(canned.calls_with(ADD)[0].contains(r#""keyId":"k1""#));
}

#[tokio::test]
async fn after_lost_replies_a_second_attempt_finds_what_the_first_made() {
    let first = [
        (FIND, reply(200, r#"{"item": []}"#)),
        (CREATE, Reply::Dropped),
        (CREATE, reply(409, "{}")),
    ];
    let second = [
        (FIND, reply(200, r#"{"item": [{"id": "k1"}]}"#)),
        (ADD, Reply::Dropped),
        (ADD, reply(409, "{}")),
    ];
    let canned = Canned::new([first, second].concat()).await;
    let key = new_id();
    assert!(plan(&canned).register(key, "the-key").await.is_err());
    assert_eq!(plan(&canned).register(key, "the-key").await.unwrap(), "k1");
}

#[tokio::test]
async fn a_key_that_is_not_on_the_plan_is_not_registered() {
    let canned = Canned::new([
        (FIND, reply(200, r#"{"item": [{"id": "k1"}]}"#)),
        (ADD, reply(404, "{}")),
    ])
    .await;
    assert!(plan(&canned).register(new_id(), "the-key").await.is_err());
}

#[tokio::test]
async fn removing_can_be_repeated_but_not_refused() {
    let canned =
        Canned::new([202, 404, 403].map(|status| ("DELETE /apikeys/k1 ", reply(status, "")))).await;
    for succeeds in [true, true, false] {
        assert_eq!(plan(&canned).remove("k1").await.is_ok(), succeeds);
    }
}
