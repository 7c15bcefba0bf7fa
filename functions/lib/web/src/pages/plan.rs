//! What the workspace has used, beside the operator's limits.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use sheaf_app::usage::Usage;

use super::frame::Frame;
use crate::{
    Web,
    html::{file_size, page},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default().get("/settings/plan", plan)
}

#[derive(Template)]
#[template(path = "dashboard/plan.html")]
struct Plan {
    frame: Frame,
    usage: Usage,
}

impl Plan {
    /// A label, what is used, the limit, and both in words.
    fn meters(&self) -> [(&'static str, u64, Option<u64>, String); 3] {
        let meter = |label, used, limit: Option<u64>, spell: fn(u64) -> String| {
            (
                label,
                used,
                limit,
                limit.map_or_else(
                    || format!("{}, with no limit", spell(used)),
                    |limit| format!("{} of {}", spell(used), spell(limit)),
                ),
            )
        };
        let (usage, number) = (self.usage, |count: u64| count.to_string());
        [
            meter(
                "Requests this month",
                usage.requests_this_month,
                usage.plan.requests_a_month,
                number,
            ),
            meter(
                "Mail today",
                usage.mails_today.into(),
                usage.plan.mails_a_day.map(Into::into),
                number,
            ),
            meter(
                "Clients' files",
                usage.storage_bytes,
                usage.plan.storage_bytes,
                file_size,
            ),
        ]
    }
}

async fn plan(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let usage = web.app.usage(&frame.who).await?;
    Ok(page(StatusCode::OK, &Plan { frame, usage }))
}
