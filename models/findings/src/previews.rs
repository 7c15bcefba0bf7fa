//! What the check makes for people to look at.

use serde::{Deserialize, Serialize};

/// The most pages of one file that get a preview.
pub const MAX_PREVIEWS: usize = 100;
/// The most that a file's sheets come to as JSON.
pub const MAX_TABLE_BYTES: u64 = 2 << 20;

/// The start of a spreadsheet's sheet, or of a text file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    /// Empty where the file names no sheets.
    pub name: String,
    pub is_hidden: bool,
    pub rows: Vec<Vec<String>>,
    /// The file has rows or columns beyond these.
    pub is_cut_short: bool,
}
