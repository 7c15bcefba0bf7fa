//! The days that a statement, a payslip or a bill is for.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use regex::Regex;
use sheaf_findings::Period;

use super::Found;
use crate::details::dates::{self, Mention, Order, Unit};
use crate::details::ranges;
use crate::kinds::Kind;
use crate::pattern::pattern;
use crate::text::{Line, PageText};

static PERIOD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"period|zeitraum|tijdvak|\b(statement|cycle|billing|service|releve|extracto|kontoauszug|afschrift|from|du|vom|del|van)\b",
    )
});
/// Other spans that such papers mention.
static ANOTHER_SPAN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(tax year|financial year|ytd|year to date|leave|holiday|conges|urlaub|valid|offer|promotion|last year|previous|next|contract|interest rate)\b",
    )
});
static START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(statement (starts|begins)|period (begin(ning)?|start(ing)?|from)( date)?|(begin|start|from|opening)( |ning )date|pay begin( date)?|(opening|beginning|starting) balance( on| as of| as at| at)?|(ancien solde|solde precedent)( crediteur| debiteur)?( au)?|alter (saldo|kontostand)( vom| am)?|saldo (inicial|anterior)|beginsaldo|from|desde)\b",
    )
});
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(statement ends|thru|through|(period|week|month|fortnight) (end(ing|ed)?|to)( date)?|(end|to|closing|ending) date|pay end( date)?|w/e|(closing|ending) balance( on| as of| as at| at)?|nouveau solde( crediteur| debiteur)?( au)?|neuer (saldo|kontostand)( vom| am)?|saldo final|eindsaldo|to|hasta)\b",
    )
});
static PAY_DATE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(pay(ment)? ?(date|day)|date paid|paid on|process date|date)\b"));
static OF_A_MONTH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"period|slip|statement|month|\b(for|salary|pay|mois|paie|salaire|releve|mes|nomina|extracto|maand|fur)\b|monat|abrechnung|auszug|strook|specificatie",
    )
});
static NOT_OF_THE_PAPER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(since|join(ed|ing)|start(ed)?|hired?|birth|anciennete|entree|eintritt|antiguedad|exp|next|due|until|rev)\b",
    )
});
/// How often it is paid, and the length of a period in days, where 0 is a calendar month.
static FREQUENCIES: LazyLock<[(Regex, i32); 4]> = LazyLock::new(|| {
    [
        (pattern(r"\b(four|4)[- ]?weekly\b"), 28),
        (
            pattern(r"\b(fortnight(ly)?|bi[- ]?weekly|(two|2)[- ]?weekly)\b"),
            14,
        ),
        (pattern(r"\b(weekly|week end(ing|ed)|w/e|tax week)\b"), 7),
        (
            pattern(r"(^|[^-i] |  )monthly\b|\b(tax month|month (no|[0-9]{1,2}\b|end))"),
            0,
        ),
    ]
});

/// From a working week to a year.
const SHORTEST: i32 = 5;
const LONGEST: i32 = 372;

pub fn stated(page: &PageText, kind: &Kind) -> Option<Found<Period>> {
    let order = Order::of(page.lines.iter().map(|line| line.folded.as_str()));
    let found = range(page, order).or_else(|| two_ends(page, order));
    // An invoice's month is that of its date, which is no period.
    if !kind.personal {
        return found;
    }
    found
        .or_else(|| month(page))
        .or_else(|| kind.is_pay.then(|| last_of_a_series(page, order))?)
}

/// "1 March to 31 March 2026", with a label if there is one, and else the first.
fn range(page: &PageText, order: Order) -> Option<Found<Period>> {
    let mut best: Option<(u8, Found<Period>)> = None;
    for row in &page.rows {
        for range in ranges::find(&row.text, order) {
            let lines = page.lines_under(row, range.at.clone());
            let Some(period) = likeliest(&range.readings) else {
                continue;
            };
            let before = &row.text[row
                .text
                .floor_char_boundary(range.at.start.saturating_sub(32))
                ..range.at.start];
            let above = lines.first().and_then(|line| page.above(line, 3.2).next());
            let is_alone =
                lines.iter().map(|line| line.folded.len()).sum::<usize>() <= range.at.len() + 2;
            let above = above.map_or("", |line| line.folded.as_str());
            let rank = match [before, above].map(|label| PERIOD.is_match(label)) {
                _ if ANOTHER_SPAN.is_match(
                    before
                        .rsplit("  ")
                        .find(|it| !it.trim().is_empty())
                        .unwrap_or(above),
                ) =>
                {
                    continue;
                }
                [false, false] if is_alone && period.days() > 100 => 0,
                [false, false]
                    if !is_alone && dates::has_amount(&row.text) || period.days() > 100 =>
                {
                    continue;
                }
                [false, false] => 1,
                _ if period.days() > 100 => 2,
                _ => 3,
            };
            if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                best = Some((rank, Found::new(period, lines)));
            }
        }
    }
    best.map(|(_, found)| found)
}

/// Of the ways to read 01/02 to 01/03, the one that is as long as such papers are.
fn likeliest(readings: &[Period]) -> Option<Period> {
    let mut possible: Vec<_> = readings
        .iter()
        .copied()
        .filter(|it| (SHORTEST..=LONGEST).contains(&it.days()))
        .collect();
    possible.dedup();
    if possible.len() > 1 {
        possible.retain(|it| it.days() <= 35);
    }
    if let [only] = possible[..] {
        Some(only)
    } else {
        None
    }
}

/// A first and a last day, each under its own label.
fn two_ends(page: &PageText, order: Order) -> Option<Found<Period>> {
    let (first, first_line) = labelled(page, &START, order).next()?;
    labelled(page, &END, order).find_map(|(last, last_line)| {
        let mut period = likeliest(&ranges::between(&first, &last))?;
        // An opening balance is often dated the day that the last statement closed.
        if period.from == period.from.last_of_month() && period.to == period.to.last_of_month() {
            period.from = period.from.tomorrow().ok()?;
        }
        Some(Found::new(period, [first_line, last_line]))
    })
}

/// The days that follow a label, or stand beside or under it.
fn labelled<'a>(
    page: &'a PageText,
    label: &'a Regex,
    order: Order,
) -> impl Iterator<Item = (Mention, &'a Line)> {
    let day_at_start = move |text: &str| {
        let mention = dates::mentions_in(text, order).into_iter().next()?;
        let is_at_start = !text[..mention.at.start].contains(char::is_alphanumeric);
        (is_at_start && mention.unit == Unit::Day && ranges::find(text, order).is_empty())
            .then_some(mention)
    };
    let lines = page.lines.iter().filter(|line| {
        !ANOTHER_SPAN.is_match(&line.folded) && !NOT_OF_A_PERIOD.is_match(&line.folded)
    });
    lines.filter_map(move |line| {
        label.find_iter(&line.folded).find_map(|label| {
            let rest = &line.folded[label.end()..];
            if rest.contains(char::is_alphanumeric) {
                return Some((day_at_start(rest)?, line));
            }
            page.around(line)
                .find_map(|other| Some((day_at_start(&other.folded)?, other)))
        })
    })
}

static NOT_OF_A_PERIOD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(employment|hire|birth|join(ed|ing)|due|started|^start date)\b"));

/// "Payslip for March 2026", or a month that stands by itself near the top.
fn month(page: &PageText) -> Option<Found<Period>> {
    let mut alone = None;
    for (position, row) in page
        .rows
        .iter()
        .enumerate()
        .filter(|(_, row)| !dates::is_entry(&row.text))
    {
        for mention in dates::mentions(&row.text)
            .into_iter()
            .filter(|it| it.unit == Unit::Month)
        {
            let lines = page.lines_under(row, mention.at.clone());
            let line = *lines.first()?;
            let before = row.text[..mention.at.start]
                .rsplit("  ")
                .find(|it| !it.trim().is_empty());
            let above = page
                .above(line, 2.6)
                .next()
                .map(|line| line.folded.as_str());
            let is_alone = line.folded.len() <= mention.at.len() + 2;
            let labels = [before, above.filter(|_| is_alone)];
            let found = Found::new(mention.readings[0], lines);
            if labels
                .iter()
                .flatten()
                .any(|label| NOT_OF_THE_PAPER.is_match(label))
                || line.folded.len() > 70
            {
                continue;
            }
            if labels
                .iter()
                .flatten()
                .any(|label| OF_A_MONTH.is_match(label))
            {
                return Some(found);
            }
            if is_alone && position < 8 {
                alone.get_or_insert(found);
            }
        }
    }
    alone
}

/// A payslip that gives only its last day or its pay day, and how often it is paid.
fn last_of_a_series(page: &PageText, order: Order) -> Option<Found<Period>> {
    let says = |words: &Regex| page.rows.iter().any(|row| words.is_match(&row.text));
    let &(_, days) = FREQUENCIES.iter().find(|(words, _)| says(words))?;
    let end = labelled(page, &END, order).next();
    let is_end = end.is_some();
    let (mention, line) = end.or_else(|| labelled(page, &PAY_DATE, order).next())?;
    let [Period { to, .. }] = mention.readings[..] else {
        return None;
    };
    let period = match days {
        // Pay early in a month may be for that month or the one before.
        0 if to.day() < 15 && !is_end => return None,
        0 if !is_end || to.day() >= 25 => Period::month_of(to),
        0 => ending_on(to, to.saturating_sub(1.month()))?,
        days => ending_on(to, to.saturating_sub(days.days()))?,
    };
    Some(Found::new(period, [line]))
}

fn ending_on(to: Date, previous_end: Date) -> Option<Period> {
    Some(Period {
        from: previous_end.tomorrow().ok()?,
        to,
    })
}
