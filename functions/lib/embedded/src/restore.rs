//! Putting a backup in place of what a data folder holds. It works within the folder, which may be a disk of its own.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use sheaf_app::ports::PortError;
use tempfile::TempDir;

use crate::{Copied, DataFolder, GoOn, durable};

/// A checked copy of a backup. Nothing has been replaced yet, and dropping it leaves the folder as it was.
pub struct Restore {
    pub copied: Copied,
    folder: DataFolder,
    staged: TempDir,
    _lock: File,
}

impl DataFolder {
    pub fn prepare_restore(&self, backup: &Self, go_on: GoOn) -> Result<Restore, PortError> {
        if fs::canonicalize(backup.path())? == fs::canonicalize(self.path())? {
            return Err(PortError::other("the backup is that very folder"));
        }
        let lock = self.lock()?;
        let staged = tempfile::tempdir_in(self.scratch())?;
        let copied = backup.copy_to(&Self::open(staged.path())?, go_on)?;
        Ok(Restore {
            copied,
            folder: self.clone(),
            staged,
            _lock: lock,
        })
    }

    /// Whether this is a backup, or a copy of one, that has not been served yet.
    pub fn is_restored(&self) -> bool {
        self.backup_mark().exists()
    }

    pub fn finish_restoring(&self) -> io::Result<()> {
        fs::remove_file(self.backup_mark())
    }
}

impl Restore {
    /// Says where the folder's earlier contents are now, if it had any.
    pub fn put_in_place(&self, now: Timestamp) -> io::Result<Option<PathBuf>> {
        let folder = self.folder.path();
        let sync = || File::open(folder)?.sync_all();
        File::create(self.folder.restoring_mark())?;
        sync()?;

        let earlier = self.folder.contents();
        let aside = (!earlier.is_empty())
            .then(|| new_folder(folder, now))
            .transpose()?;
        if let Some(aside) = &aside {
            move_into(&earlier, aside)?;
        }
        move_into(&DataFolder::at(self.staged.path())?.contents(), folder)?;

        fs::remove_file(self.folder.restoring_mark())?;
        sync().map(|()| aside)
    }
}

fn new_folder(within: &Path, now: Timestamp) -> io::Result<PathBuf> {
    let path = within.join(now.strftime("replaced-%Y-%m-%d-%H%M%S%.3f").to_string());
    durable::create_folder(&path).map(|()| path)
}

fn move_into(paths: &[PathBuf], folder: &Path) -> io::Result<()> {
    for path in paths {
        fs::rename(path, folder.join(path.file_name().unwrap_or_default()))?;
    }
    File::open(folder)?.sync_all()
}
