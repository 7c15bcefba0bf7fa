//! The deployment's secret, from Secrets Manager.

use serde::Deserialize;
use serde_json::json;
use sheaf_app::{Secret, ports::PortError};

use crate::{Account, direct};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Value {
    secret_string: String,
}

impl Account {
    pub async fn secret(&self, arn: &str) -> Result<Secret, PortError> {
        let input = json!({ "SecretId": arn });
        let answer = self
            .call_json("secretsmanager", "secretsmanager.GetSecretValue", &input)
            .await?;
        let Value { secret_string } = direct::json("GetSecretValue", &answer)?;
        Ok(Secret::new(secret_string.as_bytes()))
    }
}
