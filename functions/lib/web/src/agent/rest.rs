//! The tools as REST routes.

use axum::{
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    proposing::{CheckpointInput, CreateRequest, CreateRequests, MessageInput, ProposalView, SendReminders},
    reading::{AgentRequest, KeyPowers, Patience, ProposalSearch, ReplacementInput, ReplacementView},
};
use crate::{
    MAX_UPLOAD_BODY_BYTES, Web,
    api::{
        List, Router, archive_response,
        attachments::{AttachmentView, NewAttachment},
        clients::{ClientSearch, ClientView},
        drafts::DraftView,
        files::Contents,
        input::NewRequest,
        output::SummaryView,
        proposals::ApprovalView,
        requests::Filter,
        templates::TemplateView,
    },
    callers::KeyCaller,
    extract::{Idempotent, Json, Path, Query},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(agent_upload_attachment))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD_BODY_BYTES))
        .routes(routes!(agent_create_request, agent_list_requests))
        .routes(routes!(agent_create_requests))
        .routes(routes!(agent_get_request))
        .routes(routes!(agent_download))
        .routes(routes!(agent_send_message))
        .routes(routes!(agent_send_reminders))
        .routes(routes!(agent_request_replacement))
        .routes(routes!(agent_checkpoint, agent_list_proposals))
        .routes(routes!(agent_get_approval, agent_withdraw))
        .routes(routes!(agent_find_clients))
        .routes(routes!(agent_list_templates))
        .routes(routes!(agent_save_draft))
        .routes(routes!(agent_key))
}

impl IntoResponse for ProposalView {
    fn into_response(self) -> Response {
        (if self.dry_run { StatusCode::OK } else { StatusCode::ACCEPTED }, Json(self)).into_response()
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
    web.create_request(&agent, given, key).await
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
    web.create_requests(&agent, given, key).await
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
    web.send_message(&agent, id, given, key).await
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
    web.send_reminders(&agent, given, key).await
}

/// Ask a member about something outside Sheaf. A yes unlocks nothing here
#[utoipa::path(post, path = "/agent/v1/approvals", tag = "agent", request_body = CheckpointInput, responses(
    (status = 202, body = ProposalView), (status = 200, description = "A dry run", body = ProposalView),
))]
async fn agent_checkpoint(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(given): Json<CheckpointInput>,
) -> Answer<ProposalView> {
    web.request_human_approval(&agent, given, key).await
}

/// List or search requests
#[utoipa::path(get, path = "/agent/v1/requests", tag = "agent", params(Filter), responses((status = 200, body = List<SummaryView>)))]
async fn agent_list_requests(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(filter): Query<Filter>,
) -> Answer<Json<List<SummaryView>>> {
    web.list_requests(&agent, filter).await.map(Json)
}

/// Read a request, or the proposal for one
#[utoipa::path(get, path = "/agent/v1/requests/{id}", tag = "agent", responses((status = 200, body = AgentRequest)))]
async fn agent_get_request(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
) -> Answer<Json<AgentRequest>> {
    web.get_request(&agent, id).await.map(Json)
}

/// Download everything received, as a zip
#[utoipa::path(get, path = "/agent/v1/requests/{id}/archive", tag = "agent", params(Contents), responses(
    (status = 200, description = "The zip", content_type = "application/zip"),
    (status = 202, description = "It is being built: ask again after Retry-After"),
    (status = 204, description = "A simulated request has no files"),
    (status = 303, description = "To a short-lived address"),
))]
async fn agent_download(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
    Query(contents): Query<Contents>,
) -> Answer<Response> {
    let download = web.app.agent_download(&agent, id.into(), contents.refused, false).await?;
    Ok(download.archive.map_or_else(|| StatusCode::NO_CONTENT.into_response(), archive_response))
}

/// After a refusal, restart the reminders. It contacts nobody
#[utoipa::path(post, path = "/agent/v1/requests/{id}/replacement", tag = "agent", request_body = ReplacementInput, responses((status = 200, body = ReplacementView)))]
async fn agent_request_replacement(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
    Json(given): Json<ReplacementInput>,
) -> Answer<Json<ReplacementView>> {
    web.request_replacement(&agent, id, given).await.map(Json)
}

/// List this key's proposals, or look up a source
#[utoipa::path(get, path = "/agent/v1/approvals", tag = "agent", params(ProposalSearch), responses((status = 200, body = List<ApprovalView>)))]
async fn agent_list_proposals(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(search): Query<ProposalSearch>,
) -> Answer<Json<List<ApprovalView>>> {
    web.list_proposals(&agent, search).await.map(Json)
}

/// The decision, the member's note, and what became of each mail
#[utoipa::path(get, path = "/agent/v1/approvals/{id}", tag = "agent", params(Patience), responses((status = 200, body = ApprovalView)))]
async fn agent_get_approval(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
    Query(patience): Query<Patience>,
) -> Answer<Json<ApprovalView>> {
    web.get_approval(&agent, id, patience).await.map(Json)
}

/// Withdraw an open proposal of this key's
#[utoipa::path(delete, path = "/agent/v1/approvals/{id}", tag = "agent", responses((status = 200, body = ApprovalView)))]
async fn agent_withdraw(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<Uuid>,
) -> Answer<Json<ApprovalView>> {
    web.withdraw_proposal(&agent, id).await.map(Json)
}

/// Find known clients
#[utoipa::path(get, path = "/agent/v1/clients", tag = "agent", params(ClientSearch), responses((status = 200, body = List<ClientView>)))]
async fn agent_find_clients(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(wanted): Query<ClientSearch>,
) -> Answer<Json<List<ClientView>>> {
    web.find_clients(&agent, wanted).await.map(Json)
}

/// List templates
#[utoipa::path(get, path = "/agent/v1/templates", tag = "agent", responses((status = 200, body = List<TemplateView>)))]
async fn agent_list_templates(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
) -> Answer<Json<List<TemplateView>>> {
    web.list_templates(&agent).await.map(Json)
}

/// Store a file to attach to a proposal
#[utoipa::path(post, path = "/agent/v1/attachments", tag = "agent", request_body = NewAttachment, responses((status = 201, body = AttachmentView)))]
async fn agent_upload_attachment(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Json(new): Json<NewAttachment>,
) -> Answer<(StatusCode, Json<AttachmentView>)> {
    Ok((StatusCode::CREATED, Json(web.upload_attachment(&agent, new).await?)))
}

/// Save a draft for a member to finish. It sends nothing
#[utoipa::path(post, path = "/agent/v1/drafts", tag = "agent", request_body = NewRequest, responses((status = 201, body = DraftView)))]
async fn agent_save_draft(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Idempotent(key): Idempotent,
    Json(new): Json<NewRequest>,
) -> Answer<(StatusCode, Json<DraftView>)> {
    Ok((StatusCode::CREATED, Json(web.save_draft(&agent, new, key).await?)))
}

/// What this key may do, and why
#[utoipa::path(get, path = "/agent/v1/key", tag = "agent", responses((status = 200, body = KeyPowers)))]
async fn agent_key(State(web): State<Web>, KeyCaller(agent): KeyCaller) -> Json<KeyPowers> {
    Json(KeyPowers::new(&agent, web.app.now()))
}
