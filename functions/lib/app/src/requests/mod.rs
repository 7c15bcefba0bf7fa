//! What a firm's people can do.

mod addresses;
mod chase;
mod drafts;
mod jobs;
mod list;
mod reindex;
mod review;
mod review_queue;
mod send;
pub(crate) mod sending;
mod stored;
mod undecided;
mod unsent;
mod viewed;

use jiff::{Timestamp, civil::Date};
use sheaf_domain::{ids::RequestId, request::Request, violation::Violation};

pub(crate) use self::{
    addresses::AddressRecord,
    sending::{Dispatch, Resolved},
    stored::{Head, Loaded},
    unsent::Unsent,
};
pub use self::{
    drafts::Draft,
    list::ListQuery,
    review::{Acceptance, Refusal, Undone},
    review_queue::NextFile,
    send::Preview,
    undecided::Undecided,
    viewed::Viewed,
};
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
