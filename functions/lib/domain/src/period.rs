//! Fills the period into wording that is sent again and again.

use jiff::{ToSpan, civil::Date};

use crate::{invalid::Reason, language::Language, text};

/// Replaces `{month}`, `{quarter}` and `{year}`, and the same with `last`, in any case. Other braces stay.
pub fn fill(words: &str, today: Date, language: Language) -> String {
    text::fill(words, |name| named(name, today, language))
}

/// Refuses what looks like a placeholder and is none, since it would reach the client as it is.
pub fn check(words: &str) -> Result<(), Reason> {
    let is_name = |inside: &&str| {
        inside.len() <= 30
            && inside.contains(char::is_alphabetic)
            && inside
                .chars()
                .all(|c| c.is_alphabetic() || matches!(c, ' ' | '_' | '-'))
    };
    let parts = words
        .split('{')
        .skip(1)
        .filter_map(|part| part.split_once('}'));
    let is_wrong = |(name, rest): &(&str, &str)| {
        is_name(name)
            && (rest.starts_with('}') || named(name, Date::ZERO, Language::English).is_none())
    };
    match parts.into_iter().find(is_wrong) {
        None => Ok(()),
        Some((name, rest)) => {
            let typed = if rest.starts_with('}') {
                format!("{{{{{name}}}}}")
            } else {
                format!("{{{name}}}")
            };
            Err(format!(
                "Sheaf cannot fill in {typed}. It knows {{month}}, {{quarter}} and {{year}}, and the same with “last”, as in {{last month}}."
            ))
        }
    }
}

fn named(name: &str, today: Date, language: Language) -> Option<String> {
    let name = name.trim().to_lowercase().replace('_', " ");
    let (unit, steps_back) = name
        .strip_prefix("last ")
        .map_or((name.as_str(), 0), |unit| (unit.trim(), 1));
    let back = |months: i32| today.saturating_sub((months * steps_back).months());
    match unit {
        "month" => Some(format!("{} {}", language.month(back(1)), back(1).year())),
        "quarter" => {
            let number = (back(3).month() + 2) / 3;
            Some(language.fill(
                "quarter",
                &[
                    ("number", &number.to_string()),
                    ("year", &back(3).year().to_string()),
                ],
            ))
        }
        "year" => Some(back(12).year().to_string()),
        _ => None,
    }
}
