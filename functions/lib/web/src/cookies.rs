//! Sheaf's cookies, which no script and no other site can use.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use jiff::SignedDuration;
use sheaf_app::{
    PublicUrl,
    auth::{SESSION_LIFE, SessionToken},
};

use crate::{Web, browser};

pub const SESSION_COOKIE: &str = "sheaf_session";
/// Holds a few passes, joined by dots, since one browser may open several requests.
pub const PASS_COOKIE: &str = "sheaf_passes";
/// Holds a few marks in the same way, since several members may use one browser.
pub const MARK_COOKIE: &str = "sheaf_known";
const MARKS_KEPT: usize = 5;
/// The longest that browsers allow.
const MARK_LIFE: SignedDuration = SignedDuration::from_hours(400 * 24);

pub fn of_session(url: &PublicUrl, token: SessionToken) -> CookieJar {
    CookieJar::new().add(new(url, SESSION_COOKIE, token.0, SESSION_LIFE))
}

pub fn ended(url: &PublicUrl, name: &str) -> Cookie<'static> {
    new(url, name, String::new(), SignedDuration::ZERO)
}

pub fn new(url: &PublicUrl, name: &str, value: String, life: SignedDuration) -> Cookie<'static> {
    let cookie = Cookie::build((full_name(url, name), value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax);
    cookie
        .secure(url.is_https())
        .max_age(life.unsigned_abs().try_into().unwrap_or_default())
        .build()
}

pub fn read(url: &PublicUrl, headers: &HeaderMap, name: &str) -> Option<String> {
    CookieJar::from_headers(headers)
        .get(&full_name(url, name))
        .map(|cookie| cookie.value().to_owned())
}

pub fn read_list(url: &PublicUrl, headers: &HeaderMap, name: &str) -> Vec<String> {
    read(url, headers, name)
        .unwrap_or_default()
        .split_terminator('.')
        .map(str::to_owned)
        .collect()
}

/// The prefix stops a sibling subdomain from planting the cookie. Browsers allow it only over HTTPS.
pub fn full_name(url: &PublicUrl, name: &str) -> String {
    format!("{}{name}", if url.is_https() { "__Host-" } else { "" })
}

/// However someone signs in, the session that their browser had until then is over, and the browser is known.
pub async fn follow_sign_in(State(web): State<Web>, request: Request, next: Next) -> Response {
    let url = web.app.url();
    let earlier = read(url, request.headers(), SESSION_COOKIE);
    let mut marks = read_list(url, request.headers(), MARK_COOKIE);
    let browser = browser::name(request.headers());
    let response = next.run(request).await;
    let Some(session) = session_set_by(url, &response) else {
        return response;
    };
    if let Some(token) = earlier {
        web.app.end_replaced_session(&SessionToken(token)).await;
    }
    if session.0.is_empty() {
        return response;
    }
    web.app.name_session(&session, browser).await;
    if web.passwords().is_err() {
        return response;
    }
    // They are signed in with or without it.
    let Ok(newest) = web.app.browser_mark(&session).await else {
        return response;
    };
    marks.retain(|mark| *mark != newest);
    marks.insert(0, newest);
    marks.truncate(MARKS_KEPT);
    (
        CookieJar::new().add(new(url, MARK_COOKIE, marks.join("."), MARK_LIFE)),
        response,
    )
        .into_response()
}

/// An empty one, if it signs out.
fn session_set_by(url: &PublicUrl, response: &Response) -> Option<SessionToken> {
    let headers = response.headers().get_all(header::SET_COOKIE);
    let mut cookies = headers
        .iter()
        .filter_map(|set| Cookie::parse(set.to_str().ok()?).ok());
    let session = cookies.find(|cookie| cookie.name() == full_name(url, SESSION_COOKIE))?;
    Some(SessionToken(session.value().to_owned()))
}
