//! The seven calls of DokuTrak's connector, in its names, so that its users can switch by changing a URL.

use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use jiff::{Timestamp, civil::Date};
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::{
    Archive, Error,
    agents::{RequestState, Terms},
    members::ListQuery,
};
use sheaf_domain::{
    approval::{Approval, Status as Decision},
    ask::{self, RequestForm, Wanted},
    ids::RequestId,
    objection::Objection,
    request::{DocumentStatus, File, FileStatus, Request, Shelf, Status, Summary},
};
use utoipa::ToSchema;

use super::reading::Replacement;
use crate::{
    Web,
    api::{archive_response, input::NewDocument, proposals::ApprovalBrief},
    callers::Keyed,
    extract::{Json, Path, Query},
    problem::{Answer, Problem},
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .post("/agent/dokutrak/v1/requests", create)
        .get("/agent/dokutrak/v1/requests", list)
        .get("/agent/dokutrak/v1/requests/{id}", read)
        .post("/agent/dokutrak/v1/requests/{id}/send", send)
        .get("/agent/dokutrak/v1/requests/{id}/documents", files)
        .post("/agent/dokutrak/v1/requests/{id}/request-resubmission", resubmit)
        .get("/agent/dokutrak/v1/requests/{id}/download-zip", download)
}

fn data(value: Value) -> Answer<Json<Value>> {
    Ok(Json(json!({ "data": value })))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct New {
    recipient_email: String,
    recipient_name: Option<String>,
    title: Option<String>,
    message: Option<String>,
    deadline: String,
    documents: Vec<NewDocument>,
}

/// This is what proposes. The connector has no way to give a reason, and the review page says so.
async fn create(
    State(web): State<Web>,
    Keyed(agent): Keyed,
    Json(new): Json<New>,
) -> Answer<impl IntoResponse> {
    let form = RequestForm {
        email: new.recipient_email,
        name: new.recipient_name.unwrap_or_default(),
        title: new.title.unwrap_or_default(),
        message: new.message.unwrap_or_default(),
        deadline: new.deadline,
        documents: new.documents.into_iter().map(Into::into).collect(),
        ..RequestForm::default()
    };
    let proposed = web.app.propose_request(&agent, &form, Terms::default()).await?;
    Ok((StatusCode::CREATED, data(proposal(&proposed.approval))?))
}

/// The connector reports "sent" on any success, so anything short of sent is a problem that says what is so.
async fn send(State(web): State<Web>, Keyed(agent): Keyed, Path(id): Path<RequestId>) -> Answer<Json<Value>> {
    let approval = web.app.agent_proposal_for(&agent, id).await?;
    if approval.status() == Decision::Approved && !agent.key().is_test {
        return data(json!({}));
    }
    let next_step = ApprovalBrief::new(web.app.url(), agent.workspace(), &approval).next_step;
    let detail =
        if agent.key().is_test { "This is a test key, so nothing was sent.".to_owned() } else { next_step };
    Err(Problem::new(StatusCode::CONFLICT, "approval-required", detail))
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    search: String,
    limit: Option<usize>,
}

async fn list(
    State(web): State<Web>,
    Keyed(agent): Keyed,
    Query(wanted): Query<Search>,
) -> Answer<Json<Value>> {
    // Sheaf keeps no count, so the total is of one full page: enough to say that there are more.
    let query = ListQuery { search: &wanted.search, ..ListQuery::of(Shelf::All, usize::MAX) };
    let found = web.app.agent_requests(&agent, query).await?.items;
    let rows: Vec<_> =
        found.iter().take(wanted.limit.unwrap_or(10)).map(|summary| row(summary, false)).collect();
    Ok(Json(json!({ "data": rows, "pagination": { "total": found.len() } })))
}

async fn read(State(web): State<Web>, Keyed(agent): Keyed, Path(id): Path<RequestId>) -> Answer<Json<Value>> {
    match web.app.agent_request(&agent, id).await? {
        RequestState::Sent(request) => data(sent(&request, web.app.now())),
        RequestState::Proposed(approval) => data(proposal(&approval)),
    }
}

async fn files(
    State(web): State<Web>,
    Keyed(agent): Keyed,
    Path(id): Path<RequestId>,
) -> Answer<Json<Value>> {
    let RequestState::Sent(request) = web.app.agent_request(&agent, id).await? else {
        return data(json!([]));
    };
    let shown = |file: &File| {
        let status = match file.status() {
            FileStatus::Pending => "pending",
            FileStatus::Accepted => "approved",
            FileStatus::Refused => "rejected",
            FileStatus::Withdrawn => return None,
        };
        Some(json!({
            "id": file.id, "name": file.name, "size": file.content.size, "type": file.content.media.media_type,
            "validationStatus": status, "rejectionReason": file.refusal_reason(),
        }))
    };
    data(request.files.iter().filter_map(shown).collect())
}

async fn resubmit(
    State(web): State<Web>,
    Keyed(agent): Keyed,
    Path(id): Path<RequestId>,
    Json(given): Json<Replacement>,
) -> Answer<Json<Value>> {
    match web.request_replacement(&agent, id.0, given).await {
        Ok(done) => data(json!(done)),
        Err(problem) if problem.code == Objection::NothingRefused.code() => {
            Err(Problem::new(StatusCode::BAD_REQUEST, &problem.code, problem.detail))
        }
        Err(problem) => Err(problem),
    }
}

async fn download(
    State(web): State<Web>,
    Keyed(agent): Keyed,
    Path(id): Path<RequestId>,
) -> Answer<Response> {
    match web.app.agent_download(&agent, id, false, false).await?.archive.ok_or(Error::NotFound)? {
        // The connector would save a 202's empty body as the zip.
        Archive::Building => Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "busy",
            "The zip is being built. Try again in a minute.",
        )),
        ready => Ok(archive_response(ready)),
    }
}

fn row(summary: &Summary, has_refusal: bool) -> Value {
    let status = match summary.status {
        Status::Complete => "completed",
        Status::Cancelled => "cancelled",
        Status::Open if has_refusal => "pending_resubmission",
        Status::Open if summary.files > 0 => "in_progress",
        Status::Open => "pending",
    };
    json!({
        "id": summary.id, "title": summary.heading, "status": status, "recipientEmail": summary.recipient.email,
        "recipientName": summary.recipient.name, "deadline": noon(summary.deadline), "createdAt": summary.sent_at,
        "uploadedDocumentCount": summary.files,
    })
}

fn sent(request: &Request, now: Timestamp) -> Value {
    let has_refusal =
        request.documents.iter().any(|document| request.status_of(document) == DocumentStatus::Refused);
    let details = json!({
        "message": request.message, "updatedAt": request.updated_at, "completedAt": request.completed_at,
        "linkOpenedAt": request.link.opened_at, "reminderEnabled": request.reminders.stopped.is_none(),
        "reminderCount": request.sent_reminders().count(), "lastReminderAt": request.sent_reminders().last(),
        "nextReminderAt": request.next_reminder(now), "documentRequirements": requirements(&request.ask().documents),
    });
    let fields = [row(&request.summary(), has_refusal), details]
        .into_iter()
        .filter_map(|part| part.as_object().cloned());
    Value::Object(fields.flatten().collect())
}

fn proposal(approval: &Approval) -> Value {
    let Some(ask) = approval.action.ask() else { return Value::Null };
    let status = match approval.status() {
        Decision::Pending | Decision::Held => "awaiting_approval",
        Decision::Approved => "pending",
        Decision::Rejected | Decision::Expired | Decision::Superseded => "not_sent",
    };
    json!({
        "id": approval.action.request(), "title": ask::heading(ask.title.as_deref(), ask.documents.iter()),
        "status": status, "recipientEmail": ask.recipient.email, "recipientName": ask.recipient.name,
        "message": ask.message, "deadline": noon(ask.deadline), "createdAt": approval.created_at,
        "updatedAt": approval.created_at, "documentRequirements": requirements(&ask.documents),
    })
}

fn requirements(documents: &[Wanted]) -> Value {
    let requirement = |wanted: &Wanted| {
        json!({
            "title": wanted.title, "doc_type": "other", "description": wanted.description,
            "required": wanted.required, "coverage_days": null,
        })
    };
    documents.iter().map(requirement).collect()
}

/// The connector's own way of writing a date as an instant.
fn noon(date: Date) -> String {
    format!("{date}T12:00:00.000Z")
}
