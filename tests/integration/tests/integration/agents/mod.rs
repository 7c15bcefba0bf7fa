//! No key causes mail unless a member approved exactly that mail, or granted limits that cover it.

mod binding;
pub mod connecting;
mod controls;
mod dokutrak;
mod granting;
mod keys;
mod notices;
mod outcomes;
mod oversight;
mod reminding;
mod repeats;
mod review_page;
mod revising;
mod schemas;
mod standing;
mod tools;
mod warnings;
