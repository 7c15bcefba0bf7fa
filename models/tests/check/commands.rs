//! `check` and `models fetch`, and doing without a model.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use sheaf_check::models;
use sheaf_findings::FlagCode::{Unreadable, WrongDocument};
use tempfile::TempDir;

use crate::documents::{COVER_LETTER, PAYSLIP};
use crate::harness::{Desk, PROGRAM, model_folder};
use crate::pdf::typeset;
use crate::photo;

const RECOGNISER: &str = "PP-OCRv6_rec_small.onnx";

fn run(models: &Path, arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("payslip"), typeset(&[PAYSLIP])).unwrap();
    fs::write(folder.path().join("letter"), typeset(&[COVER_LETTER])).unwrap();
    fs::write(
        folder.path().join("photo"),
        photo::jpeg(&photo::of(PAYSLIP)),
    )
    .unwrap();
    fs::write(folder.path().join(RECOGNISER), "not the model").unwrap();
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments)
        .env("SHEAF_MODELS", models)
        .env_remove("ORT_DYLIB_PATH");
    command.current_dir(&folder).output().unwrap()
}

fn check(models: &Path, arguments: &[&str]) -> Vec<Value> {
    let output = run(models, &[&["check", "--json"], arguments].concat());
    assert!(output.status.success());
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

fn all_but_the_recogniser() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for model in models::missing(folder.path())
        .iter()
        .filter(|model| model.file != RECOGNISER)
    {
        fs::copy(
            model_folder().join(model.file),
            folder.path().join(model.file),
        )
        .unwrap();
    }
    folder
}

#[test]
fn check_prints_a_line_for_each_file_in_order() {
    let lines = check(
        &model_folder(),
        &["--expect", "Bank statement", "payslip", "letter"],
    );
    let flag = json!({"code": "wrong_document", "message": "This looks like a payslip, not a bank statement."});
    assert_eq!(
        [&lines[0]["file"], &lines[1]["file"]],
        ["payslip", "letter"]
    );
    assert_eq!(
        [&lines[0]["outcome"], &lines[0]["detected_kind"]],
        ["flagged", "payslip"]
    );
    assert_eq!(lines[0]["flags"], json!([flag]));
}

#[test]
fn together_a_cover_letter_is_excused() {
    let files = ["--expect", "Payslip", "letter", "payslip"];
    assert_eq!(check(&model_folder(), &files)[0]["outcome"], "flagged");
    assert_eq!(
        check(&model_folder(), &[&["--together"], &files[..]].concat())[0]["outcome"],
        "ok"
    );
}

#[test]
fn a_mistyped_path_is_an_error() {
    assert!(
        !run(
            &model_folder(),
            &["check", "--expect", "Payslip", "nowhere"]
        )
        .status
        .success()
    );
}

#[test]
fn with_no_models_typeset_files_are_still_checked() {
    let lines = check(
        tempfile::tempdir().unwrap().path(),
        &["--expect", "Passport", "payslip", "photo"],
    );
    assert_eq!(
        [&lines[0]["outcome"], &lines[1]["outcome"]],
        ["flagged", "not_checked"]
    );
}

#[test]
fn without_the_recogniser_photos_are_still_read() {
    let folder = all_but_the_recogniser();
    let page = photo::of(PAYSLIP);
    let mut desk = Desk::with_models(folder.path());
    desk.flags(
        &photo::jpeg(&photo::blurred(&page, 5.0)),
        "Payslip",
        Unreadable,
    );
    desk.flags(&photo::jpeg(&page), "Passport", WrongDocument);
    let holder = desk.passes(&photo::jpeg(&page), "Payslip").facts.holder;
    assert_eq!(holder.unwrap().value, "Ada Okafor");
}

#[test]
fn without_any_model_a_photo_is_not_checked_and_fetching_them_needs_no_restart() {
    let folder = tempfile::tempdir().unwrap();
    let photo = photo::jpeg(&photo::of(PAYSLIP));
    let mut desk = Desk::with_models(folder.path());
    assert!(
        desk.check(&photo, "Passport")
            .not_checked
            .unwrap()
            .contains("missing")
    );
    models::fetch(folder.path(), Some(&model_folder())).unwrap();
    desk.flags(&photo, "Passport", WrongDocument);
}

#[test]
fn check_gives_facts_and_says_whose_file_it_is() {
    let lines = check(
        &model_folder(),
        &["--expect", "Payslip", "--person", "Tom Hale", "photo"],
    );
    let period = json!({"from": "2026-03-01", "to": "2026-03-31"});
    assert_eq!(
        lines[0]["facts"],
        json!({"holder": "Ada Okafor", "period": period, "account_ending": null})
    );
    assert_eq!(lines[0]["flags"][0]["code"], "wrong_person");
}

#[test]
fn fetch_refuses_a_file_with_the_wrong_digest() {
    let folder = all_but_the_recogniser();
    let output = run(folder.path(), &["models", "fetch", "--from", "."]);
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success());
    assert!(complaint.contains(RECOGNISER), "{complaint}");
    assert!(complaint.contains("SHA-256"), "{complaint}");
    assert_eq!(models::missing(folder.path()).len(), 1);
}
