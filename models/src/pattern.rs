//! The regular expressions in this crate are constants, and all are used by a test.

use regex::Regex;

/// Allows for what OCR loses most: a space between two words, and one of a double letter.
/// Word boundaries are taken as ASCII, since the text is folded and Unicode's make a search many times slower.
pub fn pattern(source: &str) -> Regex {
    let source: Vec<char> = source.replace(r"\b", r"(?-u:\b)").chars().collect();
    let mut lenient = String::new();
    for (at, &letter) in source.iter().enumerate() {
        let [before, after] =
            [at.wrapping_sub(1), at + 1].map(|at| source.get(at).copied().unwrap_or('|'));
        let is_between_words = (before.is_lowercase() || "()".contains(before))
            && (after.is_lowercase() || after == '(');
        lenient.push(letter);
        if letter == ' ' && is_between_words
            || letter.is_lowercase() && letter == before && after != '?'
        {
            lenient.push('?');
        }
    }
    Regex::new(&lenient).expect("a valid pattern")
}
