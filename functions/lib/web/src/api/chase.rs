use axum::extract::State;
use serde::{Deserialize, Serialize};
use sheaf_app::clients::AddressScope;
use sheaf_domain::{
    ids::{MailNo, PersonNo, RequestId},
    request::{self, IfStopped},
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    Router,
    input::NewCadence,
    output::{RequestView, Shown},
};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Json, Path, Query},
    problem::Answer,
};

type At = Path<RequestId>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Whom {
    /// One of the request's people. Without it, reminders and messages are everyone's, and the link and address the recipient's.
    #[param(value_type = Option<u8>)]
    pub person: Option<PersonNo>,
}

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(stop_reminders))
        .routes(routes!(resume_reminders))
        .routes(routes!(remind_now))
        .routes(routes!(mark_dealt_with))
        .routes(routes!(change_cadence))
        .routes(routes!(write_to_client))
        .routes(routes!(move_deadline))
        .routes(routes!(assign_request))
        .routes(routes!(cancel_request))
        .routes(routes!(copy_link))
        .routes(routes!(replace_link))
        .routes(routes!(correct_address))
        .routes(routes!(decide_mail))
}

/// Stop reminders
#[utoipa::path(post, path = "/v1/requests/{id}/reminders/stop", tag = "chasing", params(Whom), responses((status = 200, body = RequestView)))]
async fn stop_reminders(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
) -> Shown {
    web.show(web.app.stop_reminders(&who, id, whom.person).await)
}

/// Resume reminders, without those that were missed
#[utoipa::path(post, path = "/v1/requests/{id}/reminders/resume", tag = "chasing", params(Whom), responses((status = 200, body = RequestView)))]
async fn resume_reminders(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
) -> Shown {
    web.show(web.app.resume_reminders(&who, id, whom.person).await)
}

#[derive(Deserialize, ToSchema)]
struct Reminder {
    /// Sends it although the client has stopped the reminders. Without this, that is a 409 `reminders-stopped`.
    #[serde(default)]
    despite_stop: bool,
}

/// Send a reminder now, unless one went in the last half hour
#[utoipa::path(post, path = "/v1/requests/{id}/remind", tag = "chasing", params(Whom), request_body = Option<Reminder>, responses((status = 200, body = RequestView)))]
async fn remind_now(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
    Json(how): Json<Option<Reminder>>,
) -> Shown {
    let if_stopped = if how.is_some_and(|how| how.despite_stop) {
        IfStopped::SendAnyway
    } else {
        IfStopped::Refuse
    };
    web.show(web.app.remind_now(&who, id, whom.person, if_stopped).await)
}

/// Take a request whose reminders were stopped or ran out off the list of those that need a member
#[utoipa::path(post, path = "/v1/requests/{id}/reminders/dealt-with", tag = "chasing", params(Whom), responses((status = 200, body = RequestView)))]
async fn mark_dealt_with(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
) -> Shown {
    web.show(web.app.mark_dealt_with(&who, id, whom.person).await)
}

#[derive(Deserialize, ToSchema)]
struct CadenceChange {
    cadence: NewCadence,
}

/// Change this request's cadence
#[utoipa::path(post, path = "/v1/requests/{id}/cadence", tag = "chasing", request_body = CadenceChange, responses((status = 200, body = RequestView)))]
async fn change_cadence(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Json(new): Json<CadenceChange>,
) -> Shown {
    web.show(web.app.change_cadence(&who, id, &new.cadence.into()).await)
}

#[derive(Deserialize, ToSchema)]
struct Note {
    message: String,
}

/// Write to the client. The mail also lists what is still owed
#[utoipa::path(post, path = "/v1/requests/{id}/message", tag = "chasing", params(Whom), request_body = Note, responses((status = 200, body = RequestView)))]
async fn write_to_client(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
    Json(note): Json<Note>,
) -> Shown {
    web.show(
        web.app
            .write_to_client(&who, id, whom.person, &note.message)
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
struct DeadlineChange {
    #[schema(format = Date)]
    deadline: String,
}

/// Move the deadline
#[utoipa::path(post, path = "/v1/requests/{id}/deadline", tag = "chasing", request_body = DeadlineChange, responses((status = 200, body = RequestView)))]
async fn move_deadline(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Json(new): Json<DeadlineChange>,
) -> Shown {
    web.show(web.app.move_deadline(&who, id, &new.deadline).await)
}

#[derive(Deserialize, ToSchema)]
struct Assignment {
    member_id: Uuid,
}

/// Assign a request to a member, who then signs its mail and gets its news and replies
#[utoipa::path(post, path = "/v1/requests/{id}/assign", tag = "chasing", request_body = Assignment, responses((status = 200, body = RequestView)))]
async fn assign_request(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Json(to): Json<Assignment>,
) -> Shown {
    web.show(web.app.assign(&who, id, to.member_id.into()).await)
}

/// Cancel a request. Its link ends and its files stay
#[utoipa::path(post, path = "/v1/requests/{id}/cancel", tag = "chasing", responses((status = 200, body = RequestView)))]
async fn cancel_request(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
) -> Shown {
    web.show(web.app.cancel(&who, id).await)
}

#[derive(Serialize, ToSchema)]
struct CopiedLink {
    url: String,
    /// A short message with the link in it, in the person's language.
    text: String,
}

/// Get a person's link, to pass it on yourself. This is audited, and no key can do it
#[utoipa::path(post, path = "/v1/requests/{id}/link", tag = "chasing", params(Whom), responses((status = 200, body = CopiedLink)))]
async fn copy_link(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
) -> Answer<Json<CopiedLink>> {
    let link = web.app.copy_link(&who, id, whom.person).await?;
    Ok(Json(CopiedLink {
        url: link.url,
        text: link.text,
    }))
}

/// End the client's link and mail them a new one
#[utoipa::path(post, path = "/v1/requests/{id}/replace-link", tag = "chasing", params(Whom), responses((status = 200, body = RequestView)))]
async fn replace_link(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
) -> Shown {
    web.show(web.app.replace_link(&who, id, whom.person).await)
}

#[derive(Deserialize, ToSchema)]
struct AddressChange {
    email: String,
    /// The same as in the query. Ignoring it would give the recipient's link to another's address.
    #[schema(value_type = Option<u8>)]
    person: Option<PersonNo>,
    /// The request was meant for someone else: the client's record and other requests stay as they are.
    #[serde(default)]
    only_this_request: bool,
}

/// Correct the client's address. Each of their requests gets a new link, and asks there for what is still owed
#[utoipa::path(post, path = "/v1/requests/{id}/address", tag = "chasing", params(Whom), request_body = AddressChange, responses((status = 200, body = RequestView)))]
async fn correct_address(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): At,
    Query(whom): Query<Whom>,
    Json(new): Json<AddressChange>,
) -> Shown {
    let reach = if new.only_this_request {
        AddressScope::OnlyThisRequest
    } else {
        AddressScope::Client
    };
    web.show(
        web.app
            .correct_address(&who, id, whom.person.or(new.person), &new.email, reach)
            .await,
    )
}

#[derive(Deserialize, ToSchema)]
struct MailDecision {
    send_again: bool,
}

impl From<MailDecision> for request::MailDecision {
    fn from(decision: MailDecision) -> Self {
        if decision.send_again {
            Self::Resend
        } else {
            Self::Leave
        }
    }
}

/// Decide on a mail that failed, or whose outcome is unknown
#[utoipa::path(post, path = "/v1/requests/{id}/mails/{mail}/decide", tag = "chasing", request_body = MailDecision, responses((status = 200, body = RequestView)))]
async fn decide_mail(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, mail)): Path<(RequestId, MailNo)>,
    Json(decision): Json<MailDecision>,
) -> Shown {
    web.show(web.app.decide_mail(&who, id, mail, decision.into()).await)
}
