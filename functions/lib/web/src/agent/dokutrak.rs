//! The seven calls of DokuTrak's connector, in its names, so that its users can switch by changing a URL.

use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use jiff::{Timestamp, civil::Date};
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::agents::{Downloaded, Handover};
use sheaf_app::{Error, agents::RequestState, approvals::ProposalTerms, exports::Archive};
use sheaf_domain::archive::RefusedFiles;
use sheaf_domain::{
    approval::{Approval, ApprovalStatus as Decision},
    ids::RequestId,
    request::{File, FileStatus, ItemStatus, NoReminders, Request, Status},
    spec::{self, ItemForm, RequestForm, Wanted},
    violation::Violation,
};
use utoipa::ToSchema;

use super::tools::request_replacement::ReplacementInput;
use crate::{
    Web,
    api::{archive_response, new_item::NewDocument, proposals::ApprovalBrief},
    callers::KeyCaller,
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
        .post(
            "/agent/dokutrak/v1/requests/{id}/request-resubmission",
            resubmit,
        )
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
    documents: Vec<Requirement>,
}

#[derive(Deserialize, ToSchema)]
struct Requirement {
    #[serde(flatten)]
    document: NewDocument,
    coverage_days: Option<u32>,
}

/// This is what proposes. The connector has no way to give a reason, and the review page says so.
async fn create(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Json(new): Json<New>,
) -> Answer<impl IntoResponse> {
    let mut form = RequestForm {
        email: new.recipient_email,
        name: new.recipient_name.unwrap_or_default(),
        title: new.title.unwrap_or_default(),
        message: new.message.unwrap_or_default(),
        deadline: new.deadline,
        items: new
            .documents
            .iter()
            .map(|wanted| ItemForm::from(wanted.document.clone()))
            .collect(),
        ..RequestForm::default()
    };
    if new
        .documents
        .iter()
        .any(|wanted| wanted.coverage_days.is_some())
    {
        let language = web.app.language_for(&agent, &form).await?;
        for (row, wanted) in form.items.iter_mut().zip(&new.documents) {
            if let Some(days) = wanted.coverage_days {
                let span = language.with("mail.days_to_cover", &days.to_string());
                row.description = format!("{}\n{span}", row.description).trim().to_owned();
            }
        }
    }
    let proposed = web
        .app
        .propose_request(&agent, &form, ProposalTerms::default())
        .await?;
    Ok((StatusCode::CREATED, data(proposal(&proposed.approval))?))
}

/// The connector reports "sent" on any success, so anything short of sent is a problem that says what is so.
async fn send(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<Value>> {
    let approval = web.app.agent_proposal_for(&agent, id).await?;
    if approval
        .outcomes
        .iter()
        .any(|(_, outcome)| outcome.is_on_course())
    {
        return data(json!({}));
    }
    let next_step = ApprovalBrief::new(web.app.url(), agent.workspace(), &approval).next_step;
    let detail = if agent.key().is_test {
        "This is a test key, so nothing was sent.".to_owned()
    } else if approval.status().is_open() {
        format!("Do not create it again: it exists, and waits in Sheaf. {next_step}")
    } else {
        next_step
    };
    let has_gone_wrong = approval.status() == Decision::Approved && !agent.key().is_test;
    Err(Problem::new(
        StatusCode::CONFLICT,
        if has_gone_wrong {
            "not-sent"
        } else {
            "approval-required"
        },
        detail,
    ))
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    search: String,
    limit: Option<usize>,
}

async fn list(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Query(wanted): Query<Search>,
) -> Answer<Json<Value>> {
    let found = web
        .app
        .connector_search(&agent, &wanted.search, wanted.limit.unwrap_or(10))
        .await?;
    let rows: Vec<_> = found
        .first
        .iter()
        .map(|state| shown(state, web.app.now()))
        .collect();
    Ok(Json(
        json!({ "data": rows, "pagination": { "total": found.total } }),
    ))
}

async fn read(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<Value>> {
    data(shown(
        &web.app.connector_request(&agent, id).await?,
        web.app.now(),
    ))
}

async fn files(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<RequestId>,
) -> Answer<Json<Value>> {
    let RequestState::Sent(request) = web.app.connector_request(&agent, id).await? else {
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

/// On any success the connector says that reminders will reach the client.
async fn resubmit(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<RequestId>,
    Json(given): Json<ReplacementInput>,
) -> Answer<Json<Value>> {
    let done = match web
        .app
        .request_replacement(&agent, id, &given.message.unwrap_or_default())
        .await
    {
        Err(Error::Violation(why @ Violation::NothingRefused)) => {
            return Err(Problem::new(
                StatusCode::BAD_REQUEST,
                why.code(),
                why.to_string(),
            ));
        }
        done => done?,
    };
    if let Err(why) = done.request.all_coming_reminders(web.app.now()) {
        let detail = format!(
            "No reminder will reach the client. {} Tell the member.",
            in_words(why)
        );
        return Err(Problem::new(StatusCode::CONFLICT, "no-reminders", detail));
    }
    data(
        json!({ "restarted": done.restarted, "next_reminder_at": next_reminder(&done.request, web.app.now()) }),
    )
}

async fn download(
    State(web): State<Web>,
    KeyCaller(agent): KeyCaller,
    Path(id): Path<RequestId>,
) -> Answer<Response> {
    match web
        .app
        .agent_download(
            &agent,
            id,
            Downloaded::Files(RefusedFiles::LeftOut),
            Handover::AnyWay,
        )
        .await?
        .archive
        .ok_or(Error::NotFound)?
    {
        // The connector would save a 202's empty body as the zip.
        Archive::Building => Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "busy",
            "The zip is being built. Try again in a minute.",
        )),
        ready => Ok(archive_response(ready)),
    }
}

fn shown(state: &RequestState, now: Timestamp) -> Value {
    match state {
        RequestState::Sent(request) => sent(request, now),
        RequestState::Proposed(approval) => proposal(approval),
    }
}

fn sent(request: &Request, now: Timestamp) -> Value {
    let summary = request.summary();
    let has_refusal = request
        .items
        .iter()
        .any(|document| request.status_of(document) == ItemStatus::Refused);
    let status = match summary.status {
        Status::Complete => "completed",
        Status::Cancelled => "cancelled",
        Status::Open if has_refusal => "pending_resubmission",
        Status::Open if summary.files > 0 => "in_progress",
        Status::Open => "pending",
    };
    let no_reminders = request.all_coming_reminders(now).err();
    let first = request.people.first();
    json!({
        "id": request.id, "title": summary.heading, "status": status, "message": request.message,
        "recipientEmail": first.recipient.email, "recipientName": first.recipient.name,
        "deadline": noon(request.deadline), "createdAt": request.sent_at, "updatedAt": request.updated_at,
        "completedAt": request.completed_at, "uploadedDocumentCount": summary.files,
        "hasMagicLink": request.admit(first.no, first.link.nonce, now).is_ok(), "linkOpenedAt": first.link.opened_at,
        "reminderEnabled": no_reminders.is_none(), "reminderPauseReason": no_reminders.map(in_words),
        // No stop in Sheaf ends by itself.
        "reminderPausedUntil": null,
        "reminderCount": request.sent_reminders(first.no).count(), "lastReminderAt": request.sent_reminders(first.no).last(),
        "nextReminderAt": next_reminder(request, now), "documentRequirements": requirements(&request.spec().items),
    })
}

fn next_reminder(request: &Request, now: Timestamp) -> Option<Timestamp> {
    request.all_coming_reminders(now).ok()?.first().copied()
}

fn in_words(why: NoReminders) -> &'static str {
    match why {
        NoReminders::Cancelled => "The request was cancelled.",
        NoReminders::Complete => "The request is complete.",
        NoReminders::Undeliverable => "Mail to the client's address bounces.",
        NoReminders::StoppedByMember => "A member stopped the reminders.",
        NoReminders::StoppedByClient => "The client stopped the reminders.",
        NoReminders::NothingOwed => "The client owes nothing at the moment.",
        NoReminders::CadenceUsedUp => "No reminders are left.",
    }
}

fn proposal(approval: &Approval) -> Value {
    let Some(spec) = approval.action.spec() else {
        return Value::Null;
    };
    let status = match approval.status() {
        Decision::Pending | Decision::Held => "awaiting_approval",
        Decision::Approved => "pending",
        Decision::Rejected | Decision::Expired | Decision::Superseded => "not_sent",
    };
    json!({
        "id": approval.action.request(), "title": spec::heading(spec.title.as_deref(), spec.items.iter()),
        "status": status, "recipientEmail": spec.recipient.email, "recipientName": spec.recipient.name,
        "message": spec.message, "deadline": noon(spec.deadline), "createdAt": approval.created_at,
        "updatedAt": approval.created_at, "documentRequirements": requirements(&spec.items),
    })
}

fn requirements(items: &[Wanted]) -> Value {
    let requirement = |wanted: &Wanted| {
        json!({
            "title": wanted.title, "doc_type": "other", "description": wanted.description,
            "required": wanted.required,
        })
    };
    items
        .iter()
        .filter(|it| it.is_document())
        .map(requirement)
        .collect()
}

/// The connector's own way of writing a date as an instant.
fn noon(date: Date) -> String {
    format!("{date}T12:00:00.000Z")
}
