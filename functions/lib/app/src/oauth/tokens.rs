//! Trading a code or a refresh token for tokens. One that comes a second time was copied, and ends the connection.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sheaf_domain::{
    event::{Actor, Event},
    ids::{KeyId, WorkspaceId},
    key::{ApiKey, Connection, Controls, KeyKind},
};
use url::Url;
use uuid::Uuid;

use super::{
    OAuthError,
    consent::{CODE, Code},
    issuer_of,
};
use crate::{App, Result, auth::AccessToken, store::Scope};

const REFRESH: &str = "oauth refresh";
const ACCESS_LIFE: SignedDuration = SignedDuration::from_hours(1);
const REFRESH_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TokenCall {
    grant_type: String,
    client_id: String,
    resource: String,
    code: String,
    code_verifier: String,
    redirect_uri: String,
    refresh_token: String,
}

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
}

#[derive(Serialize, Deserialize)]
struct RefreshToken {
    workspace: WorkspaceId,
    key: KeyId,
    client: String,
    nonce: Uuid,
    ends_at: Timestamp,
}

enum Traded {
    Done,
    Ended,
    UsedBefore,
}

impl App {
    pub async fn tokens(&self, call: &TokenCall) -> Result<Result<Tokens, OAuthError>> {
        if let Err(error) = issuer_of(self, &call.resource) {
            return Ok(Err(error));
        }
        let client = self.secret.digest(&call.client_id);
        let next = |workspace, key| RefreshToken {
            workspace,
            key,
            client: client.clone(),
            nonce: Uuid::from_bytes(self.records.random_bytes()),
            ends_at: self.now() + REFRESH_LIFE,
        };
        let refused = |why| Ok(Err(OAuthError::new("invalid_grant", why)));
        let (traded, next) = match call.grant_type.as_str() {
            "authorization_code" => {
                let Some(code) = proven_code(self, call, &client) else {
                    return refused(
                        "The code is wrong or too old, or was for another client, redirect_uri or code_verifier.",
                    );
                };
                let next = next(code.asking.workspace, code.asking.key);
                (
                    self.records
                        .retrying(|| connect(self, &code, &next))
                        .await?,
                    next,
                )
            }
            "refresh_token" => {
                let old = self
                    .secret
                    .open_value::<RefreshToken>(REFRESH, &call.refresh_token);
                let Some(old) = old.filter(|it| it.client == client && self.now() < it.ends_at)
                else {
                    return refused(
                        "The refresh token is wrong or too old, or was for another client.",
                    );
                };
                let next = next(old.workspace, old.key);
                (
                    self.records.retrying(|| rotate(self, &old, &next)).await?,
                    next,
                )
            }
            _ => {
                return Ok(Err(OAuthError::new(
                    "unsupported_grant_type",
                    "Use authorization_code or refresh_token.",
                )));
            }
        };
        match traded {
            Traded::Done => Ok(Ok(tokens_with(self, &next))),
            Traded::Ended => refused("This connection has ended."),
            Traded::UsedBefore => {
                let why = Event::AuthFailure {
                    code: "token-reused".to_owned(),
                    attempted: "renew its connection".to_owned(),
                };
                self.record(Scope(next.workspace), Actor::Key(next.key), None, why)
                    .await?;
                disconnect(self, next.workspace, next.key, Actor::System).await?;
                refused("That had been used before, so the connection has ended.")
            }
        }
    }

    /// Either token ends the whole connection. An unknown one is no error.
    pub async fn revoke_token(&self, token: &str) -> Result<()> {
        let refresh = self.secret.open_value::<RefreshToken>(REFRESH, token);
        let access = AccessToken::open(self, token);
        match refresh
            .map(|it| (it.workspace, it.key))
            .or(access.map(|it| (it.workspace, it.key)))
        {
            Some((workspace, key)) => disconnect(self, workspace, key, Actor::Key(key)).await,
            None => Ok(()),
        }
    }
}

fn proven_code(app: &App, call: &TokenCall, client: &str) -> Option<Code> {
    let code: Code = app.secret.open_value(CODE, &call.code)?;
    let asking = &code.asking;
    // OAuth 2.1 lets a client leave it out, since the verifier proves more.
    let is_same_redirect =
        call.redirect_uri.is_empty() || Url::parse(&call.redirect_uri) == Ok(asking.redirect());
    let is_proven = URL_SAFE_NO_PAD.encode(Sha256::digest(&call.code_verifier)) == asking.challenge;
    (is_proven && is_same_redirect && asking.client == client && app.now() < code.ends_at)
        .then_some(code)
}

async fn connect(app: &App, code: &Code, next: &RefreshToken) -> Result<Traded> {
    let asking = &code.asking;
    let scope = Scope(asking.workspace);
    let (earlier, member) = futures::try_join!(
        app.records.get(scope.key(asking.key)),
        app.records.get(scope.member(asking.member))
    )?;
    if let Some(key) = &earlier.value {
        return Ok(if key.is_live(app.now()) {
            Traded::UsedBefore
        } else {
            Traded::Ended
        });
    }
    let Some(member) = member.value else {
        return Ok(Traded::Ended);
    };
    let mut change = app.records.change();
    let key = ApiKey {
        id: asking.key,
        // Colleagues connect assistants of the same name.
        name: format!("{} ({})", asking.name, member.email),
        kind: KeyKind::Agent,
        member: asking.member,
        secret_hash: app.connection_digest(asking.key),
        is_test: false,
        controls: Controls::new(code.preset, []),
        standing: None,
        created_at: change.now,
        expires_at: Some(next.ends_at),
        revoked_at: None,
        last_used_at: None,
        gateway: app.first_gateway_state(),
        connection: Some(Connection {
            origin: asking.redirect().origin().ascii_serialization(),
            refresh_nonce: next.nonce,
        }),
    };
    change.add_key(scope, &key);
    change.commit().await.map(|()| Traded::Done)
}

async fn rotate(app: &App, old: &RefreshToken, next: &RefreshToken) -> Result<Traded> {
    let slot = app.records.get(Scope(old.workspace).key(old.key)).await?;
    let Some(mut key) = slot.value.clone().filter(|key| key.is_live(app.now())) else {
        return Ok(Traded::Ended);
    };
    match &mut key.connection {
        // An earlier attempt landed, though the store gave no answer.
        Some(connection) if connection.refresh_nonce == next.nonce => return Ok(Traded::Done),
        Some(connection) if connection.refresh_nonce == old.nonce => {
            connection.refresh_nonce = next.nonce
        }
        _ => return Ok(Traded::UsedBefore),
    }
    key.expires_at = Some(next.ends_at);
    let mut change = app.records.change();
    change.write(&slot, &key);
    change.commit().await.map(|()| Traded::Done)
}

async fn disconnect(app: &App, workspace: WorkspaceId, key: KeyId, actor: Actor) -> Result<()> {
    let workspace = app.records.fetch(Scope(workspace).workspace()).await?;
    app.end_key(&workspace, actor, key).await
}

fn tokens_with(app: &App, refresh: &RefreshToken) -> Tokens {
    let access = AccessToken {
        workspace: refresh.workspace,
        key: refresh.key,
        ends_at: app.now() + ACCESS_LIFE,
    };
    Tokens {
        access_token: access.sealed(app),
        token_type: "Bearer",
        expires_in: ACCESS_LIFE.as_secs(),
        refresh_token: app.secret.seal_value(REFRESH, refresh),
    }
}
