//! The folder that is pulled into. People and a sync client work in it too, so only an unchanged copy is ever replaced.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions},
};
use serde::{Deserialize, Serialize};
use sheaf_app::files::sha256;
use sheaf_domain::media::split_extension;

use super::server::PackedFile;

const RECORD: &str = ".sheaf-pull.json";
const LOCK: &str = ".sheaf-pull.lock";
/// Sync clients leave this ending alone.
const PARTIAL: &str = ".sheaf-pull.tmp";

pub struct Folder {
    /// No path through it can lead outside, by `..` or by a link.
    root: Dir,
    /// By request.
    record: BTreeMap<String, Pulled>,
    _lock: std::fs::File,
}

#[derive(Default, Serialize, Deserialize)]
struct Pulled {
    folder: String,
    /// By file, or by document for its PDF.
    copies: BTreeMap<String, Copy>,
    /// The names of copies that a newer one has gone beside.
    #[serde(default)]
    superseded: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Copy {
    /// The name that Sheaf gave it, and the one that it has here.
    wanted: String,
    name: String,
    version: String,
    sha256: String,
}

pub enum Filed {
    Already,
    At(PathBuf),
}

impl Folder {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(path)?;
        let root = Dir::open_ambient_dir(path, ambient_authority())?;
        let lock = root
            .open_with(LOCK, OpenOptions::new().create(true).append(true))?
            .into_std();
        lock.try_lock().context("another pull is at work in it")?;
        let record = match root.read(RECORD) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => BTreeMap::new(),
            bytes => serde_json::from_slice(&bytes?)
                .with_context(|| format!("{RECORD} is damaged: remove it, and pull again"))?,
        };
        Ok(Self {
            root,
            record,
            _lock: lock,
        })
    }

    pub fn file<R: Read>(
        &mut self,
        request: &str,
        folder: &str,
        file: &PackedFile,
        download: impl FnOnce() -> anyhow::Result<R>,
    ) -> anyhow::Result<Filed> {
        ensure!(
            is_plain(folder) && is_plain(&file.name),
            "that is no name for a file"
        );
        let folder = self.folder_of(request, folder);
        let id = file.id();
        let earlier = self
            .record
            .get(request)
            .and_then(|it| it.copies.get(id))
            .cloned();
        let path = |name: &str| Path::new(&folder).join(name);
        if earlier
            .as_ref()
            .is_some_and(|it| it.version == file.version && self.is_taken(&path(&it.name)))
        {
            return Ok(Filed::Already);
        }

        let mut bytes = download()?;
        self.write_partial(|out| io::copy(&mut bytes, out).map(drop))?;
        let hash = self
            .hash_of(Path::new(PARTIAL))
            .context("the copy cannot be read back")?;
        let is_replaceable = |name: &str| match self.hash_of(&path(name)) {
            Some(found) => {
                found == hash
                    || earlier
                        .as_ref()
                        .is_some_and(|it| it.name == name && it.sha256 == found)
            }
            None => !self.is_taken(&path(name)),
        };
        let own = earlier
            .iter()
            .filter(|it| it.wanted == file.name)
            .map(|it| it.name.clone());
        let name = own
            .chain(numbered(&file.name))
            .find(|name| is_replaceable(name));
        let name = name.context("no name is free")?;
        self.root.create_dir_all(&folder)?;
        self.root.rename(PARTIAL, &self.root, path(&name))?;

        let filed = Filed::At(path(&name));
        let copy = Copy {
            wanted: file.name.clone(),
            name,
            version: file.version.clone(),
            sha256: hash,
        };
        let pulled = self.record.entry(request.to_owned()).or_default();
        pulled.superseded.extend(earlier.map(|it| it.name));
        pulled.superseded.remove(&copy.name);
        pulled.copies.insert(id.to_owned(), copy);
        pulled.folder = folder;
        self.write_partial(|out| out.write_all(&serde_json::to_vec_pretty(&self.record)?))?;
        self.root.rename(PARTIAL, &self.root, RECORD)?;
        Ok(filed)
    }

    /// The copies that are still here, though the request's pack now has only `current`.
    pub fn outdated(&self, request: &str, current: &[PackedFile]) -> Vec<PathBuf> {
        let Some(pulled) = self.record.get(request) else {
            return Vec::new();
        };
        let is_gone = |(id, _): &(&String, &Copy)| current.iter().all(|file| file.id() != *id);
        let gone = pulled
            .copies
            .iter()
            .filter(is_gone)
            .map(|(_, copy)| &copy.name);
        let paths = gone
            .chain(&pulled.superseded)
            .map(|name| Path::new(&pulled.folder).join(name));
        paths.filter(|path| self.is_taken(path)).collect()
    }

    /// A request keeps the folder that it first had, and shares it with no other.
    fn folder_of(&self, request: &str, wanted: &str) -> String {
        let is_anothers = |name: &str| {
            self.record
                .values()
                .any(|it| it.folder.to_lowercase() == name.to_lowercase())
        };
        let own = self.record.get(request).map(|it| it.folder.clone());
        let mut names = [wanted.to_owned()]
            .into_iter()
            .chain((2..).map(|copy| format!("{wanted} ({copy})")));
        own.or_else(|| names.find(|name| !is_anothers(name)))
            .unwrap_or_default()
    }

    fn is_taken(&self, path: &Path) -> bool {
        self.root.symlink_metadata(path).is_ok()
    }

    /// `None` unless it is a plain file.
    fn hash_of(&self, path: &Path) -> Option<String> {
        self.root
            .symlink_metadata(path)
            .ok()
            .filter(|it| it.is_file())?;
        sha256(BufReader::new(self.root.open(path).ok()?)).ok()
    }

    /// A file appears whole or not at all, so that a sync client never takes half of one.
    fn write_partial(
        &self,
        write: impl FnOnce(&mut cap_std::fs::File) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.is_taken(Path::new(PARTIAL)) {
            self.root.remove_file(PARTIAL)?;
        }
        let mut out = self
            .root
            .open_with(PARTIAL, OpenOptions::new().write(true).create_new(true))?;
        write(&mut out)?;
        out.sync_all()
    }
}

/// One part of a path, and none of this command's own.
fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', ':'])
}

/// "a.pdf", "a (2).pdf" and so on.
fn numbered(name: &str) -> impl Iterator<Item = String> {
    let (stem, ending) = split_extension(name);
    let later =
        (2..1000).map(move |copy| format!("{stem} ({copy}).{}", ending.unwrap_or_default()));
    [name.to_owned()].into_iter().chain(later)
}
