//! Setting up an authenticator app at the identity provider, whose own pages offer that only where it is compulsory.

use serde::{Deserialize, Serialize};
use sheaf_domain::{event::Event, invalid::Invalid, passkey::Deed};

use super::{Departure, depart, returning};
use crate::{
    App, Error, Result,
    auth::{Intent, SignedIn},
    ports::{CodeCheck, IdentityProvider, NewAuthenticator},
};

const PURPOSE: &str = "authenticator";

/// What the member's page shows and holds. Sheaf stores none of it.
pub struct Enrolment {
    pub secret: String,
    /// Goes back with the app's first code.
    pub ticket: String,
}

#[derive(Serialize, Deserialize)]
struct Begun {
    session: String,
    app: NewAuthenticator,
}

impl App {
    pub async fn depart_to_enrol(
        &self,
        who: &SignedIn,
        provider: &dyn IdentityProvider,
    ) -> Result<Departure> {
        self.confirm(
            who,
            Intent::new(Deed::AddAuthenticator, "Set up an authenticator app", &()),
        )
        .await?;
        Ok(depart(self, provider, "/", Some(session_of(self, who))))
    }

    pub fn is_back_to_enrol(&self, ticket: &str, state: &str) -> bool {
        returning(self, ticket, state).is_ok_and(|(ticket, _)| ticket.enrolling.is_some())
    }

    pub async fn begin_enrolment(
        &self,
        who: &SignedIn,
        provider: &dyn IdentityProvider,
        ticket: &str,
        state: &str,
        code: &str,
    ) -> Result<Enrolment> {
        let session = session_of(self, who);
        let (ticket, attempt) = returning(self, ticket, state)?;
        if ticket.enrolling.as_ref() != Some(&session) {
            return Err(Error::NotFound);
        }
        let (identity, app) = provider
            .begin_authenticator(code, &attempt)
            .await?
            .ok_or(Error::NotFound)?;
        let user = who.session.session.user(&who.member);
        if user != identity.subject && user != identity.email.as_str() {
            return Err(Invalid::field(
                "email",
                "You signed in as someone else there, so nothing was set up.",
            )
            .into());
        }
        let secret = app.secret.clone();
        Ok(Enrolment {
            secret,
            ticket: self.secret.seal_value(PURPOSE, &Begun { session, app }),
        })
    }

    /// Gives the enrolment back if the code was wrong.
    pub async fn finish_enrolment(
        &self,
        who: &SignedIn,
        provider: &dyn IdentityProvider,
        ticket: &str,
        typed: &str,
    ) -> Result<Option<Enrolment>> {
        let begun = self.secret.open_value::<Begun>(PURPOSE, ticket);
        let Begun { app, .. } = begun
            .filter(|it| it.session == session_of(self, who))
            .ok_or(Error::NotFound)?;
        let digits: String = typed.chars().filter(char::is_ascii_digit).collect();
        let check = match digits.len() {
            6 => provider.confirm_authenticator(&app.grant, &digits).await?,
            _ => CodeCheck::Wrong,
        };
        match check {
            CodeCheck::Right => self
                .record(who.scope(), who.actor, None, Event::AuthenticatorAdded)
                .await
                .map(|()| None),
            CodeCheck::Wrong => Ok(Some(Enrolment {
                secret: app.secret,
                ticket: ticket.to_owned(),
            })),
            CodeCheck::TooLate => Err(Error::NotFound),
        }
    }
}

fn session_of(app: &App, who: &SignedIn) -> String {
    app.secret.digest(&who.session.token_hash)
}
