//! Connecting an assistant by OAuth 2.1. What comes of it is an agent key.
//!
//! Registrations, codes and tokens are sealed, not stored, so a stranger can make Sheaf write nothing.

mod assistant;
mod consent;
mod tokens;

pub use self::{
    assistant::Registration,
    consent::{Authorization, Consent},
    tokens::{TokenCall, Tokens},
};
use crate::{App, PublicUrl, auth::MCP_PATH};

/// An error in OAuth's own terms.
#[derive(Clone, Debug)]
pub struct OAuthError {
    pub code: &'static str,
    pub description: String,
}

impl OAuthError {
    fn new(code: &'static str, description: impl Into<String>) -> Self {
        Self {
            code,
            description: description.into(),
        }
    }
}

/// Which of Sheaf's addresses the assistant was given. A call that names no resource means this one.
fn issuer_of<'a>(app: &'a App, resource: &str) -> Result<&'a PublicUrl, OAuthError> {
    let named = url::Url::parse(resource).ok();
    let named = named.as_ref().map(|it| it.as_str().trim_end_matches('/'));
    app.urls()
        .find(|url| resource.is_empty() || named == Some(&url.to(MCP_PATH)))
        .ok_or_else(|| {
            let own = app.mcp_address();
            OAuthError::new(
                "invalid_target",
                format!("The only resource here is {own}."),
            )
        })
}
