//! Numbers as people type them.

use crate::language::Language;

/// More would not survive as a number in JSON.
const MAX_DIGITS: usize = 15;
const CURRENCIES: [&str; 8] = ["eur", "euro", "euros", "gbp", "usd", "chf", "cad", "aud"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotANumber {
    Unreadable,
    /// Its mark could be for thousands or for a fraction.
    Ambiguous,
}

/// Gives the number in plain digits, with a point before any fraction: `-1234.5`.
///
/// The language matters only for a lone mark before three digits, as in `1.255`.
pub fn parse(typed: &str, language: Language) -> Result<String, NotANumber> {
    let lower = typed.to_lowercase().replace(['\u{2212}', '\u{2013}'], "-");
    let bare = lower.replace(['£', '$', '€', '%'], " ");
    let words = bare
        .split_whitespace()
        .filter(|word| !CURRENCIES.contains(word));
    let joined = words.collect::<Vec<_>>().join(" ");
    let joined = joined.trim_end_matches(",-").trim_end_matches(".-");
    let digits = joined.trim_start_matches(['-', '+']).trim_start();
    let is_money =
        joined.len() != lower.trim().len() && !lower.contains('%') || lower.contains(['£', '$']);
    let (whole, fraction) = match decimal_mark(digits, language) {
        // Money has no thousandths, and few write a nought at the end of them: it is another language's thousands.
        Some(at) if could_group(digits, at) && (is_money || digits.ends_with('0')) => {
            return Err(NotANumber::Ambiguous);
        }
        Some(at) => (&digits[..at], &digits[at + 1..]),
        None => (digits, ""),
    };
    let whole = ungrouped(whole).ok_or(NotANumber::Unreadable)?;
    let length = whole.len() + fraction.len();
    if !(1..=MAX_DIGITS).contains(&length) || !is_digits(fraction) {
        return Err(NotANumber::Unreadable);
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|rest| !rest.is_empty());
    let plain = format!(
        "{}.{}",
        whole.unwrap_or("0"),
        fraction.trim_end_matches('0')
    );
    let plain = plain.trim_end_matches('.');
    let sign = if joined.starts_with('-') && plain != "0" {
        "-"
    } else {
        ""
    };
    Ok(format!("{sign}{plain}"))
}

/// Takes what [`parse`] gave. It groups nothing, since a year is a number too.
pub fn in_words(plain: &str, language: Language) -> String {
    plain.replace('.', language.say("size.point"))
}

fn decimal_mark(digits: &str, language: Language) -> Option<usize> {
    let at = digits.rfind(['.', ','])?;
    let mark = &digits[at..=at];
    let groups = digits[..at].contains(mark)
        || could_group(digits, at) && mark != language.say("size.point");
    (!groups).then_some(at)
}

fn could_group(digits: &str, mark_at: usize) -> bool {
    let (before, after) = (&digits[..mark_at], &digits[mark_at + 1..]);
    after.len() == 3
        && (1..=3).contains(&before.len())
        && is_digits(before)
        && !before.starts_with('0')
}

/// Groups are of three, or of two before the last, as in India.
fn ungrouped(whole: &str) -> Option<String> {
    let groups: Vec<_> = whole.split([' ', '.', ',', '\'', '’']).collect();
    let is_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    Some(groups.concat()).filter(|digits| is_grouped && is_digits(digits))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
