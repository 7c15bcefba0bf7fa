//! Sign-in through Cognito's managed login.

mod id_token;
mod rs256;

use async_trait::async_trait;
use axum::http::{Request, Response, StatusCode, header::CONTENT_TYPE};
use bytes::Bytes;
use jsonwebtoken::jwk::JwkSet;
use serde::Deserialize;
use serde_json::{Value, json};
use sheaf_app::ports::{
    CodeCheck, Identity, IdentityProvider, NewAuthenticator, PortError, SignInAttempt,
};
use url::form_urlencoded;

use crate::{Account, direct};

pub struct UserPool {
    pub id: String,
    /// The origin of its managed login.
    pub login_url: String,
    pub issuer: String,
    /// Where its public keys are. At AWS that is under the issuer; on an emulator it is not.
    pub keys_url: String,
    pub client_id: String,
}

pub struct Cognito {
    account: Account,
    pool: UserPool,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: Option<String>,
    #[serde(default)]
    access_token: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Associated {
    secret_code: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct User {
    enabled: bool,
}

impl Cognito {
    pub fn new(account: &Account, pool: UserPool) -> Self {
        // A code works once, so its exchange cannot be retried on another connection.
        Self {
            account: account.with_fresh_connections(),
            pool,
        }
    }

    fn form(&self, fields: &[(&str, &str)]) -> String {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("client_id", &self.pool.client_id)
            .extend_pairs(fields)
            .finish()
    }

    async fn exchange(
        &self,
        code: &str,
        attempt: &SignInAttempt,
    ) -> Result<Option<Tokens>, PortError> {
        let form = self.form(&[
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", &attempt.verifier),
            ("redirect_uri", &attempt.redirect_uri),
        ]);
        let call = Request::post(format!("{}/oauth2/token", self.pool.login_url));
        let call = call
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form);
        let answer = self.account.call(call.map_err(PortError::other)?).await?;
        // This is how OAuth says no.
        if answer.status() == StatusCode::BAD_REQUEST {
            return Ok(None);
        }
        direct::json("exchanging a code", &answer).map(Some)
    }

    /// Who the code was for, and their access token.
    async fn identify(
        &self,
        code: &str,
        attempt: &SignInAttempt,
    ) -> Result<Option<(Identity, String)>, PortError> {
        let (tokens, keys) = futures::try_join!(self.exchange(code, attempt), self.keys())?;
        let Some(Tokens {
            id_token: Some(token),
            access_token,
        }) = tokens
        else {
            return Ok(None);
        };
        let identity = id_token::verify(&token, &keys, &self.pool, &attempt.nonce)
            .inspect_err(|reason| tracing::warn!(reason, "an ID token was refused"));
        Ok(identity.ok().map(|identity| (identity, access_token)))
    }

    /// These operations take the user's access token in place of a signature.
    async fn call_as_user(
        &self,
        operation: &str,
        input: Value,
    ) -> Result<Response<Bytes>, PortError> {
        let target = format!("AWSCognitoIdentityProviderService.{operation}");
        self.account
            .call(self.account.json_request("cognito-idp", &target, &input)?)
            .await
    }

    /// Fetched for each sign-in, beside the exchange, so that a rotated key is never a problem.
    async fn keys(&self) -> Result<JwkSet, PortError> {
        let call = Request::get(&self.pool.keys_url)
            .body(String::new())
            .map_err(PortError::other)?;
        direct::json(
            "fetching the user pool's keys",
            &self.account.call(call).await?,
        )
    }
}

#[async_trait]
impl IdentityProvider for Cognito {
    fn authorize_url(&self, attempt: &SignInAttempt) -> String {
        let query = self.form(&[
            ("response_type", "code"),
            (
                "scope",
                if attempt.manages_account {
                    "openid email aws.cognito.signin.user.admin"
                } else {
                    "openid email"
                },
            ),
            ("redirect_uri", &attempt.redirect_uri),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &attempt.challenge),
            ("code_challenge_method", "S256"),
        ]);
        format!("{}/oauth2/authorize?{query}", self.pool.login_url)
    }

    async fn redeem(
        &self,
        code: &str,
        attempt: &SignInAttempt,
    ) -> Result<Option<Identity>, PortError> {
        Ok(self
            .identify(code, attempt)
            .await?
            .map(|(identity, _)| identity))
    }

    async fn begin_authenticator(
        &self,
        code: &str,
        attempt: &SignInAttempt,
    ) -> Result<Option<(Identity, NewAuthenticator)>, PortError> {
        let Some((identity, grant)) = self.identify(code, attempt).await? else {
            return Ok(None);
        };
        let answer = self
            .call_as_user("AssociateSoftwareToken", json!({ "AccessToken": grant }))
            .await?;
        let secret = direct::json::<Associated>("AssociateSoftwareToken", &answer)?.secret_code;
        Ok(Some((identity, NewAuthenticator { secret, grant })))
    }

    async fn confirm_authenticator(&self, grant: &str, code: &str) -> Result<CodeCheck, PortError> {
        let answer = self
            .call_as_user(
                "VerifySoftwareToken",
                json!({ "AccessToken": grant, "UserCode": code }),
            )
            .await?;
        if direct::is_error(&answer, "NotAuthorizedException") {
            return Ok(CodeCheck::TooLate);
        }
        let is_wrong = ["EnableSoftwareTokenMFAException", "CodeMismatchException"]
            .iter()
            .any(|name| direct::is_error(&answer, name));
        if is_wrong || direct::json::<Value>("VerifySoftwareToken", &answer)?["Status"] != "SUCCESS"
        {
            return Ok(CodeCheck::Wrong);
        }
        let preference = json!({ "AccessToken": grant, "SoftwareTokenMfaSettings": { "Enabled": true, "PreferredMfa": true } });
        let answer = self
            .call_as_user("SetUserMFAPreference", preference)
            .await?;
        direct::json::<Value>("SetUserMFAPreference", &answer).map(|_| CodeCheck::Right)
    }

    async fn is_enabled(&self, user: &str) -> Result<bool, PortError> {
        let target = "AWSCognitoIdentityProviderService.AdminGetUser";
        let input = json!({ "UserPoolId": self.pool.id, "Username": user });
        let answer = self
            .account
            .call_json("cognito-idp", target, &input)
            .await?;
        if direct::is_error(&answer, "UserNotFoundException") {
            return Ok(false);
        }
        Ok(direct::json::<User>("AdminGetUser", &answer)?.enabled)
    }

    fn sign_out_url(&self, then: &str) -> String {
        format!(
            "{}/logout?{}",
            self.pool.login_url,
            self.form(&[("logout_uri", then)])
        )
    }
}
