//! Serves the file folder's signed addresses, and behaves as S3 does at its own.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use futures::{StreamExt, TryStreamExt};
use sheaf_app::ports::{Files, ObjectKey, PortError};
use tokio::sync::mpsc::UnboundedSender;

use crate::{FileFolder, blocking, durable, folder::Grant};

/// A connection that sends nothing for this long has dropped.
const STALL: Duration = Duration::from_secs(120);
const EXPIRED: (StatusCode, &str) = (StatusCode::FORBIDDEN, "This address has expired.");

#[derive(Clone)]
struct Transfers {
    folder: Arc<FileFolder>,
    arrivals: UnboundedSender<ObjectKey>,
}

/// The key of each finished upload is sent to `arrivals`.
pub fn transfer_routes(folder: Arc<FileFolder>, arrivals: UnboundedSender<ObjectKey>) -> Router {
    Router::new()
        .route("/files/{token}", get(download).put(upload))
        .with_state(Transfers { folder, arrivals })
}

async fn download(
    State(Transfers { folder, .. }): State<Transfers>,
    Path(token): Path<String>,
) -> Response {
    let Some(Grant::Get { key, serve_as }) = folder.grant(&token) else {
        return EXPIRED.into_response();
    };
    let object = match folder.read(&key, None).await {
        Ok(Some(object)) => object,
        Ok(None) => return StatusCode::NOT_FOUND.into_response(),
        Err(fault) => return failure(&fault),
    };
    // These bytes are a stranger's, served from Sheaf's own origin, so nothing in them may run.
    let headers = [
        (header::CONTENT_TYPE, serve_as.media_type),
        (header::CONTENT_DISPOSITION, serve_as.disposition),
        (header::CONTENT_LENGTH, object.size.to_string()),
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'none'; sandbox".to_owned(),
        ),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
        (header::CACHE_CONTROL, "no-store".to_owned()),
    ];
    (headers, Body::from_stream(object.body)).into_response()
}

async fn upload(
    State(Transfers { folder, arrivals }): State<Transfers>,
    Path(token): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let Some(Grant::Put { key, size }) = folder.grant(&token) else {
        return EXPIRED.into_response();
    };
    let wrong_size = || {
        (
            StatusCode::BAD_REQUEST,
            format!("The file must be exactly {size} bytes."),
        )
            .into_response()
    };
    if headers
        .get(header::CONTENT_LENGTH)
        .is_some_and(|length| *length != size.to_string())
    {
        return wrong_size();
    }
    let file = match folder.spool(up_to(size, body)).await {
        Ok(file)
            if file
                .as_file()
                .metadata()
                .is_ok_and(|metadata| metadata.len() == size) =>
        {
            file
        }
        Ok(_) => return wrong_size(),
        Err(fault) => return failure(&fault),
    };
    let path = folder.path(&key);
    match blocking(move || durable::place_new(file, &path)).await {
        Ok(true) => {
            // With nobody listening, the upload's job still receives it.
            let _ = arrivals.send(key);
            StatusCode::OK.into_response()
        }
        Ok(false) => (
            StatusCode::PRECONDITION_FAILED,
            "This file has already arrived.",
        )
            .into_response(),
        Err(error) => failure(&error.into()),
    }
}

/// Ends at a stall, at a broken connection, or just past `size`. Each leaves a file of the wrong length.
fn up_to(size: u64, body: Body) -> sheaf_app::ports::Body {
    let next = move |(mut chunks, seen): (axum::body::BodyDataStream, u64)| async move {
        if seen > size {
            return None;
        }
        let chunk = tokio::time::timeout(STALL, chunks.try_next())
            .await
            .ok()?
            .ok()??;
        let seen = seen + chunk.len() as u64;
        Some((Ok(chunk), (chunks, seen)))
    };
    futures::stream::unfold((body.into_data_stream(), 0), next).boxed()
}

fn failure(fault: &PortError) -> Response {
    tracing::error!(error = %fault, "a transfer failed");
    match fault {
        PortError::StorageFull => (
            StatusCode::INSUFFICIENT_STORAGE,
            "The server's disk is full.",
        )
            .into_response(),
        PortError::Other(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
