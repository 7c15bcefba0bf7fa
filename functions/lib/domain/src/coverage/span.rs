//! The time that a document is to cover: as a member gives it, or as its wording plainly implies.

use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::phrase::Phrase;
use crate::{date, findings::Period, invalid::Reason, language::Language, spec::Wanted};

/// Five years.
pub const MAX_MONTHS: u8 = 60;
const MAX_DAYS: i32 = 5 * 366;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Covers {
    Dates(Period),
    /// The whole months before the one in which the request is sent.
    Recent {
        last_months: u8,
    },
}

/// The same, with what only a wording can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Dates(Period),
    LastMonths(u8),
    /// "Your last three payslips", however often they come.
    LastPapers(u8),
    LastWeeks(u8),
}

impl Covers {
    /// `None` for an empty field.
    pub fn parse(typed: &str) -> Result<Option<Self>, Reason> {
        if typed.trim().is_empty() {
            return Ok(None);
        }
        let phrase = Phrase::new(typed)?;
        match (phrase.months_back(), phrase.dates(None)) {
            (Some(last_months @ 1..=MAX_MONTHS), None) if !phrase.has_a_date() => Ok(Some(Self::Recent { last_months })),
            (Some(_), None) if !phrase.has_a_date() => Err(format!("Ask for between 1 and {MAX_MONTHS} months.")),
            (None, Some(period)) if period.from > period.to => Err("The first day is after the last.".to_owned()),
            (None, Some(period)) if period.days() > MAX_DAYS => Err("Ask for at most five years.".to_owned()),
            (None, Some(period)) => Ok(Some(Self::Dates(period))),
            _ => Err("Give a number of months or two dates with their year, like “last 3 months” or “January to March 2026”.".to_owned()),
        }
    }

    /// A sentence for the client.
    pub fn in_words(self, language: Language) -> String {
        match self {
            Self::Dates(period) => language.with("covers.dates", &language.period(period)),
            Self::Recent { last_months: 1 } => language.say("covers.last_month").to_owned(),
            Self::Recent { last_months } => {
                language.with("covers.last_months", &last_months.to_string())
            }
        }
    }
}

/// As it could be typed.
impl fmt::Display for Covers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Dates(Period { from, to }) => {
                write!(f, "{} to {}", date::in_words(from), date::in_words(to))
            }
            Self::Recent { last_months: 1 } => write!(f, "last month"),
            Self::Recent { last_months } => write!(f, "last {last_months} months"),
        }
    }
}

impl Span {
    /// A month that is named without its year is the latest one up to `sent`.
    pub fn of(wanted: &Wanted, sent: Date) -> Option<Self> {
        match wanted.covers {
            Some(Covers::Dates(period)) => Some(Self::Dates(period)),
            Some(Covers::Recent { last_months }) => Some(Self::LastMonths(last_months)),
            None => Self::implied(wanted, sent),
        }
    }

    fn implied(wanted: &Wanted, sent: Date) -> Option<Self> {
        let title = Phrase::new(&wanted.title).ok()?;
        // What follows its first sentence is mostly about other cases.
        let mut sentences = wanted
            .description
            .as_deref()
            .unwrap_or_default()
            .split(". ")
            .flat_map(str::lines);
        let description = Phrase::new(sentences.next().unwrap_or_default()).ok()?;
        let noun = title.series_noun()?;
        // "A statement dated within the last three months" is one paper.
        if [&title, &description]
            .iter()
            .any(|phrase| phrase.asks_for_one() || phrase.is_for_several_people())
        {
            return None;
        }
        [title, description].iter().find_map(|phrase| {
            let is_plain = noun.is_plural || phrase.says_throughout();
            if let Some(weeks) = phrase.weeks_back().filter(|_| is_plain) {
                return Some(Self::LastWeeks(weeks));
            }
            match (
                phrase.months_back(),
                phrase.papers_back(),
                phrase.dates(Some(sent)),
            ) {
                (Some(months @ 1..=MAX_MONTHS), _, None) if is_plain && !phrase.has_a_date() => {
                    Some(Self::LastMonths(months))
                }
                (None, Some(count @ 2..=MAX_MONTHS), None) if noun.is_plural => {
                    Some(Self::LastPapers(count))
                }
                (_, _, Some(period))
                    if (is_plain || period.days() > 31)
                        && (1..=MAX_DAYS).contains(&period.days()) =>
                {
                    Some(Self::Dates(period))
                }
                _ => None,
            }
        })
    }
}
