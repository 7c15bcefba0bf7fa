//! What a connected assistant shows in place of a key. It stands for that key, and is never a session.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_domain::ids::{KeyId, WorkspaceId};

use crate::App;

pub(crate) const MCP_PATH: &str = "/agent/mcp";

#[derive(Serialize, Deserialize)]
pub(crate) struct AccessToken {
    pub workspace: WorkspaceId,
    pub key: KeyId,
    pub ends_at: Timestamp,
}

impl AccessToken {
    pub fn sealed(&self, app: &App) -> String {
        app.secret.seal_value(&purpose(app), self)
    }

    pub fn open(app: &App, token: &str) -> Option<Self> {
        app.secret.open_value(&purpose(app), token)
    }
}

impl App {
    /// The one resource that tokens are issued for.
    pub fn mcp_address(&self) -> String {
        self.url.to(MCP_PATH)
    }

    /// What a gateway meters a connection by, whichever token it shows.
    pub(crate) fn connection_digest(&self, key: KeyId) -> String {
        self.secret.keyed_hash("connection", &key.to_string())
    }
}

/// This binds a token to its resource, even where two servers have one secret.
fn purpose(app: &App) -> String {
    format!("access to {}", app.mcp_address())
}
