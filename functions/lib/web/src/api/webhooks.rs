use axum::{extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_app::webhooks::{Webhook, WebhookDelivery};
use sheaf_domain::ids::WebhookId;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{List, Paging, Router};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(list_webhooks, add_webhook))
        .routes(routes!(remove_webhook))
        .routes(routes!(webhook_log))
}

#[derive(Deserialize, ToSchema)]
struct NewWebhook {
    url: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Webhook)]
struct WebhookView {
    id: Uuid,
    url: String,
    /// For verifying signatures, as Standard Webhooks describes.
    secret: String,
}

impl From<(Webhook, String)> for WebhookView {
    fn from((Webhook { id, url }, secret): (Webhook, String)) -> Self {
        Self {
            id: id.0,
            url,
            secret,
        }
    }
}

/// List webhooks (owners only)
#[utoipa::path(get, path = "/v1/webhooks", tag = "webhooks", responses((status = 200, body = List<WebhookView>)))]
async fn list_webhooks(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Json<List<WebhookView>>> {
    Ok(List::whole(web.app.webhooks(&who).await?))
}

/// Add a webhook (owners only). The same address is added once
#[utoipa::path(post, path = "/v1/webhooks", tag = "webhooks", request_body = NewWebhook, responses((status = 201, body = WebhookView)))]
async fn add_webhook(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(new): Json<NewWebhook>,
) -> Answer<(StatusCode, Json<WebhookView>)> {
    Ok((
        StatusCode::CREATED,
        Json(web.app.add_webhook(&who, &new.url).await?.into()),
    ))
}

/// Remove a webhook (owners only)
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "webhooks", responses((status = 204)))]
async fn remove_webhook(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<WebhookId>,
) -> Answer<StatusCode> {
    web.app.remove_webhook(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
#[schema(as = Delivery)]
pub struct DeliveryView {
    pub event_type: String,
    pub at: Timestamp,
    pub is_delivered: bool,
    /// Each attempt's status, or why there was none.
    pub attempts: Vec<String>,
    pub next_attempt_at: Option<Timestamp>,
}

impl From<WebhookDelivery> for DeliveryView {
    fn from(delivery: WebhookDelivery) -> Self {
        Self {
            event_type: serde_json::json!(delivery.event)["type"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            at: delivery.event.at,
            is_delivered: delivery.is_delivered(),
            next_attempt_at: delivery.next_at,
            attempts: delivery
                .attempts
                .into_iter()
                .map(|(_, outcome)| outcome.map_or_else(|why| why, |status| status.to_string()))
                .collect(),
        }
    }
}

/// A webhook's deliveries of the last 30 days, newest first (owners only)
#[utoipa::path(get, path = "/v1/webhooks/{id}/deliveries", tag = "webhooks", params(Paging), responses((status = 200, body = List<DeliveryView>)))]
async fn webhook_log(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<WebhookId>,
    Query(at): Query<Paging>,
) -> Answer<Json<List<DeliveryView>>> {
    Ok(List::of(
        web.app.webhook_log(&who, id, at.cursor.as_deref()).await?,
        Into::into,
    ))
}
