//! Text that is lost to blur, shake or too few pixels: on the whole page, or on one side of it.

use super::trial::Trial;
use super::{Side, Trouble};
use crate::networks::Vision;
use crate::vision::{Cell, Survey, TextLine};

/// The share of text that must be lost: of the page, of most of it, of one side, and of a small picture.
const LOST_OF_PAGE: f32 = 0.72;
const LOST_OF_MOST: f32 = 0.55;
const LOST_OF_SIDE: f32 = 0.67;
const LOST_OF_SMALL: f32 = 0.25;
/// The long side of a small picture, on which the survey is too generous.
const SMALL: usize = 450;
/// The least share of the page's text that makes a side.
const SIDE_SHARE: f32 = 0.18;

pub fn find(survey: &Survey, vision: &mut Vision) -> anyhow::Result<Option<Trouble>> {
    let text = survey.text_cells();
    let doubt = match lost_share(&text) {
        lost if lost > LOST_OF_SMALL && survey.page.long_side() < SMALL => Some((
            Trouble::Coarse,
            survey
                .lines
                .iter()
                .filter(|line| line.ems() > 3.0)
                .collect(),
        )),
        lost if lost > LOST_OF_PAGE => Some((main_cause(&text), lost_lines(survey, &text))),
        _ => one_side(survey, &text),
    };
    let Some((trouble, lines)) = doubt else {
        return Ok(None);
    };
    // The survey sees a reduced page, on which sharp small print can look lost.
    let reads = Trial::of(lines.into_iter(), survey, vision)?.reads(0.55, survey, vision)?;
    Ok((!reads).then_some(trouble))
}

fn lost_share(cells: &[&Cell]) -> f32 {
    cells.iter().map(|cell| cell.lost()).sum::<f32>()
        / cells.iter().map(|cell| cell.text()).sum::<f32>()
}

fn main_cause(text: &[&Cell]) -> Trouble {
    let total = |of: fn(&Cell) -> f32| text.iter().map(|cell| of(cell)).sum::<f32>();
    let causes = [
        (Trouble::Blurred, total(|cell| cell.blurred)),
        (Trouble::Shaken, total(|cell| cell.shaken)),
        (Trouble::Coarse, total(|cell| cell.coarse)),
    ];
    causes
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(Trouble::Blurred, |(cause, _)| cause)
}

/// Sweeps in from each edge, to the line behind which lost text most outweighs legible text.
fn one_side<'a>(survey: &'a Survey, text: &[&Cell]) -> Option<(Trouble, Vec<&'a TextLine>)> {
    let sweeps = [
        (Side::Bottom, 1, -1.0),
        (Side::Top, 1, 1.0),
        (Side::Left, 0, 1.0),
        (Side::Right, 0, -1.0),
    ];
    let candidates = sweeps.map(|(side, axis, sign)| {
        let depth = |cell: &Cell| sign * survey.turn.upright(cell.at)[axis];
        let mut cells = text.to_vec();
        cells.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let mut excess = 0.0;
        let mut best = 0.0;
        let mut count = 0;
        for (index, cell) in cells.iter().enumerate() {
            excess += cell.lost() - cell.legible;
            if excess > best {
                (best, count) = (excess, index + 1);
            }
        }
        cells.truncate(count);
        (best, side, cells)
    });
    let (_, side, area) = candidates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let share = area.len() as f32 / text.len() as f32;
    let lines = lost_lines(survey, &area);
    tracing::debug!(
        ?side,
        share,
        cells = area.len(),
        lines = lines.len(),
        lost = lost_share(&area),
        "one side"
    );
    // The grain of a desk can pass for lost text, but it is a small part and forms no lines.
    let is_text = lines.len() >= 5 || share >= 0.4 && area.len() >= 250;
    let (trouble, least_lost) = if share > 0.8 {
        (main_cause(text), LOST_OF_MOST)
    } else {
        (Trouble::OutOfFocus(side), LOST_OF_SIDE)
    };
    (is_text && share >= SIDE_SHARE && lost_share(&area) > least_lost).then_some((trouble, lines))
}

fn lost_lines<'a>(survey: &'a Survey, area: &[&Cell]) -> Vec<&'a TextLine> {
    let is_lost = |line: &&TextLine| {
        let under = survey
            .cell_under(line)
            .filter(|cell| cell.lost() > cell.legible);
        line.ems() > 3.0
            && under.is_some_and(|under| area.iter().any(|cell| std::ptr::eq(*cell, under)))
    };
    survey.lines.iter().filter(is_lost).collect()
}
