//! Which pages belong to which document.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use sheaf_findings::{CheckInput, Destination};

use crate::bundles::zipped;
use crate::documents::{PAYSLIP, RECIPE, STATEMENT};
use crate::harness::{Desk, PROGRAM, model_folder, wording};
use crate::pdf::{self, Pdf};
use crate::photo;

const LATER_PAGE: &str = "Continued\n14 Mar Grocer 12.40\n15 Mar Chemist 3.10\nPage 2 of 2";

fn command(bytes: &[u8], name: &str, arguments: &[&str]) -> std::process::Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let mut sort = Command::new(PROGRAM);
    sort.arg("sort")
        .args(arguments)
        .arg(name)
        .current_dir(&folder);
    sort.env("SHEAF_MODELS", model_folder()).output().unwrap()
}

#[test]
fn a_scan_is_sorted_and_what_is_in_doubt_is_left() {
    let pages = [RECIPE, STATEMENT, LATER_PAGE, "", PAYSLIP];
    let scan = pages
        .iter()
        .fold(Pdf::new(), |pdf, page| pdf.scan(&photo::of(page), ""))
        .bytes();
    let wanted = json!({ "parts": [
        { "from": 1, "to": 1, "into": null }, { "from": 2, "to": 4, "into": 2 }, { "from": 5, "to": 5, "into": 0 },
    ] });
    for titles in [
        &["--json", "--into", "Payslip", "Passport", "Bank statement"][..],
        &[
            "--into",
            "Payslip",
            "--into",
            "Passport",
            "--into",
            "Bank statement",
            "--json",
        ],
    ] {
        let printed = command(&scan, "scan.pdf", titles).stdout;
        assert_eq!(serde_json::from_slice::<Value>(&printed).unwrap(), wanted);
    }
}

#[test]
fn the_command_opens_a_zip_and_names_what_stops_it() {
    let zip = zipped(&[("pay.pdf", &pdf::typeset(&[PAYSLIP]))]);
    let printed = command(&zip, "all.zip", &["--into", "Payslip"]).stdout;
    assert_eq!(
        String::from_utf8(printed).unwrap(),
        "pay.pdf: page 1: Payslip\n"
    );
    let locked = command(
        &Pdf::new().text(PAYSLIP).locked("secret"),
        "a.pdf",
        &["--into", "Payslip"],
    );
    assert!(
        !locked.status.success() && String::from_utf8_lossy(&locked.stderr).contains("password")
    );
}

#[test]
fn of_two_peoples_documents_a_page_goes_to_its_holders_and_a_tie_to_neither() {
    let payslips_of = |name: &str| Destination {
        key: name.to_owned(),
        wording: wording("Payslips"),
        person: Some(name.to_owned()),
        is_senders: false,
    };
    let input = CheckInput {
        destinations: ["Maria Lopez", "Peter Novak"].map(payslips_of).into(),
        ..CheckInput::default()
    };
    let of = |line: &str| {
        format!("Payslip\n{line}\nTax code 1257L\nGross pay 2,625.00\nNet pay 2,078.44")
    };
    let file = pdf::typeset(&[
        &of("Employee: Peter Novak"),
        &of("Employee: Maria Lopez"),
        &of("March"),
    ]);
    let runs = Desk::new().report(&file, &input).sorted.unwrap().runs;
    let places: Vec<_> = runs.iter().map(|run| run.into.as_deref()).collect();
    assert_eq!(places, [Some("Peter Novak"), Some("Maria Lopez"), None]);
}
