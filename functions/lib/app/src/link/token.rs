//! The token in a client's link. It is derived whenever a mail goes, so no record holds it.

use sheaf_domain::{
    ids::RequestId,
    request::{LinkNonce, Request},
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
}

impl App {
    pub fn link(&self, token: &str) -> Result<LinkToken> {
        let read = |payload: Vec<u8>| {
            let (workspace, rest) = payload.split_first_chunk()?;
            let (request, nonce) = rest.split_first_chunk()?;
            Some(LinkToken {
                scope: Scope(Uuid::from_bytes(*workspace).into()),
                request: Uuid::from_bytes(*request).into(),
                nonce: LinkNonce::from_be_bytes(nonce.try_into().ok()?),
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
            .take(link.request, self.now())
            .map(|()| link)
    }

    pub(crate) fn link_to(&self, scope: Scope, request: &Request) -> String {
        let payload = [
            &scope.0.0.as_bytes()[..],
            request.id.0.as_bytes(),
            &request.link.nonce.to_be_bytes(),
        ]
        .concat();
        self.url
            .to(format_args!("/u/{}", self.secret.seal(PURPOSE, &payload)))
    }
}
