//! How each key's month has gone.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use jiff::{ToSpan, civil::Date};
use serde::Deserialize;
use sheaf_app::api_keys::KeyMonth;

use super::{frame::Frame, labels};
use crate::{Web, extract::Query, html::page, problem::Answer, routes::Routes};

pub fn routes() -> Routes {
    Routes::default().get("/keys/review", review)
}

#[derive(Template)]
#[template(path = "dashboard/key_review.html")]
struct Review {
    frame: Frame,
    month: Date,
    months_back: u8,
    keys: Vec<KeyMonth>,
}

fn figures(month: &KeyMonth) -> [(&'static str, String); 9] {
    let at_least = |total: u32, overflowed| format!("{total}{}", if overflowed { "+" } else { "" });
    [
        ("Mails after a yes", month.mails_approved.to_string()),
        ("Mails unattended", month.mails_unattended.to_string()),
        (
            "Ran freely",
            at_least(month.ran.total, month.ran.overflowed),
        ),
        ("Held", month.held.to_string()),
        ("Over its limits, so asked", month.promoted.to_string()),
        ("Approved", month.approved.to_string()),
        ("Rejected", month.rejected.to_string()),
        ("Expired", month.expired.to_string()),
        (
            "Denied",
            at_least(month.denied.total, month.denied.overflowed),
        ),
    ]
}

#[derive(Deserialize)]
struct When {
    #[serde(default)]
    back: u8,
}

async fn review(
    State(web): State<Web>,
    frame: Frame,
    Query(when): Query<When>,
) -> Answer<Response> {
    let month = frame.today().saturating_sub(i32::from(when.back).months());
    let keys = web.app.month_in_review(&frame.who, month).await?;
    Ok(page(
        StatusCode::OK,
        &Review {
            frame,
            month,
            months_back: when.back,
            keys,
        },
    ))
}
