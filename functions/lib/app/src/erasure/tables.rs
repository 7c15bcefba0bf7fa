//! Where an erasure's progress, and the retention watch, are stored.

use sheaf_domain::ids::ClientId;

use super::{ErasureProgress, Watch};
use crate::store::{RecordKey, Scope, tables};

tables! {
    ERASURES: ErasureProgress = "erasures";
    RETENTION: Watch = "retention";
}

impl Scope {
    pub fn erasure(self, client: ClientId) -> RecordKey<ErasureProgress> {
        ERASURES.of(self).key(client)
    }

    pub fn retention(self) -> RecordKey<Watch> {
        RETENTION.of(self).key("retention")
    }
}
