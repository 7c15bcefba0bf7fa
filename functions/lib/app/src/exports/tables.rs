//! Where orders for exports and archives are stored.

use sheaf_domain::ids::MemberId;

use super::ExportOrder;
use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    EXPORT_ORDERS: ExportOrder = "exports";
    BUILD_ORDERS: bool = "order";
}

impl Scope {
    pub fn export_order(self, member: MemberId) -> RecordKey<ExportOrder> {
        EXPORT_ORDERS.of(self).key(member)
    }

    pub fn export_orders(self) -> RecordRange<ExportOrder> {
        EXPORT_ORDERS.of(self).all()
    }

    pub fn build_order(self, object_digest: &str) -> RecordKey<bool> {
        BUILD_ORDERS.of(self).under(object_digest).key("order")
    }
}
