//! What a form says when someone else has saved first. What was typed stays in its fields.

use askama::Template;
use axum::http::StatusCode;
use sheaf_app::Error;
use sheaf_domain::invalid::Invalid;

use crate::html::form_status;

/// A form's fields in words, each under its label.
pub type Fields = Vec<(&'static str, String)>;

#[derive(Template)]
#[template(path = "dashboard/clash.html")]
pub struct Clash {
    what_happened: String,
    /// The saved fields that differ from those typed. `None` if the record has gone.
    saved: Option<Fields>,
}

impl Clash {
    pub fn new(error: &Error, typed: &Fields, saved: Option<Fields>) -> Self {
        let saved = saved.map(|fields| {
            fields
                .into_iter()
                .filter(|field| !typed.contains(field))
                .collect()
        });
        Self {
            what_happened: error.to_string(),
            saved,
        }
    }
}

impl askama::filters::HtmlSafe for Clash {}

pub fn status(clash: Option<&Clash>, invalid: &Invalid) -> StatusCode {
    if clash.is_some() {
        StatusCode::CONFLICT
    } else {
        form_status(invalid)
    }
}
