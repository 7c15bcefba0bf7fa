//! The `upload_attachment` tool.

use async_trait::async_trait;
use axum::{
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
};
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    MAX_UPLOAD_BODY_BYTES, Web,
    api::{
        Router,
        attachments::{AttachmentView, NewAttachment},
    },
    callers::KeyCaller,
    extract::Json,
    problem::Answer,
    schema,
};

pub struct UploadAttachmentTool;

#[async_trait]
impl AgentTool for UploadAttachmentTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Stores a file of at most 3 MB for a client to download, such as a form to fill in. Pass its id in \
         attachment_ids. It cannot be changed: for another version, upload again and revise the proposal."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<NewAttachment>(),
            output: schema::of::<AttachmentView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new()
            .routes(routes!(agent_upload_attachment))
            .layer(DefaultBodyLimit::max(MAX_UPLOAD_BODY_BYTES))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = upload_attachment(call.web, call.agent, call.arguments()?).await?;
        Ok(json!(answer))
    }
}

/// Store a file to attach to a proposal
#[utoipa::path(post, path = "/agent/v1/attachments", tag = "agent", request_body = NewAttachment, responses((status = 201, body = AttachmentView)))]
async fn agent_upload_attachment(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Json(new): Json<NewAttachment>,
) -> Answer<(StatusCode, Json<AttachmentView>)> {
    Ok((
        StatusCode::CREATED,
        Json(upload_attachment(&web, &agent, new).await?),
    ))
}

async fn upload_attachment(web: &Web, agent: &Agent, new: NewAttachment) -> Answer<AttachmentView> {
    Ok((&web
        .app
        .agent_attachment(agent, &new.name, new.bytes()?)
        .await?)
        .into())
}
