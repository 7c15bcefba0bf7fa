//! Which pages of a file belong to which document, and what a zip or a saved mail holds.

use serde::{Deserialize, Serialize};

use crate::{PageNumber, Wording};

/// The limits on one zip or saved mail, with all that is nested in it.
pub const MAX_ENTRIES: usize = 100;
pub const MAX_UNPACKED_MEGABYTES: u64 = 200;
pub const MAX_NESTING: usize = 3;

/// A document that pages may belong to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    /// What the answer calls it.
    pub key: String,
    pub wording: Wording,
    /// The name of whoever it is asked of.
    pub person: Option<String>,
    /// It is asked of whoever sent the file, which decides between two that fit equally.
    pub is_senders: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sorted {
    /// In order, and without gaps. A file that has no pages counts as one.
    pub runs: Vec<Run>,
    /// Printed on its first page. It ties the photo of a later page to the others.
    pub number: Option<PageNumber>,
    pub entries: Vec<Entry>,
    pub obstacle: Option<Obstacle>,
}

/// Pages that follow one another and belong together. They count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub from: u32,
    pub to: u32,
    /// A destination's key. `None` where that is in doubt.
    pub into: Option<String>,
}

/// A file inside a zip or a saved mail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub size: u64,
}

/// Why a file could not be opened for sorting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Locked,
    Damaged,
    Empty,
    TooMany,
    TooLarge,
    TooDeep,
}

impl Obstacle {
    pub fn in_words(self) -> String {
        match self {
            Self::Locked => "It needs a password to open.".to_owned(),
            Self::Damaged => "It seems to be damaged.".to_owned(),
            Self::Empty => "It holds no files.".to_owned(),
            Self::TooMany => format!("It holds more than {MAX_ENTRIES} files."),
            Self::TooLarge => format!("It holds more than {MAX_UNPACKED_MEGABYTES} MB."),
            Self::TooDeep => {
                format!("It has zips or mails within one another more than {MAX_NESTING} deep.")
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Locked => "locked",
            Self::Damaged => "damaged",
            Self::Empty => "empty",
            Self::TooMany => "too_many",
            Self::TooLarge => "too_large",
            Self::TooDeep => "too_deep",
        }
    }
}
