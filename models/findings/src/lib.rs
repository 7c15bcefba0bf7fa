//! What the check is asked, and what it answers.
//!
//! The check and the rest of Sheaf share only these types, so that neither links the other.

mod account;
mod binding;
mod facts;
mod flag;
mod likeness;
mod previews;
mod sorting;
mod together;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use binding::{Corners, Finish, Framing, Leaf, STROKE_BOX, SignaturePage, Stroke};
pub use facts::{Fact, Facts, MAX_PAPERS, Paper, Period, Place};
pub use flag::{Detail, Flag, FlagCode};
pub use likeness::Likeness;
pub use previews::{MAX_PREVIEWS, MAX_TABLE_BYTES, Sheet};
pub use sorting::{
    Destination, Entry, MAX_ENTRIES, MAX_NESTING, MAX_UNPACKED_MEGABYTES, Obstacle, Run, Sorted,
};
pub use together::together;

/// What a file was uploaded for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckInput {
    /// `None` when the file is to be sorted, or the workspace has switched the check off.
    pub expected: Option<Wording>,
    /// The request's other documents, in case the file belongs to one of them.
    pub others: Vec<Wording>,
    pub today: Date,
    /// The name of whoever was asked.
    #[serde(default)]
    pub person: Option<String>,
    /// What the firm wrote to them, which may invite the papers of others.
    #[serde(default)]
    pub message: Option<String>,
    /// The documents to sort its pages into. With `expected`, only a file of several pages is sorted.
    #[serde(default)]
    pub destinations: Vec<Destination>,
    /// It is a zip or a saved mail, and what it holds is wanted.
    #[serde(default)]
    pub is_bundle: bool,
}

/// A document as the professional described it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wording {
    pub title: String,
    pub description: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    pub detected_kind: Option<String>,
    pub flags: Vec<Flag>,
    /// Why the file, or a part of the check, was left out.
    pub not_checked: Option<String>,
    /// The position in [`CheckInput::others`] of a document that this file fits better.
    pub fits_other: Option<usize>,
    /// How many pages the file has, where it has pages.
    pub pages: Option<u32>,
    /// What the file would be to the other files of its document.
    #[serde(default)]
    pub part: Part,
    /// The number printed on a page, kept only when the file has fewer pages than it promises.
    #[serde(default)]
    pub page_number: Option<PageNumber>,
    /// Every page number that was read, kept in the same case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub page_numbers: Vec<u32>,
    /// The number printed on its first page, by which photos are put in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub starts_at: Option<u32>,
    #[serde(default, skip_serializing_if = "Facts::is_empty")]
    pub facts: Facts,
    #[serde(default, skip_serializing_if = "Likeness::is_empty")]
    pub likeness: Likeness,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Recognisably the document that was asked for.
    Main,
    /// Nothing by itself, but it could be a cover letter, a later page or the back of a card.
    Loose,
    #[default]
    Other,
}

/// "Page 2 of 5".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageNumber {
    pub page: u32,
    pub of: u32,
}

impl Findings {
    pub fn not_checked(reason: impl Into<String>) -> Self {
        Self {
            not_checked: Some(reason.into()),
            ..Self::default()
        }
    }

    pub fn first_page(&self) -> Option<u32> {
        self.starts_at
            .or(self.page_number.map(|number| number.page))
    }

    pub fn has(&self, code: FlagCode) -> bool {
        self.flags.iter().any(|flag| flag.code == code)
    }

    pub fn outcome(&self) -> Outcome {
        match (self.flags.is_empty(), &self.not_checked) {
            (false, _) => Outcome::Flagged,
            (true, Some(_)) => Outcome::NotChecked,
            (true, None) => Outcome::Ok,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    Flagged,
    NotChecked,
}
