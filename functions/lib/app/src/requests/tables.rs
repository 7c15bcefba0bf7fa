//! Where the review queue's claims are stored.

use sheaf_domain::ids::{ItemId, MemberId};

use crate::store::{RecordKey, Scope, tables};

tables! {
    REVIEWERS: MemberId = "reviewers";
}

impl Scope {
    /// The member who has a document in front of them in the review queue.
    pub fn reviewer(self, document: ItemId) -> RecordKey<MemberId> {
        REVIEWERS.of(self).key(document)
    }
}
