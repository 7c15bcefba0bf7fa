//! Glare: a burnt-out patch with no text in it, into which the text around it fades.

use super::Side;
use crate::vision::{Survey, neighbours, regions};

/// A camera's white, allowing for compression.
const BURNT_OUT: u8 = 246;
/// The least that makes a reflection worth a new photo, in cells: its area, and its rim of fading text.
const AREA: usize = 30;
const RIM: usize = 8;

pub fn find(survey: &Survey) -> Option<Side> {
    let burnt_out = survey.cells.iter().map(|cell| cell.tones[0] >= BURNT_OUT);
    let patches = regions(burnt_out.collect(), survey.columns);
    let [_, paper, _] = survey.paper();
    let glare = patches
        .iter()
        .filter(|patch| patch.len() >= AREA)
        .find(|patch| {
            let edge = edge_of(patch, survey);
            // White paper and a scanner's lid are burnt out too, so they must show much more fading. The edge of a
            // shadow on them fades as well, but mostly where there is no text.
            let may_be_innocent = paper >= BURNT_OUT - 6 || corners_in(patch, survey) >= 2;
            let is_rim = |at: usize| {
                survey.cells[at].glare > 0.4 && (!may_be_innocent || is_beside_text(at, survey))
            };
            let rim = edge.iter().filter(|&&at| is_rim(at)).count();
            tracing::debug!(
                area = patch.len(),
                edge = edge.len(),
                rim,
                may_be_innocent,
                "burnt out"
            );
            rim >= RIM && rim * if may_be_innocent { 5 } else { 14 } >= edge.len()
        })?;
    let centre = [0, 1].map(|axis| {
        glare
            .iter()
            .map(|&at| survey.cells[at].at[axis])
            .sum::<f32>()
    });
    Some(side_of(
        survey
            .turn
            .upright(centre.map(|sum| sum / glare.len() as f32)),
    ))
}

fn is_beside_text(at: usize, survey: &Survey) -> bool {
    neighbours(at, survey.columns, survey.cells.len())
        .chain([at])
        .any(|near| survey.cells[near].text() > 0.3)
}

/// How many corners of the picture a patch reaches into.
fn corners_in(patch: &[usize], survey: &Survey) -> usize {
    let reaches = |corner: &[f32; 2]| {
        patch.iter().any(|&at| {
            [0, 1]
                .iter()
                .all(|&axis| (survey.cells[at].at[axis] - corner[axis]).abs() < 0.05)
        })
    };
    [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
        .into_iter()
        .filter(reaches)
        .count()
}

/// The cells that touch a patch from outside.
fn edge_of(patch: &[usize], survey: &Survey) -> Vec<usize> {
    let mut is_edge = vec![false; survey.cells.len()];
    for next in patch
        .iter()
        .flat_map(|&at| neighbours(at, survey.columns, survey.cells.len()))
    {
        is_edge[next] = true;
    }
    patch.iter().for_each(|&at| is_edge[at] = false);
    (0..is_edge.len()).filter(|&at| is_edge[at]).collect()
}

fn side_of(place: [f32; 2]) -> Side {
    match place.map(|part| part - 0.5) {
        [x, y] if x.abs().max(y.abs()) < 0.15 => Side::Middle,
        [x, y] if y.abs() >= x.abs() && y < 0.0 => Side::Top,
        [x, y] if y.abs() >= x.abs() => Side::Bottom,
        [x, _] if x < 0.0 => Side::Left,
        _ => Side::Right,
    }
}
