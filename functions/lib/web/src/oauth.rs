//! The routes that an assistant calls to connect. They answer in OAuth's shapes, not in Sheaf's own.

use axum::{
    Json,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::oauth::{OAuthError, Registration};

use crate::{Web, extract::RawBody, problem::Answer, routes::Routes};

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
/// The only one. The member chooses what it allows.
const SCOPE: &str = "agent";
const GRANTS: [&str; 2] = ["authorization_code", "refresh_token"];

pub fn routes() -> Routes {
    Routes::default()
        .get(RESOURCE_METADATA, resource)
        .get(&format!("{RESOURCE_METADATA}/agent/mcp"), resource)
        .get("/.well-known/oauth-authorization-server", server)
        .get("/.well-known/openid-configuration", server_under_a_prefix)
        .get("/oauth/keys", async || Json(json!({ "keys": [] })))
        .post("/oauth/register", register)
        .post("/oauth/token", token)
        .post("/oauth/revoke", revoke)
}

/// Tells a caller without a good key where to begin.
pub async fn challenge(State(web): State<Web>, request: Request, next: Next) -> Response {
    let is_for_agents = request.uri().path().starts_with("/agent/");
    let mut response = next.run(request).await;
    if is_for_agents && response.status() == StatusCode::UNAUTHORIZED {
        let challenge = format!(
            "Bearer resource_metadata=\"{}\"",
            web.app.url().to(RESOURCE_METADATA)
        );
        response
            .headers_mut()
            .extend(HeaderValue::try_from(challenge).map(|it| (header::WWW_AUTHENTICATE, it)));
    }
    response
}

async fn resource(State(web): State<Web>) -> Json<Value> {
    Json(json!({
        "resource": web.app.mcp_address(),
        "resource_name": "Sheaf",
        "authorization_servers": [web.app.url().to_string()],
        "scopes_supported": [SCOPE],
        "bearer_methods_supported": ["header"],
    }))
}

async fn server(State(web): State<Web>) -> Json<Value> {
    let url = web.app.url();
    Json(json!({
        "issuer": url.to_string(),
        "authorization_endpoint": url.to("/oauth/authorize"),
        "token_endpoint": url.to("/oauth/token"),
        "registration_endpoint": url.to("/oauth/register"),
        "revocation_endpoint": url.to("/oauth/revoke"),
        "response_types_supported": ["code"],
        "grant_types_supported": GRANTS,
        "scopes_supported": [SCOPE, "offline_access"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}

/// Clients look below a path only at OpenID's address, and there want its fields. Sheaf issues no ID token.
async fn server_under_a_prefix(State(web): State<Web>) -> Json<Value> {
    let mut metadata = server(State(web.clone())).await;
    metadata["jwks_uri"] = json!(web.app.url().to("/oauth/keys"));
    metadata["subject_types_supported"] = json!(["public"]);
    metadata["id_token_signing_alg_values_supported"] = json!(["RS256"]);
    metadata
}

async fn register(State(web): State<Web>, RawBody(body): RawBody) -> Response {
    let given = serde_json::from_slice::<Registration>(&body).map_err(|error| OAuthError {
        code: "invalid_client_metadata",
        description: format!("{error}."),
    });
    let (id, registration) = match given.and_then(|it| web.app.register_assistant(&it)) {
        Ok(registered) => registered,
        Err(error) => return refusal(&error),
    };
    let registered = json!({
        "client_id": id,
        "client_name": registration.client_name,
        "redirect_uris": registration.redirect_uris,
        "grant_types": GRANTS,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    (StatusCode::CREATED, Json(registered)).into_response()
}

async fn token(State(web): State<Web>, RawBody(body): RawBody) -> Answer<Response> {
    let tokens = match form(&body) {
        Ok(call) => web.app.tokens(&call).await?,
        Err(error) => Err(error),
    };
    Ok(tokens.map_or_else(|error| refusal(&error), |it| Json(it).into_response()))
}

async fn revoke(State(web): State<Web>, RawBody(body): RawBody) -> Answer<Response> {
    #[derive(Deserialize)]
    struct Revocation {
        token: String,
    }
    match form(&body) {
        Ok(Revocation { token }) => web.app.revoke_token(&token).await?,
        Err(error) => return Ok(refusal(&error)),
    }
    Ok(StatusCode::OK.into_response())
}

fn form<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T, OAuthError> {
    serde_html_form::from_bytes(body).map_err(|error| OAuthError {
        code: "invalid_request",
        description: format!("{error}."),
    })
}

fn refusal(error: &OAuthError) -> Response {
    let body = json!({ "error": error.code, "error_description": error.description });
    (StatusCode::BAD_REQUEST, Json(body)).into_response()
}
