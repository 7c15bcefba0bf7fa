//! The `list_proposals` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{List, Router, proposals::ApprovalView},
    callers::KeyCaller,
    extract::{Json, Query},
    problem::Answer,
    schema,
};

#[derive(Deserialize, ToSchema, IntoParams)]
#[into_params(parameter_in = Query)]
struct ProposalSearch {
    /// Looks up what became of this source, whichever key proposed it.
    source_ref: Option<String>,
    cursor: Option<String>,
}

pub struct ListProposalsTool;

#[async_trait]
impl AgentTool for ListProposalsTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Lists this key's proposals, newest first. With source_ref, says whether that source was already acted on."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<ProposalSearch>(),
            output: schema::list_of(schema::of::<ApprovalView>()),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_list_proposals))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = list_proposals(call.web, call.agent, call.arguments()?).await?;
        Ok(json!(answer))
    }
}

/// List this key's proposals, or look up a source
#[utoipa::path(get, path = "/agent/v1/approvals", tag = "agent", params(ProposalSearch), responses((status = 200, body = List<ApprovalView>)))]
async fn agent_list_proposals(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(search): Query<ProposalSearch>,
) -> Answer<Json<List<ApprovalView>>> {
    list_proposals(&web, &agent, search).await.map(Json)
}

async fn list_proposals(
    web: &Web,
    agent: &Agent,
    search: ProposalSearch,
) -> Answer<List<ApprovalView>> {
    let source = search.source_ref.as_deref().unwrap_or_default();
    let page = web
        .app
        .agent_proposals(agent, source, search.cursor.as_deref())
        .await?;
    Ok(List::of(page, |approval| {
        ApprovalView::new(web.app.url(), agent.workspace(), &approval)
    })
    .0)
}
