use sheaf_app::Secret;

use super::{Canned, Reply};

#[tokio::test]
async fn reading_the_secret_is_signed_and_outlasts_an_outage_and_a_dropped_reply() {
    let found = Reply::With(200, r#"{"SecretString": "material"}"#.to_owned());
    let replies = [Reply::With(503, String::new()), Reply::Dropped, found];
    let canned = Canned::new(replies.map(|reply| (r#"{"SecretId":"arn"}"#, reply))).await;
    let secret = canned.account().secret("arn").await.unwrap();
    assert_eq!(
        secret.seal("test", b""),
        Secret::new(b"material").seal("test", b"")
    );
    assert_eq!(
        canned
            .calls_with("/us-east-1/secretsmanager/aws4_request")
            .len(),
        3
    );
}

#[tokio::test]
async fn a_refusal_is_not_taken_for_a_secret() {
    let refusal = Reply::With(400, r#"{"__type": "AccessDeniedException"}"#.to_owned());
    let canned = Canned::new([("GetSecretValue", refusal)]).await;
    assert!(canned.account().secret("arn").await.is_err());
    assert_eq!(canned.calls_with("GetSecretValue").len(), 1);
}
