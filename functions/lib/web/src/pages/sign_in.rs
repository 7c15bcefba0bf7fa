//! Getting in and out: the first start's link, passwords, or an identity provider.

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::CookieJar;
use jiff::SignedDuration;
use serde::Deserialize;
use sheaf_app::{
    Error,
    auth::{Departure, NewOwner, Obstacle, SessionToken},
};
use sheaf_domain::invalid::Invalid;

use super::{authenticator, frame::Frame, settings::zone_names};
use crate::{
    SignIn, Web,
    callers::{SessionCaller, Visitor},
    cookies::{self, SESSION_COOKIE},
    extract::{Form, Path, Query},
    html::{Message, Urls, page, query},
    passkey::Prompt,
    problem::{Answer, DeadEnd, Problem},
    routes::Routes,
};

const TRIP_COOKIE: &str = "sheaf_sign_in";
const TOO_MANY_GUESSES: &str = "Too many wrong passwords have been tried for this address. Use a browser that you \
    have signed in with before, get a link by mail under “Forgotten your password?”, or wait 15 minutes.";
const SETUP_ENDED: &DeadEnd = &DeadEnd {
    heading: "This link has ended",
    detail: "It sets Sheaf up once. If that has not been done yet, use the link that Sheaf printed when it last started.",
    onward: ("Sign in", "/sign-in"),
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/sign-in", show)
        .post("/sign-in", sign_in)
        .post("/sign-in/passkey", with_passkey)
        .get("/sign-in/return", arrive)
        .post("/sign-out", sign_out)
        .get("/signed-out", signed_out)
        .get("/setup/{token}", show_setup)
        .post("/setup/{token}", set_up)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Credentials {
    email: String,
    password: String,
    next: String,
}

#[derive(Template)]
#[template(path = "dashboard/sign_in.html")]
struct SignInPage {
    urls: Urls,
    typed: Credentials,
    problem: Option<String>,
    obstacle: Option<Obstacle>,
}

fn form(web: &Web, status: StatusCode, typed: Credentials, problem: Option<String>) -> Response {
    let obstacle = web.app.passkey_obstacle();
    page(
        status,
        &SignInPage {
            urls: web.urls(),
            typed,
            problem,
            obstacle,
        },
    )
}

async fn show(State(web): State<Web>, Query(typed): Query<Credentials>) -> Answer<Response> {
    let Some(SignIn::Hosted(provider)) = &web.sign_in else {
        return Ok(form(&web, StatusCode::OK, typed, None));
    };
    Ok(depart(
        &web,
        web.app
            .depart_to_provider(provider.as_ref(), own_path(&typed.next)),
    ))
}

pub(super) fn depart(web: &Web, departure: Departure) -> Response {
    let cookie = cookies::new(
        web.app.url(),
        TRIP_COOKIE,
        departure.ticket,
        SignedDuration::from_hours(1),
    );
    (CookieJar::new().add(cookie), Redirect::to(&departure.url)).into_response()
}

async fn sign_in(
    State(web): State<Web>,
    visitor: Visitor,
    Form(typed): Form<Credentials>,
) -> Answer<Response> {
    let outcome = web
        .app
        .sign_in(
            web.passwords()?,
            &typed.email,
            &typed.password,
            &visitor.marks,
        )
        .await;
    Ok(onward(&web, typed, outcome))
}

async fn with_passkey(
    State(web): State<Web>,
    visitor: Visitor,
    Form(typed): Form<Credentials>,
) -> Answer<Response> {
    web.passwords()?;
    let outcome = web.app.sign_in_with_passkey(visitor.proof.as_ref()).await;
    let is_by_code = visitor
        .proof
        .is_some_and(|proof| !proof.recovery_code.is_empty());
    let next = if is_by_code && outcome.is_ok() {
        "/settings/security?done=recovered".to_owned()
    } else {
        typed.next
    };
    Ok(onward(
        &web,
        Credentials {
            next,
            ..Credentials::default()
        },
        outcome,
    ))
}

fn onward(web: &Web, typed: Credentials, outcome: Result<SessionToken, Error>) -> Response {
    match outcome {
        Ok(token) => (
            cookies::of_session(web.app.url(), token),
            web.redirect(own_path(&typed.next)),
        )
            .into_response(),
        // The usual prompt would send this form again, and so would hold the password.
        Err(Error::PasskeyRequired(challenge)) => {
            let form = query(&[("next", &typed.next)]);
            let back = format!("/sign-in?{form}");
            Prompt {
                urls: web.urls(),
                challenge: &challenge,
                to: "/sign-in/passkey",
                form: &form,
                back: &back,
            }
            .answer()
        }
        Err(Error::Throttled { .. }) => form(
            web,
            StatusCode::TOO_MANY_REQUESTS,
            typed,
            Some(TOO_MANY_GUESSES.to_owned()),
        ),
        Err(error) => {
            let problem = Problem::from(error);
            form(web, problem.status(), typed, Some(problem.in_words()))
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Return {
    code: String,
    state: String,
}

async fn arrive(
    State(web): State<Web>,
    headers: HeaderMap,
    member: Answer<Frame>,
    Query(back): Query<Return>,
) -> Answer<Response> {
    let provider = web.provider()?;
    let url = web.app.url();
    let ticket = cookies::read(url, &headers, TRIP_COOKIE).unwrap_or_default();
    if web.app.is_back_to_enrol(&ticket, &back.state) {
        let page = authenticator::begin(&web, member?, &ticket, &back.state, &back.code).await?;
        return Ok((CookieJar::new().add(cookies::ended(url, TRIP_COOKIE)), page).into_response());
    }
    match web
        .app
        .arrive_from_provider(provider, &ticket, &back.state, &back.code)
        .await
    {
        Ok(arrival) => {
            let cookies =
                cookies::of_session(url, arrival.session).add(cookies::ended(url, TRIP_COOKIE));
            Ok((cookies, web.redirect(&arrival.next)).into_response())
        }
        // Sending them straight back to the provider could loop.
        Err(Error::NotSignedIn) => {
            let title = "You are not signed in";
            let text = "Signing in did not work, or took too long.";
            let onward = Some(("Try again", "/sign-in"));
            Ok(page(
                StatusCode::UNAUTHORIZED,
                &Message {
                    urls: web.urls(),
                    title,
                    text,
                    onward,
                },
            ))
        }
        Err(error) => Err(error.into()),
    }
}

async fn sign_out(State(web): State<Web>, SessionCaller(who): SessionCaller) -> Answer<Response> {
    web.app.sign_out(&who).await?;
    let signed_out = web.app.url().to("/signed-out");
    let next = match &web.sign_in {
        Some(SignIn::Hosted(provider)) => provider.sign_out_url(&signed_out),
        _ => signed_out,
    };
    Ok((
        CookieJar::new().add(cookies::ended(web.app.url(), SESSION_COOKIE)),
        Redirect::to(&next),
    )
        .into_response())
}

async fn signed_out(State(web): State<Web>) -> Response {
    let title = "You are signed out";
    let text = "Reminders keep going while you are away.";
    page(
        StatusCode::OK,
        &Message {
            urls: web.urls(),
            title,
            text,
            onward: Some(("Sign in", "/sign-in")),
        },
    )
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Owner {
    firm: String,
    name: String,
    email: String,
    password: String,
    time_zone: String,
}

#[derive(Template)]
#[template(path = "dashboard/setup.html")]
struct SetupPage {
    urls: Urls,
    typed: Owner,
    invalid: Invalid,
    zones: Vec<String>,
}

async fn show_setup(State(web): State<Web>, Path(token): Path<String>) -> Answer<Response> {
    web.app
        .check_setup_link(&token)
        .await
        .map_err(|error| Problem::or_gone(error, SETUP_ENDED))?;
    let (typed, invalid) = Default::default();
    Ok(page(
        StatusCode::OK,
        &SetupPage {
            urls: web.urls(),
            typed,
            invalid,
            zones: zone_names(),
        },
    ))
}

async fn set_up(
    State(web): State<Web>,
    _: Visitor,
    Path(token): Path<String>,
    Form(typed): Form<Owner>,
) -> Answer<Response> {
    let owner = NewOwner {
        firm: &typed.firm,
        name: &typed.name,
        email: &typed.email,
        password: &typed.password,
        time_zone: &typed.time_zone,
    };
    match web.app.set_up(&token, web.passwords()?, &owner).await {
        Ok(session) => Ok((
            cookies::of_session(web.app.url(), session),
            web.redirect("/"),
        )
            .into_response()),
        Err(Error::Invalid(invalid)) => Ok(page(
            StatusCode::UNPROCESSABLE_ENTITY,
            &SetupPage {
                urls: web.urls(),
                typed,
                invalid,
                zones: zone_names(),
            },
        )),
        Err(error) => Err(Problem::or_gone(error, SETUP_ENDED)),
    }
}

/// It is put after the public URL, so a leading slash is all that keeps it on this site.
pub(super) fn own_path(next: &str) -> &str {
    if next.starts_with('/') && next.bytes().all(|byte| byte.is_ascii_graphic()) {
        next
    } else {
        "/"
    }
}
