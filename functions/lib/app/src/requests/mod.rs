//! What a firm's people can do.

mod chase;
mod conversation;
mod document_review;
mod drafts;
mod handover;
mod list;
mod reindex;
mod renewal;
mod review;
mod review_queue;
mod selection;
mod send;
pub(crate) mod sending;
pub(crate) mod tables;
mod undecided;
mod viewed;

use jiff::{Timestamp, civil::Date};
use sheaf_domain::{ids::RequestId, request::Request, violation::Violation};

pub(crate) use self::sending::{Dispatch, Resolved};
pub use self::{
    document_review::DocumentVerdict,
    list::{ListQuery, Order, SortBy, Sorted},
    renewal::{NextRequest, Renewing},
    review::{Acceptance, Refusal, Undone},
    review_queue::NextDocument,
    selection::{MAX_SELECTED, Outcome, Together},
    send::Preview,
    undecided::Undecided,
    viewed::Viewed,
};
pub use crate::stored::Draft;
use crate::{
    App, Result,
    auth::{Reader, SignedIn},
};

impl App {
    pub async fn request(&self, reader: &Reader, id: RequestId) -> Result<Request> {
        self.read_request(reader.scope(), id).await
    }

    /// The date where the firm is.
    pub fn today(&self, reader: &Reader) -> Date {
        reader.workspace().settings.hours.date_at(self.now())
    }

    pub(crate) async fn as_member(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        decide: impl Fn(&mut Request, Timestamp) -> Result<(), Violation>,
    ) -> Result<Request> {
        let viewed = request.into();
        self.edit(who.scope(), viewed.id, who.actor(), |request, now| {
            viewed.decide(request, now, &decide)
        })
        .await
    }
}
