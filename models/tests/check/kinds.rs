//! Is it the document that was asked for?

use sheaf_findings::FlagCode::WrongDocument;
use sheaf_findings::{CheckInput, Wording};

use crate::documents::{COVER_LETTER, PASSPORT, PAYSLIP, RECIPE, STATEMENT};
use crate::harness::{Desk, check_input, wording};
use crate::pdf::{Pdf, typeset};
use crate::photo;

#[test]
fn a_payslip_passes_under_any_of_its_names() {
    let mut desk = Desk::new();
    let payslip = typeset(&[PAYSLIP]);
    for title in [
        "Wage slip",
        "Your last 3 pay stubs",
        "Proof of income",
        "Fiche de paie",
        "P60 or payslip",
    ] {
        assert_eq!(
            desk.passes(&payslip, title).detected_kind.as_deref(),
            Some("payslip")
        );
    }
}

#[test]
fn another_kind_is_named_whether_typeset_or_photographed() {
    let mut desk = Desk::new();
    for file in [typeset(&[PAYSLIP]), photo::jpeg(&photo::of(PAYSLIP))] {
        let message = desk.flags(&file, "Bank statement", WrongDocument);
        assert_eq!(message, "This looks like a payslip, not a bank statement.");
    }
}

#[test]
fn documents_are_known_in_five_languages() {
    let mut desk = Desk::new();
    for (text, kind) in [
        (
            "Bulletin de paie\nSalaire de base 2 400,00\nNet imposable 1 930,12",
            "payslip",
        ),
        (
            "Kontoauszug 3\nAlter Saldo 810,00\nDauerauftrag Miete 640,00",
            "bank_statement",
        ),
        (
            "Contrato de arrendamiento\nEl arrendador y el arrendatario acuerdan",
            "lease",
        ),
        (
            "Factuur\nFactuurnummer 2026-18\nTotaal excl. btw 300,00",
            "invoice",
        ),
    ] {
        let findings = desk.check(&typeset(&[text]), "Passport");
        assert_eq!(
            (findings.detected_kind.as_deref(), findings.flags.len()),
            (Some(kind), 1)
        );
    }
}

#[test]
fn a_page_of_no_known_kind_is_flagged_only_in_a_known_language() {
    let mut desk = Desk::new();
    assert_eq!(
        desk.flags(&typeset(&[RECIPE]), "Payslip", WrongDocument),
        "This does not look like a payslip."
    );
    let italian = "Busta paga\nRetribuzione lorda del mese per il lavoratore dipendente\n\
                   Trattenute previdenziali e imposta sul reddito delle persone fisiche\n\
                   Il netto viene accreditato sul conto corrente che ci ha indicato";
    desk.passes(&typeset(&[italian]), "Payslip");
}

#[test]
fn a_receipt_or_a_card_without_a_known_word_is_left_alone() {
    let mut desk = Desk::new();
    let receipt = "The Flying Pan\nHarbour Road, open all night\nLarge breakfast with extra toast 11.70\nCoffee with oat milk 3.90\nSee you again soon 15.60";
    desk.passes(&typeset(&[receipt]), "Receipts");
    let card = "Kingdom of Utopia\nIsland register of residents\nAda Okafor\nHarbour district\nBorn 12.08.1974\nKeep this with you always";
    desk.passes(&typeset(&[card]), "ID card");
}

#[test]
fn a_picture_with_a_caption_is_no_document() {
    Desk::new().flags(
        &photo::jpeg(&photo::of("Happy birthday\nfrom all of us")),
        "Payslip",
        WrongDocument,
    );
}

#[test]
fn a_cover_letter_may_come_first() {
    let mut desk = Desk::new();
    desk.passes(&typeset(&[COVER_LETTER, PAYSLIP]), "Payslip");
    desk.passes(
        &Pdf::new()
            .scan(&photo::of(COVER_LETTER), "")
            .scan(&photo::of(PAYSLIP), "")
            .bytes(),
        "Payslip",
    );
    desk.flags(&typeset(&[COVER_LETTER]), "Payslip", WrongDocument);
}

#[test]
fn a_wording_outside_the_catalogue_is_matched_by_meaning() {
    let mut desk = Desk::new();
    desk.flags(
        &typeset(&[PAYSLIP]),
        "Dog vaccination record",
        WrongDocument,
    );
    desk.passes(&typeset(&[PAYSLIP]), "Monthly wages breakdown");
    desk.passes(&typeset(&[RECIPE]), "Dog vaccination record");
    desk.passes(&typeset(&[PAYSLIP]), "Anything else");
}

#[test]
fn a_holiday_photo_is_no_document_but_may_be_the_picture_that_was_asked_for() {
    let mut desk = Desk::new();
    let hills = photo::jpeg(&photo::landscape());
    desk.flags(&hills, "Passport", WrongDocument);
    desk.passes(&hills, "Photo of the garden");
    desk.passes(&hills, "Passport-size photo");
}

#[test]
fn a_description_widens_the_choice() {
    let expected = Wording {
        description: Some("Or a bank statement".to_owned()),
        ..wording("Utility bill")
    };
    let check_input = CheckInput {
        expected: Some(expected),
        ..check_input("")
    };
    assert_eq!(
        Desk::new()
            .report(&typeset(&[STATEMENT]), &check_input)
            .findings
            .flags,
        []
    );
}

#[test]
fn a_misplaced_file_is_pointed_to_the_document_that_it_fits_best() {
    let mut desk = Desk::new();
    let check_input = CheckInput {
        others: ["Proof of income", "Invoice", "Payslip"]
            .map(wording)
            .to_vec(),
        ..check_input("W-2")
    };
    assert_eq!(
        desk.report(&typeset(&[PAYSLIP]), &check_input)
            .findings
            .fits_other,
        Some(2)
    );
    assert_eq!(
        desk.report(&typeset(&[PASSPORT]), &check_input)
            .findings
            .fits_other,
        None
    );
}
