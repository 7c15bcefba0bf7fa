//! Periods and gaps in a client's language.

use jiff::{ToSpan, civil::Date};

use super::{Coverage, Gap};
use crate::{findings::Period, language::Language};

/// More whole months than this are given as a first and a last.
const MOST_LISTED: usize = 3;

impl Language {
    pub fn month_and_year(self, date: Date) -> String {
        self.fill(
            "month",
            &[
                ("month", self.month(date)),
                ("year", &date.year().to_string()),
            ],
        )
    }

    /// "October 2026", "2025" or "15 October 2026 to 14 November 2026".
    pub fn period(self, period: Period) -> String {
        let [from, to] = match whole_months(period)[..] {
            [only] => return self.month_and_year(only),
            _ if period == Period::year_of(period.from) => return period.from.year().to_string(),
            [first, .., last] => [first, last].map(|month| self.month_and_year(month)),
            [] => [period.from, period.to].map(|day| self.date(day)),
        };
        self.fill("period", &[("from", &from), ("to", &to)])
    }

    /// "A, B and C".
    pub fn list(self, items: &[String]) -> String {
        match items {
            [others @ .., last] if !others.is_empty() => {
                format!("{} {} {last}", others.join(", "), self.say("and"))
            }
            _ => items.concat(),
        }
    }
}

impl Coverage {
    /// "October 2026 is missing.", with a sentence for each account. `None` unless something surely is.
    pub fn in_words(&self, language: Language) -> Option<String> {
        let accounts = self
            .missing()
            .chunk_by(|a, b| a.account_ending == b.account_ending);
        let sentences: Vec<_> = accounts.map(|gaps| sentence(gaps, language)).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

fn sentence(gaps: &[Gap], language: Language) -> String {
    let mut parts = Vec::new();
    for gap in gaps {
        match whole_months(gap.period) {
            months if (1..=MOST_LISTED).contains(&months.len()) => parts.extend(
                months
                    .into_iter()
                    .map(|month| language.month_and_year(month)),
            ),
            _ => parts.push(language.period(gap.period)),
        }
    }
    let mut periods = language.list(&parts);
    if let Some(ending) = gaps.first().and_then(|gap| gap.account_ending.as_deref()) {
        periods = language.fill(
            "coverage.of_account",
            &[("periods", &periods), ("ending", ending)],
        );
    }
    language.with(
        if parts.len() == 1 {
            "coverage.missing.one"
        } else {
            "coverage.missing.other"
        },
        &periods,
    )
}

/// The first day of each, or none if it starts or ends in mid-month.
fn whole_months(period: Period) -> Vec<Date> {
    let is_whole =
        period.from == period.from.first_of_month() && period.to == period.to.last_of_month();
    period
        .from
        .series(1.month())
        .take_while(|&first| is_whole && first <= period.to)
        .collect()
}
