//! What a key can do. None of it reaches a client without an approval, or limits granted in advance.

mod connector;
mod read;

pub use self::{
    connector::Matches,
    read::{Download, Handover, Replacement, RequestState},
};
