//! One narrow store, shaped so that SQLite and DynamoDB share every access pattern.

use std::collections::HashSet;

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::PortError;
use crate::Error;

const MAX_WRITES: usize = 100;
/// DynamoDB's 400 KB and 4 MB, less room for attribute names.
const MAX_ITEM_BYTES: usize = 399_000;
const MAX_TRANSACTION_BYTES: usize = 3_990_000;

#[async_trait]
pub trait Store: Send + Sync {
    /// Sees every commit that has returned. So does [`Store::range`], though a range is no snapshot.
    async fn get(&self, key: &ItemKey) -> Result<Option<StoreItem>, PortError>;

    async fn range(&self, range: &Range) -> Result<RangePage, PortError>;

    /// Applies all of the writes or none. An adapter makes one attempt; the caller retries.
    async fn commit(&self, transaction: &Transaction) -> Result<(), CommitError>;
}

/// Both parts are printable ASCII, and never empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemKey {
    pub partition: String,
    pub sort: String,
}

/// A random mark of the commit that last wrote an item. It is positive.
pub type Revision = i64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoreItem {
    pub key: ItemKey,
    pub revision: Revision,
    pub body: String,
    /// The store may delete the item any time after this, or never.
    pub expires_at: Option<Timestamp>,
}

/// Part of one partition, with sort keys from `first` to `last` inclusive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub partition: String,
    pub first: String,
    pub last: String,
    pub direction: Direction,
    /// Resume past this sort key, which lies within the bounds.
    pub after: Option<String>,
    pub limit: usize,
}

impl Range {
    /// Last first, which for ids is newest first.
    pub fn reversed(self) -> Self {
        Self {
            direction: Direction::Descending,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

/// A page may be shorter than the limit, even empty, with more to come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangePage {
    pub items: Vec<StoreItem>,
    pub resume_after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    Put(StoreItem, Expect),
    Delete(ItemKey, Expect),
    /// Writes nothing, but holds the commit to its expectation, which is never `Anything`.
    Check(ItemKey, Expect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Anything,
    Absent,
    Revision(Revision),
}

impl Write {
    pub fn key(&self) -> &ItemKey {
        match self {
            Self::Put(StoreItem { key, .. }, _) | Self::Delete(key, _) | Self::Check(key, _) => key,
        }
    }

    pub fn expect(&self) -> Expect {
        match *self {
            Self::Put(_, expect) | Self::Delete(_, expect) | Self::Check(_, expect) => expect,
        }
    }

    fn bytes(&self) -> usize {
        let body = if let Self::Put(item, _) = self {
            item.body.len()
        } else {
            0
        };
        self.key().partition.len() + self.key().sort.len() + body
    }
}

/// Writes that are within DynamoDB's limits, whichever store they go to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transaction(Vec<Write>);

impl Transaction {
    pub fn new(writes: Vec<Write>) -> Result<Self, Error> {
        if writes.is_empty()
            || writes.iter().map(Write::key).collect::<HashSet<_>>().len() != writes.len()
        {
            return Err(PortError::other(
                "a transaction needs at least one write, and at most one for each item",
            )
            .into());
        }
        let fits = writes.len() <= MAX_WRITES
            && writes.iter().all(|write| write.bytes() <= MAX_ITEM_BYTES)
            && writes.iter().map(Write::bytes).sum::<usize>() <= MAX_TRANSACTION_BYTES;
        if fits {
            Ok(Self(writes))
        } else {
            Err(Error::TooLarge)
        }
    }

    pub fn writes(&self) -> &[Write] {
        &self.0
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    #[error("an expectation did not hold")]
    ConditionFailed,
    /// Nothing was written, because of throttling or another transaction. The same one may be tried again.
    #[error("the store was busy")]
    Contended,
    /// It may or may not have been applied.
    #[error("no answer from the store: {0}")]
    Unknown(PortError),
    /// Nothing was written, and trying again at once will not help.
    #[error(transparent)]
    Failed(PortError),
}
