use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sheaf_domain::email::Address;

use super::PortError;

/// An OpenID Connect provider that hosts sign-in, using the code flow with PKCE.
#[async_trait]
pub trait IdentityProvider: Send + Sync {
    fn authorize_url(&self, attempt: &SignInAttempt) -> String;

    /// `None` unless the code yields a valid ID token for Sheaf's own client and this attempt's nonce,
    /// with a verified address.
    async fn redeem(
        &self,
        code: &str,
        attempt: &SignInAttempt,
    ) -> Result<Option<Identity>, PortError>;

    /// Whether someone who signed in earlier still could. `user` is their subject, or else their address.
    async fn is_enabled(&self, user: &str) -> Result<bool, PortError>;

    /// As [`IdentityProvider::redeem`], for an attempt that `manages_account`. The user's present app works until the new one is confirmed.
    async fn begin_authenticator(
        &self,
        code: &str,
        attempt: &SignInAttempt,
    ) -> Result<Option<(Identity, NewAuthenticator)>, PortError>;

    /// With the right `code`, the provider asks for one at each sign-in from now on.
    async fn confirm_authenticator(&self, grant: &str, code: &str) -> Result<CodeCheck, PortError>;

    /// Ends the provider's own session, and then goes on to `then`.
    fn sign_out_url(&self, then: &str) -> String;
}

/// One trip to the provider and back.
#[derive(Clone, PartialEq, Eq)]
pub struct SignInAttempt {
    pub redirect_uri: String,
    pub state: String,
    pub nonce: String,
    pub verifier: String,
    /// The verifier's SHA-256, in base64url.
    pub challenge: String,
    /// It also asks for the right to change the user's own account.
    pub manages_account: bool,
}

/// An authenticator app that has yet to show its first code.
#[derive(Clone, Serialize, Deserialize)]
pub struct NewAuthenticator {
    /// In base32.
    pub secret: String,
    /// The user's own short-lived right to change their account.
    pub grant: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeCheck {
    Right,
    Wrong,
    TooLate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub subject: String,
    pub email: Address,
}
