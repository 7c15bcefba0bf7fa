//! Says which pages of a file belong to which document. A misfiled page costs more than an unsorted one.
//!
//! `glance` reads each page, `papers` finds where one paper ends and the next begins, and `choice` places each.

mod choice;
mod glance;
mod papers;

use sheaf_findings::{CheckInput, Obstacle, Run, Sorted};

pub use self::glance::Glance;
use crate::decode::DecodeError;
use crate::details::numbering;
use crate::examination::Examination;
use crate::networks::Networks;

pub fn sort(
    file: &Examination,
    input: &CheckInput,
    networks: &mut Networks,
) -> anyhow::Result<Sorted> {
    let candidates = choice::candidates(input);
    let mut runs: Vec<Run> = Vec::new();
    let mut add = |pages: u32, into: Option<&str>| match runs.last_mut() {
        // What is in doubt stays apart, since it may be two things.
        Some(last) if into.is_some() && last.into.as_deref() == into => last.to += pages,
        last => {
            let from = last.map_or(1, |last| last.to + 1);
            runs.push(Run {
                from,
                to: from + pages - 1,
                into: into.map(str::to_owned),
            });
        }
    };
    for paper in papers::of(&file.glances) {
        let chosen = choice::place_of(&paper, &candidates, networks)?;
        add(paper.length, chosen.map(|it| it.key.as_str()));
    }
    let unseen = file
        .pages
        .unwrap_or(1)
        .saturating_sub(file.glances.len() as u32);
    if unseen > 0 {
        add(unseen, None);
    }
    let first = file.glances.first().and_then(Glance::text);
    Ok(Sorted {
        runs,
        number: first.and_then(|page| numbering::in_full(page.evidence.text())),
        ..Sorted::default()
    })
}

pub fn unopened(failure: &DecodeError) -> Sorted {
    let obstacle = match failure {
        DecodeError::NeedsPassword => Some(Obstacle::Locked),
        DecodeError::Damaged => Some(Obstacle::Damaged),
        _ => None,
    };
    Sorted {
        obstacle,
        ..Sorted::default()
    }
}
