//! The `request_human_approval` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::{IdempotencyKey, auth::Agent};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    agent::proposal::{Grounds, ProposalView},
    api::Router,
    callers::KeyCaller,
    extract::{Idempotent, Json},
    problem::Answer,
    schema,
};

const CHECKPOINT: &str = "Asks a member for a yes or no about something that you will do outside Sheaf. Give them the \
    review_url, and wait with get_approval. Go ahead only if it is approved. Sheaf cannot enforce the answer, and a yes \
    unlocks nothing in Sheaf.";

#[derive(Deserialize, ToSchema)]
#[schema(as = Checkpoint)]
struct CheckpointInput {
    /// What you are about to do, to whom, and what it cannot undo.
    summary: String,
    source_ref: Option<String>,
    urgent: Option<bool>,
    dry_run: Option<bool>,
}

pub struct RequestHumanApprovalTool;

#[async_trait]
impl AgentTool for RequestHumanApprovalTool {
    fn description<'a>(&self, agent: &'a Agent) -> &'a str {
        agent
            .workspace()
            .settings
            .approvals
            .checkpoint_description
            .as_deref()
            .unwrap_or(CHECKPOINT)
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<CheckpointInput>(),
            output: schema::of::<ProposalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_checkpoint))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = request_human_approval(
            call.web,
            call.agent,
            call.arguments()?,
            IdempotencyKey::default(),
        )
        .await?;
        Ok(json!(answer))
    }
}

/// Ask a member about something outside Sheaf. A yes unlocks nothing here
#[utoipa::path(post, path = "/agent/v1/approvals", tag = "agent", request_body = CheckpointInput, responses(
    (status = 202, body = ProposalView), (status = 200, description = "A dry run", body = ProposalView),
))]
async fn agent_checkpoint(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(given): Json<CheckpointInput>,
) -> Answer<ProposalView> {
    request_human_approval(&web, &agent, given, key).await
}

async fn request_human_approval(
    web: &Web,
    agent: &Agent,
    given: CheckpointInput,
    key: IdempotencyKey,
) -> Answer<ProposalView> {
    let CheckpointInput {
        summary,
        source_ref,
        urgent,
        dry_run,
    } = given;
    let mut terms = Grounds {
        source_ref,
        urgent,
        dry_run,
        ..Grounds::default()
    }
    .terms(key);
    // The summary is its own reason.
    terms.claim.reason = None;
    Ok(ProposalView::new(
        web,
        agent,
        &web.app
            .request_human_approval(agent, &summary, terms)
            .await?,
    ))
}
