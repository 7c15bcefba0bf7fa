//! Where the review queue's claims are stored.

use sheaf_domain::ids::{FileId, MemberId};

use crate::store::{RecordKey, Scope, tables};

tables! {
    REVIEWERS: MemberId = "reviewers";
}

impl Scope {
    /// The member who has a file in front of them in the review queue.
    pub fn reviewer(self, file: FileId) -> RecordKey<MemberId> {
        REVIEWERS.of(self).key(file)
    }
}
