//! The token in a client's link. It is derived whenever a mail goes, so no record holds it.

use jiff::Timestamp;
use sheaf_domain::{
    event::Actor,
    ids::{PersonNo, RequestId},
    request::{LinkNonce, Person, Request},
    violation::Violation,
};
use uuid::Uuid;

use crate::{App, Error, Result, secret::FRAGILE_ENDINGS, store::Scope};

const PURPOSE: &str = "link";

/// A link that Sheaf issued. Whether it is still live is checked against the request at each use.
#[derive(Clone)]
pub struct LinkToken {
    pub(super) scope: Scope,
    pub(super) request: RequestId,
    pub(super) nonce: LinkNonce,
    pub(super) person: PersonNo,
}

impl LinkToken {
    pub(super) fn admit<'a>(&self, request: &'a Request, now: Timestamp) -> Result<&'a Person> {
        match request.admit(self.person, self.nonce, now) {
            // They have been erased, and for them so has the request.
            Err(Violation::NoSuchPart) => Err(Error::NotFound),
            admitted => Ok(admitted?),
        }
    }

    pub(super) fn actor(&self) -> Actor {
        Actor::holding_link_of(self.person)
    }
}

impl App {
    pub fn link(&self, token: &str) -> Result<LinkToken> {
        let read = |payload: Vec<u8>| {
            let (workspace, rest) = payload.split_first_chunk()?;
            let (request, rest) = rest.split_first_chunk()?;
            let (nonce, person) = rest.split_first_chunk()?;
            Some(LinkToken {
                scope: Scope(Uuid::from_bytes(*workspace).into()),
                request: Uuid::from_bytes(*request).into(),
                nonce: LinkNonce::from_be_bytes(*nonce),
                person: person.first().copied().map(PersonNo).unwrap_or_default(),
            })
        };
        let open = |token: &str| self.secret.open(PURPOSE, token).and_then(read);
        // Release 0.1.0 mailed links with such endings, which may arrive without them.
        let mended = || {
            FRAGILE_ENDINGS
                .iter()
                .find_map(|ending| open(&format!("{token}{ending}")))
        };
        let link = open(token).or_else(mended).ok_or(Error::NotFound)?;
        self.link_rates
            .take((link.request, link.person), self.now())
            .map(|()| link)
    }

    pub(crate) fn link_to(&self, scope: Scope, request: RequestId, person: &Person) -> String {
        // The recipient's has no number, and so is the link that 0.1.0 mailed.
        let number = Some(person.no).filter(|no| !no.is_first()).map(|no| no.0);
        let payload = [
            &scope.0.0.as_bytes()[..],
            request.0.as_bytes(),
            &person.link.nonce.to_be_bytes(),
            number.as_slice(),
        ]
        .concat();
        self.url
            .to(format_args!("/u/{}", self.secret.seal(PURPOSE, &payload)))
    }
}
