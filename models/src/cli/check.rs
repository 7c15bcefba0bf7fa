//! `sheaf check`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde::Serialize;
use sheaf_findings::{CheckInput, Findings, Flag, FlagCode, Outcome, Period, Wording, together};

use super::checker;

/// Check files against what was asked for
#[derive(Debug, clap::Args)]
pub struct CheckArgs {
    /// The document that was asked for, in your own words
    #[arg(long, value_name = "TEXT")]
    expect: String,
    /// The name of whoever was asked, to see whether the file is theirs
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
    /// Judge the files as the pages of one document
    #[arg(long)]
    together: bool,
    /// Judge expiry as of this day instead of today
    #[arg(long, value_name = "DATE")]
    today: Option<Date>,
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl CheckArgs {
    pub fn run(self) -> anyhow::Result<()> {
        for file in &self.files {
            ensure!(file.is_file(), "{} is not a file", file.display());
        }
        let check_input = CheckInput {
            expected: Some(Wording {
                title: self.expect.clone(),
                description: None,
            }),
            person: self.person.clone(),
            today: self.today.unwrap_or_else(|| ZonedDateTime::now().date()),
            ..CheckInput::default()
        };
        let mut checker = checker();
        for document in self
            .files
            .chunks(if self.together { self.files.len() } else { 1 })
        {
            let mut all: Vec<_> = document
                .iter()
                .map(|file| checker.check(file, &check_input).findings)
                .collect();
            flag_repeats(document, &mut all)?;
            together(&mut all);
            for (file, findings) in document.iter().zip(&all) {
                let print = if self.json { print_json } else { print_text };
                print(&mut io::stdout(), file, findings)?;
            }
        }
        Ok(())
    }
}

fn flag_repeats(files: &[PathBuf], all: &mut [Findings]) -> io::Result<()> {
    for later in 1..files.len() {
        let bytes = fs::read(&files[later])?;
        for first in 0..later {
            if all[later].is_same_paper_as(&all[first]) || fs::read(&files[first])? == bytes {
                let message = format!("This seems to be the same as {}.", files[first].display());
                all[later]
                    .flags
                    .push(Flag::new(FlagCode::Duplicate, message));
                break;
            }
        }
    }
    Ok(())
}

fn print_json(out: &mut dyn Write, file: &Path, findings: &Findings) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        outcome: Outcome,
        detected_kind: Option<&'a str>,
        flags: Vec<FlagLine<'a>>,
        facts: FactsLine<'a>,
        pages: Option<u32>,
        not_checked: Option<&'a str>,
    }
    #[derive(Serialize)]
    struct FlagLine<'a> {
        code: FlagCode,
        message: &'a str,
    }
    #[derive(Serialize)]
    struct FactsLine<'a> {
        holder: Option<&'a str>,
        period: Option<Period>,
        account_ending: Option<&'a str>,
    }
    let facts = &findings.facts;
    let line = Line {
        file: &file.to_string_lossy(),
        outcome: findings.outcome(),
        detected_kind: findings.detected_kind.as_deref(),
        flags: findings
            .flags
            .iter()
            .map(|flag| FlagLine {
                code: flag.code,
                message: &flag.message,
            })
            .collect(),
        facts: FactsLine {
            holder: facts.holder.as_ref().map(|fact| fact.value.as_str()),
            period: facts.period.as_ref().map(|fact| fact.value),
            account_ending: facts
                .account_ending
                .as_ref()
                .map(|fact| fact.value.as_str()),
        },
        pages: findings.pages,
        not_checked: findings.not_checked.as_deref(),
    };
    writeln!(out, "{}", serde_json::to_string(&line)?)
}

fn print_text(out: &mut dyn Write, file: &Path, findings: &Findings) -> io::Result<()> {
    let outcome = match findings.outcome() {
        Outcome::Ok => "ok",
        Outcome::Flagged => "flagged",
        Outcome::NotChecked => "not checked",
    };
    let kind = findings
        .detected_kind
        .as_ref()
        .map(|kind| format!(" ({})", kind.replace('_', " ")));
    writeln!(
        out,
        "{}: {outcome}{}",
        file.display(),
        kind.unwrap_or_default()
    )?;
    let facts = &findings.facts;
    if let Some(holder) = &facts.holder {
        writeln!(out, "  Holder: {}", holder.value)?;
    }
    if let Some(period) = &facts.period {
        writeln!(
            out,
            "  Period: {} to {}",
            period.value.from, period.value.to
        )?;
    }
    if let Some(ending) = &facts.account_ending {
        writeln!(out, "  Account ending: {}", ending.value)?;
    }
    let mut notes = findings
        .flags
        .iter()
        .map(|flag| &flag.message)
        .chain(&findings.not_checked);
    notes.try_for_each(|note| writeln!(out, "  {note}"))
}
