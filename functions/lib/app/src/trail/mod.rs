//! The audit trail as a hash chain with signed checkpoints, which can be checked without Sheaf's data.

mod chain;
mod export;
mod seal;
mod verify;

pub(crate) use self::seal::SealedBlock;
pub use self::{
    chain::Checkpoint,
    verify::{Flaw, verify},
};
