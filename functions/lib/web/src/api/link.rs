//! The client's two calls. The link in the path is the credential.

use axum::{extract::State, http::StatusCode};
use serde::Serialize;
use sheaf_app::Error;
use sheaf_domain::ids::FileId;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    Router,
    files::{Announcement, UploadView, created},
};
use crate::{
    Web,
    callers::LinkCaller,
    extract::{Idempotent, Json, Path},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(begin_upload))
        .routes(routes!(complete_upload))
}

/// Begin an upload
#[utoipa::path(post, path = "/u/{token}/files", tag = "client", request_body = Announcement, responses((status = 201, body = UploadView)))]
async fn begin_upload(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Idempotent(key): Idempotent,
    Json(given): Json<Announcement>,
) -> Answer<(StatusCode, Json<UploadView>)> {
    Ok(created(
        web.app.announce_file(&holder, &given.into(), &key).await?,
    ))
}

#[derive(Serialize, ToSchema)]
struct Receipt {
    id: Uuid,
    name: String,
    sha256: String,
    status: &'static str,
}

/// Say that the bytes have been PUT. Safe to repeat; bytes that arrive without it are still received
#[utoipa::path(post, path = "/u/{token}/files/{file}/complete", tag = "client", responses((status = 200, body = Receipt)))]
async fn complete_upload(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Path((_, id)): Path<(String, FileId)>,
) -> Answer<Json<Receipt>> {
    let request = web.app.complete_file(&holder, id).await?;
    let file = request.held_file(id).map_err(Error::from)?;
    Ok(Json(Receipt {
        id: id.0,
        name: file.name.clone(),
        sha256: file.content.sha256.clone(),
        status: file.status().name(),
    }))
}
