//! A proposal from its arrival to its end: recorded, shown with cautions, decided, and carried out.

mod carry_out;
mod cautions;
mod decide;
mod dry_run;
pub(crate) mod gate;
mod ledger;
mod lookups;
mod notices;
mod progress;
mod propose;
mod push;
mod read;
mod reminders;
mod schedule;
mod submit;
pub(crate) mod tables;

pub use self::{
    decide::ApproveInput,
    propose::{Addressee, MAX_BATCH, ProposalTerms},
    submit::Proposed,
};
pub(crate) use self::{dry_run::is_simulated, submit::Submission};
pub use crate::stored::Subscription;
