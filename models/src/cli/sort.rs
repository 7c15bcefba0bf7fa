//! `sheaf sort`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::Serialize;
use sheaf_findings::{CheckInput, Destination, Obstacle, Wording};
use tempfile::NamedTempFile;

use super::checker;
use crate::Checker;

/// Say which pages of a scan, a zip or a saved mail belong to which document
#[derive(Debug, clap::Args)]
#[command(override_usage = "sheaf sort [--json] --into <TITLE>... <FILE>")]
pub struct SortArgs {
    /// The documents that were asked for, in your own words
    #[arg(long, value_name = "TITLE", required = true, num_args = 1..)]
    into: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    file: Option<PathBuf>,
}

#[derive(Serialize)]
struct Part {
    /// Its name in a zip or a mail.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    from: u32,
    to: u32,
    into: Option<usize>,
}

impl SortArgs {
    pub fn run(mut self) -> anyhow::Result<()> {
        // A list of titles takes in the file that follows it.
        let file = self.file.or_else(|| self.into.pop().map(PathBuf::from));
        let file = file.filter(|_| !self.into.is_empty());
        let file = file.context("name at least one document, and then the file")?;
        ensure!(file.is_file(), "{} is not a file", file.display());
        let destination = |(position, title): (usize, &String)| Destination {
            key: position.to_string(),
            wording: Wording {
                title: title.clone(),
                description: None,
            },
            person: None,
            is_senders: true,
        };
        let input = CheckInput {
            destinations: self.into.iter().enumerate().map(destination).collect(),
            ..CheckInput::default()
        };
        let parts = parts_of(&mut checker(), &file, &input)
            .with_context(|| format!("cannot sort {}", file.display()))?;
        let mut out = io::stdout();
        if self.json {
            return Ok(writeln!(out, "{}", serde_json::json!({ "parts": parts }))?);
        }
        for Part {
            file,
            from,
            to,
            into,
        } in parts
        {
            let within = file.map(|name| format!("{}: ", name.escape_debug()));
            let pages = if from == to {
                format!("page {from}")
            } else {
                format!("pages {from} to {to}")
            };
            let title = into.map_or("not sorted", |position| &self.into[position]);
            writeln!(out, "{}{pages}: {title}", within.unwrap_or_default())?;
        }
        Ok(())
    }
}

fn parts_of(checker: &mut Checker, file: &Path, input: &CheckInput) -> anyhow::Result<Vec<Part>> {
    let ending = file.extension().unwrap_or_default().to_ascii_lowercase();
    let mut inner = Vec::new();
    if ending == "zip" || ending == "eml" {
        let entries = checker.unpack(file).map_err(|it| anyhow!(it.in_words()))?;
        for (position, entry) in entries.into_iter().enumerate() {
            let mut copy = NamedTempFile::new()?;
            checker.write_entry(position, &entry, &mut copy)?;
            inner.push((entry.name, copy));
        }
    }
    if inner.is_empty() {
        return match sort(checker, file, None, input) {
            (_, Some(obstacle)) => bail!(obstacle.in_words()),
            (parts, None) => Ok(parts),
        };
    }
    let each = inner
        .iter()
        .flat_map(|(name, copy)| sort(checker, copy.path(), Some(name), input).0);
    Ok(each.collect())
}

fn sort(
    checker: &mut Checker,
    file: &Path,
    name: Option<&str>,
    input: &CheckInput,
) -> (Vec<Part>, Option<Obstacle>) {
    let sorted = checker.check(file, input).sorted.unwrap_or_default();
    let part = |from, to, into| Part {
        file: name.map(str::to_owned),
        from,
        to,
        into,
    };
    let runs = sorted.runs.into_iter();
    let mut parts: Vec<_> = runs
        .map(|run| part(run.from, run.to, run.into.and_then(|key| key.parse().ok())))
        .collect();
    if parts.is_empty() {
        parts.push(part(1, 1, None));
    }
    (parts, sorted.obstacle)
}
