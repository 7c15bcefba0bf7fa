//! The trip to an identity provider and back.

mod admission;
mod authenticator;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::admission::admit;
pub use self::authenticator::Enrolment;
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
    /// Set when the trip is to set up an authenticator app: the session that may.
    #[serde(default)]
    enrolling: Option<String>,
}

impl App {
    pub fn depart_to_provider(&self, provider: &dyn IdentityProvider, next: &str) -> Departure {
        depart(self, provider, next, None)
    }

    pub async fn arrive_from_provider(
        &self,
        provider: &dyn IdentityProvider,
        ticket: &str,
        state: &str,
        code: &str,
    ) -> Result<Arrival> {
        let (ticket, attempt) = returning(self, ticket, state)?;
        let identity = provider
            .redeem(code, &attempt)
            .await?
            .ok_or(Error::NotSignedIn)?;
        self.records
            .retrying(|| admit(self, &identity, &ticket.next))
            .await
    }
}

fn depart(
    app: &App,
    provider: &dyn IdentityProvider,
    next: &str,
    enrolling: Option<String>,
) -> Departure {
    let ticket = Ticket {
        seed: app.records.random_token(),
        next: next.to_owned(),
        ends_at: app.now() + TIME_TO_SIGN_IN,
        enrolling,
    };
    Departure {
        url: provider.authorize_url(&attempt(app, &ticket)),
        ticket: app.secret.seal_value(PURPOSE, &ticket),
    }
}

fn returning(app: &App, sealed: &str, state: &str) -> Result<(Ticket, SignInAttempt)> {
    let ticket = app.secret.open_value::<Ticket>(PURPOSE, sealed);
    let ticket = ticket
        .filter(|ticket| app.now() < ticket.ends_at)
        .ok_or(Error::NotSignedIn)?;
    let attempt = attempt(app, &ticket);
    if attempt.state != state {
        return Err(Error::NotSignedIn);
    }
    Ok((ticket, attempt))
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
        manages_account: ticket.enrolling.is_some(),
    }
}
