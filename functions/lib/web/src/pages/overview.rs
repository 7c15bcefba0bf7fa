//! The first page: what waits for the firm, and what for its clients.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use futures::future::try_join_all;
use sheaf_app::{Count, mail::MailPause, requests::ListQuery};
use sheaf_domain::{
    request::{Attention, Category, Summary},
    workspace::Member,
};

use super::{
    count::{self, COUNTED},
    frame::Frame,
    labels,
};
use crate::{Web, callers::SessionCaller, html::page, problem::Answer, routes::Routes};

/// Of each category, to choose from.
const READ: usize = 99;
const SHOWN: usize = 6;

pub fn routes() -> Routes {
    Routes::default().get("/", overview).post("/retry", retry)
}

struct Section {
    category: Category,
    count: String,
    rows: Vec<Summary>,
    has_more: bool,
    may_have_mail_to_resend: bool,
}

#[derive(Template)]
#[template(path = "dashboard/overview.html")]
struct Overview {
    frame: Frame,
    sections: Vec<Section>,
    members: Vec<Member>,
    is_new: bool,
    failed_jobs: usize,
    pause: Option<MailPause>,
}

async fn overview(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let section = async |category| {
        let found = web
            .app
            .requests(&frame.who, ListQuery::of(category, READ))
            .await?;
        let total = found.items.len();
        let count = count::figure(&match found.next_cursor {
            Some(_) => {
                web.app
                    .count_requests(&frame.who, category, COUNTED)
                    .await?
            }
            None => Count::Exactly(total),
        });
        let is_in_doubt = |row: &Summary| row.attention == Some(Attention::MailInDoubt);
        let may_have_mail_to_resend = category == Category::Attention
            && (found.next_cursor.is_some() || found.items.iter().any(is_in_doubt));
        // The late ones are waiting too, and are shown once.
        let is_shown = |row: &Summary| {
            category != Category::Waiting || !row.is_on(Category::Late, frame.today())
        };
        let mut rows: Vec<_> = found.items.into_iter().filter(is_shown).collect();
        if category == Category::Attention {
            // Mail that waits goes by itself.
            rows.sort_by_key(|row| (row.attention == Some(Attention::MailWaiting), row.attention));
        }
        rows.truncate(SHOWN);
        Ok(Section {
            category,
            count,
            has_more: total > rows.len(),
            may_have_mail_to_resend,
            rows,
        })
    };
    let categories = [
        Category::Review,
        Category::Attention,
        Category::Late,
        Category::Waiting,
    ];
    let (sections, any, members, failed_jobs, pause) = futures::try_join!(
        try_join_all(categories.map(section)),
        web.app
            .requests(&frame.who, ListQuery::of(Category::All, 1)),
        web.app.members(&frame.who),
        web.app.failed_jobs(&frame.who),
        web.app.mail_pause(&frame.who)
    )?;
    let is_new = any.items.is_empty();
    Ok(page(
        StatusCode::OK,
        &Overview {
            frame,
            sections,
            members,
            is_new,
            failed_jobs,
            pause,
        },
    ))
}

async fn retry(State(web): State<Web>, SessionCaller(who): SessionCaller) -> Answer<Response> {
    web.app.retry_failed_jobs(&who).await?;
    Ok(web.redirect("/?done=retried"))
}
