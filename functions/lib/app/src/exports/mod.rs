//! Taking data out. Where a response must be small and quick, the whole workspace is ordered, built and collected.

mod archive;
mod contents;
mod list;
mod manifest;
mod pack;
mod pdfs;
pub(crate) mod tables;
mod trail;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use sheaf_domain::{event::Event, passkey::Deed};
use uuid::Uuid;

pub use self::archive::{Archive, ArchiveDelivery};
pub use self::pack::{ListedFile, PackListing};
pub(crate) use self::pdfs::Reach;
use self::{
    archive::{POLL, POLLS},
    contents::everything,
};
use crate::{
    App, Result,
    auth::{Intent, SignedIn},
    files::{LINK_LIFE, objects},
    jobs::Job,
    ports::{ObjectKey, ServeAs},
    store::{Scope, Slot},
};

const TO_BUILD: SignedDuration = SignedDuration::from_hours(1);
/// A caller who is waiting asks every few seconds. One who comes later than this wants a newer export.
const TO_COLLECT: SignedDuration = SignedDuration::from_mins(2);

/// The export that a member is waiting for. It is handed over once, so that asking again gives a new one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ExportOrder {
    key: ObjectKey,
    is_built: bool,
}

impl App {
    pub async fn export(&self, who: &SignedIn) -> Result<Archive> {
        self.require_owner(who, "export the workspace").await?;
        let serve_as = ServeAs::attachment("Sheaf export.zip", "application/zip");
        if self.archives == ArchiveDelivery::Streamed {
            self.confirm(who, handing_over()).await?;
            self.record(who.scope(), who.actor(), None, Event::Exported)
                .await?;
            return Ok(Archive::Stream {
                serve_as,
                body: everything(self, who.scope()),
            });
        }
        for _ in 0..POLLS {
            if let Some(key) = self
                .records
                .retrying(|| order_or_collect(self, who))
                .await?
            {
                return Ok(Archive::At(
                    self.files
                        .download_url(&key, None, &serve_as, LINK_LIFE)
                        .await?,
                ));
            }
            self.records.clock.sleep(POLL).await;
        }
        Ok(Archive::Building)
    }

    pub(crate) async fn build_export(&self, scope: Scope, key: &ObjectKey) -> Result<()> {
        if order_for(self, scope, key).await?.is_some() {
            self.build(scope, key, everything(self, scope)).await?;
        }
        self.records
            .retrying(|| async {
                // An erasure has called it off, and it may hold what was erased.
                let Some(order) = order_for(self, scope, key).await? else {
                    return Ok(self.files.erase(key).await?);
                };
                let mut change = self.records.change();
                let built = ExportOrder {
                    key: key.clone(),
                    is_built: true,
                };
                change.write_until(&order, &built, change.now + TO_COLLECT);
                change.commit().await
            })
            .await
    }

    /// For an erasure. Whoever is waiting for one gets a new one.
    pub(crate) async fn destroy_exports(&self, scope: Scope) -> Result<()> {
        self.records
            .delete_all(&self.records.all_items(scope.export_orders()).await?)
            .await?;
        Ok(self.files.erase(&objects::exports(scope.0)).await?)
    }
}

fn handing_over() -> Intent {
    Intent::new(Deed::Export, "Export the whole workspace", &())
}

async fn order_or_collect(app: &App, who: &SignedIn) -> Result<Option<ObjectKey>> {
    let scope = who.scope();
    let slot: Slot<ExportOrder> = app.records.get(scope.export_order(who.member().id)).await?;
    match &slot.value {
        None => {
            let mut change = app.records.change();
            let key = objects::export(scope.0, app.records.new_id::<Uuid>());
            let order = ExportOrder {
                key: key.clone(),
                is_built: false,
            };
            change.write_until(&slot, &order, change.now + TO_BUILD);
            change.enqueue(scope, Job::BuildExport { key }, change.now);
            change.commit().await.map(|()| None)
        }
        Some(ExportOrder {
            is_built: false, ..
        }) => Ok(None),
        Some(ExportOrder {
            key,
            is_built: true,
        }) => {
            // Building gives nobody anything, and a yes given then would be good for whoever collected first.
            app.confirm(who, handing_over()).await?;
            let mut change = app.records.change();
            change.remove(&slot);
            change.audit(scope, who.actor(), None, vec![Event::Exported]);
            change.commit().await.map(|()| Some(key.clone()))
        }
    }
}

async fn order_for(app: &App, scope: Scope, key: &ObjectKey) -> Result<Option<Slot<ExportOrder>>> {
    for slot in app.records.all_slots(scope.export_orders()).await? {
        if slot.found()?.key == *key {
            return Ok(Some(slot));
        }
    }
    Ok(None)
}
