//! Tells API Gateway which key to meter a call against. The gateway holds only digests, and cannot read a Bearer key.

use std::collections::HashMap;

use lambda_runtime::{LambdaEvent, service_fn};
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::{App, auth::Authorized};
use sheaf_aws::lambda::{Error, Stack};

/// API Gateway answers 401 to this very word, and 500 to any other error.
const UNAUTHORIZED: &str = "Unauthorized";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    method_arn: String,
    headers: Option<HashMap<String, String>>,
}

impl Call {
    fn key(&self) -> Option<&str> {
        let header = |wanted| {
            self.headers
                .iter()
                .flatten()
                .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
        };
        let bearer = || {
            let (scheme, key) = header("authorization")?.1.split_once(' ')?;
            scheme.eq_ignore_ascii_case("bearer").then_some(key)
        };
        header("x-api-key")
            .map(|(_, key)| key.as_str())
            .or_else(bearer)
            .map(str::trim)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let app = Stack::join()?.app().await?;
    lambda_runtime::run(service_fn(|event: LambdaEvent<Call>| {
        authorize(&app, event.payload)
    }))
    .await
}

async fn authorize(app: &App, call: Call) -> Result<Value, Error> {
    let key = call.key().ok_or(UNAUTHORIZED)?;
    let Authorized { id, metered_as } = app.authorize_key(key).await?.ok_or(UNAUTHORIZED)?;
    let allow =
        json!({ "Effect": "Allow", "Action": "execute-api:Invoke", "Resource": call.method_arn });
    Ok(json!({
        "principalId": id,
        "policyDocument": { "Version": "2012-10-17", "Statement": [allow] },
        "usageIdentifierKey": metered_as,
    }))
}
