//! Files that came without a document.

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use sheaf_app::uploads::FileSorting;
use sheaf_domain::{
    ids::{FileId, RequestId},
    request::{File, Part, Request},
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{Router, output::Shown};
use crate::{
    Web,
    callers::{LinkCaller, SessionCaller},
    extract::{Json, Path},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(sort_file))
        .routes(routes!(set_file_aside))
}

pub fn client_routes() -> Router {
    Router::new().routes(routes!(sort_own_file))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Part)]
pub struct PartView {
    /// Pages count from 1. A file that has none counts as one.
    from: u32,
    to: u32,
    /// Null for pages that are not sorted.
    document_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Unsorted)]
pub struct UnsortedView {
    id: Uuid,
    /// Chosen by whoever uploaded it.
    name: String,
    /// Who uploaded it. Null for a member.
    person: Option<u8>,
    sha256: String,
    version: String,
    /// The check's proposal. Empty until it has run.
    parts: Vec<PartView>,
    /// Why it could not be opened.
    problem: Option<String>,
}

impl UnsortedView {
    pub fn each_of(request: &Request) -> Vec<Self> {
        let view = |file: &File| Self {
            id: file.id.0,
            name: file.name.clone(),
            person: file.uploader.person().map(|no| no.0),
            sha256: file.content.sha256.clone(),
            version: file.version(),
            parts: if file.is_being_sorted() {
                Vec::new()
            } else {
                PartView::proposed(request, file)
            },
            problem: file
                .sorting
                .as_ref()
                .and_then(|it| it.obstacle)
                .map(|it| it.in_words()),
        };
        request.unsorted().map(view).collect()
    }
}

impl PartView {
    pub fn proposed(request: &Request, file: &File) -> Vec<Self> {
        let view = |Part { from, to, document }| Self {
            from,
            to,
            document_id: document.map(|id| id.0),
        };
        request
            .proposal_for(file, None)
            .into_iter()
            .map(view)
            .collect()
    }
}

#[derive(Deserialize, ToSchema)]
struct NewParts {
    /// Pages that none of them names stay where they are.
    parts: Vec<PartView>,
    /// The file's `version` as it was read. If it has changed, nothing is done.
    seen: Option<String>,
}

impl NewParts {
    fn of(self, file: FileId) -> [FileSorting; 1] {
        let part = |PartView {
                        from,
                        to,
                        document_id,
                    }| Part {
            from,
            to,
            document: document_id.map(Into::into),
        };
        [FileSorting {
            file,
            seen: self.seen,
            parts: self.parts.into_iter().map(part).collect(),
        }]
    }
}

/// Say which documents a file's pages belong to. Each document's pages become a file of their own within moments
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/sort", tag = "files", request_body = NewParts, responses((status = 200, body = super::output::RequestView)))]
async fn sort_file(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): Path<(RequestId, FileId)>,
    Json(new): Json<NewParts>,
) -> Shown {
    web.show(web.app.sort_files(&who, id, &new.of(file)).await)
}

/// Set aside an unsorted file that is of no use. It stays among the originals
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/set-aside", tag = "files", responses((status = 200, body = super::output::RequestView)))]
async fn set_file_aside(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): Path<(RequestId, FileId)>,
) -> Shown {
    web.show(web.app.set_file_aside(&who, id, file).await)
}

/// Say which of your documents the pages of your own file belong to
#[utoipa::path(post, path = "/u/{token}/files/{file}/sort", tag = "client", request_body = NewParts, responses((status = 204)))]
async fn sort_own_file(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Path((_, file)): Path<(String, FileId)>,
    Json(new): Json<NewParts>,
) -> Answer<StatusCode> {
    web.app.sort_own_files(&holder, &new.of(file)).await?;
    Ok(StatusCode::NO_CONTENT)
}
