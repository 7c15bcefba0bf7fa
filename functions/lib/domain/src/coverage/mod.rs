//! Which parts of a span of time a document's files are for, and which are missing. It is advice.

mod phrase;
mod span;
mod words;

use std::collections::BTreeSet;

use jiff::{ToSpan, civil::Date};

pub use self::span::{Covers, MAX_MONTHS, Span};
use crate::findings::{Paper, Period};

/// So many days between two papers are a weekend or a holiday, and no gap.
const SLACK: i32 = 4;

/// What a document's files say, and when they were asked for.
pub struct Evidence<'a> {
    pub papers: Vec<&'a Paper>,
    /// Those that the wording names, each of which must cover the span.
    pub accounts: &'a [String],
    /// Some file's period was not read, so it may be any of the missing ones.
    pub has_unread: bool,
    pub sent: Date,
    /// When the latest file came. A paper that ends after this could not have been among them.
    pub latest: Date,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub span: Period,
    pub months: Vec<(Date, Filled)>,
    /// The parts that no file was read to be for.
    gaps: Vec<Gap>,
    pub is_sure: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub period: Period,
    /// Given where the files are of several accounts.
    pub account_ending: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filled {
    Whole,
    Partly,
    Missing,
    NotSure,
    /// No paper for it can have been issued.
    NotYet,
}

impl Coverage {
    /// `None` for a number of papers, until one shows how often they come.
    pub fn of(span: Span, evidence: &Evidence) -> Option<Self> {
        let all: Vec<Period> = evidence.papers.iter().map(|paper| paper.period).collect();
        let series = Series::of(&all);
        let over = |span| Self::over(span, evidence);
        let last_days = |days: i32| {
            let to = series.map_or(evidence.sent.saturating_sub(1.day()), |series| {
                series.issued_by(evidence.sent)
            });
            over(Period {
                from: to.saturating_sub((days - 1).days()),
                to,
            })
        };
        let months = match (span, series) {
            (Span::Dates(period), _) => return Some(over(period)),
            (Span::LastMonths(months), _) => months,
            (Span::LastPapers(count), Some(series)) if series.is_monthly() => count,
            (Span::LastPapers(count), series) => {
                return Some(last_days(i32::from(count) * series?.stride()));
            }
            (Span::LastWeeks(weeks), _) => return Some(last_days(7 * i32::from(weeks))),
        };
        let ending_on = |to: Date| {
            let from = to
                .saturating_add(1.day())
                .saturating_sub(i32::from(months).months());
            over(Period { from, to })
        };
        let whole_months = ending_on(evidence.sent.first_of_month().saturating_sub(1.day()));
        // Papers that run up to the latest one issued do as well, as when statements start in mid-month.
        let up_to_latest = series
            .filter(|series| series.issued_by(evidence.sent) == series.last.to)
            .map(|series| ending_on(series.last.to));
        let is_better = |other: &Self| other.days_short() + 2 * SLACK < whole_months.days_short();
        Some(up_to_latest.filter(is_better).unwrap_or(whole_months))
    }

    pub fn missing(&self) -> &[Gap] {
        if self.is_sure { &self.gaps } else { &[] }
    }

    pub fn not_sure(&self) -> &[Gap] {
        if self.is_sure { &[] } else { &self.gaps }
    }

    fn over(span: Period, evidence: &Evidence) -> Self {
        let accounts: BTreeSet<_> = evidence
            .papers
            .iter()
            .filter_map(|paper| paper.account_ending.as_ref())
            .chain(evidence.accounts)
            .collect();
        let apart: Vec<_> = if accounts.len() > 1 {
            accounts.into_iter().map(Some).collect()
        } else {
            vec![None]
        };
        let mut gaps = Vec::new();
        let mut issued = Date::MIN;
        for account in apart {
            // A paper whose account was not read may be any account's.
            let is_own = |paper: &&&Paper| {
                account.is_none()
                    || paper
                        .account_ending
                        .as_ref()
                        .is_none_or(|own| Some(own) == account)
            };
            let periods: Vec<_> = evidence
                .papers
                .iter()
                .filter(is_own)
                .map(|paper| paper.period)
                .collect();
            let to = Series::of(&periods)
                .map_or(evidence.latest, |series| series.issued_by(evidence.latest));
            issued = issued.max(to);
            let due = span.within(Period {
                from: Date::MIN,
                to,
            });
            let own = due.map(|due| uncovered(due, periods)).unwrap_or_default();
            gaps.extend(own.into_iter().map(|period| Gap {
                period,
                account_ending: account.cloned(),
            }));
        }
        let is_sure = !evidence.has_unread;
        let filled = |month: Period| {
            let is_touched = evidence.papers.iter().any(|paper| {
                paper
                    .period
                    .within(month)
                    .is_some_and(|shared| shared.days() > SLACK)
            });
            match gaps.iter().any(|gap| gap.period.overlaps(month)) {
                true if !is_sure => Filled::NotSure,
                true if is_touched => Filled::Partly,
                true => Filled::Missing,
                false if month.from > issued => Filled::NotYet,
                false => Filled::Whole,
            }
        };
        let firsts = span
            .from
            .first_of_month()
            .series(1.month())
            .take_while(|&first| first <= span.to);
        let months = firsts
            .filter_map(|first| Some((first, filled(Period::month_of(first).within(span)?))))
            .collect();
        Self {
            span,
            months,
            gaps,
            is_sure,
        }
    }

    fn days_short(&self) -> i32 {
        self.gaps.iter().map(|gap| gap.period.days()).sum()
    }
}

/// Papers that follow one another, judged by the latest.
#[derive(Clone, Copy)]
struct Series {
    last: Period,
}

impl Series {
    fn of(periods: &[Period]) -> Option<Self> {
        periods
            .iter()
            .max_by_key(|period| period.to)
            .map(|&last| Self { last })
    }

    /// Four weeks are a month only in February.
    fn is_monthly(self) -> bool {
        let is_a_month =
            self.last.from.saturating_add(1.month()) == self.last.to.saturating_add(1.day());
        is_a_month || (29..=31 + SLACK).contains(&self.last.days())
    }

    /// In days. A payslip for Monday to Friday comes every seven.
    fn stride(self) -> i32 {
        match self.last.days() {
            ..=7 => 7,
            12 | 13 => 14,
            days => days,
        }
    }

    /// The last day of the latest paper that was complete before this day, or that has come.
    fn issued_by(self, day: Date) -> Date {
        let step = if self.is_monthly() {
            1.month()
        } else {
            self.stride().days()
        };
        let starts = self
            .last
            .to
            .saturating_add(1.day())
            .series(step)
            .skip(1)
            .take_while(|&start| start <= day);
        starts
            .last()
            .map_or(self.last.to, |start| start.saturating_sub(1.day()))
    }
}

fn uncovered(span: Period, mut periods: Vec<Period>) -> Vec<Period> {
    periods.sort();
    let mut gaps = Vec::new();
    let mut from = span.from;
    for period in periods.iter().filter(|period| period.overlaps(span)) {
        gaps.push(Period {
            from,
            to: period.from.saturating_sub(1.day()),
        });
        from = from.max(period.to.saturating_add(1.day()));
    }
    gaps.push(Period { from, to: span.to });
    // A statement may be headed with its first and last entries, and no other fits into the days between two of them.
    let shortest = periods
        .iter()
        .map(|period| period.days())
        .min()
        .unwrap_or_default();
    let is_inside = |gap: &Period| span.from < gap.from && gap.to < span.to;
    gaps.retain(|gap| {
        *gap == span
            || gap.days()
                > SLACK.max(if is_inside(gap) {
                    shortest.min(31) / 3
                } else {
                    0
                })
    });
    gaps
}
