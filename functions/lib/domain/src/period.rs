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

/// Moves on each year that words written in `written` name, as in "2025" and "2025/26". Other numbers stay.
pub fn years_on(words: &str, written: i16, by: i16) -> String {
    const NOT_A_YEAR_AFTER: [&str; 8] = [
        "ending",
        "form",
        "no",
        "nr",
        "number",
        "account",
        "ref",
        "endziffern",
    ];
    let mut moved = String::new();
    let mut last_year = None;
    let mut rest = words;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, from_digits) = rest.split_at(start);
        let length = from_digits
            .find(|c: char| !c.is_ascii_digit())
            .unwrap_or(from_digits.len());
        let (digits, after) = from_digits.split_at(length);
        let number: Option<i16> = digits.parse().ok();
        let lead = before
            .trim_end_matches([' ', '.', ':'])
            .trim_end_matches(" in")
            .to_lowercase();
        let is_a_figure = lead.ends_with(['#', '*', '£', '$', '€', '…'])
            || lead
                .rsplit(' ')
                .next()
                .is_some_and(|word| NOT_A_YEAR_AFTER.contains(&word));
        let year = number
            .filter(|it| length == 4 && !is_a_figure && (written - 4..=written + 1).contains(it));
        let is_its_second = length == 2
            && matches!(before, "/" | "-" | "–")
            && !after.starts_with(['-', '/'])
            && last_year.map(|it: i16| (it + 1) % 100) == number;
        moved += before;
        match (year, number) {
            (Some(year), _) => moved += &(year + by).to_string(),
            (_, Some(short)) if is_its_second => moved += &format!("{:02}", (short + by) % 100),
            _ => moved += digits,
        }
        (last_year, rest) = (year, after);
    }
    moved + rest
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
