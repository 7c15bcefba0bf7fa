//! One commit: a change, its audit events and the jobs that it causes, together or not at all.

use std::{borrow::Borrow, collections::BTreeMap};

use jiff::Timestamp;
use serde::Serialize;

use super::{RecordKey, Records, read::Slot, record::encode};
use crate::{
    Error, Result,
    ports::{CommitError, Expect, ItemKey, PortError, Revision, StoreItem, Transaction, Write},
};

const DELETED_AT_ONCE: usize = 90;
const COMMIT_ATTEMPTS: u32 = 6;

pub struct Change<'a> {
    pub(crate) records: &'a Records,
    pub now: Timestamp,
    pub(crate) revision: Revision,
    writes: Vec<Write>,
    /// An item that nothing overwrites, and so shows for good whether this commit was applied.
    pub(crate) witness: Option<ItemKey>,
}

impl Records {
    /// Begin it after reading, so that its time is later than that of all it has seen.
    pub(crate) fn change(&self) -> Change<'_> {
        let revision = (self.random_number() >> 1).max(1).cast_signed();
        Change {
            records: self,
            now: self.now(),
            revision,
            writes: Vec::new(),
            witness: None,
        }
    }

    pub(crate) async fn delete_all(&self, rows: &[StoreItem]) -> Result<()> {
        for some in rows.chunks(DELETED_AT_ONCE) {
            let mut change = self.change();
            some.iter().for_each(|row| change.delete(row.key.clone()));
            change.commit().await?;
        }
        Ok(())
    }
}

impl Change<'_> {
    pub fn write<T: Serialize>(&mut self, slot: &Slot<T>, value: &T) {
        self.push(slot.key.0.clone(), value, slot.seen, None);
    }

    pub fn write_until<T: Serialize>(&mut self, slot: &Slot<T>, value: &T, expires_at: Timestamp) {
        self.push(slot.key.0.clone(), value, slot.seen, Some(expires_at));
    }

    pub fn remove<T>(&mut self, slot: &Slot<T>) {
        self.writes
            .push(Write::Delete(slot.key.0.clone(), slot.seen));
    }

    /// The same for a row that was listed.
    pub fn remove_row(&mut self, row: &StoreItem) {
        self.writes.push(Write::Delete(
            row.key.clone(),
            Expect::Revision(row.revision),
        ));
    }

    /// Moves a record to another key, or rewrites it if the key is the same. Gives the slot that results.
    pub fn relocate<T: Serialize>(
        &mut self,
        slot: &Slot<T>,
        to: RecordKey<T>,
        value: T,
    ) -> Slot<T> {
        if to == slot.key {
            self.write(slot, &value);
        } else {
            self.remove(slot);
            self.put(to.clone(), &value);
        }
        Slot {
            key: to,
            value: Some(value),
            seen: Expect::Revision(self.revision),
        }
    }

    /// Holds the commit to a record that it read and does not change.
    pub fn rely_on<T>(&mut self, slot: &Slot<T>) {
        self.writes
            .push(Write::Check(slot.key.0.clone(), slot.seen));
    }

    /// Writes whatever is there. For rows that another record in the commit guards.
    pub fn put<T: Serialize>(&mut self, key: RecordKey<T>, value: &T) {
        self.push(key.0, value, Expect::Anything, None);
    }

    pub fn put_until<T: Serialize>(&mut self, key: RecordKey<T>, value: &T, expires_at: Timestamp) {
        self.push(key.0, value, Expect::Anything, Some(expires_at));
    }

    pub fn delete(&mut self, key: impl Into<ItemKey>) {
        self.writes
            .push(Write::Delete(key.into(), Expect::Anything));
    }

    /// Writes the rows that are new or different, and deletes those that are gone.
    pub fn reconcile<T: Serialize, Row: Borrow<T> + PartialEq>(
        &mut self,
        old: &BTreeMap<RecordKey<T>, Row>,
        new: &BTreeMap<RecordKey<T>, Row>,
    ) {
        for key in old.keys().filter(|key| !new.contains_key(key)) {
            self.delete(key.clone());
        }
        for (key, row) in new.iter().filter(|&(key, row)| old.get(key) != Some(row)) {
            self.put(key.clone(), row.borrow());
        }
    }

    /// For bookkeeping that another call may have done first, and that must not stop anyone on a full disk.
    pub async fn commit_if_possible(self) {
        if let Err(error) = self.commit().await {
            tracing::debug!(%error, "bookkeeping was skipped");
        }
    }

    pub async fn commit(self) -> Result<()> {
        if self
            .writes
            .iter()
            .all(|write| matches!(write, Write::Check(..)))
        {
            return Ok(());
        }
        let first_put = self
            .writes
            .iter()
            .find(|write| matches!(write, Write::Put(..)));
        let witness = self
            .witness
            .or_else(|| first_put.map(|write| write.key().clone()));
        let records = self.records;
        let transaction = Transaction::new(self.writes)?;
        let mut doubt = None;
        for round in 1..=COMMIT_ATTEMPTS {
            let error = match records.store.commit(&transaction).await {
                Ok(()) => return Ok(()),
                Err(error) => error,
            };
            // After a lost answer, the expectation that fails may be this very commit's doing.
            let may_have_applied = doubt.is_some() || matches!(error, CommitError::Unknown(_));
            if may_have_applied
                && let Some(key) = &witness
                && records
                    .store
                    .get(key)
                    .await?
                    .is_some_and(|item| item.revision == self.revision)
            {
                return Ok(());
            }
            match error {
                CommitError::ConditionFailed => return Err(Error::Conflict),
                CommitError::Failed(fault) => return Err(fault.into()),
                CommitError::Unknown(fault) => doubt = Some(fault),
                CommitError::Contended => {}
            }
            records.back_off(round).await;
        }
        // Deciding afresh is safe only when this attempt is known not to have been applied.
        Err(doubt.map_or(Error::Conflict, PortError::into))
    }

    fn push(
        &mut self,
        key: ItemKey,
        value: &impl Serialize,
        expect: Expect,
        expires_at: Option<Timestamp>,
    ) {
        self.writes.push(Write::Put(
            StoreItem {
                key,
                revision: self.revision,
                body: encode(value),
                expires_at,
            },
            expect,
        ));
    }
}
