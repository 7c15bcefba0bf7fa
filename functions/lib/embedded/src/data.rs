//! The data folder: what lies where, readable by its owner alone.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use sheaf_app::{Secret, ports::PortError};
use tempfile::NamedTempFile;

use crate::{durable, snapshot};

#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let folder = Self::at(path)?;
        durable::create_folder(&folder.scratch())?;
        Ok(folder)
    }

    /// Creates nothing.
    pub fn at(path: &Path) -> io::Result<Self> {
        std::path::absolute(path).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("sheaf.db")
    }

    pub fn files(&self) -> PathBuf {
        self.0.join("files")
    }

    pub fn mail(&self) -> PathBuf {
        self.0.join("mail")
    }

    /// For files that are still being written. It is on the same disk, so that they can be renamed into place.
    pub fn scratch(&self) -> PathBuf {
        self.0.join("scratch")
    }

    pub(crate) fn secret_file(&self) -> PathBuf {
        self.0.join("secret")
    }

    /// Is there from when a backup is made until it is first served.
    pub(crate) fn backup_mark(&self) -> PathBuf {
        self.0.join("backup")
    }

    /// Is there while a restore exchanges the contents.
    pub(crate) fn restoring_mark(&self) -> PathBuf {
        self.0.join("restoring")
    }

    /// All of the firm's data that is there. Anything else in the folder is not Sheaf's to move.
    pub(crate) fn contents(&self) -> Vec<PathBuf> {
        let database = ["", "-wal", "-shm", "-journal"]
            .map(|suffix| snapshot::beside(&self.database(), suffix));
        let others = [
            self.secret_file(),
            self.files(),
            self.mail(),
            self.backup_mark(),
        ];
        database
            .into_iter()
            .chain(others)
            .filter(|path| path.symlink_metadata().is_ok())
            .collect()
    }

    /// Made on first use. Links, sessions and sign-in all depend on it.
    pub fn secret(&self) -> io::Result<Secret> {
        let path = self.secret_file();
        if !path.exists() {
            if self.database().exists() {
                return Err(io::Error::other(
                    "the folder has a database but no `secret` file: restore it from a backup",
                ));
            }
            let mut material = [0; 32];
            getrandom::fill(&mut material).map_err(io::Error::other)?;
            let mut file = NamedTempFile::new_in(self.scratch())?;
            file.write_all(hex::encode(material).as_bytes())?;
            durable::place_new(file, &path)?;
        }
        match fs::read(path)?.trim_ascii() {
            [] => Err(io::Error::other(
                "the `secret` file is empty: restore it from a backup",
            )),
            material => Ok(Secret::new(material)),
        }
    }

    /// Makes this the only server on the folder while the file is held, and clears what a crash left.
    pub fn claim(&self) -> Result<File, PortError> {
        let lock = self.lock()?;
        self.ensure_sound()?;
        for leftover in fs::read_dir(self.scratch())? {
            remove(&leftover?.path())?;
        }
        Ok(lock)
    }

    pub(crate) fn lock(&self) -> io::Result<File> {
        let lock = File::create(self.0.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another `sheaf serve` is using it"),
            TryLockError::Error(error) => error,
        })?;
        Ok(lock)
    }

    pub(crate) fn ensure_sound(&self) -> Result<(), PortError> {
        if self.restoring_mark().exists() {
            return Err(PortError::other(
                "a restore was interrupted: run `sheaf restore` again",
            ));
        }
        if self.database().exists() {
            snapshot::ensure_undamaged(&self.database())
        } else {
            Ok(())
        }
    }
}

/// Removes a file, or a folder with all that is in it.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    }
}
