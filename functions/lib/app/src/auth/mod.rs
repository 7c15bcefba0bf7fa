//! Who is calling. Only this module can make the values that use cases take as authority.

mod access_token;
mod accounts;
mod hosted;
mod invitations;
mod keys;
mod members;
mod passkeys;
mod password;
mod rates;
mod reset;
mod session;
pub(crate) mod tables;
mod tally;
mod throttle;

use std::sync::Arc;

use sheaf_domain::{
    event::{Actor, Event},
    workspace::{Member, Role, Workspace},
};

use self::passkeys::Presented;
pub(crate) use self::{
    access_token::{AccessToken, MCP_PATH},
    accounts::{Login, login},
    invitations::invitations_to,
    passkeys::{Intent, Keyring},
    rates::Rates,
    session::{Listed, Session},
    tally::{Counted, Tally},
    throttle::{Limit, Window},
};
pub use self::{
    accounts::NewOwner,
    hosted::{Arrival, Departure, Enrolment},
    invitations::Invitation,
    keys::{Agent, Authorized},
    passkeys::{Challenge, Creation, NewPasskey, Obstacle, Passkey, Passkeys, Proof},
    session::{OpenSession, SESSION_LIFE, SessionToken},
};
use crate::{App, Error, Result, store::Scope};

/// May read a workspace's requests.
#[derive(Clone, Debug)]
pub struct Reader {
    workspace: Workspace,
    actor: Actor,
}

impl Reader {
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub(crate) fn actor(&self) -> Actor {
        self.actor
    }

    pub(crate) fn scope(&self) -> Scope {
        Scope(self.workspace.id)
    }
}

/// A person with a live session. Verdicts and settings take this, and nothing but a session makes one.
#[derive(Clone, Debug)]
pub struct SignedIn {
    reader: Reader,
    member: Member,
    session: Listed,
    presented: Option<Arc<Presented>>,
}

impl SignedIn {
    pub fn member(&self) -> &Member {
        &self.member
    }

    /// For a call that answers a [`Challenge`].
    pub fn presenting(self, proof: Option<Proof>) -> Self {
        Self {
            presented: proof.map(|proof| Arc::new(proof.into())),
            ..self
        }
    }

    pub fn is_owner(&self) -> bool {
        self.member.role == Role::Owner
    }
}

impl std::ops::Deref for SignedIn {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl App {
    /// Audits an attempt that was turned away. `attempted` is a route or an action, never what was typed.
    pub async fn record_denial(&self, who: &Reader, code: &str, attempted: &str) -> Result<()> {
        deny(self, who.scope(), who.actor, code, attempted).await
    }

    pub(crate) async fn require_owner(&self, who: &SignedIn, attempted: &str) -> Result<()> {
        if who.is_owner() {
            return Ok(());
        }
        self.record_denial(who, "owners-only", attempted).await?;
        Err(Error::OwnersOnly)
    }
}

async fn deny(app: &App, scope: Scope, actor: Actor, code: &str, attempted: &str) -> Result<()> {
    let denied = Event::AuthFailure {
        code: code.to_owned(),
        attempted: attempted.to_owned(),
    };
    app.tally(scope, actor, Counted::Denials, None, denied)
        .await
}
