//! What goes into a request's zip, and under which names.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{
    media,
    request::{File, FileStatus, Request, Stage},
};

pub const MANIFEST: &str = "manifest.csv";
pub const ANSWERS: &str = "answers.csv";
const UNSORTED: &str = "Not sorted";
const TAKEN_APART: &str = "As sent, before sorting";
/// Leaves room under Windows' 260-character paths for the folder that the zip is opened in.
const MAX_PART_BYTES: usize = 90;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArchiveEntry<'a> {
    pub path: String,
    pub file: &'a File,
}

/// Whether an archive holds the refused files too. Jobs and digests spell it as a boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "bool", into = "bool")]
pub enum RefusedFiles {
    LeftOut,
    Included,
}

impl From<bool> for RefusedFiles {
    fn from(included: bool) -> Self {
        if included {
            Self::Included
        } else {
            Self::LeftOut
        }
    }
}

impl From<RefusedFiles> for bool {
    fn from(refused: RefusedFiles) -> Self {
        refused == RefusedFiles::Included
    }
}

/// The files in order of document, each under a path that no other has, even where case is ignored.
pub fn entries(request: &Request, refused: RefusedFiles) -> Vec<ArchiveEntry<'_>> {
    let mut taken = HashSet::new();
    let mut entries = Vec::new();
    let documents = (1..).zip(request.documents()).map(|(number, document)| {
        (
            Some(document.id),
            format!("{number:02} {}", safe(&request.label_of(document))),
        )
    });
    for (document, folder) in documents.chain([(None, UNSORTED.to_owned())]) {
        for file in request
            .files
            .iter()
            .filter(|file| file.document == document)
        {
            let folder = match file.status() {
                FileStatus::Refused if refused == RefusedFiles::Included => {
                    format!("{folder}/Refused")
                }
                FileStatus::Refused | FileStatus::Withdrawn => continue,
                _ if file.stage() == Some(Stage::TakenApart) => TAKEN_APART.to_owned(),
                FileStatus::Pending | FileStatus::Accepted => folder.clone(),
            };
            let stem = stem(file);
            let extension = &file.content.media.extension;
            let mut path = format!("{folder}/{stem}.{extension}");
            for copy in 2.. {
                if taken.insert(path.to_lowercase()) {
                    break;
                }
                path = format!("{folder}/{stem} ({copy}).{extension}");
            }
            entries.push(ArchiveEntry { path, file });
        }
    }
    entries
}

pub fn zip_name(request: &Request) -> String {
    format!(
        "{} - {}.zip",
        safe(&request.people.names()),
        safe(&request.heading())
    )
}

/// The name under which one file is saved.
pub fn saved_name(file: &File) -> String {
    format!("{}.{}", stem(file), file.content.media.extension)
}

/// Keeps text as text in a spreadsheet, which would otherwise run it as a formula.
pub fn inert_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

fn stem(file: &File) -> String {
    safe(media::split_extension(&file.name).0)
}

fn safe(name: &str) -> String {
    safe_within(name, MAX_PART_BYTES)
}

/// A name that Windows, macOS and Linux all take as one plain part of a path.
pub(crate) fn safe_within(name: &str, bytes: usize) -> String {
    let name = name.replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    let name = name[..name.floor_char_boundary(bytes)].trim_matches(['.', ' ']);
    let device = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_ascii_uppercase();
    let is_port = matches!(
        device.as_bytes(),
        [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    if is_port || matches!(device.as_str(), "" | "CON" | "PRN" | "AUX" | "NUL") {
        format!("_{name}")
    } else {
        name.to_owned()
    }
}
