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

/// A call that names no resource means the only one.
fn check_resource(app: &crate::App, resource: &str) -> Result<(), OAuthError> {
    let own = app.mcp_address();
    if resource.is_empty()
        || url::Url::parse(resource).is_ok_and(|it| it.as_str().trim_end_matches('/') == own)
    {
        return Ok(());
    }
    Err(OAuthError::new(
        "invalid_target",
        format!("The only resource here is {own}."),
    ))
}
