//! The check's front door.

use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use sheaf_findings::{CheckInput, Findings, Flag, FlagCode};

use crate::decode::{DecodeError, Decoded, Decoder};
use crate::examination::Examination;
use crate::judgement;
use crate::kinds::Asked;
use crate::networks::Networks;
use crate::previews::Previews;

/// Checks one file at a time. Keep it: its models and its decoder process stay warm.
pub struct Checker {
    decoder: Decoder,
    networks: Networks,
    makes_previews: bool,
}

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Findings,
    pub previews: Previews,
}

impl Checker {
    /// With a model missing from `models`, the check does what it can and says what it left out.
    pub fn new(models: &Path) -> Self {
        let decoder = Decoder::new(env::current_exe().unwrap_or_default());
        Self {
            decoder,
            networks: Networks::new(models),
            makes_previews: true,
        }
    }

    pub fn without_previews(self) -> Self {
        Self {
            makes_previews: false,
            ..self
        }
    }

    /// Names the program to decode with, for a caller whose own `main` cannot start with
    /// [`serve_decoder_if_asked`](crate::serve_decoder_if_asked), such as a test harness.
    pub fn decoding_with(self, program: impl Into<PathBuf>) -> Self {
        Self {
            decoder: Decoder::new(program.into()),
            ..self
        }
    }

    /// Blocks until it is done. Whatever goes wrong is reported as not checked.
    pub fn check(&mut self, file: &Path, check_input: &CheckInput) -> Report {
        let attempt = panic::catch_unwind(AssertUnwindSafe(|| self.try_check(file, check_input)));
        let mut report = attempt
            .unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked")))
            .unwrap_or_else(|error| {
                tracing::error!(%error, "the check failed");
                Report {
                    findings: unopened(&DecodeError::Unavailable),
                    previews: Previews::default(),
                }
            });
        if check_input.expected.is_none() {
            report.findings = Findings {
                pages: report.findings.pages,
                ..Findings::not_checked("The check is off.")
            };
        }
        report
    }

    fn try_check(&mut self, path: &Path, check_input: &CheckInput) -> anyhow::Result<Report> {
        self.networks.load_missing();
        let asked = check_input
            .expected
            .as_ref()
            .map(|wording| Asked::new(wording, check_input));
        let examined = match self.decoder.open(path) {
            Ok((Decoded::Pages(count), file)) => Examination::of_pages(
                file,
                count,
                &mut self.networks,
                asked.as_ref(),
                self.makes_previews.then(Previews::default),
            )?,
            Ok((Decoded::Prose(text), _)) => Ok(Examination::of_text(&text)),
            Ok((Decoded::Table(sheets), _)) => Ok(Examination::of_table(sheets)),
            Err(failure) => Err(failure),
        };
        Ok(match (examined, asked) {
            (Ok(examination), Some(asked)) => Report {
                findings: judgement::judge(&examination, &asked, check_input, &mut self.networks)?,
                previews: examination.previews,
            },
            (
                Ok(Examination {
                    pages, previews, ..
                }),
                None,
            ) => Report {
                findings: Findings {
                    pages,
                    ..Findings::default()
                },
                previews,
            },
            (Err(failure), _) => Report {
                findings: unopened(&failure),
                previews: Previews::default(),
            },
        })
    }
}

fn unopened(failure: &DecodeError) -> Findings {
    let flagged = |code, message: &str| Findings {
        flags: vec![Flag::new(code, message)],
        ..Findings::default()
    };
    match failure {
        DecodeError::Empty => flagged(FlagCode::Blank, "This file is empty."),
        DecodeError::NeedsPassword => flagged(
            FlagCode::PasswordProtected,
            "This file needs a password to open.",
        ),
        DecodeError::Damaged => flagged(FlagCode::Damaged, "This file seems to be damaged."),
        DecodeError::Unsupported => {
            Findings::not_checked("The check cannot read this type of file.")
        }
        DecodeError::OnlySignature => {
            Findings::not_checked("This is only a signature. What it signs is another file.")
        }
        DecodeError::TooLarge => Findings::not_checked("This picture is too large to check."),
        DecodeError::Overwhelmed => {
            Findings::not_checked("This file is too large or too unusual to check.")
        }
        DecodeError::Unavailable => Findings::not_checked("The check could not run."),
    }
}
