//! Signing in with a password, where there is no identity provider.

use jiff::SignedDuration;
use sheaf_domain::{
    email::Address,
    event::{Actor, Event},
    invalid::{InField, Invalid, Reason},
    workspace::Member,
};

use super::{
    SignedIn,
    accounts::{Login, login},
    deny,
    passkeys::ask_after_password,
    session::SessionToken,
    throttle::{Limit, throttle_key},
};
use crate::{
    App, Error, Result,
    ports::Passwords,
    store::{Change, Scope, Slot},
};

/// Anyone can use these up, so those who have shown the password before have guesses of their own.
const GUESSES: Limit = Limit {
    name: "password",
    attempts: 10,
    window: SignedDuration::from_mins(15),
};
const KNOWN_BROWSERS_GUESSES: Limit = Limit {
    name: "password, known browser",
    ..GUESSES
};
const SIGNED_IN_GUESSES: Limit = Limit {
    name: "password, signed in",
    ..GUESSES
};
const MARK: &str = "known browser";
const LENGTHS: std::ops::RangeInclusive<usize> = 8..=256;

pub(super) fn acceptable(password: &str) -> Result<(), Reason> {
    if LENGTHS.contains(&password.chars().count()) {
        return Ok(());
    }
    Err(format!(
        "Use {} to {} characters. A few unrelated words work well.",
        LENGTHS.start(),
        LENGTHS.end()
    ))
}

impl App {
    /// `marks` are what the browser was given when it signed in before, as anyone.
    pub async fn sign_in(
        &self,
        passwords: &dyn Passwords,
        email: &str,
        password: &str,
        marks: &[String],
    ) -> Result<SessionToken> {
        let email: Address = email.parse().in_field("email")?;
        let slot = login(self, &email).await?;
        let is_known = slot
            .value
            .as_ref()
            .is_some_and(|login| is_marked_for(self, login, marks));
        let guesses = if is_known {
            KNOWN_BROWSERS_GUESSES
        } else {
            GUESSES
        };
        self.spend(guesses, email.as_str()).await?;
        verify(self, passwords, &slot, password).await?;
        let login = slot.found()?;
        let scope = Scope(login.workspace);
        let is_enough = ask_after_password(self, scope, login.member).await;
        let mut change = self.records.change();
        change.rely_on(&slot);
        change.delete(throttle_key(self, guesses, email.as_str()));
        let token = is_enough.map(|()| change.begin_session(scope, login.member));
        change.commit().await.and(token)
    }

    /// For the browser of a new session to keep. It opens nothing, and lasts until the password changes.
    pub async fn browser_mark(&self, session: &SessionToken) -> Result<String> {
        let who = self.signed_in(session).await?;
        let login = login(self, &who.member.email).await?;
        Ok(self
            .secret
            .seal(MARK, marked(self, login.found()?).as_bytes()))
    }

    /// Ends all of the member's sessions, and begins a new one for the browser that asked.
    pub async fn change_password(
        &self,
        who: &SignedIn,
        passwords: &dyn Passwords,
        current: &str,
        new: &str,
    ) -> Result<SessionToken> {
        acceptable(new).in_field("new_password")?;
        self.spend(SIGNED_IN_GUESSES, who.member.email.as_str())
            .await?;
        let login = login(self, &who.member.email).await?;
        verify(self, passwords, &login, current)
            .await
            .map_err(|error| match error {
                Error::WrongPassword => {
                    Invalid::field("current_password", "That is not your current password.").into()
                }
                other => other,
            })?;
        let mut change = change_of_password(self, passwords, &login, new).await?;
        let token = change.begin_session(who.scope(), who.member.id);
        change.commit().await.map(|()| token)
    }
}

/// Begins a change that sets it, and ends the member's sessions.
pub(super) async fn change_of_password<'a>(
    app: &'a App,
    passwords: &dyn Passwords,
    slot: &Slot<Login>,
    new: &str,
) -> Result<Change<'a>> {
    let login = slot.found()?;
    let hash = passwords.hash(new).await?;
    let scope = Scope(login.workspace);
    let id = login.member;
    let member: Slot<Member> = app.records.get(scope.member(id)).await?;
    let mut change = app.records.change();
    change.write(
        slot,
        &Login {
            password_hash: Some(hash),
            ..login.clone()
        },
    );
    change.write(
        &member,
        &Member {
            sessions_from: change.now,
            ..member.found()?.clone()
        },
    );
    for guesses in [GUESSES, KNOWN_BROWSERS_GUESSES, SIGNED_IN_GUESSES] {
        change.delete(throttle_key(app, guesses, member.found()?.email.as_str()));
    }
    change.audit(
        scope,
        Actor::Member(id),
        None,
        vec![Event::PasswordChanged { member_id: id }],
    );
    Ok(change)
}

async fn verify(
    app: &App,
    passwords: &dyn Passwords,
    slot: &Slot<Login>,
    password: &str,
) -> Result<()> {
    let hash = slot
        .value
        .as_ref()
        .and_then(|login| login.password_hash.as_deref());
    if passwords.verify(password, hash).await? {
        return Ok(());
    }
    if let Some(login) = &slot.value {
        deny(
            app,
            Scope(login.workspace),
            Actor::Anonymous,
            "wrong-password",
            "sign in",
        )
        .await?;
    }
    Err(Error::WrongPassword)
}

fn is_marked_for(app: &App, login: &Login, marks: &[String]) -> bool {
    let own = marked(app, login);
    marks
        .iter()
        .filter_map(|mark| app.secret.open(MARK, mark))
        .any(|marked| marked == own.as_bytes())
}

fn marked(app: &App, login: &Login) -> String {
    app.secret.digest(&(login.member, &login.password_hash))
}
