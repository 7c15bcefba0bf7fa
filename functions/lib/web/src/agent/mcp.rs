//! The tools over MCP's Streamable HTTP, without sessions, so that any process can answer any call.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Request, State},
    response::Response,
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        Implementation, ListToolsResult, PaginatedRequestParams, ProtocolVersion,
        ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sheaf_app::auth::Agent;
use sheaf_domain::tool::{Mode, Tool};

use super::{
    catalogue,
    tools::{self, Call},
};
use crate::{MAX_UPLOAD_BODY_BYTES, Web, callers::KeyCaller, routes::Routes};

pub fn routes() -> Routes {
    Routes::default().post("/agent/mcp", serve)
}

async fn serve(State(web): State<Web>, KeyCaller(agent): KeyCaller, request: Request) -> Response {
    // Host names are not checked, since a proxy may rewrite them. That check stops a web page from borrowing a
    // local server's authority, and this one has none without the key.
    let assistants = agent.key().connection.as_ref().map(|it| it.origin.as_str());
    let origins = assistants
        .into_iter()
        .chain(web.app.urls().map(|url| url.origin()));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_UPLOAD_BODY_BYTES)
        .with_allowed_origins(origins.map(origin_with_port))
        .disable_allowed_hosts();
    let server = Server {
        web,
        agent: Arc::new(agent),
    };
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    service.handle(request).await.map(Body::new)
}

/// To rmcp, an origin without a port allows every port.
fn origin_with_port(origin: &str) -> String {
    let usual_port = url::Url::parse(origin)
        .ok()
        .filter(|url| url.port().is_none())
        .and_then(|url| url.port_or_known_default());
    usual_port.map_or_else(|| origin.to_owned(), |port| format!("{origin}:{port}"))
}

#[derive(Clone)]
struct Server {
    web: Web,
    agent: Arc<Agent>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sheaf", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let on = self
            .agent
            .key()
            .controls
            .modes()
            .filter(|&(_, mode)| mode != Mode::Off);
        let tools = typed(
            on.map(|(tool, _)| catalogue::describe(tool, &self.agent, self.web.app.now()))
                .collect(),
        )?;
        // The list depends on the key, and on controls that can change at any time.
        Ok(ListToolsResult::with_all_items(tools)
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::named(&call.name)
            .ok_or_else(|| ErrorData::invalid_params("There is no such tool.", None))?;
        let arguments = without_nulls(Value::Object(call.arguments.unwrap_or_default()));
        let answer = match tools::of(tool)
            .call(Call {
                web: &self.web,
                agent: &self.agent,
                arguments,
            })
            .await
        {
            Ok(answer) => answer,
            Err(problem) => {
                let text = format!("{} ({})", problem.detail, problem.code);
                return Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into());
            }
        };
        // The retry after an elicitation is a repeat, and so gets the same approval: no state need travel with it.
        let is_waiting = answer["approval"]["status"] == "pending" && answer["dry_run"] == false;
        if is_waiting && call.input_responses.is_none() && can_open_a_page(&context) {
            let message = "Nothing has been sent. Review the proposal in Sheaf, and approve or reject it there.";
            let params = json!({ "mode": "url", "message": message, "url": answer["approval"]["review_url"] });
            let requests =
                json!({ "review": { "method": "elicitation/create", "params": params } });
            return typed(json!({ "resultType": "input_required", "inputRequests": requests }))
                .map(CallToolResponse::InputRequired);
        }
        Ok(CallToolResult::structured(answer).into())
    }
}

/// Before 2026-07-28 a client says what it can do only once, to a session that this server does not keep.
fn can_open_a_page(context: &RequestContext<RoleServer>) -> bool {
    context
        .protocol_version()
        .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
        && json!(context.client_capabilities())["elicitation"]["url"].is_object()
}

/// Some models give null for every field that they have no use for.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            given
                .map(|(name, value)| (name, without_nulls(value)))
                .collect()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
