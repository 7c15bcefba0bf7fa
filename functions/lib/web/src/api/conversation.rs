//! Replies to a client about one item, and members' notes for each other.

use axum::{extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    ids::{ItemId, NoteId, RequestId},
    request::InternalNote,
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    List, Router,
    chase::Whom,
    output::{RequestView, Shown},
};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(reply))
        .routes(routes!(dismiss_message))
        .routes(routes!(list_notes, add_note))
        .routes(routes!(delete_note))
}

#[derive(Deserialize, ToSchema)]
struct Reply {
    message: String,
}

/// Write about a document or question: to the person who is named, or else to whoever asked or owns it
#[utoipa::path(post, path = "/v1/requests/{id}/items/{item}/reply", tag = "chasing", params(Whom), request_body = Reply, responses((status = 200, body = RequestView)))]
async fn reply(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, item)): Path<(RequestId, ItemId)>,
    Query(whom): Query<Whom>,
    Json(reply): Json<Reply>,
) -> Shown {
    web.show(
        web.app
            .reply(&who, id, item, whom.person, &reply.message)
            .await,
    )
}

/// Say that a client's message needs no answer
#[utoipa::path(post, path = "/v1/requests/{id}/items/{item}/dismiss", tag = "chasing", params(Whom), responses((status = 200, body = RequestView)))]
async fn dismiss_message(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, item)): Path<(RequestId, ItemId)>,
    Query(whom): Query<Whom>,
) -> Shown {
    web.show(web.app.dismiss_message(&who, id, item, whom.person).await)
}

#[derive(Deserialize, ToSchema)]
struct NewNote {
    text: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = InternalNote)]
struct NoteView {
    id: Uuid,
    member_id: Uuid,
    at: Timestamp,
    text: String,
}

impl From<InternalNote> for NoteView {
    fn from(note: InternalNote) -> Self {
        Self {
            id: note.id.0,
            member_id: note.by.0,
            at: note.at,
            text: note.text,
        }
    }
}

/// List a request's internal notes. No key and no client can
#[utoipa::path(get, path = "/v1/requests/{id}/notes", tag = "requests", responses((status = 200, body = List<NoteView>)))]
async fn list_notes(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<List<NoteView>>> {
    Ok(List::whole(web.app.notes(&who, id).await?))
}

/// Add an internal note, and list them all
#[utoipa::path(post, path = "/v1/requests/{id}/notes", tag = "requests", request_body = NewNote, responses((status = 200, body = List<NoteView>)))]
async fn add_note(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Json(new): Json<NewNote>,
) -> Answer<Json<List<NoteView>>> {
    Ok(List::whole(
        web.app.add_note(&who, id, &new.text).await?.notes,
    ))
}

/// Delete a note of your own
#[utoipa::path(delete, path = "/v1/requests/{id}/notes/{note}", tag = "requests", responses((status = 204)))]
async fn delete_note(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, note)): Path<(RequestId, NoteId)>,
) -> Answer<StatusCode> {
    web.app.delete_note(&who, id, note).await?;
    Ok(StatusCode::NO_CONTENT)
}
