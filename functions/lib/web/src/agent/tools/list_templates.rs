//! The `list_templates` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use sheaf_domain::tool::Tool;
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::{List, Router, templates::TemplateView},
    callers::KeyCaller,
    extract::Json,
    problem::Answer,
    schema,
};

pub struct ListTemplatesTool;

#[async_trait]
impl AgentTool for ListTemplatesTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Lists the firm's templates. Pass one's id to create_request as template_id."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::empty(),
            output: schema::list_of(schema::of::<TemplateView>()),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_list_templates))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = list_templates(call.web, call.agent).await?;
        Ok(json!(answer))
    }
}

/// List templates
#[utoipa::path(get, path = "/agent/v1/templates", tag = "agent", responses((status = 200, body = List<TemplateView>)))]
async fn agent_list_templates(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
) -> Answer<Json<List<TemplateView>>> {
    list_templates(&web, &agent).await.map(Json)
}

async fn list_templates(web: &Web, agent: &Agent) -> Answer<List<TemplateView>> {
    let reader = web.app.permit(agent, Tool::ListTemplates, None, ()).await?;
    Ok(List::whole(web.app.templates(&reader).await?).0)
}
