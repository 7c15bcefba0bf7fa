//! What a key can do. None of it reaches a client without an approval, or limits granted in advance.

mod cautions;
mod connector;
mod gate;
mod ledger;
mod propose;
mod read;
mod rehearsal;
mod submit;

pub use self::{
    connector::Matches,
    propose::{MAX_BATCH, Terms},
    read::{Download, Replacement, RequestState},
    submit::Proposed,
};
