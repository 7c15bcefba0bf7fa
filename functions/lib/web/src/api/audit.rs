use axum::{extract::State, response::Response};
use serde::{Deserialize, Serialize};
use sheaf_app::audit::Checkpoint;
use sheaf_domain::{event::AuditEvent, ids::RequestId};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{List, Paging, Router, archive_response};
use crate::{
    Web,
    callers::ReadingCaller,
    extract::{Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(list_audit))
        .routes(routes!(request_timeline))
        .routes(routes!(audit_checkpoint))
        .routes(routes!(export_audit))
}

/// `{id, type, at, actor: {kind, id?}, request_id?}`, and the ids and digests that its type adds.
#[derive(Serialize, ToSchema)]
#[schema(as = AuditEvent, value_type = Object)]
struct EventView(AuditEvent);

/// The workspace's audit trail, newest first
#[utoipa::path(get, path = "/v1/audit", tag = "audit", params(Paging), responses((status = 200, body = List<EventView>)))]
async fn list_audit(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Query(at): Query<Paging>,
) -> Answer<Json<List<EventView>>> {
    Ok(List::of(
        web.app.audit(&reader, at.cursor.as_deref()).await?,
        EventView,
    ))
}

/// One request's part of the audit trail, newest first
#[utoipa::path(get, path = "/v1/requests/{id}/timeline", tag = "audit", params(Paging), responses((status = 200, body = List<EventView>)))]
async fn request_timeline(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<RequestId>,
    Query(at): Query<Paging>,
) -> Answer<Json<List<EventView>>> {
    let (_, timeline) = futures::try_join!(
        web.app.request(&reader, id),
        web.app.timeline(&reader, id, at.cursor.as_deref())
    )?;
    Ok(List::of(timeline, EventView))
}

/// `{type, workspace, seq, hash, at, public_key, signature}`
#[derive(Serialize, ToSchema)]
#[schema(as = Checkpoint, value_type = Object)]
struct CheckpointView(Checkpoint);

/// A signed statement of the trail so far, to keep elsewhere
#[utoipa::path(get, path = "/v1/audit/checkpoint", tag = "audit", responses((status = 200, body = CheckpointView)))]
async fn audit_checkpoint(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
) -> Answer<Json<CheckpointView>> {
    Ok(Json(CheckpointView(
        web.app.audit_checkpoint(&reader).await?,
    )))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Extent {
    /// A checkpoint's `seq`. The latest, if left out.
    through: Option<u64>,
}

/// The sealed trail as JSON Lines, for `sheaf audit verify`
#[utoipa::path(get, path = "/v1/audit/export", tag = "audit", params(Extent), responses(
    (status = 200, description = "The trail", content_type = "application/x-ndjson"),
    (status = 202, description = "It is being built: ask again after Retry-After, with `through`"),
    (status = 303, description = "To a short-lived address"),
))]
async fn export_audit(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Query(extent): Query<Extent>,
) -> Answer<Response> {
    Ok(archive_response(
        web.app.audit_export(&reader, extent.through).await?,
    ))
}
