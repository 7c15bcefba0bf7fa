//! Holding back one action until the member's passkey has said yes to exactly that.

use std::{fmt, sync::OnceLock};

use serde::Serialize;
use serde_json::{Value, json};
use sheaf_domain::passkey::Deed;
use uuid::Uuid;

use super::{
    Challenge, Proof,
    challenge::{Asked, Question, Ticket, accept, ask},
    guard, keyring_of,
};
use crate::{App, Error, Result, auth::SignedIn};

const PURPOSE: &str = "passkey confirmation";

/// One action, with all that makes it this one and not another of its kind.
pub(crate) struct Intent {
    deed: Deed,
    words: String,
    subject: Option<Uuid>,
    particulars: Value,
}

impl Intent {
    /// `words` are shown beside the prompt. A touch is good only for the same `particulars`.
    pub fn new(deed: Deed, words: impl Into<String>, particulars: &impl Serialize) -> Self {
        Self {
            deed,
            words: words.into(),
            subject: None,
            particulars: json!(particulars),
        }
    }

    /// The id is bound too, and goes in the audit trail.
    pub fn about(self, subject: Uuid) -> Self {
        Self {
            subject: Some(subject),
            ..self
        }
    }
}

/// The answer that came with a call.
pub(in crate::auth) struct Presented {
    pub(super) proof: Proof,
    /// So that a use case which must try its commit again does not ask again.
    spent_on: OnceLock<String>,
}

impl From<Proof> for Presented {
    fn from(proof: Proof) -> Self {
        Self {
            proof,
            spent_on: OnceLock::new(),
        }
    }
}

impl fmt::Debug for Presented {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Presented")
    }
}

impl App {
    /// Whether [`App::confirm`] would hold anything back.
    pub(crate) async fn must_confirm(&self, who: &SignedIn) -> Result<bool> {
        Ok(self.requires_passkeys(who.workspace())
            || guard(self, who.scope(), who.member.id).await?.is_some())
    }

    /// Passes if the member needs no passkey, or if this call brings its answer, which is then used up.
    /// Call it last before the change, so that nobody is asked for what would be refused anyway.
    pub(crate) async fn confirm(&self, who: &SignedIn, intent: Intent) -> Result<()> {
        let Intent {
            deed,
            words,
            subject,
            particulars,
        } = intent;
        let digest = self
            .secret
            .digest(&(&who.session.token_hash, deed, subject, particulars));
        if let Some(presented) = &who.presented {
            if presented.spent_on.get() == Some(&digest) {
                return Ok(());
            }
            let answer = || spend(self, who, &presented.proof, (deed, subject), &digest);
            if self.records.retrying(answer).await? {
                presented.spent_on.get_or_init(|| digest);
                return Ok(());
            }
        }
        let Some(keyring) = guard(self, who.scope(), who.member.id).await? else {
            if !self.requires_passkeys(who.workspace()) {
                return Ok(());
            }
            self.record_denial(who, "passkey-missing", deed.in_words())
                .await?;
            return Err(Error::PasskeyMissing);
        };
        if who.presented.is_some() {
            self.record_denial(who, "passkey-refused", deed.in_words())
                .await?;
        }
        let (options, asked) = ask(self, Some(&keyring))?;
        Err(Error::PasskeyRequired(Box::new(Challenge {
            deed,
            words,
            ticket: Ticket::seal(self, PURPOSE, (digest, asked)),
            options,
            takes_recovery_code: deed.takes_recovery_code(),
            follows_refusal: who.presented.is_some(),
        })))
    }
}

async fn spend(
    app: &App,
    who: &SignedIn,
    proof: &Proof,
    (deed, subject): (Deed, Option<Uuid>),
    digest: &str,
) -> Result<bool> {
    let ticket = Ticket::<(String, Asked)>::open(app, PURPOSE, &proof.ticket);
    let Some(ticket) = ticket.filter(|ticket| ticket.terms.0 == digest) else {
        return Ok(false);
    };
    let question = Question {
        scope: who.scope(),
        ticket: &ticket,
        deed,
        subject,
        takes_recovery_code: deed.takes_recovery_code(),
    };
    match accept(app, &question, &keyring_of(app, who).await?, proof).await? {
        Some((change, _)) => change.commit().await.map(|()| true),
        None => Ok(false),
    }
}
