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

const CODES: usize = 10;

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
                let codes = keyring.replace_codes(&self.records);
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
    pub async fn reset_passkeys(&self, email: &str) -> Result<()> {
        let email: Address = email.parse().in_field("email")?;
        let found = login(self, &email).await?.value;
        let login = found.ok_or_else(|| Invalid::field("email", "No member has this address."))?;
        let (scope, member_id) = (Scope(login.workspace), login.member);
        self.records
            .retrying(|| async {
                let slot = self.records.get(scope.member(member_id)).await?;
                let mut change = self.records.change();
                change.write(
                    &slot,
                    &Member {
                        sessions_from: change.now,
                        ..slot.found()?.clone()
                    },
                );
                change.delete_keyring(scope, member_id);
                change.tell_member(scope, member_id, PasskeyNews::Reset);
                change.audit(
                    scope,
                    Actor::System,
                    None,
                    vec![Event::PasskeysReset { member_id }],
                );
                change.commit().await
            })
            .await
    }
}

impl Keyring {
    pub(super) fn replace_codes(&mut self, records: &Records) -> Vec<String> {
        let codes: Vec<_> = (0..CODES)
            .map(|_| passkey::recovery_code(records.random_bytes()))
            .collect();
        self.recovery_codes = codes
            .iter()
            .map(|code| hash(&records.secret, code))
            .collect();
        codes
    }

    /// Whether it was one of the unused codes. It is not any more.
    pub(super) fn take_code(&mut self, secret: &Secret, typed: &str) -> bool {
        let hash = hash(secret, typed);
        let found = self.recovery_codes.iter().position(|code| *code == hash);
        found.map(|at| self.recovery_codes.remove(at)).is_some()
    }
}

fn hash(secret: &Secret, code: &str) -> String {
    secret.keyed_hash("recovery code", &passkey::plain_code(code))
}
