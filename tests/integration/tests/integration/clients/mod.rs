//! The firm's list of clients.

mod addresses;
mod import;
mod merging;
mod records;
