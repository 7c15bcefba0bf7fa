//! A proposal from its arrival to its end: recorded, shown with cautions, decided, and carried out.

mod carry_out;
mod cautions;
mod decide;
mod dry_run;
mod ledger;
mod lookups;
mod progress;
mod propose;
mod push;
mod read;
mod reminders;
mod schedule;
mod stored;
mod submit;

pub use self::{
    decide::ApproveInput,
    propose::{MAX_BATCH, ProposalTerms},
    push::Subscription,
    submit::Proposed,
};
pub(crate) use self::{dry_run::is_simulated, submit::Submission};
