//! Signing in with a passkey: by itself, or after a password, when a recovery code will do too.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::Actor,
    ids::{MemberId, WorkspaceId},
    passkey::Deed,
};

use super::{
    Challenge, Keyring, Proof,
    challenge::{Asked, Question, TIME_TO_ANSWER, Ticket, accept, ask},
    guard,
};
use crate::{
    App, Error, Result,
    auth::{
        deny,
        session::{Entry, SessionToken},
        tables,
    },
    store::Scope,
};

const PURPOSE: &str = "passkey sign-in";

/// Whose password has been given, and when.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Vouched {
    workspace: WorkspaceId,
    member: MemberId,
    at: Timestamp,
}

impl Vouched {
    /// It is half of a sign-in, so what ends the member's sessions ends it too.
    async fn holds(self, app: &App) -> Result<bool> {
        let member = app.records.get(Scope(self.workspace).member(self.member));
        let is_current = member
            .await?
            .value
            .is_some_and(|it| it.sessions_from <= self.at);
        Ok(is_current && app.now() < self.at + TIME_TO_ANSWER)
    }
}

impl App {
    /// With no proof, or one that does not count, it answers with a challenge.
    pub async fn sign_in_with_passkey(&self, proof: Option<&Proof>) -> Result<SessionToken> {
        let Some(proof) = proof else {
            return Err(challenge(self, None, false)?);
        };
        let Some(ticket) = Ticket::<(Option<Vouched>, Asked)>::open(self, PURPOSE, &proof.ticket)
        else {
            return Err(challenge(self, None, true)?);
        };
        let vouched = ticket.terms.0;
        let holder = match vouched {
            Some(it) => it.holds(self).await?.then_some((it.workspace, it.member)),
            None => named_by(self, proof).await?,
        };
        let Some((workspace, member)) = holder else {
            return Err(challenge(self, None, true)?);
        };
        let scope = Scope(workspace);
        let question = Question {
            scope,
            ticket: &ticket,
            deed: Deed::SignIn,
            subject: None,
            takes_recovery_code: vouched.is_some(),
        };
        self.records
            .retrying(|| async {
                let slot = self.records.get(scope.keyring(member)).await?;
                let Some((mut change, by_recovery_code)) =
                    accept(self, &question, &slot, proof).await?
                else {
                    deny(self, scope, Actor::Anonymous, "passkey-refused", "sign in").await?;
                    return Err(challenge(self, vouched.zip(slot.value.as_ref()), true)?);
                };
                let token = change.begin_session_by(
                    scope,
                    member,
                    Entry {
                        by_recovery_code,
                        ..Entry::default()
                    },
                );
                change.commit().await.map(|()| token)
            })
            .await
    }
}

/// Fails with a challenge if this member's password is not enough.
pub(in crate::auth) async fn ask_after_password(
    app: &App,
    scope: Scope,
    member: MemberId,
) -> Result<()> {
    let vouched = Vouched {
        workspace: scope.0,
        member,
        at: app.now(),
    };
    match guard(app, scope, member).await? {
        Some(keyring) => Err(challenge(app, Some((vouched, &keyring)), false)?),
        None => Ok(()),
    }
}

fn challenge(
    app: &App,
    known: Option<(Vouched, &Keyring)>,
    follows_refusal: bool,
) -> Result<Error> {
    let (options, asked) = ask(app, known.map(|(_, keyring)| keyring))?;
    let vouched = known.map(|(vouched, _)| vouched);
    Ok(Error::PasskeyRequired(Box::new(Challenge {
        deed: Deed::SignIn,
        words: "Sign in to Sheaf".to_owned(),
        ticket: Ticket::seal(app, PURPOSE, (vouched, asked)),
        options,
        takes_recovery_code: vouched.is_some(),
        follows_refusal,
    })))
}

/// Whose passkey this claims to be. Nothing is checked yet.
async fn named_by(app: &App, proof: &Proof) -> Result<Option<(WorkspaceId, MemberId)>> {
    let named = proof
        .assertion()
        .and_then(|it| uuid::Uuid::from_slice(it.get_user_unique_id()?).ok());
    let Some(member) = named.map(MemberId) else {
        return Ok(None);
    };
    let workspace = app.records.get(tables::passkey_holder(member)).await?.value;
    Ok(workspace.map(|workspace| (workspace, member)))
}
