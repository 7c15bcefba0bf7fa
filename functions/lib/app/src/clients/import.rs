//! Adding and updating many clients from a file.

use std::collections::BTreeSet;

use sheaf_domain::{
    client::ClientDetails,
    client_list::{self, ClientList, Corrections, ImportEffect, MAX_CLIENTS, Place},
    invalid::{InField, Invalid},
};

use super::spreadsheet;
use crate::{
    App, Error, Result,
    auth::SignedIn,
    bulk::{Bulk, ImportRow, Rows},
};

/// What importing a file would do.
pub struct ImportPreview {
    pub list: ClientList,
    /// One for each of the list's clients.
    pub effects: Vec<ImportEffect>,
    /// Saving may name it, and then does nothing but what was shown.
    pub digest: String,
}

/// The member's word on single rows. Without it, a likely double is left out and the rest is done.
#[derive(Clone, Debug, Default)]
pub struct RowChoices {
    pub skip: BTreeSet<Place>,
    /// Likely doubles that are someone else.
    pub add: BTreeSet<Place>,
    /// Likely doubles that are the client whom they resemble.
    pub update: BTreeSet<Place>,
}

impl ImportPreview {
    pub fn rows(&self) -> impl Iterator<Item = (Place, &ClientDetails, &ImportEffect)> {
        self.list
            .clients
            .iter()
            .zip(&self.effects)
            .map(|((place, details), effect)| (*place, details, effect))
    }
}

impl App {
    /// Nothing is stored.
    pub async fn preview_import(
        &self,
        who: &SignedIn,
        file: &[u8],
        corrections: &Corrections,
    ) -> Result<ImportPreview> {
        let list = spreadsheet::tables(file)
            .and_then(|tables| ClientList::of(&tables, corrections))
            .in_field("file")?;
        if list.clients.len() > MAX_CLIENTS {
            let why = format!(
                "The list has more than {MAX_CLIENTS} rows. Split it, and import each part."
            );
            return Err(Invalid::field("file", why).into());
        }
        let rows: Vec<_> = list.clients.iter().map(|(_, details)| details).collect();
        let effects = client_list::effects(&rows, &self.all_clients(who).await?);
        let known: Vec<_> = effects.iter().map(ImportEffect::client).collect();
        Ok(ImportPreview {
            digest: self.secret.digest(&(&rows, known)),
            list,
            effects,
        })
    }

    pub async fn import_clients(
        &self,
        who: &SignedIn,
        preview: &ImportPreview,
        choices: &RowChoices,
        previewed: Option<&str>,
    ) -> Result<Bulk> {
        if previewed.is_some_and(|digest| digest != preview.digest) {
            return Err(Error::Stale);
        }
        let mut rows = Vec::new();
        for (place, details, effect) in preview
            .rows()
            .filter(|(place, ..)| !choices.skip.contains(place))
        {
            let updates = match effect {
                ImportEffect::New => None,
                ImportEffect::Changes(client) => Some(client.id),
                ImportEffect::LikelyDouble(client) if choices.update.contains(&place) => {
                    Some(client.id)
                }
                ImportEffect::LikelyDouble(_) if choices.add.contains(&place) => None,
                ImportEffect::LikelyDouble(_) | ImportEffect::Unchanged => continue,
            };
            rows.push(Some(ImportRow {
                details: details.clone(),
                updates,
            }));
        }
        let mut change = self.records.change();
        let bulk = change.begin_bulk(
            who.scope(),
            who.actor(),
            self.records.new_id(),
            &Rows::Clients(rows),
            None,
        );
        change.commit().await.map(|()| bulk)
    }
}
