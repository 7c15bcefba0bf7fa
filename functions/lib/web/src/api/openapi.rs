//! The OpenAPI document, with what all operations share filled in once.

use axum::extract::State;
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::{Router, link, member_routes, open_routes};
use crate::{
    Web, agent,
    cookies::{self, SESSION_COOKIE},
    extract::Json,
    problem::Problem,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Sheaf",
        description = "Collects documents from clients.",
        license(name = "Apache-2.0")
    ),
    components(schemas(Problem))
)]
struct Frame;

pub async fn serve(State(web): State<Web>) -> Json<Value> {
    let routes = Router::with_openapi(Frame::openapi())
        .merge(open_routes())
        .merge(member_routes())
        .merge(link::routes())
        .merge(agent::rest_routes());
    let mut document = json!(routes.into_openapi());
    document["servers"] = json!([{ "url": web.app.url().to_string() }]);
    document["components"]["securitySchemes"] = json!({
        "key": { "type": "apiKey", "in": "header", "name": "X-API-Key" },
        "bearer": { "type": "http", "scheme": "bearer" },
        "session": { "type": "apiKey", "in": "cookie", "name": cookies::full_name(web.app.url(), SESSION_COOKIE) },
    });
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            complete(method, path, operation);
        }
    }
    Json(document)
}

fn complete(method: &str, path: &str, operation: &mut Value) {
    let schema = json!({ "$ref": "#/components/schemas/Problem" });
    operation["responses"]["default"] = json!({ "description": "A problem", "content": { "application/problem+json": { "schema": schema } } });
    if path.starts_with("/agent/") {
        operation["security"] = json!([{ "key": [] }, { "bearer": [] }]);
    } else if path.starts_with("/v1/") && (method, path) != ("post", "/v1/session") {
        operation["security"] = json!([{ "session": [] }]);
    }

    let in_path = path
        .split('/')
        .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
        .map(|name| {
            let schema = match name {
                "token" => json!({ "type": "string" }),
                "page" | "mail" => json!({ "type": "integer", "minimum": 1 }),
                _ => json!({ "type": "string", "format": "uuid" }),
            };
            json!({ "name": name, "in": "path", "required": true, "schema": schema })
        });
    let creates = method == "post"
        && ["201", "202"]
            .iter()
            .any(|status| operation["responses"].get(status).is_some());
    let idempotency = json!({ "name": "Idempotency-Key", "in": "header", "schema": { "type": "string", "maxLength": 255 } });
    let declared = operation["parameters"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    operation["parameters"] = in_path
        .chain(declared)
        .chain(creates.then_some(idempotency))
        .collect();
}
