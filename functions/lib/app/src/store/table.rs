//! Keys that carry the type of their record.
//!
//! No key holds an address or a token. Search words are the one piece of personal data in keys,
//! and they are derived from the request that they lead to.

use std::{
    cmp::Ordering,
    fmt::{self, Debug, Display},
    marker::PhantomData,
    ops::Deref,
};

use serde::{Serialize, de::DeserializeOwned};

use super::{Scope, decode, encode};
use crate::ports::{Direction, ItemKey, PortError, Range, StoreItem};

/// Declares a module's tables, and lists them as `TABLES` for [`crate::format`].
///
/// Each is a name, the type of its records and the name of its partitions. Tables that share partitions
/// also give the start of their sort keys.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident: $record:ty = $name:literal $(, $prefix:literal)?;)*) => {
        $(
            $(#[$doc])*
            pub(crate) const $table: $crate::store::Table<$record> =
                $crate::store::Table::new($name, concat!("" $(, $prefix)?));
        )*
        pub(crate) const TABLES: &[&dyn $crate::store::AnyTable] = &[$(&$table),*];
    };
}
pub(crate) use tables;

/// All records of one kind.
pub struct Table<T> {
    name: &'static str,
    prefix: &'static str,
    record: PhantomData<fn() -> T>,
}

impl<T> Table<T> {
    /// For [`tables!`] alone.
    pub const fn new(name: &'static str, prefix: &'static str) -> Self {
        Self {
            name,
            prefix,
            record: PhantomData,
        }
    }

    /// One workspace's records.
    pub fn of(&self, scope: Scope) -> Partition<T> {
        self.named(format!("w#{}#{}", scope.0, self.name))
    }

    /// Records that are looked for before the workspace is known.
    pub fn shared(&self) -> Partition<T> {
        self.named(self.name.to_owned())
    }

    pub fn holds(&self, key: &ItemKey) -> bool {
        kind(key) == self.name && key.sort.starts_with(self.prefix)
    }

    /// The key of a row that was listed or reported, if it is of this table.
    pub fn claim(&self, key: &ItemKey) -> Option<RecordKey<T>> {
        self.holds(key).then(|| RecordKey(key.clone(), PhantomData))
    }

    fn named(&self, name: String) -> Partition<T> {
        Partition {
            name,
            prefix: self.prefix,
            record: PhantomData,
        }
    }
}

/// A table, whatever the type of its records.
pub trait AnyTable {
    /// Opens a record and writes it again. `None` if it is of another table.
    fn reopen(&self, item: &StoreItem) -> Option<Result<String, PortError>>;
}

impl<T: Serialize + DeserializeOwned> AnyTable for Table<T> {
    fn reopen(&self, item: &StoreItem) -> Option<Result<String, PortError>> {
        self.holds(&item.key)
            .then(|| decode::<T>(item).map(|value| encode(&value)))
    }
}

/// The name of a key's table, whichever workspace it is of.
pub fn kind(key: &ItemKey) -> &str {
    let skipped = if key.partition.starts_with("w#") {
        2
    } else {
        0
    };
    key.partition.split('#').nth(skipped).unwrap_or_default()
}

/// Records that can be listed together.
pub struct Partition<T> {
    name: String,
    prefix: &'static str,
    record: PhantomData<fn() -> T>,
}

impl<T> Partition<T> {
    /// The partition of one owner or shard.
    pub fn under(self, owner: impl Display) -> Self {
        Self {
            name: format!("{}#{owner}", self.name),
            ..self
        }
    }

    pub fn key(self, sort: impl Display) -> RecordKey<T> {
        let sort = format!("{}{sort}", self.prefix);
        RecordKey(
            ItemKey {
                partition: self.name,
                sort,
            },
            PhantomData,
        )
    }

    pub fn all(self) -> RecordRange<T> {
        self.starting("")
    }

    pub fn starting(self, start: impl Display) -> RecordRange<T> {
        let start = format!("{}{start}", self.prefix);
        RecordRange(starting(self.name, start), PhantomData)
    }

    /// Also the rows of the tables that share this partition, so they have no one type.
    pub fn rows_starting(self, start: &str) -> Range {
        starting(self.name, start.to_owned())
    }
}

fn starting(partition: String, start: String) -> Range {
    Range {
        partition,
        last: format!("{start}~"),
        first: if start.is_empty() {
            "!".to_owned()
        } else {
            start
        },
        direction: Direction::Ascending,
        after: None,
        limit: 1_000,
    }
}

/// Where one record of type `T` is.
pub struct RecordKey<T>(pub(super) ItemKey, pub(super) PhantomData<fn() -> T>);

impl<T> Deref for RecordKey<T> {
    type Target = ItemKey;

    fn deref(&self) -> &ItemKey {
        &self.0
    }
}

impl<T> From<RecordKey<T>> for ItemKey {
    fn from(key: RecordKey<T>) -> Self {
        key.0
    }
}

// Derived, these would ask the same of `T`.
impl<T> Clone for RecordKey<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> Debug for RecordKey<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T> PartialEq for RecordKey<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for RecordKey<T> {}

impl<T> PartialOrd for RecordKey<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for RecordKey<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

/// Where a run of records of type `T` is.
pub struct RecordRange<T>(pub(super) Range, pub(super) PhantomData<fn() -> T>);

impl<T> RecordRange<T> {
    /// Last first, which for ids is newest first.
    pub fn reversed(self) -> Self {
        Self(self.0.reversed(), PhantomData)
    }

    /// First first, whichever way the list is shown.
    pub fn ascending(self) -> Self {
        Self(
            Range {
                direction: Direction::Ascending,
                ..self.0
            },
            PhantomData,
        )
    }

    /// How many are read at a time.
    pub fn limit(self, limit: usize) -> Self {
        Self(Range { limit, ..self.0 }, PhantomData)
    }

    /// From this sort key on.
    pub fn since(self, first: String) -> Self {
        Self(Range { first, ..self.0 }, PhantomData)
    }

    /// Up to this sort key.
    pub fn until(self, last: String) -> Self {
        Self(Range { last, ..self.0 }, PhantomData)
    }

    /// Resumes past this sort key.
    pub fn after(self, after: Option<String>) -> Self {
        Self(Range { after, ..self.0 }, PhantomData)
    }
}

impl<T> Deref for RecordRange<T> {
    type Target = Range;

    fn deref(&self) -> &Range {
        &self.0
    }
}

impl<T> Clone for RecordRange<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> From<RecordRange<T>> for Range {
    fn from(range: RecordRange<T>) -> Self {
        range.0
    }
}
