//! Data leaving the workspace: erasure and exports.

use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use sheaf_domain::ids::{ClientId, RequestId};

use utoipa_axum::routes;

use super::{Router, archive_response, requests::Filter};
use crate::{
    Web,
    callers::{ReadingCaller, SessionCaller},
    extract::{Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(erase_request))
        .routes(routes!(erase_client))
        .routes(routes!(requests_csv))
        .routes(routes!(export_workspace))
}

/// Erase a request and all of its files, for good (owners only)
#[utoipa::path(delete, path = "/v1/requests/{id}", tag = "data", responses((status = 204)))]
async fn erase_request(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
) -> Answer<StatusCode> {
    web.app.erase_request(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Erase a client and all of their requests, for good (owners only)
#[utoipa::path(delete, path = "/v1/clients/{id}", tag = "data", responses((status = 204)))]
async fn erase_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ClientId>,
) -> Answer<StatusCode> {
    web.app.erase_client(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A list of requests as CSV, safe to open in a spreadsheet
#[utoipa::path(get, path = "/v1/requests.csv", tag = "data", params(Filter), responses((status = 200, description = "The list", content_type = "text/csv")))]
async fn requests_csv(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Query(filter): Query<Filter>,
) -> Answer<impl IntoResponse> {
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (
            header::CONTENT_DISPOSITION,
            "attachment; filename=\"requests.csv\"",
        ),
    ];
    Ok((
        headers,
        web.app.requests_csv(&reader, filter.query()?).await?,
    ))
}

/// Export the whole workspace as a zip (owners only)
#[utoipa::path(get, path = "/v1/export", tag = "data", responses(
    (status = 200, description = "The zip", content_type = "application/zip"),
    (status = 202, description = "It is being built: ask again after Retry-After"),
    (status = 303, description = "To a short-lived address"),
))]
async fn export_workspace(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Response> {
    Ok(archive_response(web.app.export(&who).await?))
}
