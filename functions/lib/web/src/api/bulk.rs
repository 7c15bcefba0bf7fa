use std::collections::BTreeSet;

use axum::{extract::State, http::StatusCode};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sheaf_app::{
    bulk::{Bulk, BulkForm, BulkMail, Every, Repeating},
    mail::{Links, rendering},
};
use sheaf_domain::ids::{BulkId, ClientId, RecurrenceId};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{List, Router};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Json, Path},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(preview_bulk))
        .routes(routes!(send_bulk))
        .routes(routes!(get_bulk, stop_bulk))
        .routes(routes!(list_recurrences))
        .routes(routes!(end_recurrence))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Progress {
    id: Uuid,
    total: usize,
    done: usize,
    is_running: bool,
    /// What became of the mail. Only reading a bulk send gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    mail: Option<MailCounts>,
}

/// How many clients' first mails are in each state.
#[derive(Serialize, ToSchema)]
struct MailCounts {
    /// The mail server took it, and has reported nothing against it.
    sent: usize,
    waiting: usize,
    /// Only saved, because no mail server is set.
    kept: usize,
    failed: usize,
    unknown: usize,
    undeliverable: usize,
    /// The request was cancelled or erased first.
    dropped: usize,
}

impl From<BulkMail> for MailCounts {
    fn from(
        BulkMail {
            sent,
            waiting,
            kept,
            failed,
            unknown,
            undeliverable,
            dropped,
        }: BulkMail,
    ) -> Self {
        Self {
            sent,
            waiting,
            kept,
            failed,
            unknown,
            undeliverable,
            dropped,
        }
    }
}

impl From<Bulk> for Progress {
    fn from(bulk: Bulk) -> Self {
        Self {
            id: bulk.id.0,
            total: bulk.total,
            done: bulk.done,
            is_running: bulk.is_running(),
            mail: None,
        }
    }
}

#[derive(Deserialize, ToSchema)]
struct NewBulk {
    template_id: Uuid,
    #[schema(value_type = Vec<Uuid>)]
    client_ids: BTreeSet<ClientId>,
    #[schema(format = Date)]
    deadline: String,
    /// `month`, `quarter` or `year`.
    #[schema(value_type = Option<String>)]
    repeat: Option<Every>,
}

impl From<NewBulk> for BulkForm {
    fn from(new: NewBulk) -> Self {
        Self {
            template: new.template_id.into(),
            clients: new.client_ids,
            deadline: new.deadline,
            repeat: new.repeat,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct BulkPreview {
    id: Uuid,
    digest: String,
    requests: usize,
    /// The first client's mail.
    subject: String,
    text: String,
}

/// See what sending one template to many clients would do
#[utoipa::path(post, path = "/v1/bulk/preview", tag = "bulk", request_body = NewBulk, responses((status = 200, body = BulkPreview)))]
async fn preview_bulk(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(new): Json<NewBulk>,
) -> Answer<Json<BulkPreview>> {
    let preview = web.app.preview_bulk(&who, &new.into()).await?;
    let text = rendering::text(&preview.letter, &Links::placeholders(web.app.url()));
    Ok(Json(BulkPreview {
        id: preview.id.0,
        digest: preview.digest,
        requests: preview.batch.rows.len(),
        subject: preview.letter.subject,
        text,
    }))
}

#[derive(Deserialize, ToSchema)]
struct PreviewedBulk {
    #[serde(flatten)]
    bulk: NewBulk,
    /// This and the digest come from the preview. The same id sends once.
    id: Uuid,
    digest: String,
}

/// Send one template to many clients, as it was previewed
#[utoipa::path(post, path = "/v1/bulk", tag = "bulk", request_body = PreviewedBulk, responses((status = 200, body = Progress)))]
async fn send_bulk(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(seen): Json<PreviewedBulk>,
) -> Answer<Json<Progress>> {
    Ok(Json(
        web.app
            .send_bulk(&who, &seen.bulk.into(), seen.id.into(), &seen.digest)
            .await?
            .into(),
    ))
}

/// How far a bulk send or an import has got
#[utoipa::path(get, path = "/v1/bulk/{id}", tag = "bulk", responses((status = 200, body = Progress)))]
async fn get_bulk(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<BulkId>,
) -> Answer<Json<Progress>> {
    let bulk = web.app.bulk(&who, id).await?;
    let mail = web.app.bulk_mail(&who, &bulk).await?.map(MailCounts::from);
    Ok(Json(Progress {
        mail,
        ..bulk.into()
    }))
}

/// Stop a bulk send or an import. What is done stays done
#[utoipa::path(delete, path = "/v1/bulk/{id}", tag = "bulk", responses((status = 200, body = Progress)))]
async fn stop_bulk(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<BulkId>,
) -> Answer<Json<Progress>> {
    Ok(Json(web.app.stop_bulk(&who, id).await?.into()))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Recurrence)]
struct RecurrenceView {
    id: Uuid,
    template_id: Uuid,
    clients: usize,
    next: Date,
    /// Why no round will go again, or else why the last one did not.
    problem: Option<String>,
}

impl From<Repeating> for RecurrenceView {
    fn from(repeating: Repeating) -> Self {
        let obstacle = repeating.obstacle().map(str::to_owned);
        let Repeating {
            recurrence,
            clients,
            ..
        } = repeating;
        Self {
            id: recurrence.id.0,
            template_id: recurrence.template.0,
            clients,
            next: recurrence.next,
            problem: obstacle.or(recurrence.problem),
        }
    }
}

/// List bulk sends that repeat
#[utoipa::path(get, path = "/v1/recurrences", tag = "bulk", responses((status = 200, body = List<RecurrenceView>)))]
async fn list_recurrences(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Json<List<RecurrenceView>>> {
    Ok(List::whole(web.app.recurrences(&who).await?))
}

/// Stop repeating
#[utoipa::path(delete, path = "/v1/recurrences/{id}", tag = "bulk", responses((status = 204)))]
async fn end_recurrence(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RecurrenceId>,
) -> Answer<StatusCode> {
    web.app.end_recurrence(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
