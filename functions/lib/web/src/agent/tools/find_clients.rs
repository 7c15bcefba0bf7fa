//! The `find_clients` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use sheaf_domain::tool::Tool;
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{
        List, Router,
        clients::{ClientSearch, ClientView},
    },
    callers::KeyCaller,
    extract::{Json, Query},
    problem::Answer,
    schema,
};

pub struct FindClientsTool;

#[async_trait]
impl AgentTool for FindClientsTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Finds known clients by the start of any word in their name or address."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<ClientSearch>(),
            output: schema::list_of(schema::of::<ClientView>()),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_find_clients))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = find_clients(call.web, call.agent, call.arguments()?).await?;
        Ok(json!(answer))
    }
}

/// Find known clients
#[utoipa::path(get, path = "/agent/v1/clients", tag = "agent", params(ClientSearch), responses((status = 200, body = List<ClientView>)))]
async fn agent_find_clients(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(wanted): Query<ClientSearch>,
) -> Answer<Json<List<ClientView>>> {
    find_clients(&web, &agent, wanted).await.map(Json)
}

async fn find_clients(web: &Web, agent: &Agent, wanted: ClientSearch) -> Answer<List<ClientView>> {
    let search = wanted.search.as_deref().unwrap_or_default();
    let cursor = wanted.cursor.as_deref();
    let reader = web
        .app
        .permit(agent, Tool::FindClients, None, (search, cursor))
        .await?;
    let clients = web.app.clients(&reader, search, cursor).await?;
    Ok(List::of(clients, Into::into).0)
}
