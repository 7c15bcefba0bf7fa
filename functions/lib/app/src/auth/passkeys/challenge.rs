//! Asking for a touch, and checking the answer. Asking stores nothing: what was asked travels in a sealed ticket.

use std::fmt;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sheaf_domain::{
    event::{Actor, Event},
    ids::PasskeyId,
    passkey::{Deed, PasskeyNews},
};
use uuid::Uuid;
use webauthn_rs::prelude::{DiscoverableAuthentication, PublicKeyCredential};

use super::{Keyring, Obstacle, relying_party};
use crate::{
    App, Result,
    auth::tables,
    ports::PortError,
    store::{Change, Scope, Slot},
};

/// Long enough to go and find a recovery code.
pub(super) const TIME_TO_ANSWER: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug)]
pub struct Challenge {
    pub deed: Deed,
    /// What a touch would do.
    pub words: String,
    /// Goes back with the answer.
    pub ticket: String,
    /// For `navigator.credentials.get`, in WebAuthn's JSON.
    pub options: Result<Value, Obstacle>,
    pub takes_recovery_code: bool,
    /// The call came with an answer, which did not count.
    pub follows_refusal: bool,
}

impl fmt::Display for Challenge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.follows_refusal {
            f.write_str("That answer was wrong, used or too old, so nothing was done. ")?;
        }
        write!(f, "It takes your passkey to {}.", self.deed.in_words())?;
        match &self.options {
            Ok(_) => Ok(()),
            Err(obstacle) => write!(f, " {obstacle}"),
        }
    }
}

/// An answer to a [`Challenge`].
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Proof {
    pub ticket: String,
    /// What `navigator.credentials.get` gave, in WebAuthn's JSON.
    pub credential: Value,
    pub recovery_code: String,
}

/// One that was made by Sheaf and has not run out. `T` is what it is good for.
#[derive(Serialize, Deserialize)]
pub(super) struct Ticket<T> {
    id: Uuid,
    ends_at: Timestamp,
    pub terms: T,
}

impl<T: Serialize + DeserializeOwned> Ticket<T> {
    pub fn seal(app: &App, purpose: &str, terms: T) -> String {
        let ticket = Self {
            id: app.records.new_id(),
            ends_at: app.now() + TIME_TO_ANSWER,
            terms,
        };
        app.secret.seal_value(purpose, &ticket)
    }

    pub fn open(app: &App, purpose: &str, sealed: &str) -> Option<Self> {
        app.secret
            .open_value::<Self>(purpose, sealed)
            .filter(|ticket| app.now() < ticket.ends_at)
    }

    /// Begins a change that uses it up. `None` if that has been done.
    pub async fn spend<'a>(&self, app: &'a App) -> Result<Option<Change<'a>>> {
        let spent = app.records.get(tables::spent_challenge(self.id)).await?;
        let mut change = app.records.change();
        // The margin is for servers whose clocks differ.
        change.write_until(&spent, &true, self.ends_at + TIME_TO_ANSWER);
        Ok(spent.value.is_none().then_some(change))
    }
}

/// WebAuthn's own part of a ticket. It has none where only a recovery code can answer.
pub(super) type Asked = Option<DiscoverableAuthentication>;

/// With no keyring, any passkey for this host may answer.
pub(super) fn ask(
    app: &App,
    keyring: Option<&Keyring>,
) -> Result<(Result<Value, Obstacle>, Asked)> {
    let Some((party, host)) = relying_party(app)? else {
        return Ok((
            Err(app.passkey_obstacle().unwrap_or(Obstacle::Address)),
            None,
        ));
    };
    let all = keyring.map_or(&[][..], |keyring| &keyring.passkeys);
    let usable: Vec<_> = all.iter().filter(|passkey| passkey.host == host).collect();
    if keyring.is_some() && usable.is_empty() {
        let moved = all.last().map(|it| Obstacle::MadeFor(it.host.clone()));
        return Ok((Err(moved.unwrap_or(Obstacle::Reset)), None));
    }
    let (asking, state) = party
        .start_discoverable_authentication()
        .map_err(PortError::other)?;
    let mut options = json!(asking.public_key);
    let allowed = usable.iter().map(|passkey| {
        json!({ "type": "public-key", "id": URL_SAFE_NO_PAD.encode(passkey.credential.cred_id()) })
    });
    options["allowCredentials"] = allowed.collect();
    Ok((Ok(options), Some(state)))
}

/// What an answer is checked against.
pub(super) struct Question<'a, T> {
    pub scope: Scope,
    pub ticket: &'a Ticket<(T, Asked)>,
    pub deed: Deed,
    pub subject: Option<Uuid>,
    pub takes_recovery_code: bool,
}

/// If the answer is right, begins a change that uses it up and audits it. Also says whether it was a recovery code.
pub(super) async fn accept<'a, T: Serialize + DeserializeOwned>(
    app: &'a App,
    question: &Question<'_, T>,
    slot: &Slot<Keyring>,
    proof: &Proof,
) -> Result<Option<(Change<'a>, bool)>> {
    let &Question {
        scope,
        ticket,
        deed,
        subject,
        takes_recovery_code,
    } = question;
    let (Some(mut keyring), Some(mut change)) = (slot.value.clone(), ticket.spend(app).await?)
    else {
        return Ok(None);
    };
    let (event, is_code) = match verify(app, &mut keyring, &ticket.terms.1, proof)? {
        Some(passkey_id) => (
            Event::PasskeyUsed {
                passkey_id,
                action: deed,
                subject_id: subject,
            },
            false,
        ),
        None if takes_recovery_code
            && let Some(code) = keyring.find_code(&app.secret, &proof.recovery_code) =>
        {
            // Adding spends it when the passkey comes, so that a closed prompt costs no code.
            if deed != Deed::AddPasskey {
                keyring.spend_code(&code);
            }
            change.tell_member(scope, keyring.member, PasskeyNews::CodeUsed);
            (Event::RecoveryCodeUsed { action: deed }, true)
        }
        None => return Ok(None),
    };
    change.write(slot, &keyring);
    change.audit(scope, Actor::Member(keyring.member), None, vec![event]);
    Ok(Some((change, is_code)))
}

impl Proof {
    pub(super) fn assertion(&self) -> Option<PublicKeyCredential> {
        PublicKeyCredential::deserialize(&self.credential).ok()
    }
}

/// The passkey that signed what was asked, with its user verified. Notes the use in the keyring.
fn verify(
    app: &App,
    keyring: &mut Keyring,
    asked: &Asked,
    proof: &Proof,
) -> Result<Option<PasskeyId>> {
    let (Some((party, _)), Some(state), Some(assertion)) =
        (relying_party(app)?, asked, proof.assertion())
    else {
        return Ok(None);
    };
    let mut passkeys = keyring.passkeys.iter_mut();
    let named =
        passkeys.find(|passkey| passkey.credential.cred_id()[..] == *assertion.get_credential_id());
    Ok(named.and_then(|passkey| {
        let signed = party
            .finish_discoverable_authentication_v2(&assertion, state.clone(), &passkey.credential)
            .inspect_err(|error| tracing::warn!(%error, "a passkey's answer was refused"))
            .ok()?;
        passkey.credential.update_credential(&signed);
        passkey.used_at = Some(app.now());
        Some(passkey.id)
    }))
}
