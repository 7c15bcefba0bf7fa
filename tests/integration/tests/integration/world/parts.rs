//! The ports that a test steers.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Arc, Mutex},
};

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use sheaf_app::{
    ports::{
        Alarms, Clock, CommitError, Expect, Fetcher, ItemKey, Mailer, Outbound, OutgoingMail,
        PortError, Range, RangePage, Store, StoreItem, Transaction, Write,
    },
    worker::JOB_PARTITIONS,
};
use sheaf_domain::{ids::JobId, request::Delivery};
use sheaf_embedded::Sqlite;
use tokio::sync::Barrier;

use super::samples;

pub struct ManualClock(Mutex<Timestamp>);

impl ManualClock {
    pub fn at(start: Timestamp) -> Self {
        Self(start.into())
    }

    pub fn set(&self, time: Timestamp) {
        *self.0.lock().unwrap() = time;
    }

    pub fn move_to(&self, time: Timestamp) {
        let mut now = self.0.lock().unwrap();
        *now = time.max(*now);
    }
}

#[async_trait]
impl Clock for ManualClock {
    /// Like a real clock, it never gives the same time twice.
    fn now(&self) -> Timestamp {
        let mut now = self.0.lock().unwrap();
        *now += SignedDuration::from_micros(1);
        *now
    }

    /// A hundred times as fast, but real, so that tasks that back off do spread out.
    async fn sleep(&self, duration: SignedDuration) {
        let until = self.now() + duration;
        if duration.is_positive() {
            tokio::time::sleep(duration.unsigned_abs() / 100).await;
        }
        self.move_to(until);
    }
}

#[derive(Default)]
pub struct AlarmList(Mutex<BTreeSet<(Timestamp, ItemKey)>>);

impl AlarmList {
    pub fn next_by(&self, time: Timestamp) -> Option<(Timestamp, ItemKey)> {
        let mut alarms = self.0.lock().unwrap();
        if alarms.first()?.0 <= time {
            alarms.pop_first()
        } else {
            None
        }
    }
}

#[async_trait]
impl Alarms for AlarmList {
    async fn set(&self, _: JobId, row: &ItemKey, at: Timestamp) -> Result<(), PortError> {
        self.0.lock().unwrap().insert((at, row.clone()));
        Ok(())
    }
}

/// Takes every mail, unless it has been told how to answer the next ones.
pub struct Outbox {
    clock: Arc<ManualClock>,
    taken: Mutex<Vec<(Timestamp, OutgoingMail)>>,
    answers: Mutex<VecDeque<Delivery>>,
}

impl Outbox {
    pub fn new(clock: Arc<ManualClock>) -> Self {
        Self {
            clock,
            taken: Mutex::default(),
            answers: Mutex::default(),
        }
    }

    pub fn answer(&self, answers: impl IntoIterator<Item = Delivery>) {
        *self.answers.lock().unwrap() = answers.into_iter().collect();
    }

    pub fn to(&self, address: &str) -> Vec<OutgoingMail> {
        self.timed(address)
            .into_iter()
            .map(|(_, mail)| mail)
            .collect()
    }

    pub fn last_to(&self, address: &str) -> OutgoingMail {
        self.to(address)
            .pop()
            .unwrap_or_else(|| panic!("no mail to {address}"))
    }

    /// When mails with that start of a subject went, in UTC, such as "Wed 6 Jan 09:00".
    pub fn times(&self, address: &str, subject: &str) -> Vec<String> {
        let matching = self
            .timed(address)
            .into_iter()
            .filter(|(_, mail)| mail.subject.starts_with(subject));
        matching
            .map(|(at, _)| at.strftime("%a %-d %b %H:%M").to_string())
            .collect()
    }

    fn timed(&self, address: &str) -> Vec<(Timestamp, OutgoingMail)> {
        self.taken
            .lock()
            .unwrap()
            .iter()
            .filter(|(_, mail)| mail.to.email.as_str() == address)
            .cloned()
            .collect()
    }
}

#[async_trait]
impl Mailer for Outbox {
    async fn send(&self, mail: &OutgoingMail) -> Delivery {
        let accepted = Delivery::Accepted {
            provider_id: Some(format!("provider-{}", mail.tag.number())),
        };
        let answer = self.answers.lock().unwrap().pop_front().unwrap_or(accepted);
        // A lost reply is the worst case: the mail did go.
        if matches!(
            answer,
            Delivery::Accepted { .. } | Delivery::Kept | Delivery::Unknown
        ) {
            self.taken
                .lock()
                .unwrap()
                .push((self.clock.now(), mail.clone()));
        }
        answer
    }
}

/// The far end of webhooks. It answers 500 so many times, and then 204.
#[derive(Default)]
pub struct Receiver {
    pub failures: Mutex<usize>,
    pub bodies: Mutex<Vec<String>>,
}

#[async_trait]
impl Outbound for Receiver {
    async fn post(
        &self,
        _: &str,
        _: Vec<(&'static str, String)>,
        body: Vec<u8>,
    ) -> Result<u16, String> {
        let mut bodies = self.bodies.lock().unwrap();
        bodies.push(String::from_utf8(body).unwrap());
        Ok(if bodies.len() > *self.failures.lock().unwrap() {
            204
        } else {
            500
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    None,
    Contended,
    AppliedButUnanswered,
    LostUnanswered,
    DiskFull,
}

/// SQLite, with a stream of the job rows written, and mishaps on demand.
pub struct WatchedStore {
    pub sqlite: Sqlite,
    job_rows: Mutex<VecDeque<StoreItem>>,
    written: Mutex<Vec<ItemKey>>,
    mishaps: Mutex<VecDeque<Mishap>>,
    stall: Mutex<Option<(&'static str, Arc<Barrier>)>>,
}

impl WatchedStore {
    pub fn new(sqlite: Sqlite) -> Self {
        Self {
            sqlite,
            job_rows: Mutex::default(),
            written: Mutex::default(),
            mishaps: Mutex::default(),
            stall: Mutex::default(),
        }
    }

    /// One for each of the next commits.
    pub fn suffer(&self, mishaps: impl IntoIterator<Item = Mishap>) {
        // Some commits add this job at random. It is left to a sweep, or it would use up the mishaps.
        self.job_rows
            .lock()
            .unwrap()
            .retain(|row| !row.body.contains("fold_usage"));
        *self.mishaps.lock().unwrap() = mishaps.into_iter().collect();
    }

    /// Holds up the next commit of a record with that sort key, and does something else meanwhile.
    pub async fn overtake(&self, sort: &'static str, meanwhile: impl Future<Output = ()>) {
        let meeting = Arc::new(Barrier::new(2));
        *self.stall.lock().unwrap() = Some((sort, meeting.clone()));
        meeting.wait().await;
        meanwhile.await;
        meeting.wait().await;
    }

    /// Changes the text of the latest record with that sort key, as a bug or an intruder might.
    pub async fn alter_last(&self, sort: &str, from: &str, to: &str) {
        let key = self
            .written
            .lock()
            .unwrap()
            .iter()
            .rfind(|key| key.sort == sort)
            .unwrap()
            .clone();
        let item = self.get(&key).await.unwrap().unwrap();
        let altered = Write::Put(
            StoreItem {
                body: item.body.replace(from, to),
                ..item
            },
            Expect::Anything,
        );
        self.sqlite
            .commit(&Transaction::new(vec![altered]).unwrap())
            .await
            .unwrap();
    }

    pub fn next_job_row(&self) -> Option<ItemKey> {
        self.job_rows.lock().unwrap().pop_front().map(|row| row.key)
    }

    async fn apply(&self, transaction: &Transaction) -> Result<(), CommitError> {
        self.sqlite.commit(transaction).await?;
        transaction.writes().iter().for_each(samples::ensure_kept);
        let puts = transaction
            .writes()
            .iter()
            .filter(|write| matches!(write, Write::Put(..)))
            .map(Write::key);
        self.written.lock().unwrap().extend(puts.cloned());
        for write in transaction.writes() {
            if let Write::Put(item, _) = write
                && item.key.partition.starts_with(JOB_PARTITIONS)
            {
                self.job_rows.lock().unwrap().push_back(item.clone());
            }
        }
        Ok(())
    }
}

#[async_trait]
impl Store for WatchedStore {
    async fn get(&self, key: &ItemKey) -> Result<Option<StoreItem>, PortError> {
        self.sqlite.get(key).await
    }

    async fn range(&self, range: &Range) -> Result<RangePage, PortError> {
        self.sqlite.range(range).await
    }

    async fn commit(&self, transaction: &Transaction) -> Result<(), CommitError> {
        let writes = |sort| {
            transaction
                .writes()
                .iter()
                .any(|write| write.key().sort == sort)
        };
        let stall = self
            .stall
            .lock()
            .unwrap()
            .take_if(|(sort, _)| writes(*sort));
        if let Some((_, meeting)) = stall {
            meeting.wait().await;
            meeting.wait().await;
        }
        let unanswered = || Err(CommitError::Unknown(PortError::other("no answer")));
        let mishap = self.mishaps.lock().unwrap().pop_front();
        match mishap.unwrap_or(Mishap::None) {
            Mishap::None => self.apply(transaction).await,
            Mishap::Contended => Err(CommitError::Contended),
            Mishap::AppliedButUnanswered => self.apply(transaction).await.and(unanswered()),
            Mishap::LostUnanswered => unanswered(),
            Mishap::DiskFull => Err(CommitError::Failed(PortError::StorageFull)),
        }
    }
}

/// Publishes one assistant's metadata, at every address.
pub struct Publisher;

#[async_trait]
impl Fetcher for Publisher {
    async fn fetch(&self, _: &str, _: u64) -> Result<Vec<u8>, String> {
        let metadata = serde_json::json!({
            "client_id": "https://assistant.test/client.json",
            "client_name": "Published",
            "redirect_uris": ["https://assistant.test/back"],
        });
        Ok(metadata.to_string().into_bytes())
    }
}
