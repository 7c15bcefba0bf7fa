//! The `withdraw_proposal` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{Router, proposals::ApprovalView},
    callers::KeyCaller,
    extract::{Json, Path},
    problem::Answer,
    schema,
};

pub struct WithdrawProposalTool;

#[async_trait]
impl AgentTool for WithdrawProposalTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Withdraws an open proposal of this key's, so that it can no longer be sent."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::with_id("approval_id", schema::empty()),
            output: schema::of::<ApprovalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_withdraw))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = withdraw_proposal(call.web, call.agent, call.id("approval_id")?).await?;
        Ok(json!(answer))
    }
}

/// Withdraw an open proposal of this key's
#[utoipa::path(delete, path = "/agent/v1/approvals/{id}", tag = "agent", responses((status = 200, body = ApprovalView)))]
async fn agent_withdraw(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
) -> Answer<Json<ApprovalView>> {
    withdraw_proposal(&web, &agent, id).await.map(Json)
}

async fn withdraw_proposal(web: &Web, agent: &Agent, id: Uuid) -> Answer<ApprovalView> {
    Ok(ApprovalView::new(
        web.app.url(),
        agent.workspace(),
        &web.app.withdraw_proposal(agent, id.into()).await?,
    ))
}
