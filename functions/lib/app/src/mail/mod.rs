//! Rendering and sending mail, and pausing it while the provider is in trouble.

mod notices;
mod pause;
pub mod rendering;
mod send;
pub(crate) mod tables;

pub use self::{pause::MailPause, rendering::Links, send::MailEvent};
