//! Sheaf through its routes, on SQLite and a real folder, with time and mail in the test's hands.
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod access;
mod addresses;
mod agents;
mod archive;
mod backup;
mod check;
mod colleagues;
mod composing;
mod corrections;
mod documents;
mod formats;
mod hosted;
mod languages;
mod letters;
mod limits;
mod links;
mod mail;
mod mailer;
mod reminders;
mod removal;
mod requests;
mod restore;
mod season;
mod sessions;
mod stops;
mod store_faults;
mod trail;
mod uploads;
mod verdicts;
mod world;
