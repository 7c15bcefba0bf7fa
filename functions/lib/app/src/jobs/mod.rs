//! Work for later. A job is a row, committed with the change that causes it, and run by a [`Worker`].

mod job;
mod lane;
mod payloads;
pub(crate) mod tables;
mod upgrade;
mod worker;

pub(crate) use self::{
    job::{Job, JobRecord, LONGEST_LEASE, Notice},
    payloads::{Reindex, Remains, Topic},
    worker::PAUSE,
};
pub use self::{lane::Lane, payloads::ClientMove, worker::Worker};
