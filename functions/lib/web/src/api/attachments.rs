use axum::{
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    response::Redirect,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use sheaf_domain::{attachment::Attachment, ids::AttachmentId, invalid::Invalid};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::Router;
use crate::{
    MAX_UPLOAD_BODY_BYTES, Web,
    callers::SessionCaller,
    extract::{Json, Path},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(add_attachment))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD_BODY_BYTES))
        .routes(routes!(download_attachment))
}

#[derive(Deserialize, ToSchema)]
pub struct NewAttachment {
    pub name: String,
    /// A PDF, picture, office file or CSV of at most 3 MB.
    content_base64: String,
}

impl NewAttachment {
    pub fn bytes(&self) -> Result<Vec<u8>, Invalid> {
        let unwrapped: String = self.content_base64.split_whitespace().collect();
        STANDARD.decode(unwrapped).map_err(|error| {
            Invalid::field("content_base64", format!("This is not base64: {error}"))
        })
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Attachment)]
pub struct AttachmentView {
    id: Uuid,
    name: String,
    size: u64,
    sha256: String,
}

impl From<&Attachment> for AttachmentView {
    fn from(Attachment { id, name, content }: &Attachment) -> Self {
        Self {
            id: id.0,
            name: name.clone(),
            size: content.size,
            sha256: content.sha256.clone(),
        }
    }
}

/// Store a file for clients to download. It never changes
#[utoipa::path(post, path = "/v1/attachments", tag = "requests", request_body = NewAttachment, responses((status = 201, body = AttachmentView)))]
async fn add_attachment(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(new): Json<NewAttachment>,
) -> Answer<(StatusCode, Json<AttachmentView>)> {
    Ok((
        StatusCode::CREATED,
        Json(
            (&web
                .app
                .add_attachment(&who, &new.name, new.bytes()?)
                .await?)
                .into(),
        ),
    ))
}

/// Download an attachment
#[utoipa::path(get, path = "/v1/attachments/{id}", tag = "requests", responses((status = 303, description = "To a short-lived address")))]
async fn download_attachment(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<AttachmentId>,
) -> Answer<Redirect> {
    Ok(Redirect::to(&web.app.download_attachment(&who, id).await?))
}
