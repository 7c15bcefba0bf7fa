//! A member's passkeys, recovery codes and sessions, and the firm's rule on passkeys.

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
    response::Response,
};
use serde::Deserialize;
use sheaf_app::{
    Error,
    auth::{Creation, NewPasskey, Obstacle, OpenSession, Passkeys},
};
use sheaf_domain::{invalid::Invalid, workspace::Member};
use uuid::Uuid;

use super::{frame::Frame, sign_in::own_path};
use crate::{
    Web, browser,
    extract::{Form, Query},
    html::{Urls, form_status, page, query},
    problem::Answer,
    routes::Routes,
};

const HERE: &str = "/settings/security";

pub fn routes() -> Routes {
    Routes::default().get(HERE, show).post(HERE, change)
}

/// For the pages where agents are connected.
#[derive(Template)]
#[template(path = "dashboard/passkey_offer.html")]
pub struct Offer {
    urls: Urls,
    obstacle: Option<Obstacle>,
    /// The path to come back to.
    next: String,
}

impl askama::filters::HtmlSafe for Offer {}

impl Offer {
    /// `None` for a member who has a passkey.
    pub async fn to(web: &Web, frame: &Frame, next: &str) -> Answer<Option<Self>> {
        let has_none = web.app.passkeys(&frame.who).await?.all.is_empty();
        Ok(has_none.then(|| Self {
            urls: web.urls(),
            obstacle: web.app.passkey_obstacle(),
            next: next.to_owned(),
        }))
    }
}

#[derive(Template)]
#[template(path = "dashboard/security.html")]
struct SecurityPage {
    frame: Frame,
    passkeys: Passkeys,
    obstacle: Option<Obstacle>,
    has_password: bool,
    keeps_last: bool,
    /// For an owner.
    without_passkeys: Vec<Member>,
    sessions: Vec<OpenSession>,
    next: String,
    invalid: Invalid,
}

#[derive(Template)]
#[template(path = "dashboard/passkey_creation.html")]
struct CreationPage {
    urls: Urls,
    creation: Creation,
    next: String,
}

#[derive(Template)]
#[template(path = "dashboard/recovery_codes.html")]
struct CodesPage {
    frame: Frame,
    codes: Vec<String>,
    is_first: bool,
    next: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SecurityAction {
    BeginPasskey,
    AddPasskey,
    RemovePasskey,
    ReplaceCodes,
    Require,
    StopRequiring,
    EndSession,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    action: Option<SecurityAction>,
    id: Uuid,
    ticket: String,
    credential: String,
    /// Where they were when they were offered a passkey.
    next: String,
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Query(given): Query<Change>,
) -> Answer<Response> {
    security(&web, frame, given.next, Invalid::default()).await
}

async fn security(web: &Web, frame: Frame, next: String, invalid: Invalid) -> Answer<Response> {
    let (app, who) = (&web.app, &frame.who);
    let (passkeys, without_passkeys, sessions) = futures::try_join!(
        app.passkeys(who),
        app.members_without_passkeys(who),
        app.sessions(who)
    )?;
    Ok(page(
        form_status(&invalid),
        &SecurityPage {
            keeps_last: app.requires_passkeys(who.workspace()),
            frame,
            passkeys,
            obstacle: app.passkey_obstacle(),
            has_password: web.passwords().is_ok(),
            without_passkeys,
            sessions,
            next,
            invalid,
        },
    ))
}

/// What an action leads to.
enum Outcome {
    Done(&'static str),
    Creating(Creation),
    Codes { codes: Vec<String>, is_first: bool },
}

async fn change(
    State(web): State<Web>,
    frame: Frame,
    headers: HeaderMap,
    Form(given): Form<Change>,
) -> Answer<Response> {
    let (app, who) = (&web.app, &frame.who);
    let done = |notice| move |()| Outcome::Done(notice);
    let outcome = match given.action.ok_or(Error::NotFound)? {
        SecurityAction::BeginPasskey => app.begin_passkey(who).await.map(Outcome::Creating),
        SecurityAction::AddPasskey => {
            let new = NewPasskey {
                ticket: &given.ticket,
                credential: &given.credential,
                browser: browser::name(&headers),
            };
            app.add_passkey(who, new).await.map(|codes| match codes {
                Some(codes) => Outcome::Codes {
                    codes,
                    is_first: true,
                },
                None => Outcome::Done("passkey_added"),
            })
        }
        SecurityAction::RemovePasskey => app
            .remove_passkey(who, given.id.into())
            .await
            .map(done("passkey_removed")),
        SecurityAction::ReplaceCodes => {
            app.replace_recovery_codes(who)
                .await
                .map(|codes| Outcome::Codes {
                    codes,
                    is_first: false,
                })
        }
        SecurityAction::Require => app
            .set_passkey_rule(who, true)
            .await
            .map(done("passkeys_required")),
        SecurityAction::StopRequiring => app
            .set_passkey_rule(who, false)
            .await
            .map(done("passkeys_optional")),
        SecurityAction::EndSession => app
            .end_session(who, given.id.into())
            .await
            .map(done("session_ended")),
    };
    let next = if given.next.is_empty() {
        HERE
    } else {
        own_path(&given.next)
    }
    .to_owned();
    match outcome {
        Ok(Outcome::Done(notice)) => Ok(web.redirect(format_args!("{HERE}?done={notice}"))),
        Ok(Outcome::Creating(creation)) => Ok(page(
            StatusCode::OK,
            &CreationPage {
                urls: web.urls(),
                creation,
                next,
            },
        )),
        // It answers with the page itself, since no address may hold the codes.
        Ok(Outcome::Codes { codes, is_first }) => {
            let mut frame = frame.at(HERE);
            frame.is_done = true;
            frame.lacks_required_passkey = false;
            Ok(page(
                StatusCode::OK,
                &CodesPage {
                    frame,
                    codes,
                    is_first,
                    next,
                },
            ))
        }
        Err(Error::SignedInTooLongAgo) => {
            let back = format!(
                "{HERE}?{}",
                query(&[("next", &given.next), ("done", "signed_in_again")])
            );
            Ok(web.redirect(format_args!("/sign-in?{}", query(&[("next", &back)]))))
        }
        Err(Error::Invalid(invalid)) => security(&web, frame.at(HERE), given.next, invalid).await,
        Err(error) => Err(error.into()),
    }
}
