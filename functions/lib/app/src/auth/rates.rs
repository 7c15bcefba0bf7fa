//! Limits how often something may happen, in memory, so that refusing costs nothing.
//!
//! Each process counts for itself. Where there are many, the gateway in front holds the overall limit.
//! The `governor` crate needs a clock that never steps back, and these must follow the injected one.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, PoisonError},
};

use jiff::{SignedDuration, Timestamp};

use crate::{Error, Result};

const TIDY_ABOVE: usize = 10_000;
/// Calls that overlap may bring their times out of order, but by less than this.
const SLACK: SignedDuration = SignedDuration::from_secs(5);

pub struct Rates<K> {
    interval: SignedDuration,
    burst: SignedDuration,
    /// When each caller's allowance will be whole again.
    rested_at: Mutex<HashMap<K, Timestamp>>,
}

impl<K: Eq + Hash> Rates<K> {
    pub fn new(per_second: i32, burst: i32) -> Self {
        let interval = SignedDuration::from_secs(1) / per_second;
        Self {
            interval,
            burst: interval * burst,
            rested_at: Mutex::default(),
        }
    }

    pub fn take(&self, caller: K, now: Timestamp) -> Result<()> {
        let mut callers = self
            .rested_at
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if callers.len() > TIDY_ABOVE {
            callers.retain(|_, rested_at| *rested_at > now);
        }
        let rested_at = callers.entry(caller).or_insert(now);
        // Only a clock that has stepped back puts it further off than one burst.
        if *rested_at > now + self.burst + SLACK {
            *rested_at = now;
        }
        let after = now.max(*rested_at) + self.interval;
        let excess = after.duration_since(now) - self.burst;
        if excess.is_positive() {
            return Err(Error::Throttled {
                retry_after: excess,
            });
        }
        *rested_at = after;
        Ok(())
    }
}
