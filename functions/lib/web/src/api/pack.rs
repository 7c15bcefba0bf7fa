//! A document as its pages: one verdict on them, one PDF of them, and the pack of such PDFs.

use axum::{extract::State, response::Response};
use serde::{Deserialize, Serialize};
use sheaf_app::{exports::ListedFile, requests::DocumentVerdict};
use sheaf_domain::{
    ids::{ItemId, RequestId},
    request::{Page, Request},
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    Router, archive_response,
    output::{RequestView, Shown},
};
use crate::{
    Web,
    callers::{ReadingCaller, SessionCaller},
    extract::{Json, Path},
    problem::Answer,
};

type At = Path<(RequestId, ItemId)>;

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(accept_document))
        .routes(routes!(arrange_pages))
        .routes(routes!(download_document))
        .routes(routes!(download_pack))
        .routes(routes!(list_pack))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Page)]
pub struct PageView {
    file_id: Uuid,
    /// Its place in that file, from 1.
    page: u32,
    /// In quarters clockwise, from its preview.
    #[serde(default)]
    turns: u8,
    #[serde(default)]
    left_out: bool,
    /// Only a verdict changes it.
    #[serde(default)]
    refused: bool,
}

impl PageView {
    pub fn each_of(request: &Request, document: ItemId) -> Vec<Self> {
        let view = |page: Page| Self {
            file_id: page.file.0,
            page: page.number,
            turns: page.turns,
            left_out: page.is_left_out,
            refused: request.is_refused(&page),
        };
        request.pages_of(document).into_iter().map(view).collect()
    }
}

#[derive(Deserialize, ToSchema)]
struct NewDocumentVerdict {
    /// The files that you saw. Any other stays pending.
    file_ids: Vec<Uuid>,
    /// Pages of them that are refused, for `reason`. The rest is accepted.
    #[serde(default)]
    refuse: Vec<RefusedPage>,
    reason: Option<String>,
    /// Keeps the document open, with this note on what else to send.
    more_needed: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct RefusedPage {
    file_id: Uuid,
    page: u32,
}

/// Give one verdict on a document. If one of the files has been refused, moved or removed meanwhile, nothing is done
#[utoipa::path(post, path = "/v1/requests/{id}/documents/{document}/accept", tag = "review", request_body = NewDocumentVerdict, responses((status = 200, body = RequestView)))]
async fn accept_document(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): At,
    Json(new): Json<NewDocumentVerdict>,
) -> Shown {
    let mut verdict = DocumentVerdict {
        files: new.file_ids.into_iter().map(Into::into).collect(),
        reason: new.reason.as_deref().unwrap_or_default(),
        needs_replacing: true,
        more_needed: new.more_needed.as_deref(),
        ..DocumentVerdict::default()
    };
    for RefusedPage { file_id, page } in new.refuse {
        verdict
            .refused
            .entry(file_id.into())
            .or_default()
            .insert(page);
    }
    web.show(web.app.judge_document(&who, id, document, &verdict).await)
}

#[derive(Deserialize, ToSchema)]
struct NewPages {
    /// In the order wanted. Those that are not named keep their places.
    pages: Vec<PageView>,
}

/// Turn, move or leave out a document's pages. Its files stay as they came
#[utoipa::path(put, path = "/v1/requests/{id}/documents/{document}/pages", tag = "review", request_body = NewPages, responses((status = 200, body = RequestView)))]
async fn arrange_pages(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): At,
    Json(new): Json<NewPages>,
) -> Shown {
    let page = |given: PageView| Page {
        file: given.file_id.into(),
        number: given.page,
        turns: given.turns,
        is_left_out: given.left_out,
    };
    let pages: Vec<_> = new.pages.into_iter().map(page).collect();
    web.show(web.app.arrange_pages(&who, id, document, &pages).await)
}

/// Download a document as one PDF: what is accepted of it, or until then what waits for a verdict
#[utoipa::path(get, path = "/v1/requests/{id}/documents/{document}/pdf", tag = "files", responses(
    (status = 202, description = "It is being built: ask again after Retry-After"),
    (status = 303, description = "To a short-lived address"),
))]
async fn download_document(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path((id, document)): At,
) -> Answer<Response> {
    Ok(archive_response(
        web.app.document_pdf(&reader, id, document).await?,
    ))
}

/// Download what has been accepted as a zip, with one named PDF for each document
#[utoipa::path(get, path = "/v1/requests/{id}/pack", tag = "files", responses(
    (status = 200, description = "The zip", content_type = "application/zip"),
    (status = 202, description = "It is being built: ask again after Retry-After"),
    (status = 303, description = "To a short-lived address"),
))]
async fn download_pack(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<RequestId>,
) -> Answer<Response> {
    Ok(archive_response(web.app.pack(&reader, id).await?))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Pack)]
struct PackView {
    /// A name for a folder that holds them.
    folder: String,
    files: Vec<PackedFile>,
}

#[derive(Serialize, ToSchema)]
struct PackedFile {
    name: String,
    document_id: Uuid,
    /// Null for the document's PDF. Any other is a file as it came.
    file_id: Option<Uuid>,
    /// It differs whenever the contents do.
    version: String,
}

/// List what the pack holds, without building it
#[utoipa::path(get, path = "/v1/requests/{id}/pack/files", tag = "files", responses((status = 200, body = PackView)))]
async fn list_pack(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<PackView>> {
    let listing = web.app.pack_listing(&reader, id).await?;
    let view = |ListedFile {
                    name,
                    document,
                    file,
                    version,
                }| PackedFile {
        name,
        document_id: document.0,
        file_id: file.map(|id| id.0),
        version,
    };
    Ok(Json(PackView {
        folder: listing.folder,
        files: listing.files.into_iter().map(view).collect(),
    }))
}
