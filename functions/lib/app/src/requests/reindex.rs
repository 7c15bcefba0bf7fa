//! Writing the rows that find a client or a request, after the record itself.

use std::collections::BTreeSet;

use sheaf_domain::{
    client::Client,
    ids::ClientId,
    request::{Category, Summary},
};

use crate::{
    App, Result,
    error::IfFound,
    jobs::{Job, Reindex, Worker},
    store::{Scope, Slot, upkeep},
};

const A_TURN: usize = 500;

impl Worker {
    pub(crate) async fn index_clients(
        &self,
        scope: Scope,
        clients: &BTreeSet<ClientId>,
    ) -> Result<()> {
        for &id in clients {
            let indexing = self
                .app
                .records
                .retrying(|| index_client(&self.app, scope, id));
            indexing.await.if_found()?;
        }
        Ok(())
    }

    /// 0.1.0 did not index "Brien" for "O'Brien". This plans those words for each workspace, once.
    pub async fn upgrade_search(&self) -> Result<()> {
        let reindex = |_| async { Ok(vec![Job::Reindex(Reindex::Clients(None))]) };
        self.plan_upgrade(upkeep("search"), reindex).await
    }

    pub(crate) async fn reindex(&self, scope: Scope, from: &Reindex) -> Result<()> {
        let app = &self.app;
        let next = match from {
            Reindex::Clients(cursor) => {
                let page = app
                    .records
                    .page(scope.clients_by_name().page(cursor.as_deref(), A_TURN)?)
                    .await?;
                for client in page
                    .items
                    .iter()
                    .filter(|client| client.terms().has_parts())
                {
                    app.records
                        .retrying(|| index_client(app, scope, client.id))
                        .await
                        .if_found()?;
                }
                Some(page.next_cursor.map_or(Reindex::Requests(None), |cursor| {
                    Reindex::Clients(Some(cursor))
                }))
            }
            Reindex::Requests(cursor) => {
                let all = scope.category(Category::All, jiff::civil::Date::MIN);
                let page = app
                    .records
                    .page(all.page(cursor.as_deref(), A_TURN)?)
                    .await?;
                for request in page
                    .items
                    .iter()
                    .filter(|request| request.terms().has_parts())
                {
                    app.records
                        .retrying(|| index_request(app, scope, request))
                        .await
                        .if_found()?;
                }
                page.next_cursor
                    .map(|cursor| Reindex::Requests(Some(cursor)))
            }
        };
        let mut change = app.records.change();
        if let Some(next) = next {
            change.enqueue(scope, Job::Reindex(next), change.now);
        }
        change.commit().await
    }
}

// Each commit depends on the row that it copies, so that none puts back the words of someone just erased.

async fn index_client(app: &App, scope: Scope, id: ClientId) -> Result<()> {
    let slot: Slot<Client> = app.records.get(scope.client(id)).await?;
    let client = slot.found()?;
    let mut change = app.records.change();
    change.rely_on(&slot);
    change.put(scope.client_by_name(client), client);
    for word in client.terms().indexed() {
        change.put(scope.client_search_entry(word, client.id), client);
    }
    change.commit().await
}

async fn index_request(app: &App, scope: Scope, listed: &Summary) -> Result<()> {
    let slot: Slot<Summary> = app.records.get(scope.summary(listed.id)).await?;
    let mut change = app.records.change();
    change.rely_on(&slot);
    for word in slot.found()?.terms().indexed() {
        change.put(scope.search_entry(word, listed.id), &listed.id);
    }
    change.commit().await
}
