//! Adding a passkey, and removing one.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sheaf_domain::{
    event::Event,
    ids::PasskeyId,
    invalid::Invalid,
    passkey::{Deed, PasskeyNews},
};
use webauthn_rs::prelude::{PasskeyRegistration, RegisterPublicKeyCredential};

use super::{
    Intent, Keyring, Obstacle, Passkey, challenge::Ticket, keyring_of, recovery::CODES,
    relying_party,
};
use crate::{
    App, Error, Result,
    auth::{SignedIn, tables},
    ports::PortError,
    store::Slot,
};

const PURPOSE: &str = "passkey creation";
const MAX_PASSKEYS: usize = 20;
/// With no passkey to ask, a sign-in this recent is what shows that the cookie is not a stolen one.
const JUST_SIGNED_IN: SignedDuration = SignedDuration::from_mins(15);

pub struct Creation {
    /// Goes back with the answer.
    pub ticket: String,
    /// For `navigator.credentials.create`, in WebAuthn's JSON.
    pub options: Value,
}

pub struct NewPasskey<'a> {
    pub ticket: &'a str,
    /// What `navigator.credentials.create` gave, as JSON.
    pub credential: &'a str,
    pub browser: String,
}

#[derive(Serialize, Deserialize)]
struct Terms {
    /// Of the session, and of the passkeys that there were when it was allowed to add one.
    digest: String,
    /// The hash of the recovery code that allowed it, if one did.
    code: Option<String>,
    state: PasskeyRegistration,
}

impl App {
    pub async fn begin_passkey(&self, who: &SignedIn) -> Result<Creation> {
        let (party, _) = relying_party(self)?.ok_or_else(|| cannot_here(self))?;
        let slot = keyring_of(self, who).await?;
        let held = slot.value.as_ref().map_or(&[][..], |it| &it.passkeys);
        if held.len() >= MAX_PASSKEYS {
            return Err(refusal(format!(
                "You can have {MAX_PASSKEYS} passkeys. Remove one first."
            )));
        }
        let session = &who.session.session;
        let is_fresh = self.now() < session.began_at + JUST_SIGNED_IN;
        // The code that began this session is also good for one passkey.
        let is_recovering =
            session.entry.by_recovery_code && held.iter().all(|it| it.added_at < session.began_at);
        match slot.value {
            None if !is_fresh => return Err(Error::SignedInTooLongAgo),
            Some(_) if !(is_fresh && is_recovering) => {
                self.confirm(who, Intent::new(Deed::AddPasskey, "Add a passkey", &()))
                    .await?;
            }
            _ => {}
        }
        let known = held.iter().map(|it| it.credential.cred_id().clone());
        let member = &who.member;
        let (creating, state) = party
            .start_passkey_registration(
                member.id.0,
                member.email.as_str(),
                member.display_name(),
                Some(known.collect()),
            )
            .map_err(PortError::other)?;
        let mut options = json!(creating.public_key);
        // A passkey that its device can find again signs in with nothing typed.
        options["authenticatorSelection"]["residentKey"] = json!("preferred");
        let digest = standing(self, who, held);
        let answered = slot.value.as_ref().zip(who.presented.as_ref());
        let code = answered
            .and_then(|(keyring, it)| keyring.find_code(&self.secret, &it.proof.recovery_code));
        Ok(Creation {
            ticket: Ticket::seal(
                self,
                PURPOSE,
                Terms {
                    digest,
                    code,
                    state,
                },
            ),
            options,
        })
    }

    /// With a member's first passkey come their recovery codes, which are shown this once.
    pub async fn add_passkey(
        &self,
        who: &SignedIn,
        new: NewPasskey<'_>,
    ) -> Result<Option<Vec<String>>> {
        let (party, host) = relying_party(self)?.ok_or_else(|| cannot_here(self))?;
        let too_late =
            || refusal("No passkey was added this time: that page had been used, or was too old.");
        let ticket = Ticket::<Terms>::open(self, PURPOSE, new.ticket).ok_or_else(too_late)?;
        let answer = serde_json::from_str::<RegisterPublicKeyCredential>(new.credential).ok();
        let credential = answer
            .and_then(|it| {
                party
                    .finish_passkey_registration(&it, &ticket.terms.state)
                    .ok()
            })
            .ok_or_else(|| {
                refusal(
                    "No passkey was added. The device must check a fingerprint, a face or a PIN.",
                )
            })?;
        let (scope, member) = (who.scope(), who.member.id);
        self.records
            .retrying(|| async {
                let slot = keyring_of(self, who).await?;
                let mut keyring = slot.value.clone().unwrap_or(Keyring::empty(member));
                let is_as_allowed = standing(self, who, &keyring.passkeys) == ticket.terms.digest
                    && ticket
                        .terms
                        .code
                        .as_ref()
                        .is_none_or(|code| keyring.spend_code(code));
                let mut change = ticket
                    .spend(self)
                    .await?
                    .filter(|_| is_as_allowed)
                    .ok_or_else(too_late)?;
                let codes = keyring
                    .passkeys
                    .is_empty()
                    .then(|| keyring.replace_codes(&self.records, CODES));
                let id = self.records.new_id();
                keyring.passkeys.push(Passkey {
                    id,
                    name: new.browser.clone(),
                    host: host.clone(),
                    added_at: change.now,
                    used_at: None,
                    credential: credential.clone(),
                });
                change.write(&slot, &keyring);
                change.put(tables::passkey_holder(member), &scope.0);
                change.tell_member(scope, member, PasskeyNews::Added);
                change.audit(
                    scope,
                    who.actor,
                    None,
                    vec![Event::PasskeyAdded { passkey_id: id }],
                );
                change.commit().await.map(|()| codes)
            })
            .await
    }

    /// The last one takes the recovery codes with it. It may have gone already.
    pub async fn remove_passkey(&self, who: &SignedIn, id: PasskeyId) -> Result<()> {
        let (scope, member) = (who.scope(), who.member.id);
        let Some(passkey) = removable(self, who, &keyring_of(self, who).await?, id)? else {
            return Ok(());
        };
        let words = format!("Remove the passkey made in {}", passkey.name);
        self.confirm(
            who,
            Intent::new(Deed::RemovePasskey, words, &()).about(id.0),
        )
        .await?;
        self.records
            .retrying(|| async {
                let slot = keyring_of(self, who).await?;
                if removable(self, who, &slot, id)?.is_none() {
                    return Ok(());
                }
                let mut keyring = slot.found()?.clone();
                keyring.passkeys.retain(|it| it.id != id);
                let mut change = self.records.change();
                if keyring.passkeys.is_empty() {
                    change.remove(&slot);
                    change.delete(tables::passkey_holder(member));
                } else {
                    change.write(&slot, &keyring);
                }
                change.tell_member(scope, member, PasskeyNews::Removed);
                change.audit(
                    scope,
                    who.actor,
                    None,
                    vec![Event::PasskeyRemoved { passkey_id: id }],
                );
                change.commit().await
            })
            .await
    }
}

fn removable(
    app: &App,
    who: &SignedIn,
    slot: &Slot<Keyring>,
    id: PasskeyId,
) -> Result<Option<Passkey>> {
    let held = slot.value.as_ref().map_or(&[][..], |it| &it.passkeys);
    let passkey = held.iter().find(|it| it.id == id);
    if passkey.is_some() && held.len() == 1 && app.requires_passkeys(who.workspace()) {
        return Err(refusal(
            "Your firm requires a passkey. Add another before you remove this one.",
        ));
    }
    Ok(passkey.cloned())
}

fn standing(app: &App, who: &SignedIn, held: &[Passkey]) -> String {
    let ids: Vec<_> = held.iter().map(|passkey| passkey.id).collect();
    app.secret.digest(&(&who.session.token_hash, ids))
}

fn cannot_here(app: &App) -> Error {
    refusal(
        app.passkey_obstacle()
            .unwrap_or(Obstacle::Address)
            .to_string(),
    )
}

fn refusal(words: impl Into<String>) -> Error {
    Invalid::field("passkey", words.into()).into()
}
