//! The right kind of document, but the wrong one.

use sheaf_findings::CheckInput;
use sheaf_findings::FlagCode::{Expired, MissingPages, WrongPeriod};

use crate::documents::{PASSPORT, STATEMENT};
use crate::harness::{Desk, check_input, wording};
use crate::pdf::typeset;
use crate::photo;

#[test]
fn another_month_is_flagged_and_quoted() {
    let mut desk = Desk::new();
    for file in [typeset(&[STATEMENT]), photo::jpeg(&photo::of(STATEMENT))] {
        let message = desk.flags(&file, "Bank statement for March 2026", WrongPeriod);
        assert!(
            message.contains("“1 February 2026 to 28 February 2026”"),
            "{message}"
        );
        desk.passes(&file, "Bank statement for February 2026");
    }
}

#[test]
fn another_month_may_belong_to_another_document() {
    let others = [
        "January 2026 bank statement",
        "February 2026 bank statement",
    ]
    .map(wording)
    .to_vec();
    let check_input = CheckInput {
        others,
        ..check_input("March 2026 bank statement")
    };
    assert_eq!(
        Desk::new()
            .report(&typeset(&[STATEMENT]), &check_input)
            .findings
            .fits_other,
        Some(1)
    );
}

#[test]
fn a_passport_expires_on_the_day_in_its_machine_readable_zone() {
    let mut desk = Desk::new();
    let passport = photo::jpeg(&photo::of(PASSPORT));
    assert_eq!(
        desk.flags(&passport, "Photo ID", Expired),
        "This seems to have expired on 15 April 2012."
    );
    let in_time = CheckInput {
        today: jiff::civil::date(2012, 4, 15),
        ..check_input("Photo ID")
    };
    assert_eq!(desk.report(&passport, &in_time).findings.flags, []);
}

#[test]
fn one_page_of_several_is_flagged() {
    let mut desk = Desk::new();
    let [first, second] = [1, 2].map(|page| format!("{STATEMENT}\nPage {page} of 2"));
    for file in [typeset(&[&second]), photo::jpeg(&photo::of(&second))] {
        assert!(
            desk.flags(&file, "Bank statement", MissingPages)
                .contains("“page 2 of 2”")
        );
    }
    desk.passes(&typeset(&[&first, &second]), "Bank statement");
}
