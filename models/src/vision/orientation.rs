//! Which end of a page is the top. The surveyor is sure which way lines run, but not of this.

use super::{Reading, Recogniser, Survey, TextLine};

const TRIALS: usize = 4;
/// The recogniser half reads upside-down print too, but never with this confidence.
const FLUENT: f32 = 0.96;
/// A page is turned over only if it then reads this well, which one in another script does not.
const READABLE: f32 = 0.85;

/// Reads the start of a few clear lines both ways, and turns the survey over if that reads better.
pub fn settle(survey: &mut Survey, recogniser: &mut Recogniser) -> anyhow::Result<()> {
    let is_clear = |line: &&TextLine| {
        survey
            .cell_under(line)
            .is_some_and(|cell| cell.legible > 0.5)
    };
    let mut lines: Vec<_> = survey
        .lines
        .iter()
        .filter(|line| line.ems() > 4.0)
        .filter(is_clear)
        .collect();
    // Long lines are words, and figures read much the same either way up.
    lines.sort_by(|a, b| (b.em * b.ems().min(12.0)).total_cmp(&(a.em * a.ems().min(12.0))));

    let mut lead = 0.0;
    let mut best_reversed = 0.0_f32;
    for line in lines.into_iter().take(TRIALS).map(|line| line.start(7.0)) {
        let forwards = fluency(recogniser.read(&survey.page, &line)?);
        if forwards.confidence > FLUENT
            && forwards.text.chars().filter(|c| c.is_alphabetic()).count() >= 7
        {
            return Ok(());
        }
        let reversed = fluency(recogniser.read(&survey.page, &line.reversed())?).confidence;
        lead += reversed - forwards.confidence;
        best_reversed = best_reversed.max(reversed);
        if lead < -0.25 || lead > 0.25 && best_reversed > FLUENT {
            break;
        }
    }
    if lead > 0.08 && best_reversed > READABLE {
        survey.turn_over();
    }
    Ok(())
}

/// The `<<<` of a machine-readable zone reads perfectly upside down, as `>>>`.
fn fluency(reading: Reading) -> Reading {
    if reading.text.contains(">>") {
        Reading {
            confidence: 0.0,
            ..reading
        }
    } else {
        reading
    }
}
