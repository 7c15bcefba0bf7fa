use axum::{extract::State, http::StatusCode};
use serde::Deserialize;
use sheaf_app::approvals::Subscription;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Router;
use crate::{Web, callers::SessionCaller, extract::Json, problem::Answer};

pub fn routes() -> Router {
    Router::new().routes(routes!(subscribe, unsubscribe))
}

/// A browser's `PushSubscription`, as JSON.
#[derive(Deserialize, ToSchema)]
struct Device {
    endpoint: String,
    keys: DeviceKeys,
}

#[derive(Deserialize, ToSchema)]
struct DeviceKeys {
    p256dh: String,
    auth: String,
}

/// Have urgent proposals pushed to a device
#[utoipa::path(post, path = "/v1/devices", tag = "approvals", request_body = Device, responses((status = 204)))]
async fn subscribe(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(Device { endpoint, keys }): Json<Device>,
) -> Answer<StatusCode> {
    web.app
        .subscribe(
            &who,
            &Subscription {
                endpoint,
                p256dh: keys.p256dh,
                auth: keys.auth,
            },
        )
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop pushing to all of the member's devices
#[utoipa::path(delete, path = "/v1/devices", tag = "approvals", responses((status = 204)))]
async fn unsubscribe(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<StatusCode> {
    web.app.unsubscribe_all(&who).await?;
    Ok(StatusCode::NO_CONTENT)
}
