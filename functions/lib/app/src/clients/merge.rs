//! Making one client of two records.

use sheaf_domain::{client::Client, event::Event, ids::ClientId, invalid::Invalid};

use super::address::follow_at_once;
use crate::{
    App, Error, Result,
    auth::SignedIn,
    bulk::Recurrence,
    jobs::ClientMove,
    store::{Scope, Slot},
};

impl App {
    /// The record of `from` goes. Its requests and repeating sends pass to `into`, with any details that that one lacks.
    pub async fn merge_clients(
        &self,
        who: &SignedIn,
        from: ClientId,
        into: ClientId,
    ) -> Result<Client> {
        let scope = who.scope();
        let merging = self.records.retrying(|| async {
            let (going, staying) =
                futures::try_join!(self.client(who, from), self.client(who, into))?;
            if from == into {
                return Err(Invalid::field("into", "Choose another client.").into());
            }
            let (old, new) = futures::try_join!(
                self.address(scope, &going.recipient.email),
                self.address(scope, &staying.recipient.email)
            )?;
            let erasures = futures::try_join!(
                self.records.get(scope.erasure(from)),
                self.records.get(scope.erasure(into))
            )?;
            if erasures.0.value.is_some() || erasures.1.value.is_some() {
                return Err(Error::NotFound);
            }
            let mut left = old.record();
            let going = left.take(from).ok_or(Error::Conflict)?;
            let mut record = new.record();
            record.clients.retain(|client| client.id != from);
            let staying = record
                .clients
                .iter_mut()
                .find(|client| client.id == into)
                .ok_or(Error::Conflict)?;
            let mut merged = Client {
                id: into,
                created_at: staying.created_at,
                former_addresses: staying.former_addresses.clone(),
                ..going.clone().updated(&staying.details())
            };
            merged.succeed(&going);
            *staying = merged.clone();

            let mut change = self.records.change();
            change.rely_on(&erasures.0);
            change.rely_on(&erasures.1);
            change.save_move(scope, (&old, &left), (&new, &record));
            change.audit(
                scope,
                who.actor(),
                None,
                vec![Event::ClientsMerged {
                    client_id: into,
                    merged_id: from,
                }],
            );
            let moved = change.move_requests(scope, who.member().id, from, into);
            change.commit().await.map(|()| (merged, moved))
        });
        let (merged, moved) = merging.await?;
        follow_at_once(self, scope, Some(moved)).await;
        Ok(merged)
    }
}

pub(super) async fn follow_in_repeating_sends(
    app: &App,
    scope: Scope,
    moved: ClientMove,
) -> Result<()> {
    if moved.from == moved.to {
        return Ok(());
    }
    let recurrences: Vec<Recurrence> = app.records.all(scope.recurrences()).await?;
    for listed in recurrences
        .iter()
        .filter(|recurrence| recurrence.clients.contains(&moved.from))
    {
        app.records
            .retrying(|| async {
                let slot: Slot<Recurrence> = app.records.get(scope.recurrence(listed.id)).await?;
                let mut change = app.records.change();
                if let Some(mut recurrence) = slot.value.clone()
                    && recurrence.clients.remove(&moved.from)
                {
                    recurrence.clients.insert(moved.to);
                    change.write(&slot, &recurrence);
                }
                change.commit().await
            })
            .await?;
    }
    Ok(())
}
