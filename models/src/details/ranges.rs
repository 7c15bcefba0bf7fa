//! Finds spans of days in folded text: two dates with a word like "to" between them.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use sheaf_findings::Period;

use super::dates::{self, Mention, Order, Unit};

const UNTIL: &str =
    r"(?:[-–—~]+|to:?|through|thru|until|till|au|bis(?: zum)?|al|a|hasta|tot(?: en met)?|t/?m|um)";

static BETWEEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("^[ ,]*{UNTIL} *$")).expect("a valid pattern"));
/// A first day that leaves its year, and perhaps its month, to the last: "1 Feb to", "Feb 1 -", "01.02. bis", "1 au".
static SHORT_START: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        "(?<d1>[0-3]?[0-9])(?:st|nd|rd|th|er|[.])?[- ]?(?:de )?(?<m1>[a-z]{3,10})[.]?",
        "(?<m2>[a-z]{3,10})[.]? (?<d2>[0-3]?[0-9])(?:st|nd|rd|th)?",
        "(?<a>[0-3]?[0-9])[./](?<b>[0-3]?[0-9])[.]?",
        "(?<d3>[0-3]?[0-9])(?:st|nd|rd|th|er|[.])?",
    ];
    Regex::new(&format!(
        "(?:^|[ :(])(?<start>{}) *{UNTIL} *$",
        forms.join("|")
    ))
    .expect("a valid pattern")
});
/// "March 1 - 31, 2026".
static SHORT_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(
        "([a-z]{{3,10}})[.]? ([0-3]?[0-9]) *{UNTIL} *([0-3]?[0-9]),? (20[0-9]{{2}})"
    ))
    .expect("a valid pattern")
});

pub fn find(text: &str, order: Order) -> Vec<Mention> {
    let mentions = dates::mentions_in(text, order);
    let mut ranges = Vec::new();
    let mut previous: Option<&Mention> = None;
    for last in &mentions {
        let gap_start = previous.map_or(0, |previous| previous.at.end);
        let gap = &text[gap_start..last.at.start];
        let range = match previous {
            Some(first) if BETWEEN.is_match(gap) => Some((first.at.start, between(first, last))),
            _ if last.unit == Unit::Day => {
                short_start(gap, last).map(|(start, readings)| (gap_start + start, readings))
            }
            _ => None,
        };
        if let Some((start, readings)) = range.filter(|(_, readings)| !readings.is_empty()) {
            ranges.push(Mention {
                at: start..last.at.end,
                unit: last.unit,
                readings,
            });
        }
        previous = Some(last);
    }
    ranges.extend(short_end(text));
    ranges
}

/// Each way to read the days from one date to another.
pub fn between(first: &Mention, last: &Mention) -> Vec<Period> {
    // Both ends are written the same way round.
    let ends = first
        .readings
        .iter()
        .cycle()
        .zip(last.readings.iter().cycle())
        .take(2);
    let mut readings: Vec<_> = ends
        .map(|(first, last)| Period {
            from: first.from,
            to: last.to,
        })
        .collect();
    readings.retain(|period| period.from <= period.to);
    // 01/02 to 28/02 starts on 1 February, not on 2 January.
    if first.readings.len() != last.readings.len() {
        readings.sort_by_key(|period| period.days());
        readings.truncate(1);
    }
    readings
}

fn short_start(before: &str, last: &Mention) -> Option<(usize, Vec<Period>)> {
    let found = SHORT_START.captures(before)?;
    let number = |name| found.name(name)?.as_str().parse::<i8>().ok();
    let named_month = found
        .name("m1")
        .or(found.name("m2"))
        .map(|month| dates::month_named(month.as_str()));
    let day = number("d1").or(number("d2")).or(number("d3"));
    // "Period 1 to 31 March" has a word where a month could be.
    let start = match named_month {
        Some(None) => found.name("d2")?.start(),
        _ => found.name("start")?.start(),
    };
    let reading = |to: Date| {
        let firsts = match number("a").zip(number("b")) {
            Some((a, b)) => vec![(b, a), (a, b)],
            None => vec![(named_month.flatten().unwrap_or(to.month()), day?)],
        };
        let date =
            |(month, day)| Date::new(to.year() - i16::from(month > to.month()), month, day).ok();
        let from = firsts
            .into_iter()
            .filter_map(date)
            .filter(|&from| from <= to)
            .max()?;
        Some(Period { from, to })
    };
    Some((
        start,
        last.readings
            .iter()
            .filter_map(|last| reading(last.to))
            .collect(),
    ))
}

fn short_end(text: &str) -> Option<Mention> {
    let found = SHORT_END.captures(text)?;
    let (_, [month, first, last, year]) = found.extract();
    let date = |day: &str| {
        Date::new(
            year.parse().ok()?,
            dates::month_named(month)?,
            day.parse().ok()?,
        )
        .ok()
    };
    let period = Period {
        from: date(first)?,
        to: date(last)?,
    };
    (period.from <= period.to).then(|| Mention {
        at: found.get_match().range(),
        unit: Unit::Day,
        readings: vec![period],
    })
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::super::{any_date, seeded};
    use super::*;
    use crate::kinds::fold;

    const SPELLINGS: &[(&str, &str)] = &[
        ("%-d %B %Y to ", "%-d %B %Y"),
        ("%-d %b - ", "%-d %b %Y"),
        ("%B %-d through ", "%B %-d, %Y"),
        ("du %d/%m/%Y au ", "%d/%m/%Y"),
        ("vom %d.%m. bis ", "%d.%m.%Y"),
        ("%m/%d/%y-", "%m/%d/%y"),
        ("From: %F  To: ", "%F"),
    ];

    #[test]
    fn one_month_may_be_named_once() {
        let march = Period::month_of(jiff::civil::date(2026, 3, 1));
        for text in [
            "Period 1 to 31 March 2026",
            "March 1 - 31, 2026",
            "du 1er au 31 mars 2026",
            "del 1 al 31 de marzo de 2026",
        ] {
            assert_eq!(
                find(&fold(text), Order::Unknown)[0].readings,
                [march],
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_written_span_is_among_its_readings(from in any_date(), days in 6..34_i32, (first, last) in select(SPELLINGS)) {
            let to = from + days.days();
            let text = fold(&format!("Period {}{}", from.strftime(first), to.strftime(last)));
            let found = find(&text, Order::Unknown);
            prop_assert!(found.iter().any(|it| it.readings.contains(&Period { from, to })), "{text}: {found:?}");
        }

        #[test]
        fn every_reading_runs_forwards(text in "([0-9]{1,2}|20[0-9]{2}|[-/. –]|mar| to |é){0,14}") {
            for period in find(&text, Order::Unknown).iter().flat_map(|range| &range.readings) {
                prop_assert!(period.from <= period.to);
            }
        }
    }
}
