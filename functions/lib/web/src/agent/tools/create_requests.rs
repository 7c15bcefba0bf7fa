//! The `create_requests` tool.

use async_trait::async_trait;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::{IdempotencyKey, auth::Agent};
use sheaf_domain::spec::RequestForm;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{AgentTool, Call, Schemas};
use crate::{
    Web,
    agent::proposal::{Grounds, ProposalView},
    api::{
        Router,
        input::{NewRecipient, NewRequest},
        new_item::NewDocument,
    },
    callers::KeyCaller,
    extract::{Idempotent, Json},
    problem::Answer,
    schema,
};

#[derive(Deserialize, ToSchema)]
struct CreateRequests {
    /// What all the requests share. It needs no recipient.
    #[serde(default)]
    shared: NewRequest,
    /// One to 200. What a row leaves out is as shared.
    requests: Vec<BatchRow>,
    #[serde(flatten)]
    grounds: Grounds,
}

#[derive(Deserialize, ToSchema)]
struct BatchRow {
    recipient: NewRecipient,
    people: Option<Vec<NewRecipient>>,
    title: Option<String>,
    message: Option<String>,
    #[schema(format = Date)]
    deadline: Option<String>,
    documents: Option<Vec<NewDocument>>,
}

pub struct CreateRequestsTool;

#[async_trait]
impl AgentTool for CreateRequestsTool {
    fn description<'a>(&self, _: &'a Agent) -> &'a str {
        "Proposes up to 200 requests that a member reviews on one page. It sends nothing. Before you call it, \
         always recap the recipients, the deadline, the documents and the message. Use it in place of many calls \
         to create_request."
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            input: schema::requiring(
                &["requests.recipient.email"],
                schema::of::<CreateRequests>(),
            ),
            output: schema::of::<ProposalView>(),
        }
    }

    fn route(&self) -> Router {
        Router::new().routes(routes!(agent_create_requests))
    }

    async fn call(&self, call: Call<'_>) -> Answer<Value> {
        let answer = create_requests(
            call.web,
            call.agent,
            call.arguments()?,
            IdempotencyKey::default(),
        )
        .await?;
        Ok(json!(answer))
    }
}

/// Propose up to 200 requests, for one decision
#[utoipa::path(post, path = "/agent/v1/batches", tag = "agent", request_body = CreateRequests, responses(
    (status = 202, body = ProposalView), (status = 200, description = "A dry run", body = ProposalView),
))]
async fn agent_create_requests(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(given): Json<CreateRequests>,
) -> Answer<ProposalView> {
    create_requests(&web, &agent, given, key).await
}

async fn create_requests(
    web: &Web,
    agent: &Agent,
    given: CreateRequests,
    key: IdempotencyKey,
) -> Answer<ProposalView> {
    let form = |row: BatchRow| {
        let shared = given.shared.clone();
        RequestForm::from(NewRequest {
            recipient: row.recipient,
            people: row.people.unwrap_or(shared.people),
            title: row.title.or(shared.title),
            message: row.message.or(shared.message),
            deadline: row.deadline.unwrap_or(shared.deadline),
            documents: row.documents.unwrap_or(shared.documents),
            ..shared
        })
    };
    let forms: Vec<_> = given.requests.into_iter().map(form).collect();
    Ok(ProposalView::new(
        web,
        agent,
        &web.app
            .propose_batch(agent, &forms, given.grounds.terms(key))
            .await?,
    ))
}
