use axum::extract::State;
use serde::{Deserialize, Serialize};
use sheaf_app::{approvals::ApproveInput, auth::SignedIn};
use sheaf_domain::{
    approval::Approval,
    ids::{ApprovalId, RequestId},
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{List, Router, proposals::ApprovalView};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Json, Path, Query},
    problem::Answer,
};

type Shown = Answer<Json<ApprovalView>>;

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(list_approvals))
        .routes(routes!(get_approval))
        .routes(routes!(approve))
        .routes(routes!(reject))
        .routes(routes!(reopen_approval))
}

fn show(web: &Web, who: &SignedIn, approval: sheaf_app::Result<Approval>) -> Shown {
    Ok(Json(ApprovalView::new(
        web.app.url(),
        who.workspace(),
        &approval?,
    )))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Which {
    /// Only those that are pending or held, riskiest first.
    #[serde(default)]
    open: bool,
    cursor: Option<String>,
}

/// List approvals, newest first
#[utoipa::path(get, path = "/v1/approvals", tag = "approvals", params(Which), responses((status = 200, body = List<ApprovalView>)))]
async fn list_approvals(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Query(which): Query<Which>,
) -> Answer<Json<List<ApprovalView>>> {
    let cursor = which.cursor.as_deref();
    let page = if which.open {
        web.app.open_approvals(&who, cursor).await
    } else {
        web.app.approvals(&who, cursor).await
    };
    Ok(List::of(page?, |approval| {
        ApprovalView::new(web.app.url(), who.workspace(), &approval)
    }))
}

/// An approval with what only a member may see, since a warning can name another client.
#[derive(Serialize, ToSchema)]
struct ApprovalCard {
    #[serde(flatten)]
    approval: ApprovalView,
    /// As things stand now.
    warnings: Vec<Warning>,
    /// Approving can name this, and is then turned back if the warnings have changed.
    seen: String,
}

#[derive(Serialize, ToSchema)]
struct Warning {
    request_id: Uuid,
    message: String,
}

/// Read an approval
#[utoipa::path(get, path = "/v1/approvals/{id}", tag = "approvals", responses((status = 200, body = ApprovalCard)))]
async fn get_approval(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ApprovalId>,
) -> Answer<Json<ApprovalCard>> {
    let approval = web.app.approval(&who, id).await?;
    let warnings = approval.cautions.iter().map(|(request, caution)| Warning {
        request_id: request.0,
        message: caution.in_words(),
    });
    Ok(Json(ApprovalCard {
        approval: ApprovalView::new(web.app.url(), who.workspace(), &approval),
        warnings: warnings.collect(),
        seen: approval.seen(),
    }))
}

#[derive(Deserialize, ToSchema)]
struct Approve {
    /// From the approval as it was read. Any other is answered with 409.
    digest: String,
    /// From the approval as it was read. With it, changed warnings or another member's yes are answered with 409.
    seen: Option<String>,
    note: Option<String>,
    /// Request ids of rows in a batch, or of reminders, that are not to go.
    #[serde(default)]
    #[schema(value_type = Vec<Uuid>)]
    left_out: Vec<RequestId>,
}

/// Approve, which sends the frozen thing once
#[utoipa::path(post, path = "/v1/approvals/{id}/approve", tag = "approvals", request_body = Approve, responses((status = 200, body = ApprovalView)))]
async fn approve(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ApprovalId>,
    Json(given): Json<Approve>,
) -> Shown {
    let yes = ApproveInput {
        digest: &given.digest,
        seen: given.seen.as_deref(),
        note: given.note.as_deref().unwrap_or_default(),
        left_out: &given.left_out,
    };
    show(&web, &who, web.app.approve(&who, id, yes).await)
}

#[derive(Deserialize, ToSchema)]
struct Reject {
    /// The agent is given this.
    #[serde(default)]
    reason: String,
}

/// Reject a proposal, or cancel a held send
#[utoipa::path(post, path = "/v1/approvals/{id}/reject", tag = "approvals", request_body = Reject, responses((status = 200, body = ApprovalView)))]
async fn reject(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ApprovalId>,
    Json(given): Json<Reject>,
) -> Shown {
    show(&web, &who, web.app.reject(&who, id, &given.reason).await)
}

/// Reopen an expired proposal
#[utoipa::path(post, path = "/v1/approvals/{id}/reopen", tag = "approvals", responses((status = 200, body = ApprovalView)))]
async fn reopen_approval(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ApprovalId>,
) -> Shown {
    show(&web, &who, web.app.reopen_approval(&who, id).await)
}
