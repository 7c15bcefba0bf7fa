//! Links that set a password: an invitation, and a reset.

use askama::Template;
use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use sheaf_app::{Error, auth::SessionToken};
use sheaf_domain::{email::Address, invalid::Invalid};

use crate::{
    Web,
    callers::Visitor,
    cookies,
    extract::{Form, Path, Query},
    html::{Message, Urls, form_status, page, query},
    problem::{Answer, DeadEnd, Problem},
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/join/{token}", show_invitation)
        .post("/join/{token}", join)
        .get("/reset", show_forgotten)
        .post("/reset", request_reset)
        .get("/reset/{token}", show_reset)
        .post("/reset/{token}", reset)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    name: String,
    email: String,
    password: String,
}

enum Step {
    Join {
        firm: String,
        email: Address,
        name: String,
    },
    Forgotten {
        email: String,
    },
    Reset,
}

#[derive(Template)]
#[template(path = "dashboard/joining.html")]
struct Joining {
    urls: Urls,
    step: Step,
    invalid: Invalid,
}

fn form(web: &Web, step: Step, invalid: Invalid) -> Response {
    page(
        form_status(&invalid),
        &Joining {
            urls: web.urls(),
            step,
            invalid,
        },
    )
}

fn signed_in_or_again(
    web: &Web,
    step: Step,
    outcome: Result<SessionToken, Error>,
) -> Answer<Response> {
    match outcome {
        Err(Error::Invalid(invalid)) => Ok(form(web, step, invalid)),
        session => Ok((
            cookies::of_session(web.app.url(), session?),
            web.redirect("/"),
        )
            .into_response()),
    }
}

const INVITATION_ENDED: &DeadEnd = &DeadEnd {
    heading: "This invitation has ended",
    detail: "It has been used or withdrawn, or is over a week old. If you have not joined yet, ask an owner at the firm to invite you again.",
    onward: ("Sign in", "/sign-in"),
};
const RESET_ENDED: &DeadEnd = &DeadEnd {
    heading: "This link has ended",
    detail: "A link to reset a password works once, and for one hour.",
    onward: ("Get a new link", "/reset"),
};

async fn invitation(web: &Web, token: &str) -> Answer<(String, Address)> {
    web.app
        .view_invitation(token)
        .await
        .map_err(|error| Problem::or_gone(error, INVITATION_ENDED))
}

async fn show_invitation(State(web): State<Web>, Path(token): Path<String>) -> Answer<Response> {
    let (firm, email) = invitation(&web, &token).await?;
    if web.passwords().is_ok() {
        return Ok(form(
            &web,
            Step::Join {
                firm,
                email,
                name: String::new(),
            },
            Invalid::default(),
        ));
    }
    let title = format!("Join {firm}");
    let text = format!("Sign in as {email} to accept the invitation.");
    let sign_in = format!("/sign-in?{}", query(&[("next", &format!("/join/{token}"))]));
    Ok(page(
        StatusCode::OK,
        &Message {
            urls: web.urls(),
            title: &title,
            text: &text,
            onward: Some(("Sign in and join", &sign_in)),
        },
    ))
}

async fn join(
    State(web): State<Web>,
    _: Visitor,
    Path(token): Path<String>,
    Form(typed): Form<Typed>,
) -> Answer<Response> {
    let (firm, email) = invitation(&web, &token).await?;
    let joined = web
        .app
        .join(&token, web.passwords()?, &typed.name, &typed.password)
        .await;
    signed_in_or_again(
        &web,
        Step::Join {
            firm,
            email,
            name: typed.name,
        },
        joined,
    )
}

#[derive(Deserialize)]
struct After {
    #[serde(default)]
    asked: bool,
    #[serde(default)]
    changed: bool,
}

async fn show_forgotten(State(web): State<Web>, Query(after): Query<After>) -> Answer<Response> {
    web.passwords()?;
    if after.changed {
        let text =
            "You have a passkey, so signing in takes that too, or one of your recovery codes.";
        let onward = Some(("Sign in", "/sign-in"));
        return Ok(page(
            StatusCode::OK,
            &Message {
                urls: web.urls(),
                title: "Your password is changed",
                text,
                onward,
            },
        ));
    }
    if after.asked {
        return Ok(check_your_mail(&web));
    }
    Ok(form(
        &web,
        Step::Forgotten {
            email: String::new(),
        },
        Invalid::default(),
    ))
}

async fn request_reset(
    State(web): State<Web>,
    _: Visitor,
    Form(typed): Form<Typed>,
) -> Answer<Response> {
    web.passwords()?;
    match web.app.request_reset(&typed.email).await {
        Err(Error::Invalid(invalid)) => {
            return Ok(form(&web, Step::Forgotten { email: typed.email }, invalid));
        }
        Err(Error::Throttled { .. }) => {
            let text = "Several links have been asked for within the hour. If that address is a member's, use the one in the latest mail.";
            let message = Message {
                urls: web.urls(),
                title: "Check your mail",
                text,
                onward: None,
            };
            return Ok(page(StatusCode::TOO_MANY_REQUESTS, &message));
        }
        requested => requested?,
    }
    Ok(web.redirect("/reset?asked=true"))
}

fn check_your_mail(web: &Web) -> Response {
    let text = if web.app.delivers_mail() {
        "If that address is a member's, a link is on its way. It works for one hour."
    } else {
        "No mail server is set. If that address is a member's, the link is in the mail folder, where whoever runs Sheaf can find it."
    };
    page(
        StatusCode::OK,
        &Message {
            urls: web.urls(),
            title: "Check your mail",
            text,
            onward: None,
        },
    )
}

async fn show_reset(State(web): State<Web>, Path(token): Path<String>) -> Answer<Response> {
    web.app
        .check_reset_link(&token)
        .await
        .map_err(|error| Problem::or_gone(error, RESET_ENDED))?;
    Ok(form(&web, Step::Reset, Invalid::default()))
}

async fn reset(
    State(web): State<Web>,
    _: Visitor,
    Path(token): Path<String>,
    Form(typed): Form<Typed>,
) -> Answer<Response> {
    web.app
        .check_reset_link(&token)
        .await
        .map_err(|error| Problem::or_gone(error, RESET_ENDED))?;
    let reset = web
        .app
        .reset_password(&token, web.passwords()?, &typed.password)
        .await;
    match reset.transpose() {
        Some(outcome) => signed_in_or_again(&web, Step::Reset, outcome),
        None => Ok(web.redirect("/reset?changed=true")),
    }
}
