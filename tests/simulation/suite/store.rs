//! The store, with short pages, contention, and commits whose outcome nobody learns.

use async_trait::async_trait;
use sheaf_app::{
    ports::{
        CommitError, Direction, Expect, ItemKey, PortError, Range, RangePage, Store, StoreItem,
        Transaction, Write,
    },
    worker::JOB_PARTITIONS,
};

use crate::{
    events::Happening,
    fate::Task,
    ports::{Held, Outside},
};

#[async_trait]
impl Store for Outside {
    async fn get(&self, key: &ItemKey) -> Result<Option<StoreItem>, PortError> {
        self.travel("a lost read").await?;
        Ok(self.held().items.get(key).cloned())
    }

    async fn range(&self, range: &Range) -> Result<RangePage, PortError> {
        self.travel("a lost read").await?;
        let limit = if self.fate.strikes("a short page") {
            self.fate.number(1..4).min(range.limit)
        } else {
            range.limit
        };
        let key = |sort: &String| ItemKey {
            partition: range.partition.clone(),
            sort: sort.clone(),
        };
        let held = self.held();
        let mut within: Vec<_> = held
            .items
            .range(key(&range.first)..=key(&range.last))
            .map(|(_, item)| item)
            .collect();
        if range.direction == Direction::Descending {
            within.reverse();
        }
        let is_past = |item: &&StoreItem| match (&range.after, range.direction) {
            (None, _) => true,
            (Some(after), Direction::Ascending) => item.key.sort > *after,
            (Some(after), Direction::Descending) => item.key.sort < *after,
        };
        let items: Vec<_> = within
            .into_iter()
            .filter(is_past)
            .take(limit)
            .cloned()
            .collect();
        let resume_after = items
            .last()
            .filter(|_| items.len() == limit)
            .map(|last| last.key.sort.clone());
        Ok(RangePage {
            items,
            resume_after,
        })
    }

    async fn commit(&self, transaction: &Transaction) -> Result<(), CommitError> {
        self.travel("a lost commit")
            .await
            .map_err(CommitError::Unknown)?;
        let task = self.fate.running();
        if self.fate.strikes("contention") {
            return Err(CommitError::Contended);
        }
        if self.fate.strikes("a commit that arrives late") {
            self.held()
                .announce(Happening::LateCommit(transaction.clone(), task));
            return Err(CommitError::Unknown(PortError::other("no answer yet")));
        }
        let outcome = self.held().apply(transaction, task);
        self.travel("a lost reply to a commit")
            .await
            .map_err(CommitError::Unknown)?;
        outcome
    }
}

impl Held {
    pub fn apply(&mut self, transaction: &Transaction, task: Task) -> Result<(), CommitError> {
        let holds = |write: &Write| {
            let found = self
                .items
                .get(write.key())
                .map_or(Expect::Absent, |item| Expect::Revision(item.revision));
            write.expect() == Expect::Anything || write.expect() == found
        };
        if !transaction.writes().iter().all(holds) {
            return Err(CommitError::ConditionFailed);
        }
        self.ledger.witness(transaction, task, &self.items);
        for write in transaction.writes() {
            match write {
                Write::Put(item, _) => {
                    self.items.insert(item.key.clone(), item.clone());
                    if item.key.partition.starts_with(JOB_PARTITIONS) {
                        self.announce(Happening::Wake(item.key.clone()));
                    }
                }
                Write::Delete(key, _) => drop(self.items.remove(key)),
                Write::Check(..) => {}
            }
        }
        Ok(())
    }
}
