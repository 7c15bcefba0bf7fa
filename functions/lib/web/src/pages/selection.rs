//! Doing one thing to the requests that are ticked in a list. It names them and asks first, and then says what became of each.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{
    Error,
    requests::{Outcome, Together},
};
use sheaf_domain::{
    ids::{MemberId, RequestId},
    invalid::Invalid,
    request::Summary,
    text::count,
    workspace::Member,
};

use super::{frame::Frame, labels, request};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Form, Query},
    html::{form_status, page},
    problem::Answer,
    routes::Routes,
};

const NONE_TICKED: &str = "/requests?done=none_selected";

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests/selected", ask)
        .post("/requests/selected", act)
        .get("/requests/selected/archive", archive)
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Task {
    #[default]
    Remind,
    Extend,
    Assign,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Selection {
    #[serde(rename = "do")]
    task: Task,
    request: BTreeSet<RequestId>,
    deadline: String,
    member: Option<MemberId>,
}

#[derive(Template)]
#[template(path = "dashboard/selection.html")]
struct Asking {
    frame: Frame,
    typed: Selection,
    rows: Vec<Summary>,
    members: Vec<Member>,
    invalid: Invalid,
}

#[derive(Template)]
#[template(path = "dashboard/selection_done.html")]
struct Report {
    frame: Frame,
    task: Task,
    outcomes: Vec<(Summary, Outcome)>,
}

impl Report {
    fn headline(&self) -> String {
        let done = self
            .outcomes
            .iter()
            .filter(|(_, it)| *it == Outcome::Done)
            .count();
        let of = format!("{done} of {}", count(self.outcomes.len(), "request"));
        match self.task {
            Task::Remind => format!("Reminders are queued for {of}"),
            Task::Extend => format!("The deadline is moved for {of}"),
            Task::Assign => format!("Reassigned {of}"),
        }
    }

    fn why_not(&self, outcome: &Outcome) -> Option<String> {
        Some(match (outcome, self.task) {
            (Outcome::Done, _) => return None,
            (Outcome::Refused(why), _) => why.to_string(),
            (Outcome::Needless, Task::Remind) => {
                "A reminder has just gone, or is about to.".to_owned()
            }
            (Outcome::Needless, Task::Extend) => {
                "Its deadline was that day or later already.".to_owned()
            }
            (Outcome::Needless, Task::Assign) => "It was theirs already.".to_owned(),
        })
    }
}

async fn ask(
    State(web): State<Web>,
    frame: Frame,
    Query(typed): Query<Selection>,
) -> Answer<Response> {
    asking(&web, frame, typed, Invalid::default()).await
}

async fn asking(web: &Web, frame: Frame, typed: Selection, invalid: Invalid) -> Answer<Response> {
    let (rows, members) = futures::try_join!(
        web.app.selected(&frame.who, &typed.request),
        web.app.members(&frame.who)
    )?;
    if rows.is_empty() {
        return Ok(web.redirect(NONE_TICKED));
    }
    Ok(page(
        form_status(&invalid),
        &Asking {
            frame,
            typed,
            rows,
            members,
            invalid,
        },
    ))
}

async fn act(
    State(web): State<Web>,
    frame: Frame,
    Form(typed): Form<Selection>,
) -> Answer<Response> {
    let what = match typed.task {
        Task::Remind => Together::Remind,
        Task::Extend => Together::Extend(&typed.deadline),
        Task::Assign => Together::Assign(typed.member.ok_or(Error::NotFound)?),
    };
    match web.app.do_together(&frame.who, &typed.request, what).await {
        Ok(outcomes) => {
            let mut frame = frame.at("/requests");
            frame.is_done = true;
            let report = Report {
                frame,
                task: typed.task,
                outcomes,
            };
            Ok(page(StatusCode::OK, &report))
        }
        Err(Error::Invalid(invalid)) => asking(&web, frame, typed, invalid).await,
        Err(error) => Err(error.into()),
    }
}

async fn archive(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Query(typed): Query<Selection>,
) -> Answer<Response> {
    if typed.request.is_empty() {
        return Ok(web.redirect(NONE_TICKED));
    }
    Ok(request::download(
        &web,
        web.app.archives(&who, &typed.request).await?,
        "/requests",
    ))
}
