//! Calendar dates as people write and read them.

use jiff::{ToSpan, civil::Date};

use crate::{invalid::Reason, text};

const MAX_YEARS_AHEAD: i16 = 5;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// "31 January 2027": a spelling that no country misreads.
pub fn in_words(date: Date) -> String {
    date.strftime("%-d %B %Y").to_string()
}

/// A date from today up to five years on.
pub fn deadline(typed: &str, today: Date) -> Result<Date, Reason> {
    match parse(typed)? {
        date if date < today => Err(format!(
            "{} has passed. Choose today or a later day.",
            in_words(date)
        )),
        date if date > today.saturating_add(MAX_YEARS_AHEAD.years()) => Err(format!(
            "Choose a day within the next {MAX_YEARS_AHEAD} years."
        )),
        date => Ok(date),
    }
}

/// Reads any common spelling, and refuses one that could mean two days.
pub fn parse(typed: &str) -> Result<Date, Reason> {
    let typed = text::single_spaced(typed);
    let unreadable =
        || "Enter a real date with its year, like 2027-01-31 or 31 January 2027.".to_owned();
    // A time of day is dropped, not converted: a deadline is the same date for everyone.
    if let Some(date) = typed.get(..10).and_then(|start| start.parse().ok())
        && typed[10..]
            .chars()
            .next()
            .is_none_or(|next| matches!(next, 'T' | 't' | ' '))
    {
        return Ok(date);
    }

    let lower = typed.to_lowercase();
    let words: Vec<_> = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let named_month = words.iter().find_map(|word| month_named(word));
    let numbers: Vec<i16> = words
        .iter()
        .filter_map(|word| word.trim_end_matches(char::is_alphabetic).parse().ok())
        .collect();
    let date = |year: i16, month: i16, day: i16| {
        if year < 1000 {
            return None;
        }
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    };

    match (named_month, numbers.as_slice()) {
        (Some(month), &[a, b]) => date(a.max(b), month, a.min(b)).ok_or_else(unreadable),
        (None, &[year, month, day]) if year >= 1000 => {
            date(year, month, day).ok_or_else(unreadable)
        }
        (None, &[a, b, year]) => match (date(year, b, a), date(year, a, b)) {
            (Some(one), Some(other)) if one != other => Err(format!(
                "{typed} could be {} or {}. Write the month in words.",
                in_words(one),
                in_words(other)
            )),
            (one, other) => one.or(other).ok_or_else(unreadable),
        },
        _ => Err(unreadable()),
    }
}

fn month_named(word: &str) -> Option<i16> {
    (1..)
        .zip(MONTHS)
        .find(|(_, name)| word.len() >= 3 && name.starts_with(word))
        .map(|(month, _)| month)
}
