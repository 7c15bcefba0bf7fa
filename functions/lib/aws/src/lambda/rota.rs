//! Keeps slow jobs to one invocation at a time, which runs them side by side.
//!
//! An invocation for each would use up the ten that a new account may have, and leave none for the pages.

use std::sync::Arc;

use axum::http::{Request, StatusCode};
use jiff::{SignedDuration, Timestamp};
use sheaf_app::{
    Result,
    ports::{Clock, CommitError, Expect, ItemKey, PortError, Store, StoreItem, Transaction, Write},
};

use super::WorkerCall;
use crate::Account;

/// A job that starts at the end of it still has most of the invocation's 15 minutes.
const SHIFT: SignedDuration = SignedDuration::from_mins(1);
const BACK_OFF: SignedDuration = SignedDuration::from_millis(100);

pub struct Rota {
    account: Account,
    store: Arc<dyn Store>,
    clock: Arc<dyn Clock>,
    /// The name of the worker function.
    function: String,
}

/// The time in which one invocation starts jobs. If that one dies, its shift simply runs out.
pub struct Shift {
    pub ends_at: Timestamp,
}

impl Rota {
    pub fn new(
        account: &Account,
        store: Arc<dyn Store>,
        clock: Arc<dyn Clock>,
        function: String,
    ) -> Self {
        Self {
            account: account.clone(),
            store,
            clock,
            function,
        }
    }

    /// Starts another invocation, unless one is on shift. That one looks for due jobs once more as it leaves.
    pub async fn call_worker(&self) -> Result<()> {
        if self
            .store
            .get(&key())
            .await?
            .is_some_and(|row| self.is_running(&row))
        {
            return Ok(());
        }
        let address = format!(
            "{}/2015-03-31/functions/{}/invocations",
            self.account.service_url("lambda"),
            self.function
        );
        let call = serde_json::to_string(&WorkerCall::Shift).map_err(PortError::other)?;
        let call = Request::post(address)
            .header("x-amz-invocation-type", "Event")
            .body(call);
        match self
            .account
            .call_signed("lambda", call.map_err(PortError::other)?)
            .await?
            .status()
        {
            StatusCode::ACCEPTED => Ok(()),
            status => Err(PortError::other(format!("Invoke: status {status}")).into()),
        }
    }

    /// `None` if another invocation is on shift.
    pub async fn begin_shift(&self) -> Result<Option<Shift>> {
        loop {
            let unchanged = match self.store.get(&key()).await? {
                Some(row) if self.is_running(&row) => return Ok(None),
                Some(row) => Expect::Revision(row.revision),
                None => Expect::Absent,
            };
            let ends_at = self.clock.now() + SHIFT;
            let row = StoreItem {
                key: key(),
                revision: ends_at.as_microsecond(),
                body: ends_at.to_string(),
                expires_at: None,
            };
            match self
                .store
                .commit(&Transaction::new(vec![Write::Put(row, unchanged)])?)
                .await
            {
                // Without an answer it is better to work than not to: each job is claimed by itself anyway.
                Ok(()) | Err(CommitError::Unknown(_)) => return Ok(Some(Shift { ends_at })),
                Err(CommitError::Failed(fault)) => return Err(fault.into()),
                Err(CommitError::ConditionFailed | CommitError::Contended) => {
                    self.clock.sleep(BACK_OFF).await
                }
            }
        }
    }

    pub async fn end_shift(&self, shift: Shift) -> Result<()> {
        let ended = Transaction::new(vec![Write::Delete(
            key(),
            Expect::Revision(shift.ends_at.as_microsecond()),
        )])?;
        while self.clock.now() < shift.ends_at {
            match self.store.commit(&ended).await {
                Ok(()) | Err(CommitError::ConditionFailed) => break,
                Err(_) => self.clock.sleep(BACK_OFF).await,
            }
        }
        Ok(())
    }

    fn is_running(&self, row: &StoreItem) -> bool {
        self.clock.now().as_microsecond() < row.revision
    }
}

fn key() -> ItemKey {
    ItemKey {
        partition: "shift".to_owned(),
        sort: "end".to_owned(),
    }
}
