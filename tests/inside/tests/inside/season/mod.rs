//! What a firm with many clients and several people needs.

mod bulk;
mod bulk_cost;
mod bulk_mail;
mod client_side;
mod clients;
mod erasure;
mod hand_over;
mod import;
mod invitations;
mod link_endings;
mod lockouts;
mod long_lists;
mod merging;
mod repeating;
mod team;
mod two_editors;
mod webhooks;
