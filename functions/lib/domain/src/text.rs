//! Typed text, tidied and bounded before anything stores it.

use unicode_normalization::UnicodeNormalization;

use crate::invalid::Reason;

pub const MAX_NAME: usize = 120;
pub const MAX_TITLE: usize = 150;
pub const MAX_DESCRIPTION: usize = 600;
pub const MAX_REASON: usize = 500;
pub const MAX_REMARK: usize = 2_000;
pub const MAX_MESSAGE: usize = 5_000;

/// One line, safe in a mail header. `None` when nothing was typed.
pub fn line(typed: &str, max: usize) -> Result<Option<String>, Reason> {
    bounded(single_spaced(typed), max)
}

/// Text that keeps its line breaks. `None` when nothing was typed.
pub fn paragraphs(typed: &str, max: usize) -> Result<Option<String>, Reason> {
    let lines: Vec<_> = typed.lines().map(single_spaced).collect();
    bounded(lines.join("\n").trim().to_owned(), max)
}

/// One message of a conversation, or a note.
pub fn message(typed: &str) -> Result<String, Reason> {
    required(paragraphs(typed, MAX_REMARK), "Write something first.")
}

/// Turns an empty field into the given prompt.
pub fn required(text: Result<Option<String>, Reason>, prompt: &str) -> Result<String, Reason> {
    text?.ok_or_else(|| prompt.to_owned())
}

pub fn single_spaced(typed: &str) -> String {
    let visible: String = typed.nfc().filter(|&c| !is_invisible(c)).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Replaces each `{name}` that has a value. What is put in is not looked at again.
pub fn fill(words: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = words.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part
            .split_once('}')
            .and_then(|(name, rest)| Some((value_of(name)?, rest)))
        {
            Some((value, rest)) => filled.extend([&value, rest]),
            None => filled.extend(["{", part]),
        }
    }
    filled
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn bounded(text: String, max: usize) -> Result<Option<String>, Reason> {
    match text.chars().count() {
        0 => Ok(None),
        length if length > max => Err(format!("Use at most {max} characters. This has {length}.")),
        _ => Ok(Some(text)),
    }
}

/// Direction overrides count too: they can make `fdp.exe` read as `exe.pdf`.
fn is_invisible(c: char) -> bool {
    (c.is_control() && !c.is_whitespace())
        || matches!(c, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FEFF}')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// "4-6, 9"
pub fn ranges(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|earlier, later| later.checked_sub(*earlier) == Some(1));
    let runs = runs.map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}
