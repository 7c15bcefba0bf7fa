//! The `save_draft` tool.

use async_trait::async_trait;
use axum::{extract::State, http::StatusCode};
use serde_json::{Value, json};
use sheaf_app::{IdempotencyKey, auth::Agent};
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{Router, drafts::DraftView, input::NewRequest},
    callers::KeyCaller,
    extract::{Idempotent, Json},
    problem::Answer,
    schema,
};

pub struct SaveDraftTool;

#[async_trait]
impl AgentTool for SaveDraftTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Saves a draft, which may be incomplete, for a member to finish and send. It needs no approval."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<NewRequest>(),
            output: schema::of::<DraftView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_save_draft))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = save_draft(
            call.web,
            call.agent,
            call.arguments()?,
            IdempotencyKey::default(),
        )
        .await?;
        Ok(json!(answer))
    }
}

/// Save a draft for a member to finish. It sends nothing
#[utoipa::path(post, path = "/agent/v1/drafts", tag = "agent", request_body = NewRequest, responses((status = 201, body = DraftView)))]
async fn agent_save_draft(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(new): Json<NewRequest>,
) -> Answer<(StatusCode, Json<DraftView>)> {
    Ok((
        StatusCode::CREATED,
        Json(save_draft(&web, &agent, new, key).await?),
    ))
}

async fn save_draft(
    web: &Web,
    agent: &Agent,
    new: NewRequest,
    key: IdempotencyKey,
) -> Answer<DraftView> {
    Ok(web.app.agent_draft(agent, &new.into(), key).await?.into())
}
