//! What a key may do, for the key itself to read.

use axum::extract::State;
use jiff::Timestamp;
use serde::Serialize;
use sheaf_app::auth::Agent;
use sheaf_domain::{
    tier::{self, Effect},
    tool::{Mode, Tool},
};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{Web, api::Router, api::proposals::TierView, callers::KeyCaller, extract::Json};

#[derive(Serialize, ToSchema)]
pub struct KeyPowers {
    name: String,
    is_test: bool,
    standing_permission: Option<String>,
    tools: Vec<ToolPower>,
}

#[derive(Serialize, ToSchema)]
struct ToolPower {
    tool: &'static str,
    /// `off`, `ask` or `automatic`.
    #[schema(value_type = String)]
    mode: Mode,
    /// The best that a call can get. A dry run shows what a particular one would.
    tier: TierView,
}

impl KeyPowers {
    pub fn new(agent: &Agent, now: Timestamp) -> Self {
        let hours = &agent.workspace().settings.hours;
        let today = hours.date_at(now);
        let key = agent.key();
        let power = |(tool, mode): (Tool, Mode)| ToolPower {
            tool: tool.name(),
            mode,
            tier: (&tier::tier(&Effect::at_best(tool), mode, key.allowance(0, today))).into(),
        };
        Self {
            name: key.name.clone(),
            is_test: key.is_test,
            standing_permission: key
                .permission(hours, now)
                .map(|standing| standing.in_words()),
            tools: key.controls.modes().map(power).collect(),
        }
    }
}

pub fn route() -> Router {
    Router::new().routes(routes!(agent_key))
}

/// What this key may do, and why
#[utoipa::path(get, path = "/agent/v1/key", tag = "agent", responses((status = 200, body = KeyPowers)))]
async fn agent_key(State(web): State<Web>, KeyCaller(agent): KeyCaller) -> Json<KeyPowers> {
    Json(KeyPowers::new(&agent, web.app.now()))
}
