//! The overview, and the full list of requests.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use futures::future::try_join_all;
use serde::Deserialize;
use sheaf_app::{Count, mail::MailPause, requests::ListQuery};
use sheaf_domain::{
    ids::{MemberId, RequestId},
    request::{Attention, Category, Summary},
};

use super::{
    count::{self, COUNTED, Counting},
    frame::Frame,
    labels,
};
use crate::{
    Web,
    api::category_named,
    callers::SessionCaller,
    extract::{Form, Query},
    html::{page, query},
    problem::Answer,
    routes::Routes,
};

/// Of each category, to choose from.
const READ: usize = 99;
const SHOWN: usize = 6;
const PAGE: usize = 50;

pub fn routes() -> Routes {
    Routes::default()
        .get("/", overview)
        .get("/requests", list)
        .post("/requests/dealt-with", mark_all_dealt_with)
        .post("/retry", retry)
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
        // These categories lie within others, and a request is shown once.
        let is_shown = |row: &Summary| match category {
            Category::Bounced | Category::Unopened => false,
            Category::Waiting => !row.is_on(Category::Late, frame.today()),
            _ => true,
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
        Category::Bounced,
        Category::Late,
        Category::Unopened,
        Category::Waiting,
        Category::Complete,
    ];
    let (sections, failed_jobs, pause) = futures::try_join!(
        try_join_all(categories.map(section)),
        web.app.failed_jobs(&frame.who),
        web.app.mail_pause(&frame.who)
    )?;
    let is_new = sections.iter().all(|section| section.rows.is_empty());
    Ok(page(
        StatusCode::OK,
        &Overview {
            frame,
            sections,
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

#[derive(Deserialize)]
struct Shown {
    #[serde(default)]
    request: BTreeSet<RequestId>,
}

async fn mark_all_dealt_with(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Form(shown): Form<Shown>,
) -> Answer<Response> {
    web.app.mark_all_dealt_with(&who, &shown.request).await?;
    Ok(web.redirect("/requests?status=attention&done=dealt_with"))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filter {
    status: String,
    search: String,
    mine: bool,
    cursor: Option<String>,
}

#[derive(Template)]
#[template(path = "dashboard/requests.html")]
struct List {
    frame: Frame,
    category: Category,
    search: String,
    member: Option<MemberId>,
    rows: Vec<Summary>,
    next_cursor: Option<String>,
    /// Those that can be marked as dealt with together.
    stalled: Vec<RequestId>,
    /// Of a whole category, on its first page.
    total: Option<Count>,
}

impl List {
    fn query(&self, category: &Category, cursor: &str) -> String {
        query(&[
            ("status", category.name()),
            ("search", &self.search),
            ("mine", if self.member.is_some() { "true" } else { "" }),
            ("cursor", cursor),
        ])
    }
}

async fn list(
    State(web): State<Web>,
    frame: Frame,
    Query(filter): Query<Filter>,
    Query(counting): Query<Counting>,
) -> Answer<Response> {
    let category = category_named(&filter.status)?;
    let member = filter.mine.then(|| frame.who.member().id);
    let wanted = ListQuery {
        category,
        member,
        search: &filter.search,
        cursor: filter.cursor.as_deref(),
        limit: PAGE,
    };
    let found = web.app.requests(&frame.who, wanted).await?;
    let is_whole_category = member.is_none() && filter.search.is_empty();
    let stalled = if is_whole_category && category == Category::Attention {
        web.app.stalled_requests(&frame.who).await?
    } else {
        Vec::new()
    };
    let total = match (&filter.cursor, &found.next_cursor) {
        (None, None) => Some(Count::Exactly(found.items.len())),
        (None, Some(_)) if is_whole_category => Some(
            web.app
                .count_requests(&frame.who, category, counting.limit())
                .await?,
        ),
        _ => None,
    };
    Ok(page(
        StatusCode::OK,
        &List {
            frame,
            category,
            search: filter.search,
            member,
            rows: found.items,
            next_cursor: found.next_cursor,
            stalled,
            total,
        },
    ))
}
