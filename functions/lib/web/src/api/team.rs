use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    ids::{InvitationId, MemberId},
    workspace::{self, Role},
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{List, Router};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Idempotent, Json, Path},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(list_members))
        .routes(routes!(change_role, remove_member))
        .routes(routes!(end_sessions))
        .routes(routes!(invite))
        .routes(routes!(withdraw_invitation))
        .routes(routes!(get_plan))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Member)]
struct MemberView {
    id: Uuid,
    email: String,
    name: Option<String>,
    #[schema(value_type = String)]
    role: Role,
}

impl From<workspace::Member> for MemberView {
    fn from(member: workspace::Member) -> Self {
        Self {
            id: member.id.0,
            email: member.email.to_string(),
            name: member.name,
            role: member.role,
        }
    }
}

/// List the workspace's members
#[utoipa::path(get, path = "/v1/members", tag = "workspace", responses((status = 200, body = List<MemberView>)))]
async fn list_members(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Json<List<MemberView>>> {
    Ok(List::whole(web.app.members(&who).await?))
}

#[derive(Deserialize, ToSchema)]
struct RoleChange {
    /// `owner` or `member`.
    #[schema(value_type = String)]
    role: Role,
}

/// Change a member's role (owners only)
#[utoipa::path(put, path = "/v1/members/{id}", tag = "workspace", request_body = RoleChange, responses((status = 204)))]
async fn change_role(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<MemberId>,
    Json(new): Json<RoleChange>,
) -> Answer<StatusCode> {
    web.app.set_role(&who, id, Some(new.role)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a member (owners only). Their sessions and keys stop, and their requests pass to the caller
#[utoipa::path(delete, path = "/v1/members/{id}", tag = "workspace", responses((status = 204)))]
async fn remove_member(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<MemberId>,
) -> Answer<StatusCode> {
    web.app.set_role(&who, id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Sign a member out everywhere: oneself, or for an owner, anyone
#[utoipa::path(delete, path = "/v1/members/{id}/sessions", tag = "workspace", responses((status = 204)))]
async fn end_sessions(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<MemberId>,
) -> Answer<StatusCode> {
    web.app.end_all_sessions(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct Invite {
    email: String,
    /// `member`, if left out.
    #[schema(value_type = Option<String>)]
    role: Option<Role>,
}

#[derive(Serialize, ToSchema)]
struct Invited {
    id: Uuid,
}

/// Invite someone by mail (owners only). Inviting an address again mails it again, with this role and a new week
#[utoipa::path(post, path = "/v1/invitations", tag = "workspace", request_body = Invite, responses((status = 201, body = Invited)))]
async fn invite(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Idempotent(key): Idempotent,
    Json(new): Json<Invite>,
) -> Answer<(StatusCode, Json<Invited>)> {
    let id = web
        .app
        .invite(&who, &new.email, new.role.unwrap_or(Role::Member), &key)
        .await?;
    Ok((StatusCode::CREATED, Json(Invited { id: id.0 })))
}

/// Withdraw an invitation (owners only)
#[utoipa::path(delete, path = "/v1/invitations/{id}", tag = "workspace", responses((status = 204)))]
async fn withdraw_invitation(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<InvitationId>,
) -> Answer<StatusCode> {
    web.app.withdraw_invitation(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct PlanView {
    requests_this_month: Measure,
    mails_today: Measure,
    storage_bytes: Measure,
}

#[derive(Serialize, ToSchema)]
struct Measure {
    used: u64,
    limit: Option<u64>,
}

/// What the workspace has used, and the operator's limits
#[utoipa::path(get, path = "/v1/plan", tag = "workspace", responses((status = 200, body = PlanView)))]
async fn get_plan(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Json<PlanView>> {
    let usage = web.app.usage(&who).await?;
    Ok(Json(PlanView {
        requests_this_month: Measure {
            used: usage.requests_this_month,
            limit: usage.plan.requests_a_month,
        },
        mails_today: Measure {
            used: usage.mails_today.into(),
            limit: usage.plan.mails_a_day.map(Into::into),
        },
        storage_bytes: Measure {
            used: usage.storage_bytes,
            limit: usage.plan.storage_bytes,
        },
    }))
}
