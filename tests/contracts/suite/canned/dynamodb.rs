use serde_json::json;
use sheaf_app::ports::{CommitError, Expect, Store};
use sheaf_aws::Table;

use super::{Canned, Reply};
use crate::samples::{item, key, put, transaction};

fn error(status: u16, code: &str) -> Reply {
    let body = json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{code}"), "message": "quotes a key"});
    Reply::With(status, body.to_string())
}

fn cancelled(codes: [&str; 2]) -> Reply {
    let body = json!({
        "__type": "com.amazonaws.dynamodb.v20120810#TransactionCanceledException",
        "CancellationReasons": codes.map(|code| json!({"Code": code})),
    });
    Reply::With(400, body.to_string())
}

/// Also shows that a commit is one attempt, since a second would succeed.
async fn commit(reply: Reply) -> CommitError {
    let canned = Canned::new([
        ("Transact", reply),
        ("Transact", Reply::With(200, "{}".to_owned())),
    ])
    .await;
    let writes = transaction([put("a", 1, Expect::Absent), put("b", 1, Expect::Absent)]);
    let error = Table::new(&canned.account(), "table".to_owned())
        .commit(&writes)
        .await
        .unwrap_err();
    assert!(!format!("{error:?}").contains("quotes a key"));
    error
}

#[tokio::test]
async fn throttling_and_conflicts_are_contention() {
    for reply in [
        error(400, "ThrottlingException"),
        error(400, "ProvisionedThroughputExceededException"),
        error(400, "RequestLimitExceeded"),
        cancelled(["None", "TransactionConflict"]),
        cancelled(["ThrottlingError", "None"]),
        cancelled(["None", "ProvisionedThroughputExceeded"]),
    ] {
        assert!(matches!(commit(reply).await, CommitError::Contended));
    }
}

#[tokio::test]
async fn a_failed_condition_outranks_a_conflict() {
    let reply = cancelled(["TransactionConflict", "ConditionalCheckFailed"]);
    assert!(matches!(commit(reply).await, CommitError::ConditionFailed));
}

#[tokio::test]
async fn without_a_definite_answer_the_outcome_is_unknown() {
    for reply in [
        Reply::Dropped,
        error(500, "InternalServerError"),
        Reply::With(503, "<html>".to_owned()),
        Reply::With(200, "{\"Consumed".to_owned()),
        error(400, "TransactionInProgressException"),
    ] {
        assert!(matches!(commit(reply).await, CommitError::Unknown(_)));
    }
}

#[tokio::test]
async fn any_other_refusal_is_a_failure() {
    for reply in [
        error(400, "AccessDeniedException"),
        error(400, "ResourceNotFoundException"),
        cancelled(["ValidationError", "None"]),
    ] {
        assert!(matches!(commit(reply).await, CommitError::Failed(_)));
    }
}

#[tokio::test]
async fn a_read_is_strong_and_outlasts_throttling_and_a_dropped_reply() {
    let found = json!({"Item": {
        "pk": {"S": "partition"}, "sk": {"S": "a"}, "stamp": {"N": "1"}, "body": {"S": "written by 1"},
    }});
    let replies = [
        error(400, "ThrottlingException"),
        Reply::Dropped,
        Reply::With(200, found.to_string()),
    ];
    let canned = Canned::new(replies.map(|reply| ("GetItem", reply))).await;
    let table = Table::new(&canned.account(), "table".to_owned());
    assert_eq!(table.get(&key("a")).await.unwrap(), Some(item("a", 1)));
    assert_eq!(canned.calls_with("\"ConsistentRead\":true").len(), 3);
}
