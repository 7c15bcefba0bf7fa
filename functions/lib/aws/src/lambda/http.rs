//! A router behind API Gateway.

use axum::{
    Router,
    extract::{self, State},
    http::{HeaderValue, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Redirect, Response},
};
use lambda_http::{Error, Request, RequestExt, tower::ServiceExt};
use sheaf_app::PublicUrl;

use super::setting;

/// These work at either address, and a program would drop its key on the way to another host.
const FOR_PROGRAMS: [&str; 4] = ["/agent/", "/v1/", "/health", "/openapi.json"];

pub async fn serve(router: Router) -> Result<(), Error> {
    let url: PublicUrl = setting("SHEAF_PUBLIC_URL")?;
    let router = router.layer(from_fn_with_state(url, to_public_url));
    lambda_http::run(router.map_request(named_after_invocation)).await
}

/// Links that were mailed before the stack had a domain still lead to the gateway's own address. A page
/// served there could not work, since its content policy and the bucket's CORS know only the domain.
async fn to_public_url(
    State(url): State<PublicUrl>,
    request: extract::Request,
    next: Next,
) -> Response {
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default();
    let is_former_address = host.contains(".execute-api.") && !url.origin().ends_with(host);
    let path = request
        .uri()
        .path_and_query()
        .map_or("/", |path| path.as_str());
    let is_page =
        request.method().is_safe() && !FOR_PROGRAMS.iter().any(|start| path.starts_with(start));
    if is_former_address && is_page {
        // Not for good, since the domain can be taken away again.
        return (
            [(header::CACHE_CONTROL, "no-store")],
            Redirect::temporary(&url.to(path)),
        )
            .into_response();
    }
    next.run(request).await
}

/// So that the id in an answer finds Lambda's own log lines too, and a caller cannot choose what is logged.
fn named_after_invocation(mut request: Request) -> Request {
    let id = request
        .lambda_context_ref()
        .and_then(|context| HeaderValue::from_str(&context.request_id).ok());
    if let Some(id) = id {
        request.headers_mut().insert("x-request-id", id);
    }
    request
}
