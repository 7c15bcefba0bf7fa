//! Turns the surveyor's map of line cores into lines of text.

use serde::{Deserialize, Serialize};

use super::regions;
use crate::raster::Grey;
use crate::turn::Turn;

/// The height of the marked band in ems, as `training/patches.py` draws it.
const CORE: f32 = 0.4;
/// The height of a capital letter, in ems.
const CAPITAL: f32 = 0.74;
const THRESHOLDS: [f32; 3] = [0.4, 0.58, 0.75];
/// The most that the pixels of one line spread across it, relative to a solid band of their area.
const ONE_LINE: f32 = 1.35;

/// A run of text, in pixels of the page.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TextLine {
    pub centre: [f32; 2],
    /// A unit vector in the direction of reading.
    pub along: [f32; 2],
    pub length: f32,
    /// The size of the type.
    pub em: f32,
}

impl TextLine {
    /// The length in ems. A character takes about half of one.
    pub fn ems(&self) -> f32 {
        self.length / self.em
    }

    /// At most the first `ems` of the line.
    pub fn start(self, ems: f32) -> Self {
        let length = self.length.min(ems * self.em);
        let centre =
            [0, 1].map(|axis| self.centre[axis] - self.along[axis] * (self.length - length) / 2.0);
        Self {
            centre,
            length,
            ..self
        }
    }

    /// The point at an offset from the centre: along the line, and down across it.
    pub fn point(&self, along: f32, down: f32) -> [f32; 2] {
        let [dx, dy] = self.along;
        [
            self.centre[0] + along * dx - down * dy,
            self.centre[1] + along * dy + down * dx,
        ]
    }

    /// The brightness there.
    pub fn sample(&self, page: &Grey, along: f32, down: f32) -> f32 {
        let [x, y] = self.point(along, down);
        page.sample(x, y)
    }

    /// Measures the height of the letters on the page itself. The map is too coarse for small print,
    /// and a line taken for larger than it is gets squeezed until letters drop out.
    fn measured(self, page: &Grey) -> Self {
        const ROWS: usize = 24;
        let row_height = 1.5 * self.em / ROWS as f32;
        let down = |row: f32| (row + 0.5 - ROWS as f32 / 2.0) * row_height;
        let columns = (self.ems() * 7.0).clamp(12.0, 80.0) as usize;
        // Letters make a row change along its length, which paper and rules do not.
        let activity: [f32; ROWS] = std::array::from_fn(|row| {
            let at = |column: usize| (column as f32 / columns as f32 - 0.5) * self.length;
            let lights: Vec<_> = (0..=columns)
                .map(|column| self.sample(page, at(column), down(row as f32)))
                .collect();
            lights
                .windows(2)
                .map(|pair| (pair[0] - pair[1]).abs())
                .sum()
        });
        let middle = (ROWS / 2 - 3..ROWS / 2 + 3)
            .max_by(|&a, &b| activity[a].total_cmp(&activity[b]))
            .unwrap_or(0);
        let floor = activity.into_iter().fold(f32::MAX, f32::min);
        let is_inked = |&row: &usize| activity[row] - floor > 0.22 * (activity[middle] - floor);
        let top = (0..middle)
            .rev()
            .take_while(is_inked)
            .last()
            .unwrap_or(middle);
        let bottom = (middle..ROWS).take_while(is_inked).last().unwrap_or(middle);
        let height = (bottom - top + 1) as f32 * row_height;
        let shift = down((top + bottom) as f32 / 2.0);
        Self {
            centre: [
                self.centre[0] - shift * self.along[1],
                self.centre[1] + shift * self.along[0],
            ],
            em: (height / CAPITAL).clamp(0.6 * self.em, 1.25 * self.em),
            ..self
        }
    }

    pub fn reversed(self) -> Self {
        Self {
            along: self.along.map(|part| -part),
            ..self
        }
    }
}

/// The lines that run the way the page does. `scale` is page pixels to one pixel of the map.
pub fn find(page: &Grey, cores: &[f32], width: usize, scale: f32, turn: Turn) -> Vec<TextLine> {
    let point = |&at: &usize| [(at % width) as f32 + 0.5, (at / width) as f32 + 0.5];
    let line_of = |region: &[usize]| {
        fit(
            &region.iter().map(point).collect::<Vec<_>>(),
            turn.reading_direction(),
        )
    };
    let mut lines = Vec::new();
    // Tight print runs together at a low threshold, and faint print falls apart at a high one. So
    // regions that are too ragged to be one line get another try, at the next threshold.
    let mut pending: Vec<usize> = (0..cores.len()).collect();
    for threshold in THRESHOLDS {
        let mut mask = vec![false; cores.len()];
        pending
            .drain(..)
            .for_each(|at| mask[at] = cores[at] > threshold);
        for region in regions(mask, width)
            .into_iter()
            .filter(|region| region.len() >= 8)
        {
            match line_of(&region) {
                Some((line, spread)) if spread < ONE_LINE || THRESHOLDS.ends_with(&[threshold]) => {
                    lines.push(line)
                }
                _ => pending.extend(region),
            }
        }
    }
    let on_page = |line: TextLine| TextLine {
        centre: line.centre.map(|part| part * scale),
        length: line.length * scale,
        em: line.em * scale,
        ..line
    };
    lines
        .into_iter()
        .map(|line| on_page(line).measured(page))
        .collect()
}

/// The line through the points, and how far they spread across it.
fn fit(points: &[[f32; 2]], expected: [f32; 2]) -> Option<(TextLine, f32)> {
    let mean =
        |of: &dyn Fn(&[f32; 2]) -> f32| points.iter().map(of).sum::<f32>() / points.len() as f32;
    let x = mean(&|p| p[0]);
    let y = mean(&|p| p[1]);
    let xx = mean(&|p| (p[0] - x).powi(2));
    let yy = mean(&|p| (p[1] - y).powi(2));
    let xy = mean(&|p| (p[0] - x) * (p[1] - y));
    let (sin, cos) = (0.5 * (2.0 * xy).atan2(xx - yy)).sin_cos();
    let agreement = cos * expected[0] + sin * expected[1];
    // A stub has no direction of its own to speak of.
    let is_elongated = (xx - yy).hypot(2.0 * xy) > 0.85 * (xx + yy);
    if is_elongated && agreement.abs() < 0.6 {
        return None;
    }
    let along = if is_elongated {
        [cos, sin].map(|part| part * agreement.signum())
    } else {
        expected
    };
    let offsets = points
        .iter()
        .map(|p| (p[0] - x) * along[0] + (p[1] - y) * along[1]);
    let (first, last) = offsets.fold((0.0_f32, 0.0_f32), |(low, high), at| {
        (low.min(at), high.max(at))
    });
    let length = last - first + 1.0;
    let middle = (first + last) / 2.0;
    let centre = [x + along[0] * middle, y + along[1] * middle];
    let thickness = points.len() as f32 / length;
    // A band's variance across itself is a twelfth of its thickness squared.
    let variance = mean(&|p| ((p[1] - y) * along[0] - (p[0] - x) * along[1]).powi(2));
    let line = TextLine {
        centre,
        along,
        length,
        em: thickness / CORE,
    };
    (line.ems() > 0.9).then(|| (line, (12.0 * variance).sqrt() / thickness))
}
