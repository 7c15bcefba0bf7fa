//! The days on which reminders go.

use std::collections::BTreeSet;

use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize};

use crate::{hours::WorkingHours, invalid::Reason, text};

const MAX_REMINDERS: usize = 12;
const MAX_DAYS: u16 = 365;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cadence {
    after_sending: BTreeSet<u16>,
    before_deadline: BTreeSet<u16>,
}

impl Default for Cadence {
    fn default() -> Self {
        Self {
            after_sending: [2, 5, 10, 14].into(),
            before_deadline: BTreeSet::new(),
        }
    }
}

/// A cadence as typed: two lists of days, such as "2, 5 and 10".
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CadenceForm {
    pub after_sending: String,
    pub before_deadline: String,
}

impl CadenceForm {
    pub fn parse(&self) -> Result<Cadence, Reason> {
        let cadence = Cadence {
            after_sending: days(&self.after_sending)?,
            before_deadline: days(&self.before_deadline)?,
        };
        if cadence.after_sending.contains(&0) {
            return Err(
                "The first reminder can go 1 day after sending, at the earliest.".to_owned(),
            );
        }
        if cadence.after_sending.len() + cadence.before_deadline.len() > MAX_REMINDERS {
            return Err(format!("Use at most {MAX_REMINDERS} reminders."));
        }
        Ok(cadence)
    }

    pub fn of(after_sending: &[u16], before_deadline: &[u16]) -> Self {
        let listed = |days: &[u16]| {
            days.iter()
                .map(u16::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        Self {
            after_sending: listed(after_sending),
            before_deadline: listed(before_deadline),
        }
    }
}

impl From<&Cadence> for CadenceForm {
    fn from(cadence: &Cadence) -> Self {
        Self::of(&cadence.after_sending(), &cadence.before_deadline())
    }
}

impl Cadence {
    pub fn after_sending(&self) -> Vec<u16> {
        self.after_sending.iter().copied().collect()
    }

    pub fn before_deadline(&self) -> Vec<u16> {
        self.before_deadline.iter().copied().collect()
    }

    pub fn in_words(&self) -> String {
        let phrase = |days: Vec<u16>, when: &str| {
            let (last, rest) = days.split_last()?;
            let rest: Vec<_> = rest.iter().map(u16::to_string).collect();
            Some(if rest.is_empty() {
                format!("{} {when}", text::count(usize::from(*last), "day"))
            } else {
                format!("{} and {last} days {when}", rest.join(", "))
            })
        };
        let parts = [
            phrase(self.after_sending(), "after sending"),
            phrase(self.before_deadline(), "before the deadline"),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() {
            "no reminders".to_owned()
        } else {
            parts.join(", and ")
        }
    }

    /// The dates of all reminders, at most one a day.
    ///
    /// A day off moves a reminder later, except a warning of the deadline, which must not come after it.
    pub fn dates(&self, start: Date, deadline: Date, hours: &WorkingHours) -> BTreeSet<Date> {
        let span = |&days: &u16| i32::from(days).days();
        let after = self
            .after_sending
            .iter()
            .map(|days| hours.working_day_from(start.saturating_add(span(days))));
        let before = self
            .before_deadline
            .iter()
            .map(|days| hours.working_day_until(deadline.saturating_sub(span(days))));
        after.chain(before).filter(|&date| date > start).collect()
    }
}

fn days(typed: &str) -> Result<BTreeSet<u16>, Reason> {
    let lower = typed.to_lowercase();
    lower
        .split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '/' | '&'))
        .filter(|word| !matches!(*word, "" | "and" | "day" | "days" | "none"))
        .map(|word| {
            word.parse().ok().filter(|&days| days <= MAX_DAYS).ok_or_else(|| {
                format!(
                    "\"{word}\" is not a whole number of days up to {MAX_DAYS}. Write them like 2, 5, 10."
                )
            })
        })
        .collect()
}
