//! Mail that failed or may not have gone: sending it again, or leaving it, all at once.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{Error, requests::Undecided};
use sheaf_domain::{
    ids::{MailNo, RequestId},
    request::{MailDecision, MailState},
    text::count,
};

use super::{frame::Frame, labels};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Form, Query},
    html::page,
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default().get("/mail", list).post("/mail", decide)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ticked {
    /// Each is a request's id and a mail's number, joined by `_`.
    mail: Vec<String>,
    decision: MailDecision,
}

/// What the decision before this page did.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    resent: Option<usize>,
    left: Option<usize>,
    passed_over: usize,
}

impl Outcome {
    fn in_words(&self) -> Option<String> {
        let done = match (self.resent, self.left) {
            (Some(0), _) | (_, Some(0)) => "Nothing was changed.".to_owned(),
            (Some(mails), _) => format!("Sheaf is sending {} again.", count(mails, "mail")),
            (_, Some(mails)) => format!("You have left {}.", count(mails, "mail")),
            (None, None) => return None,
        };
        Some(match self.passed_over {
            0 => done,
            mails => {
                format!(
                    "{done} {} had been settled already, or can no longer go.",
                    count(mails, "mail")
                )
            }
        })
    }
}

#[derive(Template)]
#[template(path = "dashboard/undecided.html")]
struct List {
    frame: Frame,
    undecided: Undecided,
    outcome: Option<String>,
}

async fn list(
    State(web): State<Web>,
    frame: Frame,
    Query(outcome): Query<Outcome>,
) -> Answer<Response> {
    let undecided = web.app.undecided_mail(&frame.who).await?;
    Ok(page(
        StatusCode::OK,
        &List {
            frame,
            undecided,
            outcome: outcome.in_words(),
        },
    ))
}

async fn decide(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Form(ticked): Form<Ticked>,
) -> Answer<Response> {
    let mails: Option<Vec<_>> = ticked.mail.iter().map(|name| mail_named(name)).collect();

    let decided = web
        .app
        .decide_mails(&who, mails.ok_or(Error::NotFound)?, ticked.decision)
        .await?;
    let what = match ticked.decision {
        MailDecision::Resend => "resent",
        MailDecision::Leave => "left",
    };
    Ok(web.redirect(format!(
        "/mail?{what}={decided}&passed_over={}",
        ticked.mail.len() - decided
    )))
}

fn mail_named(name: &str) -> Option<(RequestId, MailNo)> {
    let (request, mail) = name.split_once('_')?;
    request.parse().ok().zip(mail.parse().ok())
}
