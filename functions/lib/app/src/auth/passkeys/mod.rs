//! Passkeys: a yes that a session alone cannot give, and a second factor for signing in.

mod challenge;
mod confirm;
mod enrol;
mod recovery;
mod sign_in;

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    email::Address,
    event::Event,
    ids::{MemberId, PasskeyId},
    passkey::{Deed, PasskeyNews},
    workspace::{Member, Workspace},
};
use webauthn_rs::prelude::{Passkey as Credential, Url, Webauthn, WebauthnBuilder};

pub(crate) use self::confirm::Intent;
pub use self::{
    challenge::{Challenge, Proof},
    enrol::{Creation, NewPasskey},
};
pub(super) use self::{confirm::Presented, sign_in::ask_after_password};
use super::{SignedIn, login, tables};
use crate::{
    App, Error, PublicUrl, Result,
    jobs::Job,
    ports::PortError,
    store::{Change, Scope, Slot},
};

/// One member's passkeys. While it exists, their session alone is not enough, even if none of them works here.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Keyring {
    member: MemberId,
    /// Empty only after the operator's reset.
    passkeys: Vec<Passkey>,
    /// Keyed hashes of those that are unused.
    recovery_codes: Vec<String>,
}

impl Keyring {
    fn empty(member: MemberId) -> Self {
        Self {
            member,
            passkeys: Vec::new(),
            recovery_codes: Vec::new(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Passkey {
    pub id: PasskeyId,
    /// The browser that made it.
    pub name: String,
    /// It works at no other.
    pub host: String,
    pub added_at: Timestamp,
    pub used_at: Option<Timestamp>,
    credential: Credential,
}

/// What a member is shown of their own.
pub struct Passkeys {
    pub all: Vec<Passkey>,
    pub recovery_codes_left: usize,
}

/// Why a passkey cannot be used on this page.
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// No browser allows one at this address.
    Address,
    /// The same server has an address that does allow them.
    OnlyAt(PublicUrl),
    /// Sheaf has moved from this host.
    MadeFor(String),
    /// The operator has taken them all away.
    Reset,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address => f.write_str(
                "Passkeys do not work at this address. Browsers allow them only at a name that is served over HTTPS, \
                 or at localhost. Whoever runs Sheaf can change its public address.",
            ),
            Self::OnlyAt(url) => write!(f, "Browsers allow no passkey at an IP address. They work at {url}."),
            Self::MadeFor(host) => write!(
                f,
                "Your passkeys were made for {host}, and do not work at Sheaf's new address. A recovery code lets you make a new one."
            ),
            Self::Reset => f.write_str(
                "Your passkeys were reset. Whoever reset them has a recovery code for you, which lets you make a new one.",
            ),
        }
    }
}

impl App {
    pub async fn passkeys(&self, who: &SignedIn) -> Result<Passkeys> {
        let keyring = keyring_of(self, who).await?.value;
        Ok(Passkeys {
            recovery_codes_left: keyring.as_ref().map_or(0, |it| it.recovery_codes.len()),
            all: keyring.map(|it| it.passkeys).unwrap_or_default(),
        })
    }

    /// `None` if passkeys work at this address.
    pub fn passkey_obstacle(&self) -> Option<Obstacle> {
        match self.urls().find(|url| url.passkey_host().is_some()) {
            Some(url) if *url == self.url => None,
            Some(url) => Some(Obstacle::OnlyAt(url.clone())),
            None => Some(Obstacle::Address),
        }
    }

    /// The address of a page, for a mail. A member who has a passkey is sent to where it works.
    pub(crate) async fn page_for(&self, reader: &Address, page: &str) -> Result<String> {
        if let Some(Obstacle::OnlyAt(url)) = self.passkey_obstacle()
            && let Some(it) = login(self, reader).await?.value
            && guard(self, Scope(it.workspace), it.member).await?.is_some()
        {
            return Ok(url.to(page));
        }
        Ok(self.url.to(page))
    }

    /// The rule rests while Sheaf is at an address where nobody could meet it, or lift it.
    pub fn requires_passkeys(&self, workspace: &Workspace) -> bool {
        workspace.requires_passkeys && !matches!(self.passkey_obstacle(), Some(Obstacle::Address))
    }

    pub async fn members_without_passkeys(&self, who: &SignedIn) -> Result<Vec<Member>> {
        let (mut members, keyrings) =
            futures::try_join!(self.members(who), self.records.all(who.scope().keyrings()))?;
        let holders = keyrings.iter().filter(|it| !it.passkeys.is_empty());
        members.retain(|member| holders.clone().all(|it| it.member != member.id));
        Ok(members)
    }

    pub async fn set_passkey_rule(&self, who: &SignedIn, required: bool) -> Result<()> {
        self.require_owner(who, Deed::ChangeRule.in_words()).await?;
        self.records
            .retrying(|| async {
                let (slot, own) = futures::try_join!(
                    self.records.get(who.scope().workspace()),
                    keyring_of(self, who)
                )?;
                if slot.found()?.requires_passkeys == required {
                    return Ok(());
                }
                if required && own.value.is_none() {
                    return Err(Error::PasskeyMissing);
                }
                let words = if required {
                    "Require a passkey of every member"
                } else {
                    "Stop requiring a passkey of every member"
                };
                self.confirm(who, Intent::new(Deed::ChangeRule, words, &required))
                    .await?;
                let mut change = self.records.change();
                change.write(
                    &slot,
                    &Workspace {
                        requires_passkeys: required,
                        ..slot.found()?.clone()
                    },
                );
                change.audit(
                    who.scope(),
                    who.actor,
                    None,
                    vec![Event::PasskeyRuleChanged { required }],
                );
                change.commit().await
            })
            .await
    }
}

impl Change<'_> {
    pub(crate) fn delete_keyring(&mut self, scope: Scope, member: MemberId) {
        self.delete(scope.keyring(member));
        self.delete(tables::passkey_holder(member));
    }

    fn tell_member(&mut self, scope: Scope, member: MemberId, news: PasskeyNews) {
        self.enqueue(scope, Job::MailPasskeyNews { member, news }, self.now);
    }
}

async fn keyring_of(app: &App, who: &SignedIn) -> Result<Slot<Keyring>> {
    app.records.get(who.scope().keyring(who.member.id)).await
}

/// The keyring that this member must answer for. One that was reset rests where no passkey could be made for it.
pub(super) async fn guard(app: &App, scope: Scope, member: MemberId) -> Result<Option<Keyring>> {
    let can_be_filled = !matches!(app.passkey_obstacle(), Some(Obstacle::Address));
    let keyring = app.records.get(scope.keyring(member)).await?.value;
    Ok(keyring.filter(|it| can_be_filled || !it.passkeys.is_empty()))
}

/// Sheaf's side of WebAuthn, and the host that it ties passkeys to. `None` where there can be none.
fn relying_party(app: &App) -> Result<Option<(Webauthn, String)>> {
    let Some(host) = app.url.passkey_host() else {
        return Ok(None);
    };
    let origin = Url::parse(app.url.origin()).map_err(PortError::other)?;
    let party =
        WebauthnBuilder::new(&host, &origin).and_then(|builder| builder.rp_name("Sheaf").build());
    Ok(Some((party.map_err(PortError::other)?, host)))
}
