//! Setting up an authenticator app, where an identity provider signs members in.

use askama::Template;
use axum::{extract::State, response::Response};
use base64::{Engine, engine::general_purpose::STANDARD};
use qrcode::{QrCode, render::svg};
use serde::Deserialize;
use sheaf_app::auth::Enrolment;
use sheaf_domain::invalid::Invalid;

use super::{frame::Frame, sign_in::depart};
use crate::{
    Web,
    extract::Form,
    html::{form_status, page, percent_encoded},
    problem::{Answer, DeadEnd, Problem},
    routes::Routes,
};

const TOO_LATE: &DeadEnd = &DeadEnd {
    heading: "No app was set up",
    detail: "That took more than 15 minutes, or was begun in another session. Delete Sheaf from the app, and start again.",
    onward: ("Go to Security", "/settings/security"),
};

pub fn routes() -> Routes {
    Routes::default().post("/settings/authenticator", act)
}

#[derive(Template)]
#[template(path = "dashboard/authenticator.html")]
struct AuthenticatorPage {
    frame: Frame,
    enrolment: Enrolment,
    invalid: Invalid,
}

impl AuthenticatorPage {
    fn answer(frame: Frame, enrolment: Enrolment, invalid: Invalid) -> Response {
        page(
            form_status(&invalid),
            &Self {
                frame: frame.at("/settings/security"),
                enrolment,
                invalid,
            },
        )
    }

    fn address(&self) -> String {
        let account = percent_encoded(self.frame.who.member().email.as_str());
        format!(
            "otpauth://totp/Sheaf:{account}?secret={}&issuer=Sheaf",
            self.enrolment.secret
        )
    }

    /// As a `data:` address, so that the secret is in no call.
    fn picture(&self) -> Option<String> {
        let drawn = QrCode::new(self.address())
            .ok()?
            .render::<svg::Color>()
            .build();
        Some(format!(
            "data:image/svg+xml;base64,{}",
            STANDARD.encode(drawn)
        ))
    }
}

/// On the way back from the provider.
pub(super) async fn begin(
    web: &Web,
    frame: Frame,
    ticket: &str,
    state: &str,
    code: &str,
) -> Answer<Response> {
    let begun = web
        .app
        .begin_enrolment(&frame.who, web.provider()?, ticket, state, code)
        .await;
    let enrolment = begun.map_err(|error| Problem::or_gone(error, TOO_LATE))?;
    Ok(AuthenticatorPage::answer(
        frame,
        enrolment,
        Invalid::default(),
    ))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    /// Without it, this is the first step.
    ticket: Option<String>,
    code: String,
}

async fn act(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let (who, provider) = (&frame.who, web.provider()?);
    let Some(ticket) = typed.ticket else {
        return Ok(depart(&web, web.app.depart_to_enrol(who, provider).await?));
    };
    let finished = web
        .app
        .finish_enrolment(who, provider, &ticket, &typed.code)
        .await;
    Ok(
        match finished.map_err(|error| Problem::or_gone(error, TOO_LATE))? {
            None => web.redirect("/settings/security?done=authenticator_added"),
            Some(again) => {
                let invalid = Invalid::field(
                    "code",
                    "That is not the app's code. Enter the six digits that it shows now.",
                );
                AuthenticatorPage::answer(frame, again, invalid)
            }
        },
    )
}
