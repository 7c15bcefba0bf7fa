//! Whether a document is for the period that was asked for.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::Date;
use regex::Regex;
use sheaf_findings::{Flag, FlagCode, Period};

use super::dates::{self, Mention, Order, Unit};
use super::ranges;
use crate::kinds::{Kind, fold};
use crate::pattern::pattern;

/// With one of these, the date in a wording is only one end of the period.
static OPEN_ENDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(since|after|before|onwards?|until|up to|to date|to now|present|later|by|last|latest|recent|depuis|seit|desde|sinds)\b",
    )
});
static FROM_OR_TO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(from|to|end(ed|ing)?)\b"));
static FISCAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(tax|financial|fiscal) year\b"));
static QUARTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bq([1-4])\b"));

/// The days that a wording asks about, generously drawn.
pub fn asked(title: &str, kind: &Kind) -> Option<Period> {
    let title = fold(title);
    let mentions = dates::mentions(&title);
    let readings = || mentions.iter().flat_map(|mention| &mention.readings);
    let mut first = readings().map(|days| days.from).min()?;
    let mut last = readings().map(|days| days.to).max()?;
    // "January to March 2026" gives the year once.
    let months = title[..mentions[0].at.start]
        .split(|c: char| !c.is_alphabetic())
        .find_map(dates::month_named);
    let has_one_end =
        mentions.len() == 1 && months.is_none() && mentions[0].unit != Unit::SplitYear;
    if !(kind.dated || kind.yearly)
        || OPEN_ENDED.is_match(&title)
        || has_one_end && FROM_OR_TO.is_match(&title)
    {
        return None;
    }
    let quarters: Vec<i8> = QUARTER
        .captures_iter(&title)
        .filter_map(|found| found[1].parse().ok())
        .collect();
    if let Some(month) = months {
        first = Date::new(first.year() - i16::from(month > first.month()), month, 1).ok()?;
    } else if let (
        [quarter],
        [
            Mention {
                unit: Unit::Year, ..
            },
        ],
    ) = (&quarters[..], &mentions[..])
    {
        first = Date::new(first.year(), quarter * 3 - 2, 1).ok()?;
        last = (first + 2.months()).last_of_month();
    } else if mentions[0].unit == Unit::Year && !kind.yearly && FISCAL.is_match(&title) {
        // It may be named after the year in which it starts, or the one in which it ends.
        (first, last) = (first - 9.months(), last + 4.months());
    }
    Some(Period {
        from: first,
        to: last,
    })
}

/// `is_whole` says whether `text` is all that the pages say, so that no date was missed.
pub fn flag(title: &str, kind: &Kind, text: &str, is_whole: bool) -> Option<Flag> {
    let wanted = asked(title, kind)?;
    let text = fold(text);
    let mut mentions = dates::mentions(&text);
    mentions.retain(|it| {
        !dates::is_edition(
            &text[text.floor_char_boundary(it.at.start.saturating_sub(24))..it.at.start],
        ) && (kind.yearly || it.unit != Unit::Year)
    });

    // A stated period settles it: February's statement is printed in March.
    let mut evidence = ranges::find(&text, Order::Unknown);
    evidence.retain(|it| kind.yearly || it.unit != Unit::Year);
    let slack = if evidence.is_empty() && !kind.yearly {
        7.days()
    } else {
        0.days()
    };
    if evidence.is_empty() && is_whole {
        evidence = mentions;
    }
    let wanted = Period {
        from: wanted.from,
        to: wanted.to + slack,
    };
    if evidence
        .iter()
        .flat_map(|mention| &mention.readings)
        .any(|days| days.overlaps(wanted))
    {
        return None;
    }
    // The date nearest to the one wanted is the likeliest to be the document's own.
    let nearest = evidence
        .iter()
        .min_by_key(|it| (it.readings[0].from - wanted.from).get_days().abs())?;
    let message = format!(
        "This seems to be for another period: it says “{}”.",
        quote(&text[nearest.at.clone()])
    );
    Some(Flag::new(FlagCode::WrongPeriod, message))
}

/// Folded text, with its months given their capitals back.
fn quote(folded: &str) -> String {
    let restore = |word: &str| match dates::month_named(word) {
        Some(_) => word[..1].to_uppercase() + &word[1..],
        None => word.to_owned(),
    };
    folded
        .split_whitespace()
        .map(restore)
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{any_date, seeded};
    use super::*;

    fn statement(title: &str, text: &str) -> Option<String> {
        flag(
            title,
            &Kind {
                dated: true,
                ..Kind::default()
            },
            text,
            true,
        )
        .map(|flag| flag.message)
    }

    fn tax_form(title: &str, text: &str) -> Option<String> {
        flag(
            title,
            &Kind {
                yearly: true,
                ..Kind::default()
            },
            text,
            true,
        )
        .map(|flag| flag.message)
    }

    #[test]
    fn a_stated_period_outweighs_the_day_of_printing_and_is_quoted() {
        let message = statement(
            "March 2026",
            "Printed 2 March 2026\n1 February 2026 to 28 February 2026",
        );
        let quoted =
            "This seems to be for another period: it says “1 February 2026 to 28 February 2026”.";
        assert_eq!(message.as_deref(), Some(quoted));
    }

    #[test]
    fn doubt_keeps_it_silent() {
        for (title, text) in [
            ("March 2026", "Paid 03/11/2026"),
            ("March 2026", "Paid 2 April 2026"),
            ("March 2026", "No dates, since 1998"),
            ("Statements since March 2026", "1 May 2026"),
            ("Statements from March 2026", "1 May 2026"),
            ("November to February 2026", "9 December 2025"),
            ("Tax year 2025", "9 December 2024"),
            ("Last three months", "9 December 2004"),
        ] {
            assert_eq!(statement(title, text), None, "{title}: {text}");
        }
        assert_eq!(
            flag(
                "March 2026",
                &Kind {
                    dated: true,
                    ..Kind::default()
                },
                "1 May 2026",
                false
            ),
            None
        );
    }

    #[test]
    fn quarters_and_tax_years_are_periods() {
        assert!(statement("Invoices for Q1 2026", "20 May 2026").is_some());
        assert!(tax_form("W-2 for tax year 2025", "Wage and Tax Statement 2024").is_some());
        assert!(tax_form("P60 2025/26", "Tax year to 5 April 2025").is_some());
        assert!(tax_form("P60 2025/26", "Tax year to 5 April 2026").is_none());
        assert!(tax_form("1099 for 2025", "Form 1099-INT (Rev. January 2022)").is_none());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_months_statement_is_flagged_for_every_other_month(asked in any_date(), shift in -14..14_i32) {
            let month = asked.first_of_month() + shift.months();
            for format in ["%-d %b %Y", "%d/%m/%Y", "%m/%d/%Y", "%F"] {
                let text = format!("{} - {}", month.strftime(format), month.last_of_month().strftime(format));
                let message = statement(&asked.strftime("Statement for %B %Y").to_string(), &text);
                prop_assert_eq!(message.is_some(), shift != 0, "{}", text);
            }
        }
    }
}
