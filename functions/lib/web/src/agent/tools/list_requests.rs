//! The `list_requests` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{List, Router, output::SummaryView, requests::Filter},
    callers::KeyCaller,
    extract::{Json, Query},
    problem::Answer,
    schema,
};

pub struct ListRequestsTool;

#[async_trait]
impl AgentTool for ListRequestsTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Lists or searches requests. Use status `late` or `waiting` for clients who owe something."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<Filter>(),
            output: schema::list_of(schema::of::<SummaryView>()),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_list_requests))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = list_requests(call.web, call.agent, call.arguments()?).await?;
        Ok(json!(answer))
    }
}

/// List or search requests
#[utoipa::path(get, path = "/agent/v1/requests", tag = "agent", params(Filter), responses((status = 200, body = List<SummaryView>)))]
async fn agent_list_requests(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(filter): Query<Filter>,
) -> Answer<Json<List<SummaryView>>> {
    list_requests(&web, &agent, filter).await.map(Json)
}

async fn list_requests(web: &Web, agent: &Agent, filter: Filter) -> Answer<List<SummaryView>> {
    let today = agent.workspace().settings.hours.date_at(web.app.now());
    Ok(List::of(
        web.app.agent_requests(agent, filter.query()?).await?,
        |summary| SummaryView::new(summary, today),
    )
    .0)
}
