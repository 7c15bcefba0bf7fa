//! Making a backup, which appears whole or not at all.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use sheaf_app::ports::PortError;

use crate::{Copied, DataFolder, GoOn, durable};

/// In plain sight, since it holds clients' files.
const UNFINISHED: &str = "sheaf-unfinished-backup-";
const UNFINISHED_IN_0_1: &str = ".sheaf-partial-";

impl DataFolder {
    pub fn back_up(&self, to: &Path, go_on: GoOn) -> Result<Copied, PortError> {
        let to = std::path::absolute(to)?;
        let (Some(parent), false) = (to.parent(), to.exists()) else {
            return Err(PortError::other("it already exists"));
        };
        if [self.files(), self.mail(), self.scratch()]
            .iter()
            .any(|own| to.starts_with(own))
        {
            return Err(PortError::other("it lies among Sheaf's own files"));
        }
        durable::create_folder(parent)?;
        remove_abandoned(parent)?;
        let unfinished = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .tempdir_in(parent)?;
        let _in_use = Self::open(unfinished.path())?.lock()?;
        let copy = Self::open(&unfinished.path().join("copy"))?;
        let copied = self.copy_to(&copy, go_on)?;
        fs::rename(copy.path(), &to)?;
        File::open(parent)?.sync_all()?;
        Ok(copied)
    }
}

/// Removes what killed backups have left there. One that is still running holds its lock.
fn remove_abandoned(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if (name.starts_with(UNFINISHED) || name.starts_with(UNFINISHED_IN_0_1))
            && entry.file_type()?.is_dir()
            && DataFolder::at(&entry.path())?.lock().is_ok()
        {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}
