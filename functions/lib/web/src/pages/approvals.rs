//! What keys have proposed: the list, one proposal's review page, and the decision.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{Error, Page, approvals::ApproveInput};
use sheaf_domain::{
    approval::{self, Action, Approval, ApprovalStatus, Caution, Difference, Succession},
    client::Recipient,
    event::Actor,
    ids::{ApprovalId, RequestId},
    letter::Letter,
    request::{Mail, MailState, Summary},
    workspace::Member as Colleague,
};

use super::{
    drafts::{WhichMail, framed_letter},
    frame::Frame,
    history::Narrator,
    labels,
};
use crate::{
    Web,
    api::Paging,
    callers::SessionCaller,
    extract::{Form, Path, Query},
    html::{file_size, page},
    problem::{Answer, Problem},
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/approvals", list)
        .get("/approvals/{id}", show)
        .post("/approvals/{id}", decide)
        .get("/approvals/{id}/mail", mail)
}

#[derive(Template)]
#[template(path = "dashboard/approvals.html")]
struct List {
    frame: Frame,
    open: Page<Approval>,
    resolved: Page<Approval>,
    push_key: String,
}

impl List {
    fn typed_note(&self) -> &str {
        ""
    }
}

#[derive(Deserialize)]
struct Position {
    open: Option<String>,
    #[serde(flatten)]
    resolved: Paging,
}

async fn list(
    State(web): State<Web>,
    frame: Frame,
    Query(at): Query<Position>,
) -> Answer<Response> {
    let (mut open, mut resolved) = futures::try_join!(
        web.app.open_approvals(&frame.who, at.open.as_deref()),
        web.app.approvals(&frame.who, at.resolved.cursor.as_deref()),
    )?;
    open.items
        .sort_by_key(|approval| approval.status() != ApprovalStatus::Held);
    resolved
        .items
        .retain(|approval| !approval.status().is_open());
    Ok(page(
        StatusCode::OK,
        &List {
            frame,
            open,
            resolved,
            push_key: web.app.push_public_key(),
        },
    ))
}

#[derive(Template)]
#[template(path = "dashboard/approval.html")]
struct Review {
    frame: Frame,
    approval: Approval,
    letters: Vec<Letter>,
    members: Vec<Colleague>,
    /// What the mail provider said about each mail that this approval caused.
    deliveries: Vec<Mail>,
    to_remind: Vec<Summary>,
    problem: Option<String>,
    /// The answer that was turned back, so that its note and ticks are not lost.
    typed: Option<Decision>,
}

/// One client of a batch, or of a round of reminders.
struct Row<'a> {
    request: RequestId,
    to: &'a Recipient,
    /// Those after the recipient who get a mail of their own.
    others: Vec<&'a Recipient>,
    own: Vec<(String, String)>,
    cautions: Vec<&'a Caution>,
    outcome: Option<&'static str>,
    is_ticked: bool,
    has_preview: bool,
}

impl Review {
    /// Unusual rows first.
    fn rows(&self) -> Vec<Row<'_>> {
        let mut rows: Vec<_> = match &self.approval.action {
            Action::SendBatch(batch) => {
                let own = |row| {
                    Difference::of_row(batch, row)
                        .into_iter()
                        .map(|own| (own.what, own.after))
                        .collect()
                };
                batch
                    .rows
                    .iter()
                    .map(|row| Row {
                        others: row.recipients().skip(1).collect(),
                        ..self.row(row.request, &row.recipient, own(row))
                    })
                    .collect()
            }
            _ => {
                let about = |request: &Summary| {
                    let everyone = format!("Whichever of {} owes something", request.names());
                    let to = (!request.others.is_empty()).then(|| ("To".to_owned(), everyone));
                    [("For".to_owned(), request.heading.clone())]
                        .into_iter()
                        .chain(to)
                        .collect()
                };
                self.to_remind
                    .iter()
                    .map(|request| self.row(request.id, &request.recipient, about(request)))
                    .collect()
            }
        };
        rows.sort_by_key(|row| {
            let risk: u32 = row.cautions.iter().map(|caution| caution.risk()).sum();
            std::cmp::Reverse(risk + u32::from(!row.own.is_empty()))
        });
        rows
    }

    fn row<'a>(
        &'a self,
        request: RequestId,
        to: &'a Recipient,
        own: Vec<(String, String)>,
    ) -> Row<'a> {
        let approval = &self.approval;
        let cautions: Vec<_> = approval.cautions_about(request).collect();
        let outcome = approval
            .outcomes
            .iter()
            .find(|(about, _)| *about == request);
        let is_ticked = match approval.status() {
            ApprovalStatus::Pending | ApprovalStatus::Held => self
                .typed
                .as_ref()
                .is_none_or(|typed| typed.row.contains(&request)),
            ApprovalStatus::Approved => !approval.left_out().contains(&request),
            ApprovalStatus::Rejected | ApprovalStatus::Expired | ApprovalStatus::Superseded => {
                false
            }
        };
        // A reminder is worded as it goes, so only one that still can has a mail to show.
        let has_preview = approval.action.spec().is_some()
            || (approval.status().is_open() && cautions.is_empty());
        Row {
            request,
            to,
            others: Vec::new(),
            own,
            cautions,
            outcome: outcome.map(|(_, it)| it.in_words()),
            is_ticked,
            has_preview,
        }
    }

    fn typed_note(&self) -> &str {
        self.typed.as_ref().map_or("", |typed| &typed.note)
    }

    fn decider(&self) -> Option<String> {
        let narrator = Narrator {
            members: &self.members,
            keys: &[],
            request: None,
        };
        self.approval
            .decision()
            .map(|decision| narrator.who(Actor::Member(decision.by)).to_owned())
    }
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<ApprovalId>,
    Query(which): Query<WhichRow>,
) -> Answer<Response> {
    render(&web, frame, id, which.row, None).await
}

async fn render(
    web: &Web,
    frame: Frame,
    id: ApprovalId,
    row: Option<RequestId>,
    turned_back: Option<(Decision, Problem)>,
) -> Answer<Response> {
    let (approval, members) = futures::try_join!(
        web.app.approval(&frame.who, id),
        web.app.members(&frame.who)
    )?;
    let (letters, deliveries, to_remind) = futures::try_join!(
        web.app.approval_letters(&frame.who, &approval, row),
        web.app.mails_under(&frame.who, &approval, row),
        web.app.requests_to_remind(&frame.who, &approval)
    )?;
    let (typed, problem) = turned_back.unzip();
    let status = problem.as_ref().map_or(StatusCode::OK, Problem::status);
    Ok(page(
        status,
        &Review {
            frame,
            approval,
            letters,
            members,
            deliveries,
            to_remind,
            problem: problem.map(Problem::in_words),
            typed,
        },
    ))
}

#[derive(Deserialize)]
struct WhichRow {
    row: Option<RequestId>,
}

async fn mail(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ApprovalId>,
    Query(which): Query<WhichRow>,
    Query(WhichMail { mail }): Query<WhichMail>,
) -> Answer<Response> {
    let approval = web.app.frozen_approval(&who, id).await?;
    let letters = web.app.approval_letters(&who, &approval, which.row).await?;
    Ok(framed_letter(
        &web,
        letters.get(mail).ok_or(Error::NotFound)?,
    ))
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Approve,
    Reject,
    Reopen,
    Correct,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Decision {
    action: Option<Choice>,
    digest: String,
    seen: Option<String>,
    note: String,
    /// The ticked rows of a batch.
    row: Vec<RequestId>,
    from_list: bool,
}

async fn decide(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<ApprovalId>,
    Form(given): Form<Decision>,
) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let decided = match given.action {
        Some(Choice::Approve) => {
            let mut left_out = app.frozen_approval(who, id).await?.action.mailed();
            left_out.retain(|row| !given.row.contains(row));
            let yes = ApproveInput {
                digest: &given.digest,
                seen: given.seen.as_deref(),
                note: &given.note,
                left_out: &left_out,
            };
            app.approve(who, id, yes).await.map(|_| "approved")
        }
        Some(Choice::Reject) => app.reject(who, id, &given.note).await.map(|_| "rejected"),
        Some(Choice::Reopen) => app.reopen_approval(who, id).await.map(|_| ""),
        Some(Choice::Correct) => match app.correct_proposal(who, id).await {
            Ok(draft) => return Ok(web.redirect(format_args!("/drafts/{}", draft.id))),
            Err(error) => Err(error),
        },
        None => Err(Error::NotFound),
    };
    match decided {
        Ok(done) if given.from_list => Ok(web.redirect(format_args!("/approvals?done={done}"))),
        Ok(done) => Ok(web.redirect(format_args!("/approvals/{id}?done={done}"))),
        Err(
            error @ (Error::Invalid(_)
            | Error::Violation(_)
            | Error::Explained { .. }
            | Error::Stale),
        ) => {
            render(
                &web,
                frame.at(&format!("/approvals/{id}")),
                id,
                None,
                Some((given, error.into())),
            )
            .await
        }
        Err(error) => Err(error.into()),
    }
}
