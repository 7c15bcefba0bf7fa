//! The dashboard: one file for each page.

mod actions;
mod activity;
mod apply;
mod approvals;
mod attempts;
mod authenticator;
mod bulk;
mod bulk_choice;
mod bulk_report;
mod clash;
mod clients;
mod compose;
mod consent;
pub mod count;
mod drafts;
mod file_card;
mod frame;
mod history;
mod item_card;
mod item_rows;
mod joining;
mod kept_mail;
mod key_review;
mod keys;
pub mod labels;
pub mod lists;
mod merge;
mod notices;
mod numbers;
mod overview;
mod plan;
mod posted_pages;
mod renewal;
mod request;
mod request_fields;
mod review;
mod security;
mod selection;
mod settings;
mod sign_in;
mod sorting;
mod table;
mod team;
mod templates;
mod undecided;
mod webhooks;

use crate::routes::Routes;

pub fn routes() -> Routes {
    [
        sign_in::routes,
        overview::routes,
        lists::routes,
        selection::routes,
        compose::routes,
        drafts::routes,
        request::routes,
        actions::routes,
        sorting::routes,
        renewal::routes,
        table::routes,
        kept_mail::routes,
        undecided::routes,
        activity::routes,
        settings::routes,
        security::routes,
        authenticator::routes,
        approvals::routes,
        keys::routes,
        key_review::routes,
        consent::routes,
        team::routes,
        plan::routes,
        webhooks::routes,
        bulk::routes,
        clients::routes,
        merge::routes,
        joining::routes,
        review::routes,
        templates::routes,
    ]
    .into_iter()
    .fold(Routes::default(), |all, routes| all.merge(routes()))
}
