//! What a key can do. None of it reaches a client without an approval, or limits granted in advance.

mod connector;
mod tools;

pub use self::{
    connector::Matches,
    tools::{Download, Downloaded, Handover, Replacement, RequestState},
};
