//! What happens to every call.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderName, HeaderValue, header},
    middleware::Next,
    response::Response,
};
use tracing::Instrument;

use crate::{SignIn, Web};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Logs the route's pattern and never the path, which may hold a link's token.
pub async fn log(request: Request, next: Next) -> Response {
    let given = request
        .headers()
        .get(REQUEST_ID)
        .and_then(|id| uuid::Uuid::try_parse_ascii(id.as_bytes()).ok());
    let id = given.unwrap_or_else(uuid::Uuid::new_v4).to_string();
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("none", MatchedPath::as_str);
    let span = tracing::info_span!("call", request_id = id, method = %request.method(), route);
    let began = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    span.in_scope(|| {
        tracing::info!(
            status = response.status().as_u16(),
            ms = began.elapsed().as_millis() as u64
        )
    });
    response
        .headers_mut()
        .extend(HeaderValue::try_from(id).map(|id| (REQUEST_ID, id)));
    response
}

/// On the answer for a page whose form ends in a redirect to another site, which may redirect again.
#[derive(Clone)]
pub struct FormLeadsElsewhere;

/// Adds each protective header that the handler has not set for itself.
pub async fn protect(State(web): State<Web>, request: Request, next: Next) -> Response {
    // The dashboard's forms need their Origin header, which "no-referrer" would blank.
    let referrer = if request.uri().path().starts_with("/u/") {
        "no-referrer"
    } else {
        "same-origin"
    };
    let mut response = next.run(request).await;
    let policy = content_policy(&web, response.extensions().get());
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, referrer),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (HeaderName::from_static("x-robots-tag"), "noindex, nofollow"),
        (
            HeaderName::from_static("cross-origin-opener-policy"),
            "same-origin",
        ),
    ];
    let https_only = web
        .app
        .url()
        .is_https()
        .then_some((header::STRICT_TRANSPORT_SECURITY, "max-age=31536000"));
    for (name, value) in headers.into_iter().chain(https_only) {
        if let Ok(value) = HeaderValue::from_str(value) {
            response.headers_mut().entry(name).or_insert(value);
        }
    }
    response
}

fn content_policy(web: &Web, elsewhere: Option<&FormLeadsElsewhere>) -> String {
    let storage = web.app.storage_origin().unwrap_or_default();
    // Browsers hold a form's redirects to `form-action` too, and signing out ends at the provider.
    let provider = match &web.sign_in {
        Some(SignIn::Hosted(provider)) => url::Url::parse(&provider.sign_out_url("")).ok(),
        _ => None,
    };
    let provider = provider
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default();
    let onward = elsewhere.map_or(provider.as_str(), |_| "*");
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: {storage}; \
         connect-src 'self' {storage}; form-action 'self' {onward}; frame-src 'self'; manifest-src 'self'; frame-ancestors 'none'; \
         base-uri 'none'"
    )
}

/// A proxy may pass on the public URL's prefix or strip it.
pub fn without_prefix(prefix: &str, mut request: Request) -> Request {
    let rest = request
        .uri()
        .path_and_query()
        .and_then(|path| path.as_str().strip_prefix(prefix));
    let rest =
        rest.filter(|rest| !prefix.is_empty() && (rest.is_empty() || rest.starts_with(['/', '?'])));
    if let Some(uri) =
        rest.and_then(|rest| format!("/{}", rest.trim_start_matches('/')).parse().ok())
    {
        *request.uri_mut() = uri;
    }
    request
}
