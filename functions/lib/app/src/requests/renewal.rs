//! Asking again, a year on: one new request for each past one, after one preview of them all.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;
use sheaf_domain::{
    date,
    ids::RequestId,
    invalid::InField,
    letter::Letter,
    request::{Renewal, Status, Summary},
    spec::{RequestForm, RequestSpec},
};

use super::{Dispatch, Resolved};
use crate::{App, Error, Result, auth::SignedIn, error::IfFound, store::Slot};

pub struct Renewing {
    pub past: Summary,
    pub next: NextRequest,
}

pub enum NextRequest {
    Ready(Box<Ready>),
    /// By this or an earlier press of the button.
    Sent(RequestId),
    /// Why it cannot be asked again.
    Impossible(String),
}

pub struct Ready {
    pub spec: RequestSpec,
    pub letters: Vec<Letter>,
    pub left_out: Vec<String>,
    /// Sending takes this back, and so sends nothing but what was shown.
    pub digest: String,
    /// It is not what the digest that was given is of.
    pub has_changed: bool,
}

impl App {
    /// Sends each request whose digest is in `previewed`, and gives a preview of the others.
    pub async fn ask_again_next_year(
        &self,
        who: &SignedIn,
        ids: &BTreeSet<RequestId>,
        deadline: &str,
        previewed: &BTreeMap<RequestId, String>,
    ) -> Result<Vec<Renewing>> {
        date::deadline(deadline, self.today(who)).in_field("deadline")?;
        let one = async |past: Summary| {
            let attempt = || renew(self, who, past.id, deadline, previewed.get(&past.id));
            let next = match self.records.retrying(attempt).await {
                Err(why @ (Error::Invalid(_) | Error::Violation(_))) => {
                    NextRequest::Impossible(why.to_string())
                }
                next => next?,
            };
            Ok::<_, Error>(Renewing { past, next })
        };
        let mut all = Vec::new();
        // A few at a time, since they share the workspace's counts and often an address.
        for some in self.selected(who, ids).await?.chunks(5) {
            all.extend(try_join_all(some.iter().cloned().map(&one)).await?);
        }
        Ok(all)
    }
}

async fn renew(
    app: &App,
    who: &SignedIn,
    past: RequestId,
    deadline: &str,
    previewed: Option<&String>,
) -> Result<NextRequest> {
    let scope = who.scope();
    let successor: Slot<RequestId> = app.records.get(scope.successor(past)).await?;
    if let Some(id) = successor.value
        && let Some(next) = app.records.fetch(scope.summary(id)).await.if_found()?
        && next.status != Status::Cancelled
    {
        return Ok(NextRequest::Sent(id));
    }
    let firms_language = who.workspace().settings.language;
    let request = app.read_request(scope, past).await?;
    let Some(Renewal { form, left_out }) = request.renewal(app.today(who), firms_language) else {
        return Ok(NextRequest::Impossible(
            "Nothing came for it, so there is no list to go by.".to_owned(),
        ));
    };
    let form = RequestForm {
        deadline: deadline.to_owned(),
        ..form
    };
    let Resolved {
        spec, addresses, ..
    } = app.resolve(who.workspace(), who.member(), &form).await?;
    let digest = app.secret.digest(&spec);
    if previewed != Some(&digest) {
        return Ok(NextRequest::Ready(Box::new(Ready {
            letters: Letter::invitations(&spec),
            has_changed: previewed.is_some(),
            spec,
            left_out,
            digest,
        })));
    }
    let id = app.records.new_id();
    let mut change = app.records.change();
    change.write(&successor, &id);
    let dispatch = Dispatch {
        id,
        spec,
        addresses: &addresses,
        actor: who.actor(),
        approval: None,
        firms_language: Some(firms_language),
    };
    change.send(scope, dispatch);
    change.commit().await.map(|()| NextRequest::Sent(id))
}
