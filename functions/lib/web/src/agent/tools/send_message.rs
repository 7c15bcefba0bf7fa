//! The `send_message` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::{IdempotencyKey, approvals::Addressee, auth::Agent};
use sheaf_domain::ids::PersonNo;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    agent::proposal::{Grounds, ProposalView},
    api::Router,
    callers::KeyCaller,
    extract::{Idempotent, Json, Path},
    problem::Answer,
    schema,
};

#[derive(Deserialize, ToSchema)]
#[schema(as = Message)]
struct MessageInput {
    /// Sheaf adds the greeting, what is still owed and the client's link.
    message: String,
    /// A document's or question's id, to answer in its conversation.
    item_id: Option<Uuid>,
    /// The recipient if left out, or whoever asked about the item.
    person: Option<u8>,
    #[serde(flatten)]
    grounds: Grounds,
}

pub struct SendMessageTool;

#[async_trait]
impl AgentTool for SendMessageTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Proposes a follow-up in your own words to the client of an open request, or an answer to their question. It always waits for a member. \
         Recap the message first. Only to chase, use send_reminders. It is dropped if what is owed changes first."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::with_id("request_id", schema::of::<MessageInput>()),
            output: schema::of::<ProposalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_send_message))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = send_message(
            call.web,
            call.agent,
            call.id("request_id")?,
            call.arguments()?,
            IdempotencyKey::default(),
        )
        .await?;
        Ok(json!(answer))
    }
}

/// Propose a follow-up to the client of an open request
#[utoipa::path(post, path = "/agent/v1/requests/{id}/message", tag = "agent", request_body = MessageInput, responses(
    (status = 202, body = ProposalView), (status = 200, description = "A dry run", body = ProposalView),
))]
async fn agent_send_message(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
    Idempotent(key): Idempotent,
    Json(given): Json<MessageInput>,
) -> Answer<ProposalView> {
    send_message(&web, &agent, id, given, key).await
}

async fn send_message(
    web: &Web,
    agent: &Agent,
    id: Uuid,
    given: MessageInput,
    key: IdempotencyKey,
) -> Answer<ProposalView> {
    let to = Addressee {
        person: given.person.map(PersonNo),
        item: given.item_id.map(Into::into),
    };
    let proposed = web
        .app
        .propose_message(
            agent,
            id.into(),
            &given.message,
            to,
            given.grounds.terms(key),
        )
        .await?;
    Ok(ProposalView::new(web, agent, &proposed))
}
