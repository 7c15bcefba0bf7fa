use axum::{extract::State, http::StatusCode};
use axum_extra::extract::CookieJar;
use serde::{Deserialize, Serialize};
use sheaf_app::auth::SignedIn;
use sheaf_domain::workspace::Role;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::Router;
use crate::{
    Web,
    callers::{SessionCaller, Visitor},
    cookies::{self, SESSION_COOKIE},
    extract::Json,
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new().routes(routes!(sign_in, who_am_i, sign_out))
}

#[derive(Deserialize, ToSchema)]
struct Credentials {
    email: String,
    password: String,
}

#[derive(Serialize, ToSchema)]
struct Session {
    member_id: Uuid,
    email: String,
    /// `owner` or `member`.
    #[schema(value_type = String)]
    role: Role,
    workspace: String,
}

impl From<SignedIn> for Session {
    fn from(who: SignedIn) -> Self {
        let member = who.member();
        let workspace = who.workspace().settings.name.clone();
        Self {
            member_id: member.id.0,
            email: member.email.to_string(),
            role: member.role,
            workspace,
        }
    }
}

/// Sign in with a password (embedded mode only)
#[utoipa::path(post, path = "/v1/session", tag = "session", request_body = Credentials, responses((status = 200, body = Session)))]
async fn sign_in(
    State(web): State<Web>,
    visitor: Visitor,
    Json(given): Json<Credentials>,
) -> Answer<(CookieJar, Json<Session>)> {
    let passwords = web.passwords()?;
    let token = match &visitor.proof {
        Some(proof) => web.app.sign_in_with_passkey(Some(proof)).await?,
        None => {
            web.app
                .sign_in(passwords, &given.email, &given.password, &visitor.marks)
                .await?
        }
    };
    let who = web.app.signed_in(&token).await?;
    Ok((cookies::of_session(web.app.url(), token), Json(who.into())))
}

/// Who is signed in
#[utoipa::path(get, path = "/v1/session", tag = "session", responses((status = 200, body = Session)))]
async fn who_am_i(SessionCaller(who): SessionCaller) -> Json<Session> {
    Json(who.into())
}

/// Sign out
#[utoipa::path(delete, path = "/v1/session", tag = "session", responses((status = 204)))]
async fn sign_out(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<(StatusCode, CookieJar)> {
    web.app.sign_out(&who).await?;
    Ok((
        StatusCode::NO_CONTENT,
        CookieJar::new().add(cookies::ended(web.app.url(), SESSION_COOKIE)),
    ))
}
