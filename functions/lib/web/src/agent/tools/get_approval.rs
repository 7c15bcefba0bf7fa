//! The `get_approval` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{Router, proposals::ApprovalView},
    callers::KeyCaller,
    extract::{Json, Path, Query},
    problem::Answer,
    schema,
};

#[derive(Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
struct Patience {
    /// Wait up to this long, at most 25, for a decision.
    wait_seconds: Option<u32>,
}

pub struct GetApprovalTool;

#[async_trait]
impl AgentTool for GetApprovalTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Gives the decision on a proposal, the member's note, and what became of each mail. It can wait for a decision."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::with_id("approval_id", schema::of::<Patience>()),
            output: schema::of::<ApprovalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_get_approval))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = get_approval(
            call.web,
            call.agent,
            call.id("approval_id")?,
            call.arguments()?,
        )
        .await?;
        Ok(json!(answer))
    }
}

/// The decision, the member's note, and what became of each mail
#[utoipa::path(get, path = "/agent/v1/approvals/{id}", tag = "agent", params(Patience), responses((status = 200, body = ApprovalView)))]
async fn agent_get_approval(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
    Query(patience): Query<Patience>,
) -> Answer<Json<ApprovalView>> {
    get_approval(&web, &agent, id, patience).await.map(Json)
}

async fn get_approval(
    web: &Web,
    agent: &Agent,
    id: Uuid,
    patience: Patience,
) -> Answer<ApprovalView> {
    let approval = web
        .app
        .agent_approval(agent, id.into(), patience.wait_seconds.unwrap_or_default())
        .await?;
    Ok(ApprovalView::new(
        web.app.url(),
        agent.workspace(),
        &approval,
    ))
}
