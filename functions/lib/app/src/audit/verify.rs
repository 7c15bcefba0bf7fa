//! Checks an export, with nothing but the export.

use std::io::{self, BufRead};

use super::chain::{Checkpoint, Tip, TrailLine};

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("line {0} is not a line of an audit export")]
    Malformed(usize),
    #[error("line {line} should be event {expected}: events were removed, added or reordered")]
    OutOfPlace { line: usize, expected: u64 },
    #[error("line {0} was changed")]
    Changed(usize),
    #[error("the checkpoint on line {0} is not for the events before it")]
    Mismatched(usize),
    #[error("it does not end with a checkpoint: its end was cut off")]
    Unfinished,
    #[error("a checkpoint's signature is wrong")]
    Forged,
    #[error(
        "it is another workspace's trail than the kept checkpoint's, or was signed with another key"
    )]
    Unrelated,
    #[error("it ends at event {has}, and the kept checkpoint is for {had}: its end was cut off")]
    Shortened { has: u64, had: u64 },
    #[error("its first {0} events are not those that the kept checkpoint is for")]
    Rewritten(u64),
}

/// Gives the export's last checkpoint. Only a `kept` one shows whose key that should be, and how long the trail was.
pub fn verify(export: impl BufRead, kept: Option<&Checkpoint>) -> Result<Checkpoint, Flaw> {
    let mut tip = Tip::default();
    let mut last = None;
    for (number, text) in (1..).zip(export.lines()) {
        let text = text?;
        if text.trim().is_empty() {
            continue;
        }
        let line: TrailLine = serde_json::from_str(&text).map_err(|_| Flaw::Malformed(number))?;
        if line.get("type").is_some_and(|kind| kind == "checkpoint") {
            let checkpoint: Checkpoint =
                serde_json::from_str(&text).map_err(|_| Flaw::Malformed(number))?;
            last = Some(
                Some(checkpoint)
                    .filter(|it| it.tip == tip)
                    .ok_or(Flaw::Mismatched(number))?,
            );
            continue;
        }
        if line.get("seq").is_none_or(|seq| *seq != tip.seq + 1) {
            return Err(Flaw::OutOfPlace {
                line: number,
                expected: tip.seq + 1,
            });
        }
        if tip.extend(line.clone()) != line {
            return Err(Flaw::Changed(number));
        }
        if kept.is_some_and(|kept| kept.tip.seq == tip.seq && kept.tip != tip) {
            return Err(Flaw::Rewritten(tip.seq));
        }
    }

    let last = last
        .filter(|last| last.tip == tip)
        .ok_or(Flaw::Unfinished)?;
    match kept {
        _ if !last.is_signed() || kept.is_some_and(|kept| !kept.is_signed()) => Err(Flaw::Forged),
        Some(kept) if (kept.workspace, &kept.public_key) != (last.workspace, &last.public_key) => {
            Err(Flaw::Unrelated)
        }
        Some(kept) if kept.tip.seq > tip.seq => Err(Flaw::Shortened {
            has: tip.seq,
            had: kept.tip.seq,
        }),
        _ => Ok(last),
    }
}
