use axum::{extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_app::{
    audit::version,
    mail::{Links, rendering},
    requests::Draft,
};
use sheaf_domain::ids::RequestId;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    List, Paging, Router,
    input::NewRequest,
    output::{RequestView, Shown},
    proposals::OtherMail,
};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Idempotent, Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(create_draft, list_drafts))
        .routes(routes!(update_draft, discard_draft))
        .routes(routes!(preview_draft))
        .routes(routes!(send_draft))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Draft)]
pub struct DraftView {
    id: Uuid,
    saved_at: Timestamp,
    version: String,
    request: NewRequest,
}

impl From<Draft> for DraftView {
    fn from(draft: Draft) -> Self {
        Self {
            id: draft.id.0,
            saved_at: draft.saved_at,
            version: version(&draft.form),
            request: draft.form.into(),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Seen {
    /// The `version` that you read. If the record has changed since, the answer is 409.
    pub version: Option<String>,
}

/// Save a draft, which may be incomplete
#[utoipa::path(post, path = "/v1/drafts", tag = "drafts", request_body = NewRequest, responses((status = 201, body = DraftView)))]
async fn create_draft(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Idempotent(key): Idempotent,
    Json(new): Json<NewRequest>,
) -> Answer<(StatusCode, Json<DraftView>)> {
    Ok((
        StatusCode::CREATED,
        Json(web.app.create_draft(&who, &new.into(), &key).await?.into()),
    ))
}

/// List drafts
#[utoipa::path(get, path = "/v1/drafts", tag = "drafts", params(Paging), responses((status = 200, body = List<DraftView>)))]
async fn list_drafts(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Query(at): Query<Paging>,
) -> Answer<Json<List<DraftView>>> {
    Ok(List::of(
        web.app.drafts(&who, at.cursor.as_deref()).await?,
        Into::into,
    ))
}

/// Replace a draft
#[utoipa::path(put, path = "/v1/drafts/{id}", tag = "drafts", params(Seen), request_body = NewRequest, responses((status = 200, body = DraftView)))]
async fn update_draft(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Query(seen): Query<Seen>,
    Json(new): Json<NewRequest>,
) -> Answer<Json<DraftView>> {
    Ok(Json(
        web.app
            .update_draft(&who, id, &new.into(), seen.version.as_deref())
            .await?
            .into(),
    ))
}

/// Discard a draft
#[utoipa::path(delete, path = "/v1/drafts/{id}", tag = "drafts", params(Seen), responses((status = 204)))]
async fn discard_draft(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Query(seen): Query<Seen>,
) -> Answer<StatusCode> {
    web.app
        .discard_draft(&who, id, seen.version.as_deref())
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct DraftPreview {
    to: String,
    subject: String,
    text: String,
    /// The mails to those after the recipient.
    other_mails: Vec<OtherMail>,
    reminders: Vec<Timestamp>,
    digest: String,
}

/// See the mail that a draft would send
#[utoipa::path(get, path = "/v1/drafts/{id}/preview", tag = "drafts", responses((status = 200, body = DraftPreview)))]
async fn preview_draft(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<DraftPreview>> {
    let mut preview = web.app.preview_draft(&who, id).await?;
    let letter = preview.letters.remove(0);
    Ok(Json(DraftPreview {
        to: letter.to.email.to_string(),
        text: rendering::text(&letter, &Links::placeholders(web.app.url())),
        subject: letter.subject,
        other_mails: OtherMail::each_of(web.app.url(), preview.letters),
        reminders: preview.reminders,
        digest: preview.digest,
    }))
}

#[derive(Deserialize, ToSchema)]
pub(super) struct Previewed {
    /// From the preview. If anything has changed since, the answer is 409.
    pub digest: String,
}

/// Send a draft as it was previewed
#[utoipa::path(post, path = "/v1/drafts/{id}/send", tag = "drafts", request_body = Previewed, responses((status = 200, body = RequestView)))]
async fn send_draft(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Json(seen): Json<Previewed>,
) -> Shown {
    web.show(web.app.send_draft(&who, id, &seen.digest).await)
}
