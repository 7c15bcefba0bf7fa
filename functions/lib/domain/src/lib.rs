//! Sheaf's rules and state machines. Nothing here does I/O, reads a clock or draws a random number.

pub mod approval;
pub mod archive;
pub mod attachment;
pub mod batch;
pub mod brand;
pub mod cadence;
pub mod client;
pub mod client_list;
pub mod coverage;
pub mod date;
pub mod email;
pub mod erasure;
pub mod event;
pub mod hours;
pub mod ids;
pub mod invalid;
pub mod key;
pub mod language;
pub mod letter;
pub mod media;
pub mod member_letters;
pub mod number;
pub mod pack;
pub mod passkey;
pub mod period;
pub mod request;
pub mod search;
pub mod spec;
pub mod starter;
pub mod template;
pub mod text;
pub mod tier;
pub mod tool;
pub mod violation;
pub mod workspace;

pub use sheaf_findings as findings;
