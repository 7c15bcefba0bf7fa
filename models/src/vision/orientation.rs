//! Which end of a page is the top. The surveyor is sure which way lines run, but not of this.

use super::{Reader, Sort, Survey};

const TRIALS: usize = 9;
/// So many more votes for one way settle it.
const CLEAR_LEAD: i32 = 3;

/// Tries the start of a few clear lines, and turns the survey over if more of them are upside down.
pub fn settle(survey: &mut Survey, reader: &mut Reader) -> anyhow::Result<()> {
    let mut lines: Vec<_> = survey
        .lines
        .iter()
        .filter(|line| line.ems() > 3.0)
        .collect();
    // Long lines are words, and figures read much the same either way up.
    lines.sort_by(|a, b| (b.em * b.ems().min(12.0)).total_cmp(&(a.em * a.ems().min(12.0))));

    let mut lead = 0_i32;
    for line in lines.into_iter().take(TRIALS).map(|line| line.start(8.0)) {
        lead += match reader.read(&survey.page, &line)? {
            (reading, Sort::Upright) if reading.confidence > 0.8 => 1,
            (_, Sort::UpsideDown) => {
                let (reversed, sort) = reader.read(&survey.page, &line.reversed())?;
                -i32::from(sort == Sort::Upright && reversed.confidence > 0.7)
            }
            _ => 0,
        };
        if lead.abs() >= CLEAR_LEAD {
            break;
        }
    }
    if lead < 0 {
        survey.turn_over();
    }
    Ok(())
}
