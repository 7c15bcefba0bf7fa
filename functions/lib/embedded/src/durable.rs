//! Puts files in place so that a power cut leaves each one whole or absent.

use std::{
    fs::{DirBuilder, File},
    io,
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use tempfile::NamedTempFile;

pub fn place(file: NamedTempFile, path: &Path) -> io::Result<()> {
    prepare(&file, path)?;
    file.persist(path)?;
    sync_parent(path)
}

/// Leaves a file that is already there as it is, and says whether it placed this one.
pub fn place_new(file: NamedTempFile, path: &Path) -> io::Result<bool> {
    prepare(&file, path)?;
    match file.persist_noclobber(path) {
        Ok(_) => sync_parent(path).map(|()| true),
        Err(refused) if refused.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failed) => Err(failed.error),
    }
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path
        .ancestors()
        .take_while(|folder| !folder.exists())
        .collect();
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    missing.into_iter().try_for_each(sync_parent)
}

fn prepare(file: &NamedTempFile, path: &Path) -> io::Result<()> {
    file.as_file().sync_all()?;
    path.parent().map_or(Ok(()), create_folder)
}

fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent()
        .map_or(Ok(()), |parent| File::open(parent)?.sync_all())
}
