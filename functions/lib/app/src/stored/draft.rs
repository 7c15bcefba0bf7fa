//! A request that is not sent yet. It keeps what was typed, right or wrong.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    ids::{ApprovalId, RequestId},
    spec::RequestForm,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub id: RequestId,
    pub form: RequestForm,
    pub saved_at: Timestamp,
    /// The proposal that this is a member's own version of.
    pub corrects: Option<ApprovalId>,
}
