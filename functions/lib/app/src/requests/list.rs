//! Listing and searching requests, in time that does not grow with their number.

use futures::future::try_join_all;
use sheaf_domain::{
    ids::{MemberId, RequestId},
    request::{Category, Summary},
    search::{self, SearchQuery},
};

use crate::{
    App, Count, Page, Result,
    auth::{Reader, SignedIn},
    ports::StoreItem,
    store::{RecordRange, decode},
};

const MAX_PAGE: usize = 100;
const MAX_SORTED_PAGES: usize = 25;
/// A search that has read this many batches stops, and answers with a cursor.
const MAX_SEARCH_BATCHES: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct ListQuery<'a> {
    pub category: Category,
    pub search: &'a str,
    /// Only those assigned to this member.
    pub member: Option<MemberId>,
    pub cursor: Option<&'a str>,
    pub limit: usize,
}

impl ListQuery<'_> {
    pub fn of(category: Category, limit: usize) -> Self {
        Self {
            category,
            search: "",
            member: None,
            cursor: None,
            limit,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub by: SortBy,
    pub is_reversed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SortBy {
    Client,
    Member,
    Progress,
    Deadline,
}

pub struct Sorted {
    pub rows: Vec<Summary>,
    /// More matched than one call can sort, and these are only the first that were read.
    pub is_partial: bool,
}

impl App {
    /// The store keeps each list in one order, so any other is sorted here.
    pub async fn sorted_requests(
        &self,
        who: &SignedIn,
        list: ListQuery<'_>,
        order: Order,
    ) -> Result<Sorted> {
        let members = self.records.all(who.scope().members()).await?;
        let mut rows = Vec::new();
        let mut cursor = None;
        for _ in 0..MAX_SORTED_PAGES {
            let query = ListQuery {
                cursor: cursor.as_deref(),
                limit: MAX_PAGE,
                ..list
            };
            let page = self.requests(who, query).await?;
            rows.extend(page.items);
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
        let name_of = |id| {
            members
                .iter()
                .find(|it| it.id == id)
                .map(|it| search::words(it.display_name()))
        };
        match order.by {
            SortBy::Client => rows.sort_by_cached_key(|row| search::words(&row.names())),
            SortBy::Member => rows.sort_by_cached_key(|row| name_of(row.member)),
            SortBy::Progress => rows.sort_by_key(|row| 1_000 * row.settled / row.needed.max(1)),
            SortBy::Deadline => rows.sort_by_key(|row| row.deadline),
        }
        if order.is_reversed {
            rows.reverse();
        }
        Ok(Sorted {
            rows,
            is_partial: cursor.is_some(),
        })
    }

    pub async fn requests(&self, reader: &Reader, list: ListQuery<'_>) -> Result<Page<Summary>> {
        let list = ListQuery {
            limit: list.limit.clamp(1, MAX_PAGE),
            ..list
        };
        let scope = reader.scope();
        let query = SearchQuery::parse(list.search);
        match (&query, list.member) {
            (Some(words), _) => {
                sift(
                    self,
                    reader,
                    scope.search(words.lead()),
                    query.as_ref(),
                    list,
                )
                .await
            }
            (None, Some(member)) => sift(self, reader, scope.assigned(member), None, list).await,
            (None, None) => {
                self.records
                    .page(
                        scope
                            .category(list.category, self.today(reader))
                            .page(list.cursor, list.limit)?,
                    )
                    .await
            }
        }
    }

    pub async fn count_requests(
        &self,
        reader: &Reader,
        category: Category,
        limit: usize,
    ) -> Result<Count> {
        self.records
            .count_rows(reader.scope().category(category, self.today(reader)), limit)
            .await
    }
}

/// Follows rows that point at requests, and keeps those that the list asks for.
async fn sift(
    app: &App,
    reader: &Reader,
    pointers: RecordRange<RequestId>,
    query: Option<&SearchQuery>,
    list: ListQuery<'_>,
) -> Result<Page<Summary>> {
    let mut range = pointers.page(list.cursor, MAX_PAGE)?;
    let mut found = Vec::new();
    for _ in 0..MAX_SEARCH_BATCHES {
        let batch = app.records.items(range.clone()).await?;
        let matches = try_join_all(
            batch
                .items
                .iter()
                .map(|row| matching(app, reader, query, list, row)),
        )
        .await?;
        for (row, summary) in batch.items.iter().zip(matches) {
            if summary.is_some() && found.len() == list.limit {
                return Ok(Page::new(found, range.after.as_deref()));
            }
            found.extend(summary);
            range = range.after(Some(row.key.sort.clone()));
        }
        if batch.resume_after.is_none() {
            return Ok(Page::new(found, None));
        }
    }
    Ok(Page::new(found, range.after.as_deref()))
}

async fn matching(
    app: &App,
    reader: &Reader,
    query: Option<&SearchQuery>,
    list: ListQuery<'_>,
    row: &StoreItem,
) -> Result<Option<Summary>> {
    let word = row.key.sort.split('#').next().unwrap_or_default();
    let summary = app
        .records
        .get(reader.scope().summary(decode::<RequestId>(row)?))
        .await?
        .value;
    Ok(summary.filter(|summary| {
        summary.is_on(list.category, app.today(reader))
            && list.member.is_none_or(|member| member == summary.member)
            && query.is_none_or(|query| query.lists(word, &summary.terms()))
    }))
}
