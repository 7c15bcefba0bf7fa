//! Calendar dates as people write and read them.

use jiff::{ToSpan, civil::Date};

use crate::{invalid::Reason, language::Language, search, text};

const MAX_YEARS_AHEAD: i16 = 5;

/// Why what was typed is not one day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotADate {
    Unreadable,
    Ambiguous(Date, Date),
}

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
    parse_in(typed, Language::English).map_err(|why| match why {
        NotADate::Unreadable => {
            "Enter a real date with its year, like 2027-01-31 or 31 January 2027.".to_owned()
        }
        NotADate::Ambiguous(one, other) => format!(
            "{} could be {} or {}. Write the month in words.",
            text::single_spaced(typed),
            in_words(one),
            in_words(other)
        ),
    })
}

/// Only English is written with the month first in some countries and the day first in others.
pub fn parse_in(typed: &str, language: Language) -> Result<Date, NotADate> {
    let typed = text::single_spaced(typed);
    // A time of day is dropped, not converted: a deadline is the same date for everyone.
    if let Some(date) = typed.get(..10).and_then(|start| start.parse().ok())
        && typed[10..]
            .chars()
            .next()
            .is_none_or(|next| matches!(next, 'T' | 't' | ' '))
    {
        return Ok(date);
    }

    let words = search::words(&typed);
    // From the end, since Tuesday is cut to "mar" in French and Spanish.
    let named_month = words.iter().rev().find_map(|word| month_named(word));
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

    let day = match (named_month, numbers.as_slice()) {
        (Some(month), &[a, b]) => date(a.max(b), month, a.min(b)),
        (None, &[year, month, day]) if year >= 1000 => date(year, month, day),
        (None, &[day, month, year]) if language != Language::English => date(year, month, day),
        (None, &[a, b, year]) => match (date(year, b, a), date(year, a, b)) {
            (Some(one), Some(other)) if one != other => {
                return Err(NotADate::Ambiguous(one, other));
            }
            (one, other) => one.or(other),
        },
        _ => None,
    };
    day.ok_or(NotADate::Unreadable)
}

/// By three letters or more of its name in any of the languages, if they fit only one month.
fn month_named(word: &str) -> Option<i16> {
    let names = Language::ALL
        .into_iter()
        .flat_map(|language| (1..).zip(search::words(language.say("months"))));
    let mut months = names
        .filter(|(_, name)| word.len() >= 3 && name.starts_with(word))
        .map(|(month, _)| month);
    let first = months.next()?;
    months.all(|month| month == first).then_some(first)
}
