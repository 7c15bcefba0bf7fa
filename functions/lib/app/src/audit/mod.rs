//! The audit trail as a hash chain with signed checkpoints, which can be checked without Sheaf's data.

mod chain;
mod read;
mod seal;
pub(crate) mod tables;
mod verify;
mod versions;

pub use self::{
    chain::Checkpoint,
    verify::{Flaw, verify},
    versions::version,
};
pub(crate) use self::{
    seal::SealedBlock,
    versions::{Edited, ensure_current},
};
