//! Counts attempts in the store, so that a limit holds across processes and restarts.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::tables;
use crate::{
    App, Error, Result,
    store::{Change, RecordKey, Slot},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub name: &'static str,
    pub attempts: u32,
    pub window: SignedDuration,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Window {
    attempts: u32,
    ends_at: Timestamp,
}

impl Limit {
    pub fn left_in(self, window: &Slot<Window>) -> u32 {
        self.attempts
            .saturating_sub(window.value.map_or(0, |window| window.attempts))
    }
}

impl App {
    /// Takes one attempt before it is made, so that attempts made at once cannot all get through.
    pub(crate) async fn spend(&self, limit: Limit, subject: &str) -> Result<()> {
        self.records
            .retrying(|| async {
                let slot = self.window(limit, subject).await?;
                let mut change = self.records.change();
                change.spend(limit, &slot)?;
                change.commit().await
            })
            .await
    }

    pub(crate) async fn window(
        &self,
        limit: Limit,
        subject: impl ToString,
    ) -> Result<Slot<Window>> {
        self.records
            .get(throttle_key(self, limit, &subject.to_string()))
            .await
    }
}

pub(super) fn throttle_key(app: &App, limit: Limit, subject: &str) -> RecordKey<Window> {
    tables::throttle(&app.secret.keyed_hash(limit.name, subject))
}

impl Change<'_> {
    pub(crate) fn spend(&mut self, limit: Limit, slot: &Slot<Window>) -> Result<()> {
        let window = slot.value.unwrap_or(Window {
            attempts: 0,
            ends_at: self.now + limit.window,
        });
        if window.attempts >= limit.attempts {
            return Err(Error::Throttled {
                retry_after: window.ends_at.duration_since(self.now),
            });
        }
        self.write_until(
            slot,
            &Window {
                attempts: window.attempts + 1,
                ..window
            },
            window.ends_at,
        );
        Ok(())
    }
}
