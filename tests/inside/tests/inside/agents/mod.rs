//! No key causes mail unless a member approved exactly that mail, or granted limits that cover it.

mod binding;
mod controls;
mod dokutrak;
mod keys;
mod notices;
mod repeats;
mod review_page;
mod schemas;
mod standing;
mod tools;
