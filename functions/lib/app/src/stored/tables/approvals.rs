//! Where approvals, and the lists that lead to them, are stored.

use std::ops::Range;

use jiff::Timestamp;
use sheaf_domain::{
    approval::{Approval, Stub},
    ids::{ApprovalId, RequestId},
};

use crate::store::{RecordKey, RecordRange, Scope, earliest_id, tables};

tables! {
    APPROVALS: Approval = "approval";
    STUBS: Stub = "approvals";
    OPEN_STUBS: Stub = "open-approvals";
    APPROVALS_OF_REQUEST: ApprovalId = "request", "approval#";
    /// Leads from the id that an agent was given to the latest proposal under it.
    PROPOSED_REQUESTS: ApprovalId = "request", "proposal";
}

impl Scope {
    pub fn approval(self, id: ApprovalId) -> RecordKey<Approval> {
        APPROVALS.of(self).under(id).key("approval")
    }

    pub fn approval_stub(self, id: ApprovalId) -> RecordKey<Stub> {
        STUBS.of(self).key(id)
    }

    pub fn approvals(self) -> RecordRange<Stub> {
        STUBS.of(self).all().reversed()
    }

    pub fn approvals_within(self, span: Range<Timestamp>) -> RecordRange<Stub> {
        self.approvals()
            .since(earliest_id(span.start))
            .until(earliest_id(span.end))
    }

    /// The riskiest come first.
    pub fn open_approval(self, stub: &Stub) -> RecordKey<Stub> {
        OPEN_STUBS
            .of(self)
            .key(format_args!("{:03}#{}", 999 - stub.risk.min(999), stub.id))
    }

    pub fn open_approvals(self) -> RecordRange<Stub> {
        OPEN_STUBS.of(self).all()
    }

    pub fn approval_of(self, request: RequestId, id: ApprovalId) -> RecordKey<ApprovalId> {
        APPROVALS_OF_REQUEST.of(self).under(request).key(id)
    }

    pub fn proposed_request(self, request: RequestId) -> RecordKey<ApprovalId> {
        PROPOSED_REQUESTS.of(self).under(request).key("")
    }
}
