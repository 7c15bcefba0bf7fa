//! The firm's list of clients.

mod address;
mod import;
mod merge;
mod spreadsheet;

use futures::future::try_join_all;
use sheaf_domain::{
    client::{Client, ClientDetails, ClientForm},
    client_list::{self, ImportEffect},
    event::Event,
    ids::{ClientId, RequestId},
    request::Summary,
    search::SearchQuery,
};

use self::address::follow_at_once;
pub use self::{
    address::AddressScope,
    import::{ImportPreview, RowChoices},
};
use crate::{
    App, Count, Error, Page, Result,
    audit::Edited,
    auth::{Reader, SignedIn},
    store::decode,
};

const PAGE: usize = 100;
/// A search that has read this many batches stops, and answers with a cursor.
const MAX_SEARCH_BATCHES: usize = 40;

impl App {
    /// In order of name, or of the matching word.
    pub async fn clients(
        &self,
        reader: &Reader,
        search: &str,
        cursor: Option<&str>,
    ) -> Result<Page<Client>> {
        let Some(query) = SearchQuery::parse(search) else {
            return self
                .records
                .page(reader.scope().clients_by_name().page(cursor, PAGE)?)
                .await;
        };
        let mut range = reader
            .scope()
            .client_search(query.lead())
            .page(cursor, PAGE * 5)?;
        let mut found = Vec::new();
        for _ in 0..MAX_SEARCH_BATCHES {
            let rows = self.records.items(range.clone()).await?;
            for row in &rows.items {
                let client: Client = decode(row)?;
                if query.lists(
                    row.key.sort.split('#').next().unwrap_or_default(),
                    &client.terms(),
                ) {
                    found.push(client);
                }
            }
            range = range.after(rows.resume_after);
            if range.after.is_none() || found.len() >= PAGE {
                break;
            }
        }
        Ok(Page::new(found, range.after.as_deref()))
    }

    pub async fn count_clients(&self, reader: &Reader, limit: usize) -> Result<Count> {
        self.records
            .count_rows(reader.scope().clients_by_name(), limit)
            .await
    }

    pub async fn client(&self, reader: &Reader, id: ClientId) -> Result<Client> {
        self.records.fetch(reader.scope().client(id)).await
    }

    /// A client's requests, newest first.
    pub async fn client_history(
        &self,
        reader: &Reader,
        id: ClientId,
        cursor: Option<&str>,
    ) -> Result<Page<Summary>> {
        let page = self
            .records
            .page(reader.scope().client_requests(id).page(cursor, PAGE)?)
            .await?;
        Ok(Page {
            items: self.summaries(reader, page.items).await?,
            next_cursor: page.next_cursor,
        })
    }

    /// Of those requests that exist.
    pub async fn summaries(
        &self,
        reader: &Reader,
        ids: impl IntoIterator<Item = RequestId>,
    ) -> Result<Vec<Summary>> {
        let rows = try_join_all(
            ids.into_iter()
                .map(|id| self.records.get(reader.scope().summary(id))),
        )
        .await?;
        Ok(rows.into_iter().filter_map(|row| row.value).collect())
    }

    /// Whether the firm has them already, as an import would judge it. Gives the client that they are, or may be.
    pub async fn look_for_client(&self, who: &SignedIn, form: &ClientForm) -> Result<ImportEffect> {
        let details = form.parse()?;
        Ok(client_list::effects(&[&details], &self.all_clients(who).await?).remove(0))
    }

    /// Adds a client, or updates the one who has that name and address.
    pub async fn add_client(&self, who: &SignedIn, form: &ClientForm) -> Result<Client> {
        let details = form.parse()?;
        let id = self.records.retrying(|| async {
            let address = self.address(who.scope(), &details.recipient.email).await?;
            if let Some(known) = address.record().client(&details.recipient)
                && known.updated(&details) == *known
            {
                return Ok(known.id);
            }
            let mut change = self.records.change();
            let id = change.upsert_client(who.scope(), &address, &details);
            change.audit(
                who.scope(),
                who.actor(),
                None,
                vec![Event::ClientSaved { client_id: id }],
            );
            change.commit().await.map(|()| id)
        });
        self.client(who, id.await?).await
    }

    /// A new address reaches all of their requests, and the rest those from now on. With no address given, it stays.
    pub async fn edit_client(
        &self,
        who: &SignedIn,
        id: ClientId,
        form: &ClientForm,
        seen: Option<&str>,
    ) -> Result<Client> {
        let scope = who.scope();
        let email = self.client(who, id).await?.recipient.email;
        let typed = if form.email.trim().is_empty() {
            email.to_string()
        } else {
            form.email.clone()
        };
        let ClientDetails {
            recipient,
            language,
            zone,
            reference,
        } = ClientForm {
            email: typed,
            ..form.clone()
        }
        .parse()?;
        let saving = self.records.retrying(|| async {
            let (from, to) = futures::try_join!(
                self.address(scope, &email),
                self.address(scope, &recipient.email)
            )?;
            let old = from.record().take(id).ok_or(Error::NotFound)?;
            let reference = if form.reference.is_some() {
                reference.clone()
            } else {
                old.reference.clone()
            };
            let client = Client {
                recipient: recipient.clone(),
                language,
                zone: zone.clone(),
                reference,
                ..old.clone()
            };
            // The same save, sent twice, overwrites nothing.
            if client == old {
                return Ok((client, None));
            }
            self.ensure_seen(who, Edited::Client(id), Some(&old), seen)
                .await?;
            let mut record = to.record();
            if from.key != to.key {
                record.vouch_for()?;
            }
            let mut change = self.records.change();
            let moved = change.replace_client(
                scope,
                who.member().id,
                &from,
                (&to, record),
                client.clone(),
            )?;
            change.commit().await.map(|()| (client, moved))
        });
        let (client, moved) = saving.await?;
        follow_at_once(self, scope, moved).await;
        Ok(client)
    }
}
