//! Work too big for one commit: one decision, and then a job that can stop and resume at any row.

mod editing;
mod gathering;
mod mail;
mod recurring;
mod send;
pub(crate) mod tables;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    batch::Batch,
    client::ClientDetails,
    erasure::Erased,
    event::{Actor, Event},
    ids::{ApprovalId, BulkId, ClientId},
};

pub(crate) use self::gathering::Gathering;
pub use self::{
    mail::BulkMail,
    recurring::{Every, Recurrence, Repeating},
    send::{BulkForm, BulkPreview},
};
use crate::{
    App, Error, Result,
    jobs::Job,
    ports::PortError,
    requests::Dispatch,
    store::{Change, Scope, Slot},
};

const ROWS_A_TURN: usize = 25;

/// How far it has got. Its rows are kept apart, and only until they are done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bulk {
    pub id: BulkId,
    /// What its requests ask for. `None` for an import.
    pub heading: Option<String>,
    pub by: Actor,
    pub approval: Option<ApprovalId>,
    pub total: usize,
    pub done: usize,
    /// How many requests it has made, which an erased client's row does not. `None` where its mail is not followed.
    #[serde(default)]
    pub requests: Option<usize>,
    pub is_stopped: bool,
    pub began_at: Timestamp,
}

/// An erased client's row is blanked, so that the others keep their places.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rows {
    Requests {
        batch: Box<Batch>,
        erased: Vec<usize>,
    },
    Clients(Vec<Option<ImportRow>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ImportRow {
    #[serde(flatten)]
    pub details: ClientDetails,
    /// The client that it is. Without one, it is whoever has that name and address, or someone new.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updates: Option<ClientId>,
}

impl Bulk {
    pub fn is_running(&self) -> bool {
        !self.is_stopped && self.done < self.total
    }

    fn past_next_of(self, rows: &Rows) -> Self {
        let is_request =
            matches!(rows, Rows::Requests { erased, .. } if !erased.contains(&self.done));
        Self {
            done: self.done + 1,
            requests: self.requests.map(|made| made + usize::from(is_request)),
            ..self
        }
    }
}

impl Rows {
    pub fn requests(batch: Batch) -> Self {
        Self::Requests {
            batch: Box::new(batch),
            erased: Vec::new(),
        }
    }

    pub fn forget(&mut self, client: &Erased) {
        match self {
            Self::Requests { batch, erased } => erased.extend(batch.blank(client)),
            Self::Clients(rows) => rows
                .iter_mut()
                .for_each(|row| drop(row.take_if(|row| client.is(&row.details.recipient)))),
        }
    }
}

impl Change<'_> {
    pub(crate) fn begin_bulk(
        &mut self,
        scope: Scope,
        by: Actor,
        id: BulkId,
        rows: &Rows,
        approval: Option<ApprovalId>,
    ) -> Bulk {
        let (heading, total, event) = match rows {
            Rows::Requests { batch, .. } => {
                // This record outlives an erasure, so it must not hold words that an agent wrote for one client.
                let heading = if approval.is_none() || batch.has_common_heading() {
                    batch.heading()
                } else {
                    "Separate requests".to_owned()
                };
                (
                    Some(heading),
                    batch.rows.len(),
                    Event::BulkBegun {
                        bulk_id: id,
                        requests: batch.rows.len(),
                    },
                )
            }
            Rows::Clients(rows) => (
                None,
                rows.len(),
                Event::ImportBegun {
                    bulk_id: id,
                    clients: rows.len(),
                },
            ),
        };
        let requests = heading.is_some().then_some(0);
        let bulk = Bulk {
            id,
            heading,
            by,
            approval,
            total,
            done: 0,
            requests,
            is_stopped: false,
            began_at: self.now,
        };
        self.write(&Slot::vacant(scope.bulk(id)), &bulk);
        self.put(scope.bulk_rows(id), rows);
        self.enqueue(scope, Job::ContinueBulk { bulk: id }, self.now);
        self.audit(scope, by, None, vec![event]);
        bulk
    }
}

impl App {
    /// Does the next few rows, and says whether any are left.
    pub(crate) async fn continue_bulk(&self, scope: Scope, id: BulkId) -> Result<bool> {
        self.records.retrying(|| take_turn(self, scope, id)).await
    }

    /// Blanks a client's row wherever it is still to be done.
    pub(crate) async fn forget_in_bulks(&self, scope: Scope, client: &Erased) -> Result<()> {
        for row in self.records.all_items(scope.all_bulk_rows()).await? {
            let id: BulkId = row.key.sort.parse().map_err(PortError::other)?;
            self.records
                .retrying(|| async {
                    let (progress, slot) = load_bulk(self, scope, id).await?;
                    let Some(mut rows) = slot.value.clone() else {
                        return Ok(());
                    };
                    rows.forget(client);
                    let mut change = self.records.change();
                    change.write(&slot, &rows);
                    change.write(&progress, progress.found()?);
                    change.commit().await
                })
                .await?;
        }
        Ok(())
    }
}

/// The small record's revision guards the rows too: it is read first, and whoever changes them rewrites it.
/// A condition on the rows themselves would cost, on DynamoDB, as much as writing them all.
async fn load_bulk(app: &App, scope: Scope, id: BulkId) -> Result<(Slot<Bulk>, Slot<Rows>)> {
    Ok((
        app.records.get(scope.bulk(id)).await?,
        app.records.get(scope.bulk_rows(id)).await?,
    ))
}

/// Each row commits together with the count, so none is skipped or done twice.
async fn take_turn(app: &App, scope: Scope, id: BulkId) -> Result<bool> {
    let (mut progress, slot) = load_bulk(app, scope, id).await?;
    let Some(rows) = &slot.value else {
        return Ok(false);
    };
    // An import sends nothing, so it need not be paced.
    let turn = if matches!(rows, Rows::Clients(_)) {
        ROWS_A_TURN * 8
    } else {
        ROWS_A_TURN
    };
    for _ in 0..turn {
        let bulk = progress.found()?.clone();
        if !bulk.is_running() {
            let mut change = app.records.change();
            change.delete(slot.key.clone());
            return change.commit().await.map(|()| false);
        }
        let mut change = next_row(app, scope, &bulk, rows).await?;
        progress = change.relocate(&progress, scope.bulk(id), bulk.past_next_of(rows));
        change.commit().await?;
    }
    Ok(true)
}

async fn next_row<'a>(app: &'a App, scope: Scope, bulk: &Bulk, rows: &Rows) -> Result<Change<'a>> {
    Ok(match rows {
        Rows::Requests { batch, erased } if !erased.contains(&bulk.done) => {
            let row = &batch.rows[bulk.done];
            let spec = batch.spec(row);
            let addresses = app.addresses_in(scope, &spec).await?;
            let mut change = app.records.change();
            change.send_in(
                scope,
                Some(bulk.id),
                Dispatch {
                    id: row.request,
                    spec,
                    addresses: &addresses,
                    actor: bulk.by,
                    approval: bulk.approval,
                    firms_language: None,
                },
            );
            change
        }
        Rows::Clients(clients) if let Some(row) = &clients[bulk.done] => {
            import_row(app, scope, bulk.by, row).await?
        }
        _ => app.records.change(),
    })
}

async fn import_row<'a>(
    app: &'a App,
    scope: Scope,
    by: Actor,
    row: &ImportRow,
) -> Result<Change<'a>> {
    let to = app.address(scope, &row.details.recipient.email).await?;
    let (Some(id), Actor::Member(by)) = (row.updates, by) else {
        let mut change = app.records.change();
        change.upsert_client(scope, &to, &row.details);
        return Ok(change);
    };
    // One who has been erased or merged since the preview is not brought back.
    let Some(listed) = app.records.get(scope.client(id)).await?.value else {
        return Ok(app.records.change());
    };
    let from = app.address(scope, &listed.recipient.email).await?;
    let client = from
        .record()
        .take(id)
        .ok_or(Error::Conflict)?
        .updated(&row.details);
    let mut change = app.records.change();
    match change.replace_client(scope, by, &from, (&to, to.record()), client) {
        // Someone has taken that name at that address since, and the two are left for a member to merge.
        Ok(_) | Err(Error::Invalid(_)) => Ok(change),
        Err(error) => Err(error),
    }
}
