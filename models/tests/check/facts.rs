//! Whose it is, what it covers and which account it is for.

use image::imageops;
use jiff::civil::date;
use sheaf_findings::FlagCode::{WrongDocument, WrongPerson};
use sheaf_findings::{CheckInput, Findings, FlagCode, Period};

use crate::documents::{PASSPORT, PAYSLIP, STATEMENT};
use crate::harness::{Desk, check_input, wording};
use crate::pdf::{Pdf, typeset};
use crate::photo;

fn asked_of(desk: &mut Desk, file: &[u8], title: &str, person: &str) -> Findings {
    desk.report(
        file,
        &CheckInput {
            person: Some(person.to_owned()),
            ..check_input(title)
        },
    )
    .findings
}

fn codes(findings: &Findings) -> Vec<FlagCode> {
    findings.flags.iter().map(|flag| flag.code).collect()
}

fn month(number: i8) -> Period {
    Period::month_of(date(2026, number, 1))
}

fn payslip_for(number: i8) -> String {
    let Period { from, to } = month(number);
    let span = format!(
        "{} to {}",
        from.strftime("%-d %B %Y"),
        to.strftime("%-d %B %Y")
    );
    PAYSLIP.replace("1 March 2026 to 31 March 2026", &span)
}

#[test]
fn facts_are_read_with_their_places_whichever_way_up_the_page_is() {
    let mut desk = Desk::new();
    let text = STATEMENT.replace("20-41-77", "20-41-77, account number 55104821");
    let page = photo::of(&text);
    for file in [
        typeset(&[&text]),
        photo::jpeg(&page),
        photo::jpeg(&imageops::rotate90(&page)),
    ] {
        let facts = desk.passes(&file, "Bank statement").facts;
        assert_eq!(facts.kind.unwrap().value, "Bank statement");
        assert_eq!(facts.holder.unwrap().value, "Ada Okafor");
        assert_eq!(facts.account_ending.unwrap().value, "4821");
        let period = facts.period.unwrap();
        assert_eq!(period.value, month(2));
        // The fourth line is 70 points in and 198 down, on a page of 595 by 842.
        let place = period.place.unwrap();
        assert_eq!(place.page, 1);
        assert!((100..125).contains(&place.left), "{place:?}");
        assert!((place.top..place.bottom).contains(&235), "{place:?}");
    }
}

#[test]
fn another_persons_paper_is_flagged_without_naming_them() {
    let mut desk = Desk::new();
    for (file, title) in [
        (photo::jpeg(&photo::of(PAYSLIP)), "Payslip"),
        (typeset(&[PASSPORT]), "Old passport"),
    ] {
        for person in ["Ingrid Hale", "Tom Okafor"] {
            let findings = asked_of(&mut desk, &file, title, person);
            assert_eq!(codes(&findings), [WrongPerson], "{title} of {person}");
            assert!(!findings.flags[0].message.contains("Ada"));
        }
    }
}

#[test]
fn nobody_is_accused_for_how_a_name_is_written_or_whom_the_wording_means() {
    let mut desk = Desk::new();
    let payslip = typeset(&[PAYSLIP]);
    for (title, person) in [
        ("Payslip", "OKAFOR, Adá"),
        ("Payslip", "A. N. Okafor"),
        ("Payslip", "Ada Ngozi Okafor"),
        ("Payslip", "Tom and Ada Okafor"),
        ("Payslip", "Hale Plumbing Ltd"),
        ("Your partner's payslips", "Tom Hale"),
        ("Ada's payslips", "Tom Hale"),
        ("Payslips for all staff", "Tom Hale"),
        ("Ada payslips", "Tom Okafor"),
        ("Payslip of whoever gives the deposit", "Tom Hale"),
    ] {
        assert_eq!(
            codes(&asked_of(&mut desk, &payslip, title, person)),
            [],
            "{title} of {person}"
        );
    }
}

#[test]
fn an_earlier_family_name_or_an_invited_partner_is_not_accused() {
    let mut desk = Desk::new();
    let maiden = typeset(&[&PAYSLIP.replace("Ada Okafor", "Miss Ada Penrose")]);
    assert_eq!(
        codes(&asked_of(&mut desk, &maiden, "Payslip", "Ada Okafor")),
        []
    );
    for (title, expected) in [("Payslips", vec![]), ("Your payslips", vec![WrongPerson])] {
        let input = CheckInput {
            person: Some("Tom Hale".to_owned()),
            message: Some("If you apply with someone, send theirs too.".to_owned()),
            ..check_input(title)
        };
        assert_eq!(codes(&desk.report(&maiden, &input).findings), expected);
    }
}

#[test]
fn an_employer_with_a_persons_name_is_no_holder() {
    let text = PAYSLIP
        .replace("Harbour Joinery Limited, 14", "James Harper\n14")
        .replace("Employee: Ada Okafor      ", "");
    let findings = asked_of(&mut Desk::new(), &typeset(&[&text]), "Payslip", "Tom Hale");
    assert_eq!((codes(&findings), findings.facts.holder), (vec![], None));
}

#[test]
fn a_partners_statement_is_not_theirs_for_naming_them_in_a_transfer() {
    let statement = typeset(&[&STATEMENT.replace("Harbour Joinery", "Tom Okafor")]);
    assert_eq!(
        codes(&asked_of(
            &mut Desk::new(),
            &statement,
            "Bank statement",
            "Tom Okafor"
        )),
        [WrongPerson]
    );
}

#[test]
fn a_paper_under_the_wrong_person_or_account_is_pointed_to_the_right_one() {
    let mut desk = Desk::new();
    let statement = STATEMENT.replace("20-41-77", "20-41-77, account number 55104821");
    for (text, title, other, code) in [
        (PAYSLIP, "Tom's payslips", "Ada's payslips", WrongPerson),
        (
            &statement,
            "Bank statement, account ending 7730",
            "Bank statement, account ending 4821",
            WrongDocument,
        ),
        (
            &statement,
            "Savings account statement",
            "Current account statement",
            WrongDocument,
        ),
        (
            &statement,
            "Northgate a/c 7730",
            "Northgate a/c 4821",
            WrongDocument,
        ),
    ] {
        let input = CheckInput {
            person: Some("Ada Okafor".to_owned()),
            others: vec![wording("Passport"), wording(other)],
            ..check_input(title)
        };
        let findings = desk.report(&typeset(&[text]), &input).findings;
        assert_eq!(
            (codes(&findings), findings.fits_other),
            (vec![code], Some(1)),
            "{title}"
        );
    }
}

#[test]
fn a_period_is_read_as_payslips_give_it() {
    let mut desk = Desk::new();
    let week = Period {
        from: date(2026, 3, 7),
        to: date(2026, 3, 13),
    };
    for (line, period) in [
        ("Payslip for March 2026", Some(month(3))),
        ("Période du 01/03/2026 au 31/03/2026", Some(month(3))),
        (
            "Period start: 03/07/2026      Period end: 03/13/2026",
            Some(week),
        ),
        ("Week ending 13 March 2026", Some(week)),
        ("Pay date 27/03/2026      Paid monthly", Some(month(3))),
        ("Pay date 27/03/2026", None),
        (
            "Week ending 06/03/2026",
            Some(Period {
                from: date(2026, 2, 28),
                to: date(2026, 3, 6),
            }),
        ),
        ("Tax year 6 April 2025 to 5 April 2026", None),
    ] {
        let text = PAYSLIP.replace("Pay period: 1 March 2026 to 31 March 2026", line);
        let read = desk.passes(&typeset(&[&text]), "Payslip").facts.period;
        assert_eq!(read.map(|fact| fact.value), period, "{line}");
    }
}

#[test]
fn a_long_scan_is_looked_at_to_its_end_and_gives_each_of_its_papers() {
    let pages = [1, 2, 4].map(|number| photo::of(&payslip_for(number)));
    let scan = (0..33).fold(Pdf::new(), |pdf, page| pdf.scan(&pages[page / 16], ""));
    let findings = Desk::new().check(
        &scan.scan(&photo::blurred(&pages[0], 5.0), "").bytes(),
        "Payslips",
    );
    let periods: Vec<_> = findings
        .facts
        .papers
        .iter()
        .map(|paper| paper.period)
        .collect();
    assert_eq!(periods, [1, 2, 4].map(month));
    assert_eq!(findings.flags[0].message, "Page 34 looks blurry.");
    assert_eq!(findings.not_checked, None);
}

#[test]
fn the_same_paper_is_known_again_and_next_months_is_not() {
    let mut desk = Desk::new();
    let page = photo::of(PAYSLIP);
    let again = photo::retouched(
        &photo::blurred(&imageops::rotate180(&page), 0.9),
        |_, _, light| light * 0.6,
    );
    let [first, second, typeset, next] = [
        photo::jpeg(&page),
        photo::jpeg(&again),
        typeset(&[PAYSLIP]),
        typeset(&[&payslip_for(4)]),
    ]
    .map(|file| desk.passes(&file, "Payslip"));
    assert!(second.is_same_paper_as(&first));
    assert!(typeset.is_same_paper_as(&first));
    assert!(!next.is_same_paper_as(&typeset));
}
