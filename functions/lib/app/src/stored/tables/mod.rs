//! Where the shared records are stored.

pub(crate) mod approvals;
pub(crate) mod events;
pub(crate) mod firm;
pub(crate) mod requests;
