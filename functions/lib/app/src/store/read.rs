//! Reading records: one, a page, or a whole range.

use std::marker::PhantomData;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures::{StreamExt, stream::BoxStream};
use serde::de::{DeserializeOwned, IgnoredAny};
use sheaf_domain::invalid::Invalid;

use super::{RecordKey, RecordRange, Records, Table, record::decode};
use crate::{
    Error, Result,
    ports::{Expect, ItemKey, Range, RangePage, StoreItem},
};

/// What a key held when it was read. A write through it fails if that has changed since.
#[derive(Clone, Debug)]
pub struct Slot<T> {
    pub key: RecordKey<T>,
    pub value: Option<T>,
    pub(crate) seen: Expect,
}

impl<T> Slot<T> {
    /// A key that is taken to be free, without reading it.
    pub fn vacant(key: RecordKey<T>) -> Self {
        Self {
            key,
            value: None,
            seen: Expect::Absent,
        }
    }

    pub fn found(&self) -> Result<&T> {
        self.value.as_ref().ok_or(Error::NotFound)
    }
}

impl<T: DeserializeOwned> Slot<T> {
    /// For a row that was listed, and that may be unreadable.
    pub fn of_table(table: &Table<T>, row: &StoreItem) -> Result<Self> {
        if table.holds(&row.key) {
            Self::of(row)
        } else {
            Err(Error::NotFound)
        }
    }

    fn of(item: &StoreItem) -> Result<Self> {
        Ok(Self {
            key: RecordKey(item.key.clone(), PhantomData),
            value: Some(decode(item)?),
            seen: Expect::Revision(item.revision),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    pub(crate) fn new(items: Vec<T>, resume_after: Option<&str>) -> Self {
        Self {
            items,
            next_cursor: resume_after.map(|sort| URL_SAFE_NO_PAD.encode(sort)),
        }
    }
}

/// How many rows a list has, as far as they were counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(usize),
    MoreThan(usize),
}

impl<T> RecordRange<T> {
    /// Narrows the range to the page that a caller's cursor points at.
    pub(crate) fn page(self, cursor: Option<&str>, limit: usize) -> Result<Self> {
        let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else {
            return Ok(self.limit(limit));
        };
        let sort = URL_SAFE_NO_PAD
            .decode(cursor)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        match sort
            .filter(|sort| sort.len() <= 200 && (&self.0.first..=&self.0.last).contains(&sort))
        {
            Some(sort) => Ok(self.after(Some(sort)).limit(limit)),
            None => Err(Invalid::field("cursor", "This cursor is not from this list.").into()),
        }
    }
}

impl Records {
    /// An expired record reads as absent, since stores delete them late.
    pub(crate) async fn get<T: DeserializeOwned>(&self, key: RecordKey<T>) -> Result<Slot<T>> {
        let Some(item) = self.store.get(&key).await? else {
            return Ok(Slot::vacant(key));
        };
        if item.expires_at.is_some_and(|expiry| expiry <= self.now()) {
            return Ok(Slot {
                key,
                value: None,
                seen: Expect::Revision(item.revision),
            });
        }
        Slot::of(&item)
    }

    pub(crate) async fn fetch<T: DeserializeOwned>(&self, key: RecordKey<T>) -> Result<T> {
        self.get(key).await?.value.ok_or(Error::NotFound)
    }

    pub(crate) async fn exists(&self, key: impl Into<ItemKey>) -> Result<bool> {
        let key = RecordKey::<IgnoredAny>(key.into(), PhantomData);
        Ok(self.get(key).await?.value.is_some())
    }

    /// As many items as the range's limit, unless it ends first.
    pub(crate) async fn items(&self, range: impl Into<Range>) -> Result<RangePage> {
        let mut range = range.into();
        let mut items = Vec::new();
        loop {
            let page = self.store.range(&range).await?;
            range.limit = range.limit.saturating_sub(page.items.len());
            items.extend(page.items);
            if page.resume_after.is_none() || range.limit == 0 {
                return Ok(RangePage {
                    items,
                    resume_after: page.resume_after,
                });
            }
            range.after = page.resume_after;
        }
    }

    pub(crate) async fn is_empty(&self, range: impl Into<Range>) -> Result<bool> {
        let first = Range {
            limit: 1,
            ..range.into()
        };
        Ok(self.items(first).await?.items.is_empty())
    }

    /// It reads each row that it counts, so the limit is what bounds its time.
    pub(crate) async fn count_rows<T>(&self, range: RecordRange<T>, limit: usize) -> Result<Count> {
        let mut range = range.0;
        let mut counted = 0;
        loop {
            range.limit = range.limit.min((limit - counted).saturating_add(1));
            let page = self.store.range(&range).await?;
            counted += page.items.len();
            range.after = page.resume_after;
            match range.after {
                _ if counted > limit => return Ok(Count::MoreThan(limit)),
                None => return Ok(Count::Exactly(counted)),
                Some(_) => {}
            }
        }
    }

    /// For ranges that the rules keep small.
    pub(crate) async fn all_items(&self, range: impl Into<Range>) -> Result<Vec<StoreItem>> {
        let mut range = range.into();
        let mut items = Vec::new();
        loop {
            let page = self.store.range(&range).await?;
            items.extend(page.items);
            range.after = page.resume_after;
            if range.after.is_none() {
                return Ok(items);
            }
        }
    }

    pub(crate) async fn all<T: DeserializeOwned>(&self, range: RecordRange<T>) -> Result<Vec<T>> {
        Ok(self
            .all_items(range)
            .await?
            .iter()
            .map(decode)
            .collect::<Result<_, _>>()?)
    }

    /// For ranges that the rules keep small, and a commit that changes them.
    pub(crate) async fn all_slots<T: DeserializeOwned>(
        &self,
        range: RecordRange<T>,
    ) -> Result<Vec<Slot<T>>> {
        self.all_items(range).await?.iter().map(Slot::of).collect()
    }

    /// As many records as the range's limit, for a commit that changes them.
    pub(crate) async fn slots<T: DeserializeOwned>(
        &self,
        range: RecordRange<T>,
    ) -> Result<Vec<Slot<T>>> {
        self.items(range)
            .await?
            .items
            .iter()
            .map(Slot::of)
            .collect()
    }

    /// For ranges of any size.
    pub(crate) fn stream<T: DeserializeOwned + Send + 'static>(
        &self,
        range: RecordRange<T>,
    ) -> BoxStream<'_, Result<T>> {
        let mut range = range.0;
        let stream = async_stream::try_stream! {
            loop {
                let page = self.items(range.clone()).await?;
                for item in &page.items {
                    yield decode(item)?;
                }
                range.after = page.resume_after;
                if range.after.is_none() {
                    break;
                }
            }
        };
        stream.boxed()
    }

    pub(crate) async fn page<T: DeserializeOwned>(&self, range: RecordRange<T>) -> Result<Page<T>> {
        // One more than asked for, so that the last page has no cursor.
        let limit = range.0.limit;
        let mut items = self.items(range.limit(limit + 1)).await?.items;
        let has_more = items.len() > limit;
        items.truncate(limit);
        let resume_after = if has_more {
            items.last().map(|item| item.key.sort.as_str())
        } else {
            None
        };
        Ok(Page::new(
            items.iter().map(decode).collect::<Result<_, _>>()?,
            resume_after,
        ))
    }
}
