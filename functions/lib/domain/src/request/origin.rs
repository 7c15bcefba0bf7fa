//! Files that Sheaf makes from others: the parts of a scan, what was in a zip, a signed form.
//!
//! Each has bytes of its own, so a verdict or an erasure reaches one without touching the next. Its source stays as it came.

use serde::{Deserialize, Serialize};

use super::{File, Request, Signature};
use crate::ids::{FileId, ItemId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Counted from 1.
    Pages {
        of: FileId,
        pages: Vec<u32>,
    },
    /// Its place in a zip or a saved mail, from 0.
    Entry {
        of: FileId,
        position: usize,
    },
    Signature(Box<Signature>),
}

impl Origin {
    pub fn source(&self) -> Option<FileId> {
        match *self {
            Self::Pages { of, .. } | Self::Entry { of, .. } => Some(of),
            Self::Signature(_) => None,
        }
    }
}

impl File {
    pub fn source(&self) -> Option<FileId> {
        self.origin.as_ref()?.source()
    }

    pub fn is_cut_from_another(&self) -> bool {
        matches!(self.origin, Some(Origin::Pages { .. }))
    }
}

impl Request {
    pub fn is_making_files(&self) -> bool {
        self.uploads.iter().any(|upload| upload.origin.is_some())
    }

    /// A file for it is being made, and will be there within moments.
    pub fn is_being_filed(&self, document: ItemId) -> bool {
        let mut made = self.uploads.iter().filter(|it| it.origin.is_some());
        made.any(|upload| upload.document == Some(document))
    }

    pub fn source_of(&self, file: &File) -> Option<&File> {
        self.file(file.source()?).ok()
    }

    /// The file and each that holds its contents too: its source, and that one's.
    pub(super) fn with_sources<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a File> {
        std::iter::successors(Some(file), |file| self.held_file(file.source()?).ok())
    }

    /// Whether something is still to be made from it.
    pub(super) fn is_being_taken_apart(&self, file: &File) -> bool {
        let mut origins = self.uploads.iter().filter_map(|it| it.origin.as_ref());
        file.has_entries_to_unpack() || origins.any(|origin| origin.source() == Some(file.id))
    }

    /// All that came in one upload with it.
    pub(super) fn family_of<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a File> {
        let root = |file| self.with_sources(file).last().map(|it| it.id);
        let own = root(file);
        let held = self.files.iter().chain(&self.removed);
        held.filter(move |other| root(other) == own)
    }
}
