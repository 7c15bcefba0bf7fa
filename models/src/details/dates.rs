//! Finds days, months and years in folded text, in the five languages of the catalogue.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};
use sheaf_findings::Period;

use crate::pattern::pattern;

const MONTHS: [&str; 12] = [
    "january|janvier|januari|januar|enero|janv|jan|ene",
    "february|fevrier|februari|februar|febrero|fevr|feb|fev",
    "march|mars|marzo|marz|maart|mar|mrt",
    "april|avril|abril|apr|avr|abr",
    "mayo|may|mai|mei",
    "june|juin|junio|juni|jun",
    "july|juillet|julio|juli|juil|jul",
    "augustus|august|aout|agosto|aug|ago",
    "september|septembre|septiembre|sept|sep",
    "october|octobre|oktober|octubre|oct|okt",
    "november|novembre|noviembre|nov",
    "december|decembre|dezember|diciembre|dec|dez|dic",
];

/// At each place in the text, the first of these forms that matches is taken.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let month = MONTHS.join("|");
    let day = "[0-3]?[0-9]";
    let year = "(?:19|20)[0-9]{2}";
    let nth = "(?:st|nd|rd|th|er)?";
    let forms = [
        format!("(?<y1>{year})[-/.](?<m1>[01][0-9])[-/.](?<d1>[0-3][0-9])"),
        format!("(?<a>{day})[-/.](?<b>{day})[-/.](?<y2>{year}|[0-9]{{2}})"),
        // Passports give the month twice: "14 mar /mars 31".
        format!(
            "(?<d3>{day}){nth}[-. ]*(?:de |of )?(?<m3>{month})(?: ?/ ?[a-z]{{3,4}})?[-., ]*(?:de )?(?<y3>{year})"
        ),
        format!("(?<m4>{month})[. ]*(?<d4>{day}){nth}[, ]+(?<y4>{year})"),
        format!("(?<d5>{day})[- ]?(?<m5>{month})(?:-| ?/ ?[a-z]{{3,4}} ?)(?<y5>[0-9]{{2}})"),
        format!("(?<m6>{month})[-., ]*(?:de )?(?<y6>{year})"),
        format!("(?<m7>0[1-9]|1[0-2])[-/.](?<y7>{year})"),
        format!("(?<y0>{year})-(?<m0>0[1-9]|1[0-2])"),
        format!("(?<y8>{year})(?: ?[-/–] ?| to )(?<next>{year}|[0-9]{{2}})"),
        format!("(?<y9>{year})"),
    ];
    Regex::new(&format!(r"(?-u:\b)(?:{})(?-u:\b)", forms.join("|"))).expect("a valid pattern")
});

static NUMERIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b([0-3]?[0-9])[-/.]([0-3]?[0-9])[-/.](?:20)?[0-9]{2}\b"));
static EUROPEAN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[£€]|\b(?:paye|ni (?:number|no)|national insurance|tax code|sort code|iban|gbp|eur)\b",
    )
});
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9][.,][0-9]{2}(?:$|[^0-9./])"));
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    let month = MONTHS.join("|");
    let day = format!(
        r"^ *(?:[0-3]?[0-9][-/.][0-3]?[0-9]|[0-3]?[0-9][- ]?(?:{month})|(?:{month})[. ]*[0-3]?[0-9]\b|20[0-9]{{2}}-)"
    );
    pattern(&format!(
        r"{day}|\b(?:transfer|tfr|payment (?:to|from)|standing order|zelle|virement|vir|uberweisung|transferencia|overboeking)\b"
    ))
});
static EDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:rev|\bl?ev|revised|copyright|act|hmrc)[ .]*(?:[a-z]+ |[0-9]+-)?$|© *$")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Day,
    Month,
    Year,
    /// A UK tax year, such as 2025/26.
    SplitYear,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub at: Range<usize>,
    pub unit: Unit,
    /// Never empty. 03/04/2026 has two.
    pub readings: Vec<Period>,
}

/// Which way round a paper writes 03/04/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    DayFirst,
    MonthFirst,
    Unknown,
}

impl Order {
    /// By the dates that can be read only one way, or else by signs of the country.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut lead = 0_i32;
        let mut is_european = false;
        for line in lines {
            is_european |= EUROPEAN.is_match(line);
            for found in NUMERIC.captures_iter(line) {
                let [a, b] = [1, 2].map(|part| found[part].parse::<u8>().unwrap_or_default());
                lead += i32::from(a > 12 && b <= 12) - i32::from(b > 12 && a <= 12);
            }
        }
        match lead {
            1.. => Self::DayFirst,
            ..0 => Self::MonthFirst,
            0 if is_european => Self::DayFirst,
            0 => Self::Unknown,
        }
    }
}

/// Whether a row is an entry in a list of payments: it has an amount, and a day or a word such as "transfer".
pub fn is_entry(folded: &str) -> bool {
    has_amount(folded) && ENTRY.is_match(folded)
}

pub fn has_amount(folded: &str) -> bool {
    AMOUNT.is_match(folded)
}

/// Whether a year after this text is that of a form's design, or of a law, and not of its contents.
pub fn is_edition(before: &str) -> bool {
    EDITION.is_match(before)
}

pub fn mentions(folded: &str) -> Vec<Mention> {
    mentions_in(folded, Order::Unknown)
}

pub fn mentions_in(folded: &str, order: Order) -> Vec<Mention> {
    // The search is slow, and most lines have no date.
    if folded.bytes().filter(u8::is_ascii_digit).count() < 3 {
        return Vec::new();
    }
    let mention = |found: Captures<'_>| {
        let (unit, mut readings) = interpret(&found)?;
        match order {
            Order::DayFirst => readings.truncate(1),
            Order::MonthFirst if readings.len() > 1 => drop(readings.remove(0)),
            Order::MonthFirst | Order::Unknown => {}
        }
        readings.dedup();
        Some(Mention {
            at: found.get_match().range(),
            unit,
            readings,
        })
        .filter(|it| !it.readings.is_empty())
    };
    MENTION.captures_iter(folded).filter_map(mention).collect()
}

/// The British tax year that ends in this year.
pub fn british_year(end: i16) -> Option<Period> {
    Some(Period {
        from: Date::new(end - 1, 4, 6).ok()?,
        to: Date::new(end, 4, 5).ok()?,
    })
}

/// The number of the month that this word names.
pub fn month_named(word: &str) -> Option<i8> {
    (1..)
        .zip(MONTHS)
        .find(|(_, names)| names.split('|').any(|name| name == word))
        .map(|(month, _)| month)
}

fn interpret(found: &Captures<'_>) -> Option<(Unit, Vec<Period>)> {
    let part = |prefix: &str| {
        (0..=9)
            .find_map(|form| found.name(&format!("{prefix}{form}")))
            .map(|it| it.as_str())
    };
    let number = |name: &str| found.name(name)?.as_str().parse::<i8>().ok();
    let year = match part("y")?.parse::<i16>().ok()? {
        short @ 0..70 => 2000 + short,
        short @ 70..100 => 1900 + short,
        year => year,
    };
    // "2011-12" is more often a tax year than a December.
    if found
        .name("m0")
        .is_some_and(|month| month.as_str().parse() == Ok((year + 1) % 100))
    {
        return Some((Unit::SplitYear, vec![british_year(year + 1)?]));
    }
    let month = part("m").and_then(|month| month.parse().ok().or_else(|| month_named(month)));
    let day = |month, day| {
        Date::new(year, month, day).ok().map(|date| Period {
            from: date,
            to: date,
        })
    };

    if let Some((a, b)) = number("a").zip(number("b")) {
        return Some((Unit::Day, day(b, a).into_iter().chain(day(a, b)).collect()));
    }
    let (unit, first, last) = match (month, part("d"), found.name("next")) {
        (Some(month), Some(number), _) => {
            return Some((Unit::Day, vec![day(month, number.parse().ok()?)?]));
        }
        (Some(month), None, _) => {
            let first = Date::new(year, month, 1).ok()?;
            (Unit::Month, first, first.last_of_month())
        }
        (None, _, Some(next)) => {
            match (next.as_str().parse::<i16>().ok()? - year).rem_euclid(100) {
                1 => (
                    Unit::SplitYear,
                    Date::new(year, 4, 6).ok()?,
                    Date::new(year + 1, 4, 5).ok()?,
                ),
                years @ 2..10 => (
                    Unit::Year,
                    Date::new(year, 1, 1).ok()?,
                    Date::new(year + years, 12, 31).ok()?,
                ),
                _ => return None,
            }
        }
        (None, _, None) => (
            Unit::Year,
            Date::new(year, 1, 1).ok()?,
            Date::new(year, 12, 31).ok()?,
        ),
    };
    Some((
        unit,
        vec![Period {
            from: first,
            to: last,
        }],
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::super::{any_date, seeded};
    use super::*;
    use crate::kinds::fold;

    const FORMATS: &[&str] = &[
        "%F",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%-d.%-m.%y",
        "%-d %B %Y",
        "%b %-d, %Y",
        "%d-%b-%y",
        "%d%b%Y",
    ];

    #[test]
    fn months_are_read_in_five_languages() {
        for text in [
            "1st March 2026",
            "1er mars 2026",
            "1. März 2026",
            "1 de marzo de 2026",
            "1 maart 2026",
        ] {
            assert_eq!(
                mentions(&fold(text))[0].readings[0].from,
                jiff::civil::date(2026, 3, 1),
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_written_date_is_among_its_readings(date in any_date(), format in select(FORMATS)) {
            let found = mentions(&fold(&format!("Paid on {} by card", date.strftime(format))));
            prop_assert_eq!(found.len(), 1);
            let day = Period { from: date, to: date  };
            prop_assert!(found[0].readings.contains(&day));
        }

        #[test]
        fn every_reading_runs_forwards(text in "([0-9]{1,4}|20[0-9]{2}|[-/. –]|mar|to|é){0,12}") {
            for days in mentions(&text).iter().flat_map(|mention| &mention.readings) {
                prop_assert!(days.from <= days.to);
            }
        }
    }
}
