//! Where an assistant sends a member, to be let in.

use askama::Template;
use axum::{
    Extension,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use sheaf_app::oauth::{Authorization, Consent};
use sheaf_domain::tool::Preset;

use super::{frame::Frame, keys::PRESETS};
use crate::{
    Web,
    extract::{Form, Query},
    html::page,
    middleware::FormLeadsElsewhere,
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/oauth/authorize", show)
        .post("/oauth/authorize", answer)
}

#[derive(Template)]
#[template(path = "dashboard/consent.html")]
struct ConsentPage {
    frame: Frame,
    consent: Consent,
}

#[derive(Deserialize)]
struct Answered {
    ticket: String,
    preset: Preset,
    #[serde(default)]
    allow: bool,
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Query(given): Query<Authorization>,
) -> Answer<Response> {
    let consent = web.app.consent(&frame.who, given).await?;
    let status = match consent.fault {
        Some(_) => StatusCode::BAD_REQUEST,
        None => StatusCode::OK,
    };
    Ok((
        Extension(FormLeadsElsewhere),
        page(status, &ConsentPage { frame, consent }),
    )
        .into_response())
}

async fn answer(
    State(web): State<Web>,
    frame: Frame,
    Form(answered): Form<Answered>,
) -> Answer<Redirect> {
    let preset = answered.allow.then_some(answered.preset);
    Ok(Redirect::to(
        &web.app
            .answer_assistant(&frame.who, &answered.ticket, preset)
            .await?,
    ))
}
