//! The `create_request` tool.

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
    api::{Router, input::NewRequest},
    callers::KeyCaller,
    extract::{Idempotent, Json},
    problem::Answer,
    schema,
};

#[derive(Deserialize, ToSchema)]
pub struct CreateRequest {
    #[serde(flatten)]
    pub request: NewRequest,
    #[serde(flatten)]
    pub grounds: Grounds,
}

pub struct CreateRequestTool;

#[async_trait]
impl AgentTool for CreateRequestTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Proposes a request for documents and answers, to up to six people. It sends nothing: a member approves it at the review_url. \
         Before you call it, always recap the recipient, the deadline, the documents and the message to the person \
         and get their go-ahead, even when their instruction seems complete. Never guess an address: use \
         find_clients. To revise a proposal, even a rejected one, call it again with `replaces`."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::requiring(
                &["recipient.email", "deadline"],
                schema::of::<CreateRequest>(),
            ),
            output: schema::of::<ProposalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_create_request))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = create_request(
            call.web,
            call.agent,
            call.arguments()?,
            IdempotencyKey::default(),
        )
        .await?;
        Ok(json!(answer))
    }
}

/// Propose a request. Nothing is sent until it is approved
#[utoipa::path(post, path = "/agent/v1/requests", tag = "agent", request_body = CreateRequest, responses(
    (status = 202, body = ProposalView), (status = 200, description = "A dry run", body = ProposalView),
))]
async fn agent_create_request(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(given): Json<CreateRequest>,
) -> Answer<ProposalView> {
    create_request(&web, &agent, given, key).await
}

pub async fn create_request(
    web: &Web,
    agent: &Agent,
    given: CreateRequest,
    key: IdempotencyKey,
) -> Answer<ProposalView> {
    let proposed = web
        .app
        .propose_request(agent, &given.request.into(), given.grounds.terms(key))
        .await?;
    Ok(ProposalView::new(web, agent, &proposed))
}
