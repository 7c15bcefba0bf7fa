use axum::extract::State;
use serde::{Deserialize, Serialize};
use sheaf_app::requests::{Acceptance, Refusal, Viewed};
use sheaf_domain::{
    ids::{FileId, ItemId, RequestId},
    request::{Closure, Direction, RequestPart, Tell},
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    Router,
    new_item::{NewDocument, NewQuestion},
    output::{RequestView, Shown},
};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Json, Path},
    problem::Answer,
};

type AtFile = Path<(RequestId, FileId)>;
type AtDocument = Path<(RequestId, ItemId)>;

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(accept_file))
        .routes(routes!(refuse_file))
        .routes(routes!(undo_verdict))
        .routes(routes!(move_file))
        .routes(routes!(add_document))
        .routes(routes!(add_question))
        .routes(routes!(move_item))
        .routes(routes!(edit_document, remove_document))
        .routes(routes!(waive_document))
        .routes(routes!(receive_elsewhere))
        .routes(routes!(ask_again))
        .routes(routes!(reset_document))
        .routes(routes!(tell_client))
        .routes(routes!(reopen_request))
}

fn viewed(id: RequestId, file: FileId, seen: Option<String>) -> Viewed {
    Viewed {
        id,
        seen: seen.map(|version| (RequestPart::File(file), version)),
    }
}

#[derive(Deserialize, ToSchema)]
struct Accept {
    /// The file's `version` as you saw it. If it has changed since, the answer is 409 `stale`.
    seen: Option<String>,
    /// Keeps the document open, and asks the client for more.
    #[serde(default)]
    more_needed: bool,
    /// What else the client should send.
    note: Option<String>,
}

/// Accept a file
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/accept", tag = "review", request_body = Accept, responses((status = 200, body = RequestView)))]
async fn accept_file(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): AtFile,
    Json(how): Json<Accept>,
) -> Shown {
    let more_needed = how
        .more_needed
        .then(|| how.note.as_deref().unwrap_or_default());
    web.show(
        web.app
            .accept_file(
                &who,
                viewed(id, file, how.seen),
                file,
                Acceptance {
                    more_needed,
                    tell: Tell::InAMoment,
                },
            )
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
struct Refuse {
    /// The file's `version` as you saw it. If it has changed since, the answer is 409 `stale`.
    seen: Option<String>,
    /// The client reads this.
    reason: String,
    /// Keeps the document open even if its other files are accepted.
    #[serde(default)]
    more_needed: bool,
    /// Sends no mail and leaves the cadence as it is.
    #[serde(default)]
    later: bool,
}

/// Refuse a file. Refusals made within ten seconds of each other share one "Action needed" mail
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/refuse", tag = "review", request_body = Refuse, responses((status = 200, body = RequestView)))]
async fn refuse_file(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): AtFile,
    Json(how): Json<Refuse>,
) -> Shown {
    let tell = if how.later {
        Tell::Later
    } else {
        Tell::InAMoment
    };
    web.show(
        web.app
            .refuse_file(
                &who,
                viewed(id, file, how.seen),
                file,
                Refusal {
                    reason: &how.reason,
                    more_needed: how.more_needed,
                    tell,
                },
            )
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
struct Undo {
    /// The file's `version` as you saw it. If it has changed since, the answer is 409 `stale`.
    seen: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct UndoneVerdict {
    #[serde(flatten)]
    request: RequestView,
    /// A mail had already told the client what the verdict asked of them.
    client_was_told: bool,
}

/// Put a file back to pending, and take back all that its verdict asked for
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/undo", tag = "review", request_body = Option<Undo>, responses((status = 200, body = UndoneVerdict)))]
async fn undo_verdict(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): AtFile,
    Json(how): Json<Option<Undo>>,
) -> Answer<Json<UndoneVerdict>> {
    let undone = web
        .app
        .undo_verdict(&who, viewed(id, file, how.and_then(|how| how.seen)), file)
        .await?;
    let request = RequestView::new(&undone.request, web.app.now());
    Ok(Json(UndoneVerdict {
        request,
        client_was_told: undone.client_was_told,
    }))
}

#[derive(Deserialize, ToSchema)]
struct Move {
    document_id: Uuid,
}

/// Move a pending file to another document of the request
#[utoipa::path(post, path = "/v1/requests/{id}/files/{file}/move", tag = "review", request_body = Move, responses((status = 200, body = RequestView)))]
async fn move_file(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, file)): AtFile,
    Json(to): Json<Move>,
) -> Shown {
    web.show(
        web.app
            .move_file(&who, id, file, to.document_id.into())
            .await,
    )
}

/// Add a document to a request that has been sent. If it is required, the client is told
#[utoipa::path(post, path = "/v1/requests/{id}/documents", tag = "review", request_body = NewDocument, responses((status = 200, body = RequestView)))]
async fn add_document(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Json(new): Json<NewDocument>,
) -> Shown {
    web.show(web.app.add_item(&who, id, &new.into()).await)
}

/// Add a question to a request that has been sent. If it is required, the client is told
#[utoipa::path(post, path = "/v1/requests/{id}/questions", tag = "review", request_body = NewQuestion, responses((status = 200, body = RequestView)))]
async fn add_question(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Json(new): Json<NewQuestion>,
) -> Shown {
    web.show(web.app.add_item(&who, id, &new.into()).await)
}

#[derive(Deserialize, ToSchema)]
struct Step {
    /// `up` or `down`.
    #[schema(value_type = String)]
    direction: Direction,
}

/// Move a document or question one place. At the edge of its section, that takes it into the next
#[utoipa::path(post, path = "/v1/requests/{id}/items/{item}/move", tag = "review", request_body = Step, responses((status = 200, body = RequestView)))]
async fn move_item(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, item)): AtDocument,
    Json(step): Json<Step>,
) -> Shown {
    web.show(web.app.move_item(&who, id, item, step.direction).await)
}

/// Reword a document or a question. It keeps its person and its type. If it becomes required, the client is told
#[utoipa::path(put, path = "/v1/requests/{id}/documents/{document}", tag = "review", request_body = NewDocument, responses((status = 200, body = RequestView)))]
async fn edit_document(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): AtDocument,
    Json(new): Json<NewDocument>,
) -> Shown {
    web.show(web.app.edit_item(&who, id, document, &new.into()).await)
}

/// Remove a document that no file has been sent for
#[utoipa::path(delete, path = "/v1/requests/{id}/documents/{document}", tag = "review", responses((status = 200, body = RequestView)))]
async fn remove_document(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): AtDocument,
) -> Shown {
    web.show(web.app.remove_item(&who, id, document).await)
}

/// Do without a document
#[utoipa::path(post, path = "/v1/requests/{id}/documents/{document}/waive", tag = "review", responses((status = 200, body = RequestView)))]
async fn waive_document(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): AtDocument,
) -> Shown {
    web.show(
        web.app
            .close_item(&who, id, document, Closure::Waived)
            .await,
    )
}

/// Mark a document as received by other means
#[utoipa::path(post, path = "/v1/requests/{id}/documents/{document}/received-elsewhere", tag = "review", responses((status = 200, body = RequestView)))]
async fn receive_elsewhere(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): AtDocument,
) -> Shown {
    web.show(
        web.app
            .close_item(&who, id, document, Closure::ReceivedElsewhere)
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
struct AskAgain {
    note: Option<String>,
}

/// Ask again for a document, or for more of it
#[utoipa::path(post, path = "/v1/requests/{id}/documents/{document}/ask-again", tag = "review", request_body = AskAgain, responses((status = 200, body = RequestView)))]
async fn ask_again(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): AtDocument,
    Json(spec): Json<AskAgain>,
) -> Shown {
    web.show(
        web.app
            .ask_again(&who, id, document, spec.note.as_deref().unwrap_or_default())
            .await,
    )
}

/// Take back "waived", "received elsewhere" or "more is needed"
#[utoipa::path(post, path = "/v1/requests/{id}/documents/{document}/reset", tag = "review", responses((status = 200, body = RequestView)))]
async fn reset_document(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): AtDocument,
) -> Shown {
    web.show(web.app.reset_item(&who, id, document).await)
}

/// Send "Action needed" for refusals that were left for later, and restart the cadence
#[utoipa::path(post, path = "/v1/requests/{id}/tell", tag = "review", responses((status = 200, body = RequestView)))]
async fn tell_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
) -> Shown {
    web.show(web.app.tell_client(&who, id).await)
}

#[derive(Deserialize, ToSchema)]
struct Reopen {
    /// The documents to ask for again. For a complete request, all required ones if left out.
    #[serde(default)]
    #[schema(value_type = Vec<Uuid>)]
    document_ids: Vec<ItemId>,
    note: Option<String>,
}

/// Reopen a complete or cancelled request
#[utoipa::path(post, path = "/v1/requests/{id}/reopen", tag = "review", request_body = Reopen, responses((status = 200, body = RequestView)))]
async fn reopen_request(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Json(how): Json<Reopen>,
) -> Shown {
    web.show(
        web.app
            .reopen(
                &who,
                id,
                &how.document_ids,
                how.note.as_deref().unwrap_or_default(),
            )
            .await,
    )
}
