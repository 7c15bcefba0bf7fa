//! The store on SQLite: one table, write-ahead logged and fully synced.

use std::{
    fs::{File, OpenOptions},
    io,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, TransactionBehavior, params};
use sheaf_app::{
    format::{self, FORMAT},
    ports::{
        CommitError, Direction, Expect, ItemKey, PortError, Range, RangePage, Store, StoreItem,
        Transaction, Write,
    },
    worker::JOB_PARTITIONS,
};
use tokio::sync::{Notify, Semaphore};

use crate::{blocking, snapshot};

const READERS: usize = 8;
/// So many rows are read on the caller's thread. That waits for no writer, and is quicker than changing threads.
const FEW: usize = 16;

// `secure_delete` overwrites what is deleted, so that erased personal data does not linger in free pages.
const SETTINGS: &str =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;";
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS items (
        part TEXT NOT NULL, sort TEXT NOT NULL, stamp INTEGER NOT NULL, body TEXT NOT NULL, expires INTEGER,
        PRIMARY KEY (part, sort)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS expiry ON items (expires) WHERE expires IS NOT NULL;";

pub struct Sqlite {
    path: PathBuf,
    writer: Arc<tokio::sync::Mutex<Connection>>,
    idle_readers: Mutex<Vec<Connection>>,
    reading: Semaphore,
    jobs: Notify,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self, PortError> {
        create_private(path)?;
        snapshot::ensure_own_log(path)?;
        let writer = connect(path).map_err(fault)?;
        format::admit(format_of(&writer)?)?;
        writer.execute_batch(SCHEMA).map_err(fault)?;
        writer
            .pragma_update(None, "user_version", FORMAT)
            .map_err(fault)?;
        Ok(Self {
            path: path.to_owned(),
            writer: Arc::new(writer.into()),
            idle_readers: Mutex::default(),
            reading: Semaphore::new(READERS),
            jobs: Notify::new(),
        })
    }

    /// Resolves when a commit has written a job since the last call.
    pub async fn job_written(&self) {
        self.jobs.notified().await;
    }

    /// Deletes what has expired, and empties the log, which still holds deleted rows.
    pub async fn tidy(&self, now: Timestamp) -> Result<(), PortError> {
        let writer = self.writer.clone().lock_owned().await;
        blocking(move || {
            writer.execute("DELETE FROM items WHERE expires <= ?1", [now.as_second()])?;
            writer.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        })
        .await
        .map_err(fault)
    }

    /// Lends a connection, which the reading gives back with its answer.
    async fn read<T, F>(&self, reading: impl FnOnce(Connection) -> F) -> Result<T, PortError>
    where
        F: Future<Output = (rusqlite::Result<T>, Connection)>,
    {
        let _turn = self.reading.acquire().await.map_err(PortError::other)?;
        let idle = || {
            self.idle_readers
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let connection = idle().pop();
        let (answer, connection) = reading(
            connection
                .map_or_else(|| connect(&self.path), Ok)
                .map_err(fault)?,
        )
        .await;
        idle().push(connection);
        answer.map_err(fault)
    }
}

#[async_trait]
impl Store for Sqlite {
    async fn get(&self, key: &ItemKey) -> Result<Option<StoreItem>, PortError> {
        let select = |db: &Connection| {
            let mut select =
                db.prepare_cached("SELECT * FROM items WHERE part = ?1 AND sort = ?2")?;
            select
                .query_row([&key.partition, &key.sort], item)
                .optional()
        };
        self.read(|db| async { (select(&db), db) }).await
    }

    async fn range(&self, range: &Range) -> Result<RangePage, PortError> {
        let Range {
            partition,
            first,
            last,
            direction,
            after,
            limit,
        } = range.clone();
        let (order, first, last) = match (direction, after.clone()) {
            (Direction::Ascending, after) => ("ASC", after.unwrap_or(first), last),
            (Direction::Descending, after) => ("DESC", first, after.unwrap_or(last)),
        };
        let sql = format!(
            "SELECT * FROM items WHERE part = ?1 AND sort BETWEEN ?2 AND ?3 AND sort IS NOT ?4 ORDER BY sort {order}"
        );
        let select = move |db: &Connection, most| -> rusqlite::Result<Vec<StoreItem>> {
            let mut select = db.prepare_cached(&sql)?;
            select
                .query_map(params![partition, first, last, after], item)?
                .take(most)
                .collect()
        };
        let reading = |db| async move {
            match select(&db, limit.min(FEW)) {
                Ok(start) if start.len() == FEW && limit > FEW => {
                    blocking(move || (select(&db, limit), db)).await
                }
                all => (all, db),
            }
        };
        let items = self.read(reading).await?;
        let resume_after = if items.len() == limit {
            items.last().map(|last| last.key.sort.clone())
        } else {
            None
        };
        Ok(RangePage {
            items,
            resume_after,
        })
    }

    async fn commit(&self, transaction: &Transaction) -> Result<(), CommitError> {
        let writes = transaction.writes().to_vec();
        let is_job = |write: &Write| matches!(write, Write::Put(item, _) if item.key.partition.starts_with(JOB_PARTITIONS));
        let has_job = writes.iter().any(is_job);
        let mut writer = self.writer.clone().lock_owned().await;
        match blocking(move || apply(&mut writer, &writes)).await {
            Ok(true) => {
                if has_job {
                    self.jobs.notify_one();
                }
                Ok(())
            }
            Ok(false) => Err(CommitError::ConditionFailed),
            Err(error) => Err(match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy) => CommitError::Contended,
                Some(ErrorCode::SystemIoFailure) => CommitError::Unknown(fault(error)),
                _ => CommitError::Failed(fault(error)),
            }),
        }
    }
}

/// SQLite would create it readable by all. Its side files copy these permissions.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)
}

pub(crate) fn format_of(db: &Connection) -> Result<u32, PortError> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
        .map_err(fault)
}

/// Says whether every expectation held. If not, dropping the transaction rolls it back.
fn apply(db: &mut Connection, writes: &[Write]) -> rusqlite::Result<bool> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for write in writes {
        let ItemKey { partition, sort } = write.key();
        if write.expect() != Expect::Anything {
            let mut select = transaction
                .prepare_cached("SELECT stamp FROM items WHERE part = ?1 AND sort = ?2")?;
            let revision = select
                .query_row([partition, sort], |row| row.get(0))
                .optional()?;
            if revision.map_or(Expect::Absent, Expect::Revision) != write.expect() {
                return Ok(false);
            }
        }
        match write {
            Write::Put(item, _) => transaction
                .prepare_cached("REPLACE INTO items VALUES (?1, ?2, ?3, ?4, ?5)")?
                .execute(params![
                    partition,
                    sort,
                    item.revision,
                    item.body,
                    item.expires_at.map(Timestamp::as_second)
                ])?,
            Write::Delete(..) => transaction
                .prepare_cached("DELETE FROM items WHERE part = ?1 AND sort = ?2")?
                .execute([partition, sort])?,
            Write::Check(..) => 0,
        };
    }
    transaction.commit().map(|()| true)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    // `sheaf user add` may be writing from another process.
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

pub(crate) fn item(row: &Row) -> rusqlite::Result<StoreItem> {
    Ok(StoreItem {
        key: ItemKey {
            partition: row.get(0)?,
            sort: row.get(1)?,
        },
        revision: row.get(2)?,
        body: row.get(3)?,
        expires_at: row
            .get::<_, Option<i64>>(4)?
            .and_then(|second| Timestamp::from_second(second).ok()),
    })
}

pub(crate) fn fault(error: rusqlite::Error) -> PortError {
    if error.sqlite_error_code() == Some(ErrorCode::DiskFull) {
        PortError::StorageFull
    } else {
        PortError::other(error)
    }
}
