//! Runs the check on bytes.

use std::fs;
use std::path::{Path, PathBuf};

use sheaf_check::{Checker, Report, models};
use sheaf_findings::{CheckInput, Findings, FlagCode, Outcome, Wording};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_sheaf-check");

pub fn model_folder() -> PathBuf {
    let folder = models::folder();
    assert!(
        models::missing(&folder).is_empty(),
        "fill SHEAF_MODELS with models/fetch-for-tests"
    );
    folder
}

pub fn wording(title: &str) -> Wording {
    Wording {
        title: title.to_owned(),
        description: None,
    }
}

pub fn check_input(title: &str) -> CheckInput {
    CheckInput {
        expected: Some(wording(title)),
        today: jiff::civil::date(2026, 6, 1),
        ..CheckInput::default()
    }
}

pub struct Desk(pub Checker);

impl Desk {
    pub fn new() -> Self {
        Self(Self::with_previews().0.without_previews())
    }

    pub fn with_previews() -> Self {
        Self::with_models(&model_folder())
    }

    pub fn with_models(folder: &Path) -> Self {
        Self(Checker::new(folder).decoding_with(PROGRAM))
    }

    pub fn report(&mut self, bytes: &[u8], check_input: &CheckInput) -> Report {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        let report = self.0.check(file.path(), check_input);
        assert!(
            fs::read(&file).unwrap() == bytes,
            "the original is untouched"
        );
        assert!(serde_json::to_vec(&report.findings).unwrap().len() < 4096);
        report
    }

    pub fn check(&mut self, bytes: &[u8], title: &str) -> Findings {
        self.report(bytes, &check_input(title)).findings
    }

    #[track_caller]
    pub fn passes(&mut self, bytes: &[u8], title: &str) -> Findings {
        let findings = self.check(bytes, title);
        assert_eq!(findings.outcome(), Outcome::Ok, "{title}: {findings:?}");
        findings
    }

    /// The message of the only flag, which must have this code.
    #[track_caller]
    pub fn flags(&mut self, bytes: &[u8], title: &str, code: FlagCode) -> String {
        let mut findings = self.check(bytes, title);
        let codes: Vec<_> = findings.flags.iter().map(|flag| flag.code).collect();
        assert_eq!(codes, [code], "{title}: {findings:?}");
        findings.flags.remove(0).message
    }
}
