use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::Value;
use sheaf_app::requests::ListQuery;
use sheaf_domain::{ids::RequestId, invalid::Invalid, request::Category};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    List, Router,
    input::NewRequest,
    output::{RequestView, SummaryView},
    proposals::RequestOrProposal,
};
use crate::{
    Web,
    agent::{ProposalView, create_request as propose_request},
    callers::{ReadingCaller, SendingCaller},
    extract::{Idempotent, Json, Path, Query, from_json},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(send_request, list_requests))
        .routes(routes!(get_request))
}

/// Send a request. With an integration key, propose one, as an agent does
#[utoipa::path(post, path = "/v1/requests", tag = "requests", request_body = NewRequest, responses(
    (status = 201, body = RequestView), (status = 202, description = "Proposed by a key", body = ProposalView),
))]
async fn send_request(
    State(web): State<Web>,
    asker: SendingCaller,
    Idempotent(key): Idempotent,
    Json(body): Json<Value>,
) -> Answer<Response> {
    match asker {
        SendingCaller::Key(agent) => Ok(propose_request(&web, &agent, from_json(&body)?, key)
            .await?
            .into_response()),
        // Ignoring it would send for real what was meant as a trial.
        SendingCaller::Member(_) if body["dry_run"] == true => {
            Err(Invalid::field("dry_run", "Preview a draft instead.").into())
        }
        SendingCaller::Member(who) => {
            let form = from_json::<NewRequest>(&body)?.into();
            Ok((
                StatusCode::CREATED,
                web.show(web.app.send_request(&who, &form, &key).await)?,
            )
                .into_response())
        }
    }
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// The starts of words in the client's name or address, or in the title.
    search: Option<String>,
    /// `open`, `review`, `attention`, `waiting`, `late`, `unopened`, `bounced`, `complete` or `cancelled`.
    status: Option<String>,
    /// Only those assigned to this member.
    member_id: Option<Uuid>,
    cursor: Option<String>,
    /// 50 unless given, and at most 100.
    limit: Option<usize>,
}

impl Filter {
    pub fn query(&self) -> Result<ListQuery<'_>, Invalid> {
        Ok(ListQuery {
            category: category_named(self.status.as_deref().unwrap_or_default())?,
            search: self.search.as_deref().unwrap_or_default(),
            member: self.member_id.map(Into::into),
            cursor: self.cursor.as_deref(),
            limit: self.limit.unwrap_or(50),
        })
    }
}

pub fn category_named(typed: &str) -> Result<Category, Invalid> {
    let name = if typed.trim().is_empty() {
        "all"
    } else {
        typed.trim()
    };
    let category = Category::ALL
        .into_iter()
        .find(|category| category.name().eq_ignore_ascii_case(name));
    category.ok_or_else(|| {
        Invalid::field(
            "status",
            format!(
                "Use one of: {}.",
                Category::ALL.map(Category::name).join(", ")
            ),
        )
    })
}

/// List or search requests
#[utoipa::path(get, path = "/v1/requests", tag = "requests", params(Filter), responses((status = 200, body = List<SummaryView>)))]
async fn list_requests(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Query(filter): Query<Filter>,
) -> Answer<Json<List<SummaryView>>> {
    let today = web.app.today(&reader);
    Ok(List::of(
        web.app.requests(&reader, filter.query()?).await?,
        |summary| SummaryView::new(summary, today),
    ))
}

/// Read a request, or the proposal for one
#[utoipa::path(get, path = "/v1/requests/{id}", tag = "requests", responses((status = 200, body = RequestOrProposal)))]
async fn get_request(
    State(web): State<Web>,
    ReadingCaller(reader): ReadingCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<RequestOrProposal>> {
    Ok(Json(web.request_or_proposal(
        reader.workspace(),
        &web.app.request_state(&reader, id).await?,
    )))
}
