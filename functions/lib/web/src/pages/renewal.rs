//! "Ask again" for the requests that are ticked in a list: one preview, and then what was sent.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, response::Response};
use jiff::ToSpan;
use serde::Deserialize;
use sheaf_app::{
    Error,
    mail::rendering::{self, Links},
    requests::{NextRequest, Renewing},
};
use sheaf_domain::{
    ids::RequestId, invalid::Invalid, letter::Letter, spec::RequestSpec, text::count,
};

use super::frame::Frame;
use crate::{
    Web,
    extract::{Form, Query},
    html::{form_status, page},
    problem::Answer,
    routes::Routes,
};

const USUAL_DAYS: i32 = 30;

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests/again", preview)
        .post("/requests/again", send)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    request: BTreeSet<RequestId>,
    deadline: Option<String>,
    /// For each that is ticked: its id, a space, and the digest of its preview.
    send: Vec<String>,
}

#[derive(Template)]
#[template(path = "dashboard/renewal.html")]
struct RenewalPage {
    frame: Frame,
    ids: BTreeSet<RequestId>,
    deadline: String,
    rows: Vec<Renewing>,
    /// How many of those that were ticked have gone.
    sent: Option<usize>,
    invalid: Invalid,
    links: Links,
}

impl RenewalPage {
    fn text(&self, letter: &Letter) -> String {
        rendering::text(letter, &self.links)
    }

    fn copies(&self, spec: &RequestSpec) -> String {
        let addresses: Vec<_> = spec.cc.union(&spec.bcc).map(|it| it.as_str()).collect();
        addresses.join(", ")
    }

    fn has_more(&self) -> bool {
        self.rows
            .iter()
            .any(|row| matches!(row.next, NextRequest::Ready(_)))
    }
}

async fn preview(
    State(web): State<Web>,
    frame: Frame,
    Query(typed): Query<Typed>,
) -> Answer<Response> {
    show(
        &web,
        frame,
        Typed {
            send: Vec::new(),
            ..typed
        },
    )
    .await
}

async fn send(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    show(&web, frame, typed).await
}

async fn show(web: &Web, mut frame: Frame, typed: Typed) -> Answer<Response> {
    if typed.request.is_empty() {
        return Ok(web.redirect("/requests?done=none_selected"));
    }
    let usual = || frame.today().saturating_add(USUAL_DAYS.days()).to_string();
    let deadline = typed.deadline.unwrap_or_else(usual);
    let ticked = typed.send.iter().filter_map(|it| it.split_once(' '));
    let previewed = ticked
        .filter_map(|(id, digest)| Some((id.parse().ok()?, digest.to_owned())))
        .collect();
    let (rows, invalid) = match web
        .app
        .ask_again_next_year(&frame.who, &typed.request, &deadline, &previewed)
        .await
    {
        Ok(rows) => (rows, Invalid::default()),
        Err(Error::Invalid(invalid)) => (Vec::new(), invalid),
        Err(error) => return Err(error.into()),
    };
    let has_gone = |row: &&Renewing| {
        previewed.contains_key(&row.past.id) && matches!(row.next, NextRequest::Sent(_))
    };
    let sent = frame
        .is_answer
        .then(|| rows.iter().filter(has_gone).count());
    frame.is_done = sent > Some(0);
    let view = RenewalPage {
        frame,
        ids: typed.request,
        deadline,
        rows,
        sent,
        links: Links {
            upload_page: "(their own link)".to_owned(),
            ..Links::placeholders(web.app.url())
        },
        invalid,
    };
    Ok(page(form_status(&view.invalid), &view))
}
