//! Files that would bring a decoder down get a clear result, and the next file is checked as usual.

use pdf_extract::{Stream, dictionary};
use sheaf_findings::{Findings, Outcome};

use crate::documents::PAYSLIP;
use crate::harness::Desk;
use crate::pdf::{self, Pdf, typeset};
use crate::photo;

fn survive(file: &[u8]) -> Findings {
    let mut desk = Desk::new();
    let findings = desk.check(file, "Payslip");
    desk.passes(&typeset(&[PAYSLIP]), "Payslip");
    findings
}

#[test]
fn a_pixel_bomb_is_not_decoded() {
    let mut file = photo::jpeg(&photo::landscape());
    let frame = file
        .windows(2)
        .position(|marker| marker == [0xFF, 0xC0])
        .unwrap();
    file[frame + 5..frame + 9].fill(0xEA);
    assert_eq!(
        survive(&file).not_checked.as_deref(),
        Some("This picture is too large to check.")
    );
}

#[test]
fn a_page_that_draws_itself_is_still_read() {
    let mut pdf = Pdf::new();
    let form = pdf.document.new_object_id();
    let about = dictionary! {
        "Subtype" => "Form",
        "BBox" => vec![0.into(), 0.into(), 9.into(), 9.into()],
        "Resources" => dictionary! { "XObject" => dictionary! { "Me" => form } },
    };
    pdf.document
        .set_object(form, Stream::new(about, b"/Me Do".to_vec()));
    let content = [pdf::lines(PAYSLIP), b" /Me Do".to_vec()].concat();
    let findings = survive(&pdf.page(content, dictionary! { "Me" => form }).bytes());
    assert_eq!(findings.detected_kind.as_deref(), Some("payslip"));
}

#[test]
fn a_page_that_takes_for_ever_is_given_up() {
    let mut pdf = Pdf::new();
    let mut objects = dictionary! {};
    for _ in 0..12 {
        let about = dictionary! {
            "Subtype" => "Form",
            "BBox" => vec![0.into(), 0.into(), 9.into(), 9.into()],
            "Resources" => dictionary! { "XObject" => objects },
        };
        objects = dictionary! { "X" => pdf.document.add_object(Stream::new(about, b"/X Do ".repeat(20))) };
    }
    assert_eq!(
        survive(&pdf.page(b"/X Do".to_vec(), objects).bytes()).outcome(),
        Outcome::NotChecked
    );
}

#[test]
fn five_thousand_pages_are_judged_by_the_first() {
    let findings = survive(&typeset(&["Payslip\nNet pay 10.00"; 5000]));
    assert_eq!(
        (findings.outcome(), findings.pages),
        (Outcome::Ok, Some(5000))
    );
}
