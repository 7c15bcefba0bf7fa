//! Serves the dashboard and the member API. Cognito is the only way to a session.

use std::sync::Arc;

use sheaf_aws::{
    Cognito, UserPool,
    lambda::{self, Error, Stack, setting},
};
use sheaf_outbound::Http;
use sheaf_web::{SignIn, Site};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let stack = Stack::join()?;
    let pool = UserPool {
        id: setting("SHEAF_LOGIN_POOL")?,
        login_url: setting("SHEAF_LOGIN_URL")?,
        issuer: setting("SHEAF_LOGIN_ISSUER")?,
        keys_url: setting("SHEAF_LOGIN_KEYS_URL")?,
        client_id: setting("SHEAF_LOGIN_CLIENT")?,
    };
    let sign_in = SignIn::Hosted(Arc::new(Cognito::new(&stack.account, pool)));
    let app = stack
        .app()
        .await?
        .with_fetcher(Arc::new(Http::public_only()));
    lambda::serve(Site::new(app).members(sign_in).router()).await
}
