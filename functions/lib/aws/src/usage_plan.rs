//! Metering by API Gateway: the digest of each of Sheaf's keys is one of its keys, on one usage plan.

use async_trait::async_trait;
use axum::http::{
    Method, Request, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
};
use bytes::Bytes;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use sheaf_app::ports::{Metering, PortError};
use sheaf_domain::ids::KeyId;

use crate::{Account, direct};

const SERVICE: &str = "apigateway";

pub struct UsagePlan {
    account: Account,
    id: String,
}

#[derive(Deserialize)]
struct GatewayKey {
    id: String,
}

#[derive(Deserialize)]
struct GatewayKeys {
    #[serde(default)]
    item: Vec<GatewayKey>,
}

impl UsagePlan {
    pub fn new(account: &Account, id: String) -> Self {
        Self {
            account: account.clone(),
            id,
        }
    }

    /// An earlier attempt may have made it, and lost the reply.
    async fn find_or_create(&self, name: &str, value: &str) -> Result<GatewayKey, PortError> {
        let found = self
            .call(Method::GET, &format!("/apikeys?name={name}"), None)
            .await?;
        if let Some(key) = direct::json::<GatewayKeys>("GetApiKeys", &found)?
            .item
            .pop()
        {
            return Ok(key);
        }
        let key = json!({ "name": name, "value": value, "enabled": true });
        direct::json(
            "CreateApiKey",
            &self.call(Method::POST, "/apikeys", Some(key)).await?,
        )
    }

    async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Response<Bytes>, PortError> {
        let call = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.account.service_url(SERVICE)))
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/json")
            .body(body.map(|body| body.to_string()).unwrap_or_default());
        self.account
            .call_signed(SERVICE, call.map_err(PortError::other)?)
            .await
    }
}

#[async_trait]
impl Metering for UsagePlan {
    async fn register(&self, key: KeyId, digest: &str) -> Result<String, PortError> {
        // 0.1.0 registered the key itself, under this name without its last word.
        let GatewayKey { id } = self
            .find_or_create(&format!("sheaf-{key}-digest"), digest)
            .await?;
        let member = json!({ "keyId": id, "keyType": "API_KEY" });
        let added = self
            .call(
                Method::POST,
                &format!("/usageplans/{}/keys", self.id),
                Some(member),
            )
            .await?;
        if added.status() != StatusCode::CONFLICT {
            direct::json::<IgnoredAny>("CreateUsagePlanKey", &added)?;
        }
        Ok(id)
    }

    async fn remove(&self, gateway_id: &str) -> Result<(), PortError> {
        match self
            .call(Method::DELETE, &format!("/apikeys/{gateway_id}"), None)
            .await?
            .status()
        {
            status if status.is_success() || status == StatusCode::NOT_FOUND => Ok(()),
            status => Err(PortError::other(format!("DeleteApiKey: status {status}"))),
        }
    }
}
