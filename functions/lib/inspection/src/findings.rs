//! Checks a file, and writes its previews and then its findings.

use std::{io, path::Path};

use futures::{StreamExt, TryStreamExt, stream};
use sheaf_app::{
    files::{FileAddress, Inspection},
    ports::PortError,
};
use sheaf_check::{Checker, Previews, Report};
use sheaf_findings::{CheckInput, Sorted};
use tempfile::NamedTempFile;

use crate::{Answer, Inspector};

const WRITES_AT_ONCE: usize = 16;

impl Inspector {
    pub(crate) async fn check(
        &self,
        address: FileAddress,
        input: CheckInput,
    ) -> Result<Answer, PortError> {
        let Some(copy) = self.fetch(&address.original()).await? else {
            return Ok(Answer::Nothing);
        };
        let is_unsorted = input.expected.is_none();
        let scratch = self.scratch.clone();
        let examine = move |checker: &mut Checker| examine(checker, copy.path(), &input, &scratch);
        let (report, entries) = self.with_checker(examine).await??;
        for (position, entry) in entries.iter().enumerate() {
            self.store(&address.entry(position), entry).await?;
        }

        let Previews {
            pages,
            mut thumbnails,
            framing,
            sheets,
        } = report.previews;
        if report.sorted.is_none() && !is_unsorted {
            thumbnails.truncate(1);
        }
        let inspection = Inspection {
            findings: report.findings,
            previews: pages.len(),
            has_thumbnail: !thumbnails.is_empty(),
            has_table: !sheets.is_empty(),
            framing,
            sorted: report.sorted,
        };
        let previews = (1..).map(|page| address.preview(page)).zip(pages);
        let thumbnails = (1..).map(|page| address.thumbnail(page)).zip(thumbnails);
        let pictures: Vec<_> = previews.chain(thumbnails).collect();
        stream::iter(pictures)
            .map(|(key, bytes)| async move { self.files.write_bytes(&key, bytes).await })
            .buffer_unordered(WRITES_AT_ONCE)
            .try_collect::<()>()
            .await?;
        if inspection.has_table {
            self.write_json(&address.table(), &sheets).await?;
        }
        self.write_json(&address.findings(), &inspection).await?;
        Ok(Answer::Findings)
    }
}

/// With the files that it holds, if it is a zip or a mail.
fn examine(
    checker: &mut Checker,
    file: &Path,
    input: &CheckInput,
    scratch: &Path,
) -> io::Result<(Report, Vec<NamedTempFile>)> {
    let sorted = match input.is_bundle.then(|| checker.unpack(file)) {
        Some(Ok(entries)) if !entries.is_empty() => Sorted {
            entries,
            ..Sorted::default()
        },
        Some(Err(obstacle)) => Sorted {
            obstacle: Some(obstacle),
            ..Sorted::default()
        },
        _ => return Ok((checker.check(file, input), Vec::new())),
    };
    let mut copies = Vec::new();
    for (position, entry) in sorted.entries.iter().enumerate() {
        let mut copy = NamedTempFile::new_in(scratch)?;
        checker.write_entry(position, entry, &mut copy)?;
        copies.push(copy);
    }
    let report = Report {
        sorted: Some(sorted),
        ..Report::default()
    };
    Ok((report, copies))
}
