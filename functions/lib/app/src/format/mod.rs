//! Opening any stored record, for checking a whole store.

mod inventory;

pub use self::inventory::Inventory;
pub use crate::store::{FORMAT, admit, kind};
use crate::{
    approvals, audit, auth, bulk, erasure, exports, jobs, mail,
    ports::{PortError, StoreItem},
    requests,
    store::{self, AnyTable},
    stored, usage, webhooks, worker,
};

/// Leaving a module out fails the build, since its `TABLES` is then never used.
const MODULES: &[&[&dyn AnyTable]] = &[
    store::TABLES,
    stored::tables::approvals::TABLES,
    stored::tables::events::TABLES,
    stored::tables::firm::TABLES,
    stored::tables::requests::TABLES,
    approvals::tables::TABLES,
    audit::tables::TABLES,
    auth::tables::TABLES,
    bulk::tables::TABLES,
    erasure::tables::TABLES,
    exports::tables::TABLES,
    jobs::tables::TABLES,
    mail::tables::TABLES,
    requests::tables::TABLES,
    usage::tables::TABLES,
    webhooks::tables::TABLES,
    worker::tables::TABLES,
];

/// Opens a record as its type, and gives it as this release would write it.
pub fn reopen(item: &StoreItem) -> Result<String, PortError> {
    let mut tables = MODULES.iter().copied().flatten();
    tables
        .find_map(|table| table.reopen(item))
        .unwrap_or_else(|| {
            let kind = kind(&item.key);
            Err(PortError::other(format!("no record is of the kind {kind}")))
        })
}
