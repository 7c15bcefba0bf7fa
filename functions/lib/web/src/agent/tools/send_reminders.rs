//! The `send_reminders` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::{IdempotencyKey, auth::Agent};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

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

#[derive(Deserialize, ToSchema)]
struct SendReminders {
    /// One to 200.
    request_ids: Vec<Uuid>,
    #[serde(flatten)]
    grounds: Grounds,
}

pub struct SendRemindersTool;

#[async_trait]
impl AgentTool for SendRemindersTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Proposes Sheaf's fixed reminder for up to 200 requests, as one decision. It passes over clients whose \
         reminders are stopped or who have had one today."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::of::<SendReminders>(),
            output: schema::of::<ProposalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_send_reminders))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = send_reminders(
            call.web,
            call.agent,
            call.arguments()?,
            IdempotencyKey::default(),
        )
        .await?;
        Ok(json!(answer))
    }
}

/// Propose Sheaf's fixed reminder for up to 200 requests, for one decision
#[utoipa::path(post, path = "/agent/v1/reminders", tag = "agent", request_body = SendReminders, responses(
    (status = 202, body = ProposalView), (status = 200, description = "A dry run", body = ProposalView),
))]
async fn agent_send_reminders(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(given): Json<SendReminders>,
) -> Answer<ProposalView> {
    send_reminders(&web, &agent, given, key).await
}

async fn send_reminders(
    web: &Web,
    agent: &Agent,
    given: SendReminders,
    key: IdempotencyKey,
) -> Answer<ProposalView> {
    let ids = given.request_ids.into_iter().map(Into::into).collect();
    Ok(ProposalView::new(
        web,
        agent,
        &web.app
            .propose_reminders(agent, &ids, given.grounds.terms(key))
            .await?,
    ))
}
