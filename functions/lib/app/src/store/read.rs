//! Reading records: one, a page, or a whole range.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures::{StreamExt, stream::BoxStream};
use serde::de::{DeserializeOwned, IgnoredAny};
use sheaf_domain::invalid::Invalid;

use super::{Records, record::decode};
use crate::{
    Error, Result,
    ports::{Expect, Item, ItemKey, Range, RangePage},
};

/// What a key held when it was read. A write through it fails if that has changed since.
#[derive(Clone, Debug)]
pub struct Slot<T> {
    pub key: ItemKey,
    pub value: Option<T>,
    pub(crate) seen: Expect,
}

impl<T> Slot<T> {
    /// A key that is taken to be free, without reading it.
    pub fn vacant(key: ItemKey) -> Self {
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
    pub fn of(item: &Item) -> Result<Self> {
        Ok(Self {
            key: item.key.clone(),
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

impl Range {
    /// Narrows the range to the page that a caller's cursor points at.
    pub(crate) fn page(self, cursor: Option<&str>, limit: usize) -> Result<Self> {
        let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else {
            return Ok(Self { limit, ..self });
        };
        let sort = URL_SAFE_NO_PAD
            .decode(cursor)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        match sort.filter(|sort| sort.len() <= 200 && (&self.first..=&self.last).contains(&sort)) {
            Some(sort) => Ok(Self {
                after: Some(sort),
                limit,
                ..self
            }),
            None => Err(Invalid::field("cursor", "This cursor is not from this list.").into()),
        }
    }
}

impl Records {
    /// An expired record reads as absent, since stores delete them late.
    pub(crate) async fn get<T: DeserializeOwned>(&self, key: ItemKey) -> Result<Slot<T>> {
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

    pub(crate) async fn fetch<T: DeserializeOwned>(&self, key: ItemKey) -> Result<T> {
        self.get(key).await?.value.ok_or(Error::NotFound)
    }

    pub(crate) async fn exists(&self, key: ItemKey) -> Result<bool> {
        Ok(self.get::<IgnoredAny>(key).await?.value.is_some())
    }

    /// As many items as the range's limit, unless it ends first.
    pub(crate) async fn items(&self, mut range: Range) -> Result<RangePage> {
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

    /// It reads each row that it counts, so the limit is what bounds its time.
    pub(crate) async fn count_rows(&self, mut range: Range, limit: usize) -> Result<Count> {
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
    pub(crate) async fn all_items(&self, mut range: Range) -> Result<Vec<Item>> {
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

    pub(crate) async fn all<T: DeserializeOwned>(&self, range: Range) -> Result<Vec<T>> {
        Ok(self
            .all_items(range)
            .await?
            .iter()
            .map(decode)
            .collect::<Result<_, _>>()?)
    }

    /// For ranges of any size.
    pub(crate) fn stream<T: DeserializeOwned + Send + 'static>(
        &self,
        mut range: Range,
    ) -> BoxStream<'_, Result<T>> {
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

    pub(crate) async fn page<T: DeserializeOwned>(&self, range: Range) -> Result<Page<T>> {
        // One more than asked for, so that the last page has no cursor.
        let limit = range.limit;
        let mut items = self
            .items(Range {
                limit: limit + 1,
                ..range
            })
            .await?
            .items;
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
