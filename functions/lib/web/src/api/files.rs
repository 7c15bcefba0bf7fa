use std::collections::BTreeMap;

use axum::{
    body::Body,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use futures::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_app::{
    Error,
    exports::Archive,
    uploads::{Announced, NewFile},
};
use sheaf_domain::ids::{FileId, RequestId};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    Router,
    items::FileView,
    output::{RequestView, Shown},
};
use crate::{
    Web,
    callers::{ReadingCaller, SessionCaller},
    extract::{Idempotent, Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(upload_for_client))
        .routes(routes!(complete_for_client))
        .routes(routes!(download_file, withdraw_file))
        .routes(routes!(preview_page))
        .routes(routes!(download_archive))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Announcement {
    /// Without it the file is to be sorted, and may be a zip or a saved mail.
    document_id: Option<Uuid>,
    name: String,
    /// In bytes, at most 100 MB. The PUT must have exactly this many.
    size: u64,
    /// Set by the client's page, so that a file can answer a refusal that it showed before any mail did.
    shown: Option<Vec<Timestamp>>,
    /// A file that this one takes the place of. If that has been refused, this one answers the refusal.
    replaces: Option<Uuid>,
}

impl From<Announcement> for NewFile {
    fn from(given: Announcement) -> Self {
        Self {
            document: given.document_id.map(Into::into),
            name: given.name,
            size: given.size,
            shown: given.shown.unwrap_or_default(),
            replaces: given.replaces.map(Into::into),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct UploadView {
    id: Uuid,
    upload: Destination,
}

/// PUT the bytes here within 15 minutes, with these headers. A 412 means that they have already arrived.
#[derive(Serialize, ToSchema)]
struct Destination {
    url: String,
    headers: BTreeMap<String, String>,
}

pub(super) fn created(Announced { id, ticket }: Announced) -> (StatusCode, Json<UploadView>) {
    (
        StatusCode::CREATED,
        Json(UploadView {
            id: id.0,
            upload: Destination {
                url: ticket.url,
                headers: ticket.headers,
            },
        }),
    )
}

/// Begin an upload on the client's behalf
#[utoipa::path(post, path = "/v1/requests/{id}/files", tag = "files", request_body = Announcement, responses((status = 201, body = UploadView)))]
async fn upload_for_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Idempotent(key): Idempotent,
    Json(given): Json<Announcement>,
) -> Answer<(StatusCode, Json<UploadView>)> {
    Ok(created(
        web.app
            .announce_for_client(&who, id, &given.into(), &key)
            .await?,
    ))
}

/// Say that the bytes have been PUT
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/complete", tag = "files", responses((status = 200, body = FileView)))]
async fn complete_for_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): Path<(RequestId, FileId)>,
) -> Answer<Json<FileView>> {
    let request = web.app.complete_for_client(&who, id, file).await?;
    Ok(Json(FileView::of(
        &request,
        request.file(file).map_err(Error::from)?,
    )))
}

/// Download a file's original bytes
#[utoipa::path(get, path = "/v1/requests/{id}/files/{file}", tag = "files", responses((status = 303, description = "To a short-lived address")))]
async fn download_file(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path((id, file)): Path<(RequestId, FileId)>,
) -> Answer<Redirect> {
    Ok(Redirect::to(
        &web.app.download_file(&reader, id, file).await?,
    ))
}

/// Withdraw a file that a member uploaded, before its verdict
#[utoipa::path(delete, path = "/v1/requests/{id}/files/{file}", tag = "files", responses((status = 200, body = RequestView)))]
async fn withdraw_file(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): Path<(RequestId, FileId)>,
) -> Shown {
    web.show(web.app.withdraw_own_upload(&who, id, file).await)
}

/// One page of a file as a JPEG
#[utoipa::path(get, path = "/v1/requests/{id}/files/{file}/pages/{page}", tag = "files", responses((status = 303, description = "To a short-lived address")))]
async fn preview_page(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path((id, file, page)): Path<(RequestId, FileId, usize)>,
) -> Answer<Redirect> {
    Ok(Redirect::to(
        &web.app.preview_file(&reader, id, file, page).await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Contents {
    /// Include refused files, in a folder of their own.
    #[serde(default)]
    pub refused: bool,
}

/// Download everything received, as a zip
#[utoipa::path(get, path = "/v1/requests/{id}/archive", tag = "files", params(Contents), responses(
    (status = 200, description = "The zip", content_type = "application/zip"),
    (status = 202, description = "It is being built: ask again after Retry-After"),
    (status = 303, description = "To a short-lived address"),
))]
async fn download_archive(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<RequestId>,
    Query(contents): Query<Contents>,
) -> Answer<Response> {
    Ok(archive_response(
        web.app
            .archive(&reader, id, contents.refused.into())
            .await?,
    ))
}

pub fn archive_response(archive: Archive) -> Response {
    match archive {
        Archive::Stream { serve_as, body } => {
            let headers = [
                (header::CONTENT_TYPE, serve_as.media_type),
                (header::CONTENT_DISPOSITION, serve_as.disposition),
            ];
            let body =
                body.inspect_err(|fault| tracing::error!(error = %fault, "an archive broke off"));
            (headers, Body::from_stream(body)).into_response()
        }
        Archive::At(url) => Redirect::to(&url).into_response(),
        Archive::Building => (StatusCode::ACCEPTED, [(header::RETRY_AFTER, "3")]).into_response(),
    }
}
