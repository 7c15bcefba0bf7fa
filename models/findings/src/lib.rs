//! What the check is asked, and what it answers.
//!
//! The check and the rest of Sheaf share only these types, so that neither links the other.

mod previews;
mod together;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use previews::{MAX_PREVIEWS, MAX_TABLE_BYTES, Sheet};
pub use together::together;

/// What a file was uploaded for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckInput {
    /// `None` when the workspace has switched the check off: the file only gets previews.
    pub expected: Option<Wording>,
    /// The request's other documents, in case the file belongs to one of them.
    pub others: Vec<Wording>,
    pub today: Date,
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

impl PageNumber {
    /// The advice for a document of which only `present` pages came, if that is too few.
    pub fn shortfall(self, present: u32) -> Option<Flag> {
        let Self { page, of } = self;
        let here = if present == 1 {
            "1 page is".to_owned()
        } else {
            format!("{present} pages are")
        };
        let message = format!(
            "Pages seem to be missing: this says “page {page} of {of}”, but only {here} here."
        );
        (present < of).then_some(Flag {
            code: FlagCode::MissingPages,
            message,
        })
    }
}

impl Findings {
    pub fn not_checked(reason: impl Into<String>) -> Self {
        Self {
            not_checked: Some(reason.into()),
            ..Self::default()
        }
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

/// One piece of advice, worded for client and professional alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub code: FlagCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlagCode {
    WrongDocument,
    Unreadable,
    Blank,
    PasswordProtected,
    Damaged,
    WrongPeriod,
    Expired,
    MissingPages,
}
