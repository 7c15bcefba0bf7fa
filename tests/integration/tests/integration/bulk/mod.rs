//! One template to many clients.

mod cost;
mod mail;
mod repeating;
mod sending;
