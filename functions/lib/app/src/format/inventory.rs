//! What a store's records expect to find in file storage, for checking a copy of both.

use std::collections::{BTreeMap, HashSet};

use sheaf_domain::{
    attachment::Attachment,
    ids::{RequestId, WorkspaceId},
    request::{Content, File},
};

use super::reopen;
use crate::{
    files::{ARCHIVES, ATTACHMENTS, FileAddress, ORDERS, OUTCOMES, PRODUCTS, objects},
    ports::{ObjectKey, PortError, StoreItem},
    store::decode,
    stored::tables::requests::{FILES, HEADS},
};

#[derive(Default)]
pub struct Inventory {
    pub records: usize,
    requests: HashSet<RequestId>,
    files: BTreeMap<ObjectKey, Content>,
}

impl Inventory {
    /// Fails on a record that does not open.
    pub fn add(&mut self, item: &StoreItem) -> Result<(), PortError> {
        reopen(item)?;
        self.records += 1;
        let partition: Vec<_> = item.key.partition.split('#').collect();
        match partition[..] {
            ["w", _, "request", request] if HEADS.holds(&item.key) => {
                self.requests
                    .insert(request.parse().map_err(PortError::other)?);
            }
            ["w", workspace, "request", request] if FILES.holds(&item.key) => {
                let file: File = decode(item)?;
                let address = FileAddress {
                    workspace: workspace.parse().map_err(PortError::other)?,
                    request: request.parse().map_err(PortError::other)?,
                    file: file.id,
                };
                self.files.insert(address.original(), file.content);
            }
            ["w", workspace, "attachments"] => {
                let workspace: WorkspaceId = workspace.parse().map_err(PortError::other)?;
                let attachment: Attachment = decode(item)?;
                self.files.insert(
                    objects::attachment(workspace, attachment.id),
                    attachment.content,
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The objects that cannot be made again. The rows of a request that is being erased do not count.
    pub fn originals(&self) -> impl Iterator<Item = (&ObjectKey, &Content)> {
        self.files.iter().filter(|(key, _)| self.has_use_for(key))
    }

    pub fn is_original(&self, key: &ObjectKey) -> bool {
        self.files.contains_key(key) && self.has_use_for(key)
    }

    /// Archives and PDFs are built again when they are wanted, and no erasure would find the files of an unknown request.
    pub fn has_use_for(&self, key: &ObjectKey) -> bool {
        match key.0.split('/').collect::<Vec<_>>()[..] {
            [ARCHIVES | ORDERS | PRODUCTS | OUTCOMES, ..] => false,
            [ATTACHMENTS, ..] => self.files.contains_key(key),
            [_, _, request, ..] => request
                .parse()
                .is_ok_and(|request| self.requests.contains(&request)),
            _ => false,
        }
    }
}
