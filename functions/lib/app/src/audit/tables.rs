//! Where the sealed trail, and the words that its events leave out, are stored.

use sheaf_domain::ids::RequestId;

use super::SealedBlock;
use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    BLOCKS: SealedBlock = "sealed";
    REMARKS: String = "request", "remark#";
}

impl Scope {
    pub fn block(self, first_event: u64) -> RecordKey<SealedBlock> {
        BLOCKS.of(self).key(format_args!("{first_event:020}"))
    }

    /// Blocks are large, so they are read a few at a time.
    pub fn blocks(self) -> RecordRange<SealedBlock> {
        BLOCKS.of(self).all().limit(20)
    }

    pub fn remark(self, request: RequestId, digest: &str) -> RecordKey<String> {
        REMARKS.of(self).under(request).key(digest)
    }
}
