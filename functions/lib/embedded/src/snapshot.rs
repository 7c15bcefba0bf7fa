//! Checks and copies the database's file. Nothing here writes to it.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use sheaf_app::{
    format::{self, Inventory},
    ports::PortError,
};

use crate::sqlite::{create_private, fault, format_of, item};

/// The byte of the header that is 1 until a database first has a write-ahead log. A backup has never had one.
const JOURNAL_KIND: usize = 18;

/// SQLite replays whatever log lies beside a database, even one that was written for another.
pub(crate) fn ensure_own_log(database: &Path) -> Result<(), PortError> {
    if fs::metadata(beside(database, "-wal")).is_ok_and(|log| log.len() > 0) {
        let mut header = Vec::new();
        File::open(database)?.take(100).read_to_end(&mut header)?;
        if header.get(JOURNAL_KIND) == Some(&1) {
            return Err(PortError::other(
                "a backup was copied over another database, whose log would corrupt it: use `sheaf restore` instead",
            ));
        }
    }
    Ok(())
}

/// Reads every page.
pub(crate) fn ensure_undamaged(database: &Path) -> Result<(), PortError> {
    ensure_own_log(database)?;
    let verdict = read_only(database)
        .and_then(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)));
    let is_damage = |error: &rusqlite::Error| {
        matches!(
            error.sqlite_error_code(),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        )
    };
    match verdict {
        Ok(verdict) if verdict == "ok" => Ok(()),
        Err(error) if !is_damage(&error) => Err(fault(error)),
        _ => Err(PortError::other(format!(
            "{} is damaged: use `sheaf restore` with a sound backup",
            database.display()
        ))),
    }
}

/// Copies the database as of one moment, without holding up its writer, and makes sure that each record opens.
pub(crate) fn take(from: &Path, to: &Path) -> Result<Inventory, PortError> {
    let original = read_only(from).map_err(fault)?;
    format::admit(format_of(&original)?)?;
    let file = create_private(to)?;
    file.set_len(0)?;
    original
        .execute("VACUUM INTO ?1", [to.to_string_lossy()])
        .map_err(fault)?;
    file.sync_all()?;

    let copy = read_only(to).map_err(fault)?;
    let mut select = copy.prepare("SELECT * FROM items").map_err(fault)?;
    let mut inventory = Inventory::default();
    for row in select.query_map([], item).map_err(fault)? {
        inventory.add(&row.map_err(fault)?)?;
    }
    Ok(inventory)
}

/// One of SQLite's side files.
pub(crate) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn read_only(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}
