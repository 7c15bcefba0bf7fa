//! Reading what a proposal names.

use futures::{StreamExt, TryStreamExt, stream};

use crate::{Error, Result};

const LOOKUPS_AT_ONCE: usize = 16;

/// Looks up the rows of a proposal a few at a time, and keeps their order.
pub(crate) async fn in_turn<T>(lookups: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(lookups)
        .buffered(LOOKUPS_AT_ONCE)
        .try_collect()
        .await
}

/// For what a proposal names, and may since have been erased.
pub(crate) fn if_there<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(Error::NotFound) => Ok(None),
        found => found.map(Some),
    }
}
