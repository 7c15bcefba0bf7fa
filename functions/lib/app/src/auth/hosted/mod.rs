//! The trip to an identity provider and back.

mod admission;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::admission::admit;
use super::session::SessionToken;
use crate::{
    App, Error, Result,
    ports::{IdentityProvider, SignInAttempt},
};

const PURPOSE: &str = "sign-in";
const TIME_TO_SIGN_IN: SignedDuration = SignedDuration::from_mins(30);

pub struct Departure {
    pub url: String,
    /// For a cookie, which ties the return to the browser that left.
    pub ticket: String,
}

pub struct Arrival {
    pub session: SessionToken,
    pub next: String,
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    seed: String,
    next: String,
    ends_at: Timestamp,
}

impl App {
    pub fn depart_to_provider(&self, provider: &dyn IdentityProvider, next: &str) -> Departure {
        let ticket = Ticket {
            seed: self.records.random_token(),
            next: next.to_owned(),
            ends_at: self.now() + TIME_TO_SIGN_IN,
        };
        let sealed = self.secret.seal_value(PURPOSE, &ticket);
        Departure {
            url: provider.authorize_url(&attempt(self, &ticket)),
            ticket: sealed,
        }
    }

    pub async fn arrive_from_provider(
        &self,
        provider: &dyn IdentityProvider,
        ticket: &str,
        state: &str,
        code: &str,
    ) -> Result<Arrival> {
        let ticket = self.secret.open_value::<Ticket>(PURPOSE, ticket);
        let ticket = ticket
            .filter(|ticket| self.now() < ticket.ends_at)
            .ok_or(Error::NotSignedIn)?;
        let attempt = attempt(self, &ticket);
        if attempt.state != state {
            return Err(Error::NotSignedIn);
        }
        let identity = provider
            .redeem(code, &attempt)
            .await?
            .ok_or(Error::NotSignedIn)?;
        self.records
            .retrying(|| admit(self, &identity, &ticket.next))
            .await
    }
}

/// Derived with the secret, so that the cookie alone does not give the verifier.
fn attempt(app: &App, ticket: &Ticket) -> SignInAttempt {
    let [state, nonce, verifier] =
        ["state", "nonce", "verifier"].map(|part| app.secret.keyed_hash(part, &ticket.seed));
    let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
    SignInAttempt {
        redirect_uri: app.url.to("/sign-in/return"),
        state,
        nonce,
        verifier,
        challenge,
    }
}
