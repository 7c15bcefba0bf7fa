//! The client's calls. The link in the path is the credential.

use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sheaf_app::Error;
use sheaf_domain::ids::FileId;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    Router,
    files::{Announcement, UploadView, created},
    new_item::AnswerValue,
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
        .routes(routes!(answer_question))
        .merge(super::sorting::client_routes())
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

#[derive(Deserialize, ToSchema)]
struct NewAnswer {
    question_id: Uuid,
    /// Text is read as it is typed in the person's language. Null or empty text takes an answer back.
    #[schema(required)]
    #[serde(deserialize_with = "Option::deserialize")]
    value: Option<AnswerValue>,
}

#[derive(Serialize, ToSchema)]
struct SavedAnswer {
    question_id: Uuid,
    /// As it was understood.
    answer: Option<Value>,
}

/// Answer a question, or change the answer
#[utoipa::path(post, path = "/u/{token}/answers", tag = "client", request_body = NewAnswer, responses((status = 200, body = SavedAnswer)))]
async fn answer_question(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Json(NewAnswer { question_id, value }): Json<NewAnswer>,
) -> Answer<Json<SavedAnswer>> {
    let (typed, language) = value.map(AnswerValue::typed).unwrap_or_default();
    let id = question_id.into();
    let request = web.app.answer(&holder, id, &typed, language).await?;
    let question = request
        .item(id)
        .map_err(Error::from)?
        .wanted
        .question
        .as_ref();
    let saved = question.zip(request.answer_to(id));
    Ok(Json(SavedAnswer {
        question_id,
        answer: saved.map(|(question, answer)| question.to_json(&answer.value)),
    }))
}
