//! How a passkey's answer travels. A program repeats its call with a header. A browser is shown a page that asks,
//! and that then sends the same form again. So no handler needs to know which of its use cases may ask.

use askama::Template;
use axum::{
    Extension,
    body::Bytes,
    extract::{FromRequest, Request, State},
    http::{StatusCode, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use sheaf_app::auth::{Challenge, Obstacle, Proof};

use crate::{
    Web,
    extract::RawBody,
    html::{Message, Urls, accepts_html, page, query, referring_page},
    middleware::FormLeadsElsewhere,
    problem::{Answer, Problem},
};

const HEADER: &str = "sheaf-passkey";
const NOT_THE_DASHBOARD: [&str; 3] = ["/u/", "/v1/", "/agent/"];

/// One that cannot be read counts as a wrong one.
pub fn proof(parts: &Parts) -> Option<Proof> {
    let in_header =
        || Some(serde_json::from_slice(parts.headers.get(HEADER)?.as_bytes()).unwrap_or_default());
    parts.extensions.get().cloned().or_else(in_header)
}

#[derive(Template)]
#[template(path = "dashboard/passkey_prompt.html")]
pub struct Prompt<'a> {
    pub urls: Urls,
    pub challenge: &'a Challenge,
    /// The path that the form goes to again, and its body.
    pub to: &'a str,
    pub form: &'a str,
    /// The path of the page to go back to.
    pub back: &'a str,
}

impl Prompt<'_> {
    pub fn answer(&self) -> Response {
        // What it confirms may end at an assistant, or at file storage.
        (
            Extension(FormLeadsElsewhere),
            page(StatusCode::FORBIDDEN, self),
        )
            .into_response()
    }
}

/// What a [`Prompt`] sends.
#[derive(Deserialize)]
struct Answered {
    passkey_ticket: String,
    #[serde(default)]
    credential: String,
    #[serde(default)]
    recovery_code: String,
    form: String,
}

pub async fn ask_on_a_page(
    State(web): State<Web>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let is_elsewhere = NOT_THE_DASHBOARD
        .iter()
        .any(|start| request.uri().path().starts_with(start));
    if is_elsewhere || !accepts_html(request.headers()) {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let RawBody(mut form) = RawBody::from_request(Request::new(body), &()).await?;
    if let Ok(answered) = serde_html_form::from_bytes::<Answered>(&form) {
        parts.extensions.insert(Proof {
            ticket: answered.passkey_ticket,
            credential: serde_json::from_str(&answered.credential).unwrap_or_default(),
            recovery_code: answered.recovery_code,
        });
        form = Bytes::from(answered.form);
    }
    let to = parts
        .uri
        .path_and_query()
        .map(ToString::to_string)
        .unwrap_or_default();
    let back = referring_page(&web, &parts.headers, None);
    let response = next
        .run(Request::from_parts(parts, form.clone().into()))
        .await;
    let problem = response.extensions().get::<Problem>();
    if problem.is_some_and(|problem| problem.code == "passkey-missing") {
        return Ok(lacking(&web, &back));
    }
    Ok(
        match problem.and_then(|problem| problem.challenge.as_deref()) {
            Some(challenge) => Prompt {
                urls: web.urls(),
                challenge,
                to: &to,
                form: &String::from_utf8_lossy(&form),
                back: &back,
            }
            .answer(),
            None => response,
        },
    )
}

fn lacking(web: &Web, back: &str) -> Response {
    let making = format!("/settings/security?{}", query(&[("next", back)]));
    let message = Message {
        urls: web.urls(),
        title: "That was not done",
        text: "It takes a passkey, and you have none yet. Once you have made one, Sheaf brings you back.",
        onward: Some(("Make a passkey", &making)),
    };
    page(StatusCode::FORBIDDEN, &message)
}
