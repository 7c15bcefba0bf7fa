//! The ways back from a lost passkey. Neither goes through the member's mailbox, which an agent may read.

use sheaf_domain::{
    email::Address,
    event::{Actor, Event},
    invalid::{InField, Invalid},
    passkey::{self, Deed, PasskeyNews},
    workspace::Member,
};

use super::{Intent, Keyring, keyring_of};
use crate::{
    App, Error, Result, Secret,
    auth::{SignedIn, login},
    store::{Records, Scope},
};

pub(super) const CODES: usize = 10;

impl App {
    /// The earlier ones stop working.
    pub async fn replace_recovery_codes(&self, who: &SignedIn) -> Result<Vec<String>> {
        let words = "Replace your recovery codes with new ones";
        self.records
            .retrying(|| async {
                self.confirm(who, Intent::new(Deed::ReplaceCodes, words, &()))
                    .await?;
                let slot = keyring_of(self, who).await?;
                let mut keyring = slot.value.clone().ok_or(Error::PasskeyMissing)?;
                let codes = keyring.replace_codes(&self.records, CODES);
                let mut change = self.records.change();
                change.write(&slot, &keyring);
                change.audit(
                    who.scope(),
                    who.actor,
                    None,
                    vec![Event::RecoveryCodesReplaced],
                );
                change.commit().await.map(|()| codes)
            })
            .await
    }

    /// For the operator alone: no route leads here. It also ends the member's sessions, which may be a thief's.
    /// The guard stays up, or the member's mailbox could set a password and make the next passkey. Gives the one code that gets past.
    pub async fn reset_passkeys(&self, email: &str) -> Result<String> {
        let email: Address = email.parse().in_field("email")?;
        let found = login(self, &email).await?.value;
        let login = found.ok_or_else(|| Invalid::field("email", "No member has this address."))?;
        let (scope, member_id) = (Scope(login.workspace), login.member);
        self.records
            .retrying(|| async {
                let (slot, held) = futures::try_join!(
                    self.records.get(scope.member(member_id)),
                    self.records.get(scope.keyring(member_id))
                )?;
                if held.value.is_none() {
                    return Err(Invalid::field("email", "This member has no passkey.").into());
                }
                let mut keyring = Keyring::empty(member_id);
                let code = keyring.replace_codes(&self.records, 1).remove(0);
                let mut change = self.records.change();
                change.write(
                    &slot,
                    &Member {
                        sessions_from: change.now,
                        ..slot.found()?.clone()
                    },
                );
                change.write(&held, &keyring);
                change.tell_member(scope, member_id, PasskeyNews::Reset);
                change.audit(
                    scope,
                    Actor::System,
                    None,
                    vec![Event::PasskeysReset { member_id }],
                );
                change.commit().await.map(|()| code)
            })
            .await
    }
}

impl Keyring {
    pub(super) fn replace_codes(&mut self, records: &Records, count: usize) -> Vec<String> {
        let codes: Vec<_> = (0..count)
            .map(|_| passkey::recovery_code(records.random_bytes()))
            .collect();
        self.recovery_codes = codes
            .iter()
            .map(|code| hash(&records.secret, code))
            .collect();
        codes
    }

    /// The hash of what was typed, if that is one of the unused codes.
    pub(super) fn find_code(&self, secret: &Secret, typed: &str) -> Option<String> {
        Some(hash(secret, typed)).filter(|hash| self.recovery_codes.contains(hash))
    }

    /// Whether it was still unused. A reset's one code lasts until the next passkey, or signing out would lock the member out.
    pub(super) fn spend_code(&mut self, hash: &str) -> bool {
        let found = self.recovery_codes.iter().position(|code| code == hash);
        if let Some(at) = found.filter(|_| !self.passkeys.is_empty()) {
            self.recovery_codes.remove(at);
        }
        found.is_some()
    }
}

fn hash(secret: &Secret, code: &str) -> String {
    secret.keyed_hash("recovery code", &passkey::plain_code(code))
}
