//! A forgotten password. The link is tied to the password that it replaces, and so works once.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    email::Address,
    event::{Actor, Event},
    ids::{MemberId, WorkspaceId},
    invalid::InField,
    workspace::Member,
};

use super::{
    accounts::{Login, login},
    passkeys::guard,
    password::{self, change_of_password},
    session::SessionToken,
    throttle::Limit,
};
use crate::{
    App, Error, Result,
    jobs::Job,
    ports::Passwords,
    store::{Scope, Slot},
};

const PURPOSE: &str = "reset";
const LIFE: SignedDuration = SignedDuration::from_hours(1);
/// The window is a link's life, so whoever is refused another has one that works.
const MAILS: Limit = Limit {
    name: "reset mails",
    attempts: 3,
    window: LIFE,
};

type Claims = (WorkspaceId, MemberId, String, Timestamp);

impl App {
    /// Answers the same whether or not the address is a member's.
    pub async fn request_reset(&self, email: &str) -> Result<()> {
        let email: Address = email.parse().in_field("email")?;
        self.spend(MAILS, email.as_str()).await?;
        let login = login(self, &email).await?;
        let mut change = self.records.change();
        if let Some(Login {
            workspace, member, ..
        }) = login.value
        {
            change.enqueue(Scope(workspace), Job::MailReset { member }, change.now);
            change.audit(
                Scope(workspace),
                Actor::Anonymous,
                None,
                vec![Event::ResetRequested { member_id: member }],
            );
        }
        change.commit().await
    }

    pub async fn check_reset_link(&self, token: &str) -> Result<()> {
        reset_login(self, token).await.map(drop)
    }

    /// Signs in only a member who has no passkey, since a mailbox must not stand in for one.
    pub async fn reset_password(
        &self,
        token: &str,
        passwords: &dyn Passwords,
        new: &str,
    ) -> Result<Option<SessionToken>> {
        let login = reset_login(self, token).await?;
        password::acceptable(new).in_field("password")?;
        let &Login {
            workspace, member, ..
        } = login.found()?;
        let scope = Scope(workspace);
        let has_passkey = guard(self, scope, member).await?.is_some();
        let mut change = change_of_password(self, passwords, &login, new).await?;
        let session = (!has_passkey).then(|| change.begin_session(scope, member));
        change.commit().await.map(|()| session)
    }

    pub(crate) async fn reset_path(&self, scope: Scope, member: &Member) -> Result<String> {
        let current = self
            .secret
            .digest(&login(self, &member.email).await?.found()?.password_hash);
        let claims: Claims = (scope.0, member.id, current, self.now() + LIFE);
        Ok(format!(
            "/reset/{}",
            self.secret.seal_value(PURPOSE, &claims)
        ))
    }
}

async fn reset_login(app: &App, token: &str) -> Result<Slot<Login>> {
    let (workspace, member, replaced, ends_at): Claims = app
        .secret
        .open_value(PURPOSE, token)
        .ok_or(Error::NotFound)?;
    let login = login(
        app,
        &app.records
            .fetch(Scope(workspace).member(member))
            .await?
            .email,
    )
    .await?;
    let is_unused = app.secret.digest(&login.found()?.password_hash) == replaced;
    if is_unused && app.now() < ends_at {
        Ok(login)
    } else {
        Err(Error::NotFound)
    }
}
