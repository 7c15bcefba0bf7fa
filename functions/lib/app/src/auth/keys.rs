//! Recognising an API key. An [`Agent`] can propose and read, and can never become a [`super::SignedIn`].

use jiff::SignedDuration;
use sheaf_domain::{
    event::Actor,
    ids::KeyId,
    key::{ApiKey, KeyKind},
    tool::Mode,
    workspace::{Member, Workspace},
};
use uuid::Uuid;

use super::{AccessToken, Reader, deny};
use crate::{
    App, Denial, Error, Result,
    store::{Scope, Slot},
};

const PURPOSE: &str = "key";
const PREFIX: &str = "sheaf_";
const TOUCH_EVERY: SignedDuration = SignedDuration::from_mins(5);

/// The holder of a live key.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) key: ApiKey,
    pub(crate) workspace: Workspace,
    /// The member whose key it is.
    pub(crate) member: Member,
}

/// A live key, for a gateway to let through.
pub struct Authorized {
    pub id: KeyId,
    /// The value that the gateway knows it by.
    pub metered_as: String,
}

impl Agent {
    pub fn key(&self) -> &ApiKey {
        &self.key
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The member API has no way to ask first, so it is open only to a key that need not ask to read.
    pub fn member_api(&self) -> Result<Reader, Denial> {
        let reads_freely = self
            .key
            .controls
            .modes()
            .all(|(tool, mode)| !tool.only_reads() || mode == Mode::Automatic);
        match self.key.kind {
            KeyKind::Agent => Err(Denial::AgentEndpointNotAllowed),
            KeyKind::Integration if reads_freely => Ok(self.reader()),
            KeyKind::Integration => Err(Denial::ToolOff),
        }
    }

    pub(crate) fn reader(&self) -> Reader {
        Reader {
            workspace: self.workspace.clone(),
            actor: self.actor(),
        }
    }

    pub(crate) fn actor(&self) -> Actor {
        Actor::Key(self.key.id)
    }

    pub(crate) fn scope(&self) -> Scope {
        Scope(self.workspace.id)
    }
}

impl App {
    /// Reads the key afresh each time, so that revoking counts from the next call.
    pub async fn agent(&self, secret: &str, attempted: &str) -> Result<Agent> {
        let Presented { scope, id, digest } = presented(self, secret).ok_or(Error::InvalidKey)?;
        // Before any read, so that a key in a loop costs its firm nothing.
        self.key_rates.take(id, self.now())?;
        let (slot, workspace) = futures::try_join!(
            self.records.get(scope.key(id)),
            self.records.get(scope.workspace())
        )?;
        let key = slot
            .value
            .clone()
            .filter(|key| key.secret_hash == digest)
            .ok_or(Error::InvalidKey)?;
        let (member, ()) = futures::join!(
            self.records.get(scope.member(key.member)),
            touch_key(self, &slot, &key)
        );
        match (workspace.value, member?.value) {
            (Some(workspace), Some(member)) if key.is_live(self.now()) => Ok(Agent {
                key,
                workspace,
                member,
            }),
            _ => {
                let code = if key.revoked_at.is_some() {
                    "key-revoked"
                } else {
                    "key-expired"
                };
                deny(self, scope, Actor::Key(id), code, attempted).await?;
                Err(Error::InvalidKey)
            }
        }
    }

    /// For a gateway's authorizer: `None` unless the key is live. A revoked or expired key's attempt is audited.
    ///
    /// The route still checks the key again.
    pub async fn authorize_key(&self, secret: &str) -> Result<Option<Authorized>> {
        let by_digest = presented(self, secret).map(|it| Authorized {
            id: it.id,
            metered_as: it.digest,
        });
        match self.agent(secret, "a call at the gateway").await {
            Ok(Agent { key, .. }) if key.gateway.meters_by_digest(self.now()) => Ok(by_digest),
            Ok(Agent { key, .. }) => Ok(Some(Authorized {
                id: key.id,
                metered_as: secret.to_owned(),
            })),
            // The route answers this one, with the time to wait.
            Err(Error::Throttled { .. }) => Ok(by_digest),
            Err(Error::InvalidKey) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Audits the attempt, and gives the error to answer with.
    pub async fn turn_away(&self, agent: &Agent, denial: Denial, attempted: &str) -> Error {
        deny(self, agent.scope(), agent.actor(), denial.code(), attempted)
            .await
            .err()
            .unwrap_or(denial.into())
    }

    pub(crate) fn key_secret(&self, scope: Scope, id: KeyId, nonce: Uuid) -> String {
        format!(
            "{PREFIX}{}",
            self.secret.seal(
                PURPOSE,
                &[scope.0.0, id.0, nonce].map(Uuid::into_bytes).concat()
            )
        )
    }

    pub(crate) fn key_hash(&self, secret: &str) -> String {
        self.secret.keyed_hash(PURPOSE, secret)
    }
}

/// The key that a caller's secret or access token stands for.
struct Presented {
    scope: Scope,
    id: KeyId,
    digest: String,
}

fn presented(app: &App, secret: &str) -> Option<Presented> {
    if let Some((scope, id)) = named_by(app, secret) {
        let digest = app.key_hash(secret);
        return Some(Presented { scope, id, digest });
    }
    let token = AccessToken::open(app, secret).filter(|it| app.now() < it.ends_at)?;
    Some(Presented {
        scope: Scope(token.workspace),
        id: token.key,
        digest: app.connection_digest(token.key),
    })
}

fn named_by(app: &App, secret: &str) -> Option<(Scope, KeyId)> {
    let payload = app.secret.open(PURPOSE, secret.strip_prefix(PREFIX)?)?;
    let ([workspace, id, _], []) = payload.as_chunks() else {
        return None;
    };
    Some((
        Scope(Uuid::from_bytes(*workspace).into()),
        Uuid::from_bytes(*id).into(),
    ))
}

async fn touch_key(app: &App, slot: &Slot<ApiKey>, key: &ApiKey) {
    let mut change = app.records.change();
    if key.is_live(change.now)
        && key
            .last_used_at
            .is_none_or(|used| change.now >= used + TOUCH_EVERY)
    {
        change.write(
            slot,
            &ApiKey {
                last_used_at: Some(change.now),
                ..key.clone()
            },
        );
    }
    change.commit_if_possible().await;
}
