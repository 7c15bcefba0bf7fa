//! One piece of advice, worded for client and professional alike.

use serde::{Deserialize, Serialize};

use crate::PageNumber;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub code: FlagCode,
    /// In English.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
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
    WrongPerson,
    Duplicate,
    CutOff,
}

/// What a translation needs in order to say as much as the message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    OtherAccount,
    /// A duplicate of a file under another document.
    SentElsewhere,
    /// The numbers of those that are missing.
    Pages(Vec<u32>),
}

impl Flag {
    pub fn new(code: FlagCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            detail: None,
        }
    }
}

impl PageNumber {
    /// The advice for a document of which `present` pages came, if that is too few. `read` are their numbers.
    pub fn shortfall(self, present: u32, read: &[u32]) -> Option<Flag> {
        const MOST_NAMED: usize = 8;
        let Self { page, of } = self;
        if present >= of {
            return None;
        }
        let unread = (1..=of).filter(|number| !read.contains(number));
        let missing: Vec<u32> = unread.take(MOST_NAMED + 1).collect();
        // A page whose number was not read could be any of them.
        if missing.len() > MOST_NAMED || missing.len() as u32 != of - present {
            let here = if present == 1 {
                "1 page is".to_owned()
            } else {
                format!("{present} pages are")
            };
            let message = format!(
                "Pages seem to be missing: this says “page {page} of {of}”, but only {here} here."
            );
            return Some(Flag::new(FlagCode::MissingPages, message));
        }
        let mut numbers: Vec<_> = missing.iter().map(u32::to_string).collect();
        let last = numbers.pop()?;
        let subject = if numbers.is_empty() {
            format!("Page {last} seems")
        } else {
            format!("Pages {} and {last} seem", numbers.join(", "))
        };
        let message = format!("{subject} to be missing: this says “page {page} of {of}”.");
        Some(Flag {
            detail: Some(Detail::Pages(missing)),
            ..Flag::new(FlagCode::MissingPages, message)
        })
    }
}
