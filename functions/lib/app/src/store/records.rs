//! The handle through which every feature reads and commits. It knows none of them.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use uuid::Uuid;

use super::contention::Turns;
use crate::{
    Secret,
    ports::{Clock, Random, Store, SystemClock, SystemRandom},
};

/// The store, with the time and randomness that ids and revisions are made from.
#[derive(Clone)]
pub(crate) struct Records {
    pub(super) store: Arc<dyn Store>,
    pub(super) turns: Arc<Turns>,
    pub clock: Arc<dyn Clock>,
    pub random: Arc<dyn Random>,
    pub secret: Secret,
}

impl Records {
    pub fn new(store: Arc<dyn Store>, secret: Secret) -> Self {
        Self {
            store,
            turns: Arc::default(),
            clock: Arc::new(SystemClock),
            random: Arc::new(SystemRandom),
            secret,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// A UUIDv7 with a fraction of the millisecond in it, so that ids sort in the order they were made.
    pub fn new_id<T: From<Uuid>>(&self) -> T {
        let now = self.now();
        let mut bits: [u8; 10] = self.random_bytes();
        let fraction = (now.subsec_nanosecond() % 1_000_000 / 250) as u16;
        bits[..2].copy_from_slice(&fraction.to_be_bytes());
        uuid::Builder::from_unix_timestamp_millis(now.as_millisecond().unsigned_abs(), &bits)
            .into_uuid()
            .into()
    }

    /// The same id for the same value, so that doing something twice makes one thing.
    pub fn derived_id<T: From<Uuid>>(&self, from: &impl serde::Serialize) -> T {
        let digest = u128::from_str_radix(&self.secret.digest(from)[..32], 16).unwrap_or_default();
        uuid::Builder::from_random_bytes(digest.to_be_bytes())
            .into_uuid()
            .into()
    }

    pub fn random_token(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.random_bytes::<32>())
    }

    pub fn random_number(&self) -> u64 {
        u64::from_le_bytes(self.random_bytes())
    }

    pub fn random_bytes<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.random.fill(&mut bytes);
        bytes
    }
}
