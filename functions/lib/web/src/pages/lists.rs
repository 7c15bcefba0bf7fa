//! The list of requests.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{
    Count, Page,
    requests::{ListQuery, MAX_SELECTED, Order, SortBy},
};
use sheaf_domain::{
    ids::{MemberId, RequestId},
    request::{Category, Summary},
    workspace::Member,
};

use super::{count::Counting, frame::Frame, labels};
use crate::{
    Web,
    api::category_named,
    callers::SessionCaller,
    extract::{Form, Query},
    html::{page, query},
    icon::Icon,
    problem::Answer,
    routes::Routes,
};

/// A whole page can be selected.
const PAGE: usize = MAX_SELECTED;
pub const FILTERS: [Category; 3] = [Category::All, Category::Open, Category::Complete];
const COLUMNS: [(SortBy, &str, &str); 4] = [
    (SortBy::Client, "client", "Client"),
    (SortBy::Progress, "progress", "Done"),
    (SortBy::Deadline, "deadline", "Due"),
    (SortBy::Member, "member", "Assigned to"),
];

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests", list)
        .post("/requests/dealt-with", mark_all_dealt_with)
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
    sort: Option<SortBy>,
    reversed: bool,
    cursor: Option<String>,
}

#[derive(Template)]
#[template(path = "dashboard/requests.html")]
struct List {
    frame: Frame,
    category: Category,
    search: String,
    member: Option<MemberId>,
    order: Option<Order>,
    /// The list is too long to sort whole.
    is_partial: bool,
    rows: Vec<Summary>,
    members: Vec<Member>,
    next_cursor: Option<String>,
    /// Those that can be marked as dealt with together.
    stalled: Vec<RequestId>,
    /// Of a whole category, on its first page.
    total: Option<Count>,
}

impl List {
    fn query(&self, category: &Category, cursor: &str) -> String {
        self.query_in(self.order, *category, cursor)
    }

    /// A second press turns the order round.
    fn sorting(&self, by: &SortBy) -> String {
        let is_reversed = self.order
            == Some(Order {
                by: *by,
                is_reversed: false,
            });
        self.query_in(
            Some(Order {
                by: *by,
                is_reversed,
            }),
            self.category,
            "",
        )
    }

    fn query_in(&self, order: Option<Order>, category: Category, cursor: &str) -> String {
        let column = COLUMNS
            .iter()
            .find(|(by, ..)| order.is_some_and(|it| it.by == *by));
        let flag = |is: bool| if is { "true" } else { "" };
        query(&[
            ("status", category.name()),
            ("search", &self.search),
            ("mine", flag(self.member.is_some())),
            ("sort", column.map_or("", |(_, name, _)| name)),
            ("reversed", flag(order.is_some_and(|it| it.is_reversed))),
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
    let order = filter.sort.map(|by| Order {
        by,
        is_reversed: filter.reversed,
    });
    let (found, is_partial) = match order {
        Some(order) => {
            let sorted = web.app.sorted_requests(&frame.who, wanted, order).await?;
            (
                page_of(sorted.rows, filter.cursor.as_deref()),
                sorted.is_partial,
            )
        }
        None => (web.app.requests(&frame.who, wanted).await?, false),
    };
    let members = web.app.members(&frame.who).await?;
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
            order,
            is_partial,
            members,
            rows: found.items,
            next_cursor: found.next_cursor,
            stalled,
            total,
        },
    ))
}

/// In a sorted list, a cursor is the number of rows before the page.
fn page_of(rows: Vec<Summary>, cursor: Option<&str>) -> Page<Summary> {
    let start: usize = cursor.and_then(|it| it.parse().ok()).unwrap_or_default();
    let end = start.saturating_add(PAGE);
    Page {
        next_cursor: (end < rows.len()).then(|| end.to_string()),
        items: rows.into_iter().skip(start).take(PAGE).collect(),
    }
}
