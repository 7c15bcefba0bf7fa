//! Server-side sessions. The store holds only a hash of each token.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::{Actor, Event},
    ids::{MemberId, SessionId, WorkspaceId},
    workspace::{Member, Workspace},
};

use super::{Reader, SignedIn, deny, tables};
use crate::{
    App, Error, Result, Secret,
    store::{Change, RecordKey, Records, Scope, Slot},
};

pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(14 * 24);
const IDLE_LIFE: SignedDuration = SignedDuration::from_hours(24);
/// Use is noted this seldom, so that reading does not write. An identity provider is asked again as often.
const TOUCH_EVERY: SignedDuration = SignedDuration::from_hours(1);

/// What the cookie holds. It has no `Debug`, so that it cannot slip into a log.
pub struct SessionToken(pub String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Session {
    workspace: WorkspaceId,
    member: MemberId,
    pub(super) began_at: Timestamp,
    used_at: Timestamp,
    #[serde(flatten)]
    pub(super) entry: Entry,
    /// Such as "Firefox on Windows".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    browser: Option<String>,
}

/// How a session began, where that matters later.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    /// Whom an identity provider vouched for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_recovery_code: bool,
}

/// A session as its member's list holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(super) token_hash: String,
    pub(super) session: Session,
}

pub struct OpenSession {
    pub id: SessionId,
    pub browser: Option<String>,
    pub began_at: Timestamp,
    /// To within an hour.
    pub used_at: Timestamp,
    pub is_current: bool,
}

impl Session {
    fn ends_at(&self) -> Timestamp {
        (self.began_at + SESSION_LIFE).min(self.used_at + IDLE_LIFE)
    }

    /// The name that an identity provider knows its member by. The sessions of 0.1.0 have no subject.
    pub(super) fn user<'a>(&'a self, member: &'a Member) -> &'a str {
        self.entry
            .subject
            .as_deref()
            .unwrap_or(member.email.as_str())
    }
}

impl Listed {
    fn id(&self, records: &Records) -> SessionId {
        records.derived_id(&self.token_hash)
    }

    fn key(&self, records: &Records) -> RecordKey<Self> {
        Scope(self.session.workspace).listed_session(self.session.member, self.id(records))
    }
}

impl App {
    /// Reads the member afresh each time, so that a removal counts from the next call.
    pub async fn signed_in(&self, token: &SessionToken) -> Result<SignedIn> {
        let (slot, listed) = load(self, token).await?;
        let session = &listed.session;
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
            renew(self, &slot, listed.clone(), &member).await?;
        }
        Ok(SignedIn {
            reader: Reader {
                workspace,
                actor: Actor::Member(member.id),
            },
            member,
            session: listed,
            presented: None,
        })
    }

    pub async fn sign_out(&self, who: &SignedIn) -> Result<()> {
        let mut change = self.records.change();
        change.delete_session(&who.session);
        change.audit(who.scope(), who.actor, None, vec![Event::SignedOut]);
        change.commit().await
    }

    /// For a session whose cookie has just been replaced, so that no copy of it stays good.
    pub async fn end_replaced_session(&self, token: &SessionToken) {
        if let Ok((_, listed)) = load(self, token).await {
            let mut change = self.records.change();
            change.delete_session(&listed);
            change.commit_if_possible().await;
        }
    }

    /// So that the member can tell it from their others.
    pub async fn name_session(&self, token: &SessionToken, browser: String) {
        if let Ok((slot, mut listed)) = load(self, token).await {
            listed.session.browser = Some(browser);
            let mut change = self.records.change();
            change.write_session(&slot, &listed);
            change.commit_if_possible().await;
        }
    }

    /// The member's own: this one, and then the latest used first.
    pub async fn sessions(&self, who: &SignedIn) -> Result<Vec<OpenSession>> {
        let mut others = self
            .records
            .all(who.scope().listed_sessions(who.member.id))
            .await?;
        others.retain(|other| {
            other.token_hash != who.session.token_hash
                && other.session.began_at >= who.member.sessions_from
        });
        others.sort_by_key(|other| Reverse(other.session.used_at));
        let open = |listed: &Listed| OpenSession {
            id: listed.id(&self.records),
            browser: listed.session.browser.clone(),
            began_at: listed.session.began_at,
            used_at: listed.session.used_at,
            is_current: listed.token_hash == who.session.token_hash,
        };
        Ok([&who.session]
            .into_iter()
            .chain(&others)
            .map(open)
            .collect())
    }

    /// One of the member's own. It may have ended already.
    pub async fn end_session(&self, who: &SignedIn, id: SessionId) -> Result<()> {
        let slot = self
            .records
            .get(who.scope().listed_session(who.member.id, id))
            .await?;
        let mut change = self.records.change();
        if let Some(listed) = &slot.value {
            change.delete_session(listed);
            change.audit(who.scope(), who.actor, None, vec![Event::SessionEnded]);
        }
        change.commit().await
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

async fn load(app: &App, token: &SessionToken) -> Result<(Slot<Session>, Listed)> {
    let token_hash = hash(&app.secret, token);
    let slot = app.records.get(tables::session(&token_hash)).await?;
    let session = slot.value.clone().ok_or(Error::NotSignedIn)?;
    Ok((
        slot,
        Listed {
            token_hash,
            session,
        },
    ))
}

async fn renew(app: &App, slot: &Slot<Session>, mut listed: Listed, member: &Member) -> Result<()> {
    if let Some(provider) = &app.identity_provider
        && !provider.is_enabled(listed.session.user(member)).await?
    {
        let mut change = app.records.change();
        change.delete_session(&listed);
        change.commit_if_possible().await;
        deny(
            app,
            Scope(listed.session.workspace),
            Actor::Member(member.id),
            "user-disabled",
            "use a session",
        )
        .await?;
        return Err(Error::NotSignedIn);
    }
    let mut change = app.records.change();
    listed.session.used_at = change.now;
    change.write_session(slot, &listed);
    change.commit_if_possible().await;
    Ok(())
}

impl Change<'_> {
    pub(super) fn begin_session(&mut self, scope: Scope, member: MemberId) -> SessionToken {
        self.begin_session_by(scope, member, Entry::default())
    }

    pub(super) fn begin_session_by(
        &mut self,
        scope: Scope,
        member: MemberId,
        entry: Entry,
    ) -> SessionToken {
        let token = SessionToken(self.records.random_token());
        let listed = Listed {
            token_hash: hash(&self.records.secret, &token),
            session: Session {
                workspace: scope.0,
                member,
                began_at: self.now,
                used_at: self.now,
                entry,
                browser: None,
            },
        };
        self.write_session(&Slot::vacant(tables::session(&listed.token_hash)), &listed);
        self.audit(scope, Actor::Member(member), None, vec![Event::SignedIn]);
        token
    }

    fn write_session(&mut self, slot: &Slot<Session>, listed: &Listed) {
        let ends_at = listed.session.ends_at();
        self.write_until(slot, &listed.session, ends_at);
        self.put_until(listed.key(self.records), listed, ends_at);
    }

    fn delete_session(&mut self, listed: &Listed) {
        self.delete(tables::session(&listed.token_hash));
        self.delete(listed.key(self.records));
    }
}

fn hash(secret: &Secret, token: &SessionToken) -> String {
    secret.keyed_hash("session", &token.0)
}
