//! What a firm's people can do.

mod address;
mod approvals;
mod audit;
mod bulk;
mod chase;
mod clients;
mod drafts;
mod failed_jobs;
pub(crate) mod files;
mod import;
mod keys;
mod list;
mod logo;
mod merge;
mod oversight;
mod recurring;
mod review;
mod review_queue;
mod send;
mod settings;
mod templates;
mod undecided;
mod versions;
mod viewed;

use jiff::{Timestamp, civil::Date};
use sheaf_domain::{ids::RequestId, request::Request, violation::Violation};

pub use self::{
    address::{AddressScope, ClientMove},
    approvals::ApproveInput,
    bulk::{BulkForm, BulkPreview},
    drafts::Draft,
    import::{ImportPreview, RowChoices},
    keys::{Issued, NewKey, StandingForm},
    list::ListQuery,
    oversight::KeyMonth,
    recurring::{Every, Recurrence, Repeating},
    review::{Acceptance, Refusal, Undone},
    review_queue::NextFile,
    send::Preview,
    templates::is_starter,
    undecided::Undecided,
    versions::version,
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

    async fn as_member(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        decide: impl Fn(&mut Request, Timestamp) -> Result<(), Violation>,
    ) -> Result<Request> {
        let viewed = request.into();
        self.edit(who.scope(), viewed.id, who.actor(), |request, now| viewed.decide(request, now, &decide))
            .await
    }
}
