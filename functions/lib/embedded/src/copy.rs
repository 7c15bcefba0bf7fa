//! Copies a data folder while it is in use, so that the copy's records and files agree.

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File},
    io::{self, BufReader},
    path::{Path, PathBuf},
};

use sheaf_app::{
    files::objects,
    format::Inventory,
    ports::{ObjectKey, PortError},
};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::{DataFolder, durable, snapshot};

/// Asked between files. An error from it ends the copying.
pub type GoOn<'a> = &'a mut dyn FnMut() -> io::Result<()>;

pub struct Copied {
    pub records: usize,
    pub files: usize,
    /// Files that a record names, and that the source lacks or holds with other bytes than were received.
    pub damaged: Vec<PathBuf>,
}

struct Copying<'a> {
    from: &'a DataFolder,
    to: &'a DataFolder,
    /// The paths of the sources.
    done: HashSet<PathBuf>,
    intact: HashSet<ObjectKey>,
}

impl DataFolder {
    pub(crate) fn copy_to(&self, to: &Self, go_on: GoOn) -> Result<Copied, PortError> {
        self.ensure_sound()?;
        let mut copying = Copying {
            from: self,
            to,
            done: HashSet::new(),
            intact: HashSet::new(),
        };
        let mut doubted = BTreeSet::new();
        // A file is stored before a record names it, and destroyed only after. So one that cannot be had was either
        // erased meanwhile, and a newer snapshot does not name it, or is damaged, and that one does too.
        let copied = loop {
            let inventory = snapshot::take(&self.database(), &to.database())?;
            copying.drop_erased(&inventory)?;
            copying.add_new(&inventory, go_on)?;
            let lacking = copying.lacking(&inventory, go_on)?;
            if lacking.is_subset(&doubted) {
                let damaged = lacking
                    .iter()
                    .map(|key| self.files().join(&key.0))
                    .collect();
                break Copied {
                    records: inventory.records,
                    files: copying.done.len(),
                    damaged,
                };
            }
            doubted.extend(lacking);
        };
        File::create(to.backup_mark())?;
        // Last, since a database without it is never served.
        copying.copy(&self.secret_file())?;
        to.secret()?;
        go_on()?;
        Ok(copied)
    }
}

impl Copying<'_> {
    fn drop_erased(&mut self, inventory: &Inventory) -> io::Result<()> {
        for path in std::mem::take(&mut self.done) {
            let is_kept = match self.key_of(&path) {
                Some(key) => {
                    inventory.is_original(&key) || (inventory.has_use_for(&key) && path.exists())
                }
                None => path.exists(),
            };
            if is_kept {
                self.done.insert(path);
            } else {
                fs::remove_file(self.copy_of(&path)?)?;
            }
        }
        Ok(())
    }

    fn add_new(&mut self, inventory: &Inventory, go_on: GoOn) -> io::Result<()> {
        let folders = [self.from.files(), self.from.mail()];
        for entry in folders
            .iter()
            .flat_map(|folder| WalkDir::new(folder).follow_links(true))
        {
            let path = match entry.map_err(io::Error::from) {
                Ok(entry) if entry.file_type().is_file() => entry.into_path(),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => continue,
            };
            if self.done.contains(&path)
                || self
                    .key_of(&path)
                    .is_some_and(|key| !inventory.has_use_for(&key))
            {
                continue;
            }
            go_on()?;
            match self.copy(&path) {
                Ok(()) => drop(self.done.insert(path)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Reads the copies, and so checks the copying too.
    fn lacking(&mut self, inventory: &Inventory, go_on: GoOn) -> io::Result<BTreeSet<ObjectKey>> {
        let mut lacking = BTreeSet::new();
        for (key, content) in inventory.originals() {
            if self.intact.contains(key) {
                continue;
            }
            go_on()?;
            let copy = self.to.files().join(&key.0);
            if copy.exists() && objects::is_intact(content, BufReader::new(File::open(copy)?))? {
                self.intact.insert(key.clone());
            } else {
                lacking.insert(key.clone());
            }
        }
        Ok(lacking)
    }

    fn copy(&self, path: &Path) -> io::Result<()> {
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let mut file = NamedTempFile::new_in(self.to.scratch())?;
        io::copy(&mut File::open(path).map_err(named)?, file.as_file_mut()).map_err(named)?;
        durable::place(file, &self.copy_of(path)?)
    }

    fn copy_of(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.to.path().join(
            path.strip_prefix(self.from.path())
                .map_err(io::Error::other)?,
        ))
    }

    /// `None` for a kept mail.
    fn key_of(&self, path: &Path) -> Option<ObjectKey> {
        Some(ObjectKey(
            path.strip_prefix(self.from.files())
                .ok()?
                .to_string_lossy()
                .into_owned(),
        ))
    }
}
