//! Server-side sessions. The store holds only a hash of each token.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::{Actor, Event},
    ids::{MemberId, WorkspaceId},
    workspace::{Member, Workspace},
};

use super::{Reader, SignedIn, deny, tables};
use crate::{
    App, Error, Result, Secret,
    store::{Change, RecordKey, Scope, Slot},
};

pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(14 * 24);
const IDLE_LIFE: SignedDuration = SignedDuration::from_hours(24);
/// Use is noted this seldom, so that reading does not write. An identity provider is asked again as often.
const TOUCH_EVERY: SignedDuration = SignedDuration::from_hours(1);

/// What the cookie holds. It has no `Debug`, so that it cannot slip into a log.
pub struct SessionToken(pub String);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Session {
    workspace: WorkspaceId,
    member: MemberId,
    began_at: Timestamp,
    used_at: Timestamp,
    /// Whom an identity provider vouched for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
}

impl Session {
    fn ends_at(&self) -> Timestamp {
        (self.began_at + SESSION_LIFE).min(self.used_at + IDLE_LIFE)
    }
}

impl App {
    /// Reads the member afresh each time, so that a removal counts from the next call.
    pub async fn signed_in(&self, token: &SessionToken) -> Result<SignedIn> {
        let slot: Slot<Session> = self.records.get(session_key(&self.secret, token)).await?;
        let session = slot.value.as_ref().ok_or(Error::NotSignedIn)?;
        let scope = Scope(session.workspace);
        let (workspace, member): (Slot<Workspace>, Slot<Member>) = futures::try_join!(
            self.records.get(scope.workspace()),
            self.records.get(scope.member(session.member))
        )?;
        let workspace = workspace.value.ok_or(Error::NotSignedIn)?;
        let member = member
            .value
            .filter(|member| session.began_at >= member.sessions_from);
        let member = member.ok_or(Error::NotSignedIn)?;
        if self.now() >= session.used_at + TOUCH_EVERY {
            renew(self, &slot, &member).await?;
        }
        Ok(SignedIn {
            reader: Reader {
                workspace,
                actor: Actor::Member(member.id),
            },
            member,
            session: slot.key,
        })
    }

    pub async fn sign_out(&self, who: &SignedIn) -> Result<()> {
        let mut change = self.records.change();
        change.delete(who.session.clone());
        change.audit(who.scope(), who.actor, None, vec![Event::SignedOut]);
        change.commit().await
    }

    /// For a session whose cookie has just been replaced, so that no copy of it stays good.
    pub async fn end_session(&self, token: &SessionToken) {
        let mut change = self.records.change();
        change.delete(session_key(&self.secret, token));
        change.commit_if_possible().await;
    }

    /// A member's own, or by an owner, anyone's.
    pub async fn end_all_sessions(&self, who: &SignedIn, id: MemberId) -> Result<()> {
        if id != who.member.id {
            self.require_owner(who, "sign a member out").await?;
        }
        self.records
            .retrying(|| async {
                let (slot, mut change): (Slot<Member>, _) = (
                    self.records.get(who.scope().member(id)).await?,
                    self.records.change(),
                );
                change.write(
                    &slot,
                    &Member {
                        sessions_from: change.now,
                        ..slot.found()?.clone()
                    },
                );
                change.audit(
                    who.scope(),
                    who.actor,
                    None,
                    vec![Event::SessionsEnded { member_id: id }],
                );
                change.commit().await
            })
            .await
    }
}

async fn renew(app: &App, slot: &Slot<Session>, member: &Member) -> Result<()> {
    let session = Session {
        used_at: app.now(),
        ..slot.found()?.clone()
    };
    // The sessions of 0.1.0 have no subject.
    let user = session.subject.as_deref().unwrap_or(member.email.as_str());
    if let Some(provider) = &app.identity_provider
        && !provider.is_enabled(user).await?
    {
        let mut change = app.records.change();
        change.remove(slot);
        change.commit_if_possible().await;
        deny(
            app,
            Scope(session.workspace),
            Actor::Member(member.id),
            "user-disabled",
            "use a session",
        )
        .await?;
        return Err(Error::NotSignedIn);
    }
    let mut change = app.records.change();
    change.write_until(slot, &session, session.ends_at());
    change.commit_if_possible().await;
    Ok(())
}

impl Change<'_> {
    pub(super) fn begin_session(&mut self, scope: Scope, member: MemberId) -> SessionToken {
        self.begin_session_as(scope, member, None)
    }

    pub(super) fn begin_session_as(
        &mut self,
        scope: Scope,
        member: MemberId,
        subject: Option<String>,
    ) -> SessionToken {
        let token = SessionToken(self.records.random_token());
        let session = Session {
            workspace: scope.0,
            member,
            began_at: self.now,
            used_at: self.now,
            subject,
        };
        self.write_until(
            &Slot::vacant(session_key(&self.records.secret, &token)),
            &session,
            session.ends_at(),
        );
        self.audit(scope, Actor::Member(member), None, vec![Event::SignedIn]);
        token
    }
}

fn session_key(secret: &Secret, token: &SessionToken) -> RecordKey<Session> {
    tables::session(&secret.keyed_hash("session", &token.0))
}
