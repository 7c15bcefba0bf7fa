//! What a use case does when someone else has written first.

use futures::lock::Mutex;
use jiff::SignedDuration;
use sheaf_domain::ids::RequestId;

use super::Records;
use crate::{Error, Result};

const DECISION_ATTEMPTS: u32 = 30;
const BEFORE_TAKING_TURNS: u32 = 3;
const LANES: usize = 64;

/// Lets a crowd in one process write a request in turn. It only saves work: the revisions keep the writes right.
pub struct Turns([Mutex<()>; LANES]);

impl Default for Turns {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

impl Records {
    /// Loads, decides and commits again for as long as someone else writes first, within bounds.
    pub(crate) async fn retrying<T, F>(&self, attempt: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        self.attempting(DECISION_ATTEMPTS, attempt).await
    }

    /// The same, for a request that many may write at once.
    pub(crate) async fn retrying_in_turn<T, F>(
        &self,
        id: RequestId,
        mut attempt: impl FnMut() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        match self.attempting(BEFORE_TAKING_TURNS, &mut attempt).await {
            Err(Error::Conflict) => {}
            outcome => return outcome,
        }
        let lane = &self.turns.0[id.0.as_u128() as usize % LANES];
        // Waiting goes through the clock, where a simulation can see it.
        loop {
            match lane.try_lock() {
                Some(_turn) => return self.retrying(attempt).await,
                None => self.back_off(DECISION_ATTEMPTS).await,
            }
        }
    }

    async fn attempting<T, F>(&self, most: u32, mut attempt: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        for round in 1..most {
            match attempt().await {
                Err(Error::Conflict) => self.back_off(round).await,
                outcome => return outcome,
            }
        }
        attempt().await
    }

    pub(super) async fn back_off(&self, round: u32) {
        let ceiling = 4 << round.min(6);
        self.clock
            .sleep(SignedDuration::from_millis(
                (self.random_number() % ceiling).cast_signed(),
            ))
            .await;
    }
}
