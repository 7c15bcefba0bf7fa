//! The check's front door.

use std::env;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::bail;
use sheaf_findings::{
    CheckInput, Entry, Findings, Flag, FlagCode, Framing, Leaf, Obstacle, Sorted,
};

use crate::binding::{self, Binder};
use crate::decode::{DecodeError, Decoded, Decoder};
use crate::examination::{Examination, Wants};
use crate::judgement;
use crate::kinds::Asked;
use crate::networks::Networks;
use crate::paper::Projection;
use crate::previews::Previews;
use crate::sorting;
use crate::turn::Turn;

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
    /// `None` if it was not to be sorted.
    pub sorted: Option<Sorted>,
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
                    ..Report::default()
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

    /// Lists the files in a zip or a saved mail. Until the next call of another kind, [`Self::write_entry`] gives them.
    pub fn unpack(&mut self, bundle: &Path) -> Result<Vec<Entry>, Obstacle> {
        self.decoder.unpack(bundle)
    }

    pub fn write_entry(
        &mut self,
        position: usize,
        entry: &Entry,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.decoder.write_entry(position, entry.size, out)
    }

    /// Adds pages of a file to a PDF: all of them, if none is named.
    pub fn bind(
        &mut self,
        binder: &mut Binder,
        path: &Path,
        leaves: &[Leaf],
    ) -> anyhow::Result<()> {
        self.networks.load_missing();
        let (Decoded::Pages(count), mut file) =
            self.decoder.open(path).map_err(binding::unopened)?
        else {
            bail!("a file has no pages");
        };
        let as_it_is = |page| Leaf {
            upright: Some(0),
            ..Framing::default().leaf(page, 0)
        };
        let all: Vec<_> = (1..=count).map(as_it_is).collect();
        for &leaf in if leaves.is_empty() { &all } else { leaves } {
            binder.add(&mut file, leaf, self.networks.vision.as_mut())?;
        }
        Ok(())
    }

    fn try_check(&mut self, path: &Path, check_input: &CheckInput) -> anyhow::Result<Report> {
        self.networks.load_missing();
        let asked = check_input
            .expected
            .as_ref()
            .map(|wording| Asked::new(wording, check_input));
        let mut wants = Wants {
            previews: self.makes_previews,
            sorting: !check_input.destinations.is_empty() && asked.is_none(),
        };
        let examined = match self.decoder.open(path) {
            Ok((Decoded::Pages(count), file)) => {
                wants.sorting |= count > 1 && check_input.destinations.len() > 1;
                Examination::of_pages(file, count, &mut self.networks, asked.as_ref(), wants)?
            }
            Ok((Decoded::Prose(text), _)) => Ok(Examination::of_text(&text)),
            Ok((Decoded::Table(sheets), _)) => Ok(Examination::of_table(sheets)),
            Err(failure) => Err(failure),
        };
        let examination = match examined {
            Ok(examination) => examination,
            Err(failure) => {
                return Ok(Report {
                    findings: unopened(&failure),
                    previews: Previews::default(),
                    sorted: wants.sorting.then(|| sorting::unopened(&failure)),
                });
            }
        };
        let mut findings = match &asked {
            Some(asked) => judgement::judge(&examination, asked, check_input, &mut self.networks)?,
            None => Findings {
                pages: examination.pages,
                ..Findings::default()
            },
        };
        follow_the_crop(&mut findings, &examination.previews.framing);
        let sorted = wants
            .sorting
            .then(|| sorting::sort(&examination, check_input, &mut self.networks));
        Ok(Report {
            findings,
            sorted: sorted.transpose()?,
            previews: examination.previews,
        })
    }
}

/// Facts are read on the whole photo, and marked on the preview of its sheet.
fn follow_the_crop(findings: &mut Findings, framing: &Framing) {
    if let Some((corners, &turns)) = framing.corners.zip(framing.turns.first()) {
        let projection = Projection::of(corners);
        for place in findings.facts.places_mut() {
            *place = projection.on_sheet(*place, Turn::of_quarters(turns));
        }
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
