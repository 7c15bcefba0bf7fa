//! Spans of time as people word them, and what a set of papers leaves of one.

use jiff::{
    ToSpan,
    civil::{Date, date},
};
use proptest::prelude::*;
use sheaf_domain::{
    coverage::{Coverage, Covers, Evidence, Span},
    findings::{Paper, Period},
    language::Language,
    spec::Wanted,
};

use crate::seeded;

const SENT: Date = date(2026, 11, 10);

fn days(from: &str, to: &str) -> Period {
    Period {
        from: from.parse().unwrap(),
        to: to.parse().unwrap(),
    }
}

fn month(number: i8) -> Period {
    Period::month_of(date(2026, number, 1))
}

fn implied(title: &str) -> Option<Span> {
    Span::of(
        &Wanted {
            title: title.to_owned(),
            description: None,
            required: true,
            covers: None,
            question: None,
            person: None,
            only_if: None,
            section: None,
            to_sign: None,
        },
        SENT,
    )
}

fn coverage(span: Span, papers: &[(Period, Option<&str>)]) -> Coverage {
    let paper = |&(period, account): &(Period, Option<&str>)| Paper {
        period,
        account_ending: account.map(str::to_owned),
        pages: None,
    };
    let papers: Vec<_> = papers.iter().map(paper).collect();
    let evidence = Evidence {
        papers: papers.iter().collect(),
        accounts: &[],
        has_unread: false,
        sent: SENT,
        latest: SENT,
    };
    Coverage::of(span, &evidence).unwrap()
}

fn lacking(span: Span, periods: &[Period]) -> String {
    let papers: Vec<_> = periods.iter().map(|&period| (period, None)).collect();
    coverage(span, &papers)
        .in_words(Language::English)
        .unwrap_or_default()
}

#[test]
fn a_wording_implies_a_span_where_it_plainly_does() {
    for title in [
        "Payslips for the last three months",
        "Last 3 months' bank statements",
        "3 months of pay stubs",
        "Bank statement covering the past three full months",
        "Relevés bancaires des 3 derniers mois",
        "Kontoauszüge der letzten drei Monate",
        "Nóminas de los últimos tres meses",
        "Statements for the account ending 2019, last 3 months",
    ] {
        assert_eq!(implied(title), Some(Span::LastMonths(3)), "{title}");
    }
    for title in [
        "Your last three payslips",
        "3 most recent bank statements",
        "Payslips (x3, most recent)",
        "Vos 3 derniers bulletins de salaire",
    ] {
        assert_eq!(implied(title), Some(Span::LastPapers(3)), "{title}");
    }
    for title in [
        "Payslips, August to October 2026",
        "Bank statements Aug-Oct",
        "Statements for August, September and October",
        "Bank statement from 1 August 2026 to 31/10/2026",
        "Bank statements since August",
    ] {
        assert_eq!(
            implied(title),
            Some(Span::Dates(month(8).with(month(10)))),
            "{title}"
        );
    }
    assert_eq!(
        implied("Bank statements for Q3 2026"),
        Some(Span::Dates(month(7).with(month(9))))
    );
}

#[test]
fn a_wording_for_one_recent_paper_implies_none() {
    for title in [
        "Utility bill from the last 3 months",
        "Bank statement from the last three months",
        "Bank statements dated within the last 3 months",
        "Financial statements for 2025",
        "October payslip",
        "Payslips for August and October",
        "Payslips",
        "Bank statements for the tax year 2025",
        "Statements up to March 2026",
        "Payslips for both applicants, last 3 months",
    ] {
        assert_eq!(implied(title), None, "{title}");
    }
}

#[test]
fn a_span_is_typed_in_many_ways() {
    let first_quarter = Ok(Some(Covers::Dates(month(1).with(month(3)))));
    for typed in [
        "January to March 2026",
        " jan – MAR 2026 ",
        "2026-01-01 to 2026-03-31",
        "1 January 2026 - 31/03/2026",
        "Q1 2026",
        "de janvier à mars 2026",
    ] {
        assert_eq!(Covers::parse(typed), first_quarter, "{typed}");
    }
    for typed in ["last 3 months", "The last three months", "3 months"] {
        assert_eq!(
            Covers::parse(typed),
            Ok(Some(Covers::Recent { last_months: 3 })),
            "{typed}"
        );
    }
    assert!(
        Covers::parse("01/02/2026 to 31/03/2026")
            .unwrap_err()
            .contains("could be")
    );
    for typed in [
        "January to March",
        "recent",
        "0 months",
        "March 2026 to January 2026",
        "2001 to 2026",
    ] {
        assert!(Covers::parse(typed).is_err(), "{typed}");
    }
}

#[test]
fn missing_months_are_named() {
    let three = Span::LastMonths(3);
    assert_eq!(
        lacking(three, &[month(8), month(9)]),
        "October 2026 is missing."
    );
    assert_eq!(
        lacking(Span::LastPapers(3), &[month(10)]),
        "August 2026 and September 2026 are missing."
    );
    assert_eq!(lacking(three, &[month(8), month(9), month(10)]), "");
    assert_eq!(lacking(three, &[month(9), month(10), month(11)]), "");
}

#[test]
fn statements_may_run_from_mid_month() {
    let [first, second, third] = [7, 8, 9].map(|month| Period {
        from: date(2026, month, 15),
        to: date(2026, month + 1, 14),
    });
    // The one that runs to 14 November has not been issued.
    for span in [Span::LastMonths(3), Span::Dates(month(8).with(month(10)))] {
        assert_eq!(lacking(span, &[first, second, third]), "");
        assert_eq!(
            lacking(span, &[first, third]),
            "15 August 2026 to 14 September 2026 is missing."
        );
    }
}

#[test]
fn a_description_may_give_the_count() {
    let description =
        Some("The last three. If you are self-employed, send accounts or a tax return.".to_owned());
    let wanted = Wanted {
        title: "Payslips".to_owned(),
        description,
        required: true,
        covers: None,
        question: None,
        person: None,
        only_if: None,
        section: None,
        to_sign: None,
    };
    assert_eq!(Span::of(&wanted, SENT), Some(Span::LastPapers(3)));
    assert_eq!(
        implied("Last 13 weeks' payslips"),
        Some(Span::LastWeeks(13))
    );
}

#[test]
fn the_days_between_two_statements_entries_are_no_gap() {
    let papers = [
        days("2026-09-02", "2026-09-26"),
        days("2026-10-04", "2026-10-30"),
    ];
    assert_eq!(lacking(Span::LastMonths(2), &papers), "");
}

#[test]
fn accounts_are_kept_apart() {
    let papers = [
        (month(9), Some("1111")),
        (month(10), Some("1111")),
        (month(9), Some("2222")),
    ];
    let words = coverage(Span::LastMonths(2), &papers).in_words(Language::English);
    assert_eq!(
        words.as_deref(),
        Some("October 2026 of the account ending 2222 is missing.")
    );
}

#[test]
fn a_week_from_monday_to_friday_leaves_no_gap() {
    let weeks = [
        days("2026-10-19", "2026-10-23"),
        days("2026-10-26", "2026-10-30"),
        days("2026-11-02", "2026-11-06"),
    ];
    assert_eq!(lacking(Span::LastPapers(3), &weeks), "");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_paper_left_out_of_a_series_is_the_one_gap(length in prop::sample::select(&[7, 14, 28][..]), offset in 0..28_i32, left_out in 1..3_usize) {
        let span = month(5).with(month(9));
        let starts = (span.from - (offset % length).days()).series(length.days()).take_while(|&from| from <= span.to);
        let mut papers: Vec<_> = starts.map(|from| (Period { from, to: from + (length - 1).days() }, None)).collect();
        prop_assert!(coverage(Span::Dates(span), &papers).missing().is_empty());
        let (gone, _) = papers.remove(left_out);
        let expected: Vec<_> = gone.within(span).into_iter().collect();
        let gaps: Vec<_> = coverage(Span::Dates(span), &papers).missing().iter().map(|gap| gap.period).collect();
        prop_assert_eq!(gaps, expected);
    }

    #[test]
    fn a_span_reads_back_as_it_is_shown(start in 0..9000_i32, length in 1..1800_i32, last_months in 1..=60_u8) {
        let from = date(2001, 1, 1) + start.days();
        for covers in [Covers::Dates(Period { from, to: from + length.days() }), Covers::Recent { last_months }] {
            prop_assert_eq!(Covers::parse(&covers.to_string()), Ok(Some(covers)));
        }
    }

    #[test]
    fn no_wording_causes_a_panic(title in "((last|may|to|q4|payslips|months|since|31|2026|2025/26|9999-12-31|é|-|0) ?){0,9}") {
        if let Some(span) = implied(&title) {
            let coverage = coverage(span, &[(month(9), None)]);
            prop_assert!(coverage.missing().iter().all(|gap| gap.period.within(coverage.span) == Some(gap.period)));
        }
        if let Ok(Some(covers)) = Covers::parse(&title) {
            prop_assert_eq!(Covers::parse(&covers.to_string()), Ok(Some(covers)));
        }
    }
}
