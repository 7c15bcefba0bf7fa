//! Correcting a client's address. Their record moves, and each of their requests follows it.

use futures::TryStreamExt;
use sheaf_domain::{
    client::{Client, Recipient},
    email::Address,
    event::Actor,
    ids::{PersonNo, RequestId},
    invalid::{InField, Invalid},
    request::{Request, Status},
    violation::Violation,
};

use super::merge::follow_in_repeating_sends;
use crate::{
    App, Error, Result, auth::SignedIn, jobs::ClientMove, requests::Viewed, store::Scope,
    stored::AddressRecord,
};

/// What a corrected address is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressScope {
    Client,
    /// The request was meant for someone else, and the client that it went to stays as they are.
    OnlyThisRequest,
}

impl App {
    pub async fn correct_address(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        whose: Option<PersonNo>,
        email: &str,
        reach: AddressScope,
    ) -> Result<Request> {
        let viewed = request.into();
        let email: Address = email.parse().in_field("email")?;
        let (request, moved) = self
            .records
            .retrying(|| correct_once(self, who, &viewed, whose, &email, reach))
            .await?;
        follow_at_once(self, who.scope(), moved).await;
        Ok(request)
    }

    pub(crate) async fn follow_client(&self, scope: Scope, moved: ClientMove) -> Result<()> {
        let mut requests = self.records.stream(scope.client_requests(moved.from));
        while let Some(id) = requests.try_next().await? {
            match self
                .records
                .retrying(|| follow_once(self, scope, id, moved))
                .await
            {
                // The request or the client has been erased since.
                Ok(()) | Err(Error::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        follow_in_repeating_sends(self, scope, moved).await
    }
}

async fn correct_once(
    app: &App,
    who: &SignedIn,
    viewed: &Viewed,
    whose: Option<PersonNo>,
    email: &Address,
    reach: AddressScope,
) -> Result<(Request, Option<ClientMove>)> {
    let scope = who.scope();
    let loaded = app.load(scope, viewed.id).await?;
    let mut request = loaded.request.clone();
    if request.status() == Status::Cancelled {
        return Err(Violation::Cancelled.into());
    }
    let person = loaded.request.people.one(whose)?;
    if reach == AddressScope::OnlyThisRequest && request.holds_anything_of(person.no) {
        return Err(Violation::LinkWasUsed.into());
    }
    let client: Client = app.records.fetch(scope.client(person.client)).await?;
    let (old_slot, new_slot, requests) = futures::try_join!(
        app.address(scope, &client.recipient.email),
        app.address(scope, email),
        app.records
            .page(scope.client_requests(client.id).page(None, 2)?),
    )?;
    let mut old_address = old_slot.record();
    let mut new_address = AddressRecord {
        written_to: true,
        ..new_slot.record()
    };
    new_address.vouch_for()?;

    // A client with no other request was made by the same mistake, and so moves with it.
    let client_moves = reach == AddressScope::Client || requests.items.len() <= 1;
    let mut change = app.records.change();
    let new_client = if old_slot.key == new_slot.key {
        client.id
    } else if client_moves {
        let moving = old_address.take(client.id).ok_or(Error::Conflict)?;
        new_address.adopt(&moving, email)
    } else {
        let recipient = Recipient {
            email: email.clone(),
            name: person.recipient.name.clone(),
        };
        change.enrol(&mut new_address, &recipient)
    };
    // Their link would go to someone who must not see what is behind it.
    if new_client != person.client && request.as_people(new_client).next().is_some() {
        return Err(Invalid::field(
            "email",
            "That is the address of another person on this request.",
        )
        .into());
    }
    change.save_move(scope, (&old_slot, &old_address), (&new_slot, &new_address));
    viewed.decide(&mut request, change.now, |request, now| {
        request.correct_address(
            person.no,
            new_client,
            email.clone(),
            app.records.random_number(),
            now,
        );
        Ok(())
    })?;
    change.save(scope, who.actor(), Some(&loaded), &mut request);
    let moved =
        client_moves.then(|| change.move_requests(scope, who.member().id, client.id, new_client));
    change.commit().await?;
    Ok((request, moved))
}

/// So that the next page already shows it. The job finishes whatever this does not.
pub(super) async fn follow_at_once(app: &App, scope: Scope, moved: Option<ClientMove>) {
    if let Some(moved) = moved
        && let Err(error) = app.follow_client(scope, moved).await
    {
        tracing::warn!(%error, "a corrected address is left to its job");
    }
}

/// Moves one request to the client's record as it is now, which may have been corrected again.
async fn follow_once(app: &App, scope: Scope, id: RequestId, moved: ClientMove) -> Result<()> {
    let loaded = app.load(scope, id).await?;
    let email = app
        .records
        .fetch(scope.client(moved.to))
        .await?
        .recipient
        .email;
    let address = app.address(scope, &email).await?;
    let record = AddressRecord {
        written_to: true,
        ..address.record()
    };
    if !record.clients.iter().any(|client| client.id == moved.to) {
        return Err(Error::Conflict);
    }
    let mut request = loaded.request.clone();
    let mut change = app.records.change();
    for person in loaded.request.as_people(moved.from) {
        let has_bounced_since = person.recipient.email == email && record.suppressed.is_some();
        if !has_bounced_since || moved.from != moved.to {
            request.correct_address(
                person.no,
                moved.to,
                email.clone(),
                app.records.random_number(),
                change.now,
            );
        }
    }
    if request != loaded.request {
        change.save_address(scope, &address, &record);
        change.save(scope, Actor::Member(moved.by), Some(&loaded), &mut request);
    }
    change.commit().await
}
