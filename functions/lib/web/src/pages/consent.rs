//! Where an assistant sends a member, to be let in.

use askama::Template;
use axum::{
    Extension,
    extract::State,
    http::{StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use sheaf_app::oauth::{Authorization, Consent};
use sheaf_domain::tool::Preset;

use super::{frame::Frame, keys::PRESETS, security::Offer};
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
    offer: Option<Offer>,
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
    uri: Uri,
    Query(given): Query<Authorization>,
) -> Answer<Response> {
    let consent = web.app.consent(&frame.who, given).await?;
    let here = uri.path_and_query().map_or("/", |here| here.as_str());
    let offer = Offer::to(&web, &frame, here).await?;
    let status = match consent.fault {
        Some(_) => StatusCode::BAD_REQUEST,
        None => StatusCode::OK,
    };
    Ok((
        Extension(FormLeadsElsewhere),
        page(
            status,
            &ConsentPage {
                frame,
                consent,
                offer,
            },
        ),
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
