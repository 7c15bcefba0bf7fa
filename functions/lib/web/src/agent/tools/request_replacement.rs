//! The `request_replacement` tool.

use async_trait::async_trait;
use axum::extract::State;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use sheaf_domain::request::NoReminders;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    api::Router,
    callers::KeyCaller,
    extract::{Json, Path},
    problem::Answer,
    schema,
};

#[derive(Deserialize, ToSchema)]
#[schema(as = Replacement)]
pub struct ReplacementInput {
    /// Goes to the audit trail. It is never sent to anyone.
    pub message: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ReplacementView {
    message: &'static str,
    restarted: bool,
    next_reminder_at: Option<Timestamp>,
    /// Why no reminder is coming.
    #[schema(value_type = Option<String>)]
    none_because: Option<NoReminders>,
}

pub struct RequestReplacementTool;

#[async_trait]
impl AgentTool for RequestReplacementTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "After a member has refused a file, restarts that request's reminders, at most once for each refusal. It \
         contacts nobody, and lifts no stop. It answers with the next reminder's date, or why there is none."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::with_id("request_id", schema::of::<ReplacementInput>()),
            output: schema::of::<ReplacementView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_request_replacement))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = request_replacement(
            call.web,
            call.agent,
            call.id("request_id")?,
            call.arguments()?,
        )
        .await?;
        Ok(json!(answer))
    }
}

/// After a refusal, restart the reminders. It contacts nobody
#[utoipa::path(post, path = "/agent/v1/requests/{id}/replacement", tag = "agent", request_body = ReplacementInput, responses((status = 200, body = ReplacementView)))]
async fn agent_request_replacement(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
    Json(given): Json<ReplacementInput>,
) -> Answer<Json<ReplacementView>> {
    request_replacement(&web, &agent, id, given).await.map(Json)
}

async fn request_replacement(
    web: &Web,
    agent: &Agent,
    id: Uuid,
    given: ReplacementInput,
) -> Answer<ReplacementView> {
    let done = web
        .app
        .request_replacement(
            agent,
            id.into(),
            given.message.as_deref().unwrap_or_default(),
        )
        .await?;
    let coming = done.request.all_coming_reminders(web.app.now());
    let message = match (done.restarted, &coming) {
        (true, Ok(_)) => {
            "Reminders start again from today. Nobody was contacted, and your message was not sent."
        }
        (false, Ok(_)) => {
            "Reminders had already started again for this refusal. Nobody was contacted."
        }
        (_, Err(_)) => {
            "No reminder is coming, and you cannot change that. Tell the member why. Nobody was contacted."
        }
    };
    let next_reminder_at = coming.iter().flatten().next().copied();
    Ok(ReplacementView {
        message,
        restarted: done.restarted,
        next_reminder_at,
        none_because: coming.err(),
    })
}
