//! Finds the corners of a sheet that lies on something darker.
//!
//! Cropping must never take content, so any doubt gives no corners and the whole picture is kept.

use sheaf_findings::Corners;

use super::projection::WHOLE;
use crate::raster::{Grey, quantiles};
use crate::vision::{Survey, regions};

type Point = [f32; 2];

/// The long side of the picture as it is searched. The distances below are in its pixels.
const SIDE: usize = 600;
/// What is kept around the sheet.
const MARGIN: f32 = 1.5;
/// How far a sheet's own shadow may reach.
const SHADOW: usize = 6;
/// The least by which paper is brighter than what it lies on.
const STANDS_OUT: f32 = 28.0;
/// The least share of the picture that the sheet takes, and of its outline that it fills.
const SMALLEST: f32 = 0.1;
const FILLED: f32 = 0.95;
/// A change of tone that could be the true edge of the sheet.
const STEP: f32 = 12.0;
/// A speck on the desk is smaller than this many pixels.
const SPECK: usize = 12;

pub fn find(survey: &Survey) -> Option<Corners> {
    let picture = survey.overview.clone().within(SIDE);
    let paper = f32::from(survey.paper()[0]);
    let desk = f32::from(quantiles(&rim(&picture), [0.8])[0]);
    if paper - desk < STANDS_OUT {
        return None;
    }
    let outline = [0.5, 0.3, 0.7].into_iter().find_map(|share| {
        let outline = Outline::around(&picture, desk + share * (paper - desk))?;
        let is_certain = outline.holds_all_text(survey, &picture)
            && !outline.leaves_out_paper(&picture, desk + 0.7 * (paper - desk))
            && !outline.has_an_edge_beyond(&picture);
        is_certain.then_some(outline)
    })?;
    let size = [picture.width as f32, picture.height as f32];
    let scaled = |corner: Point| [0, 1].map(|axis| (corner[axis] / size[axis] * WHOLE) as u16);
    Some(outline.0.map(scaled))
}

fn rim(picture: &Grey) -> Vec<u8> {
    let rows = picture.pixels.chunks(picture.width).enumerate();
    rows.flat_map(|(y, row)| {
        let is_outermost = y == 0 || y + 1 == picture.height;
        let step = if is_outermost {
            1
        } else {
            row.len().max(2) - 1
        };
        row.iter().step_by(step).copied()
    })
    .collect()
}

/// Clockwise from the top left.
struct Outline([Point; 4]);

impl Outline {
    /// Of the largest patch above a brightness, if that has four straight sides and all are in the picture.
    fn around(picture: &Grey, threshold: f32) -> Option<Self> {
        let patch = brighter(picture, threshold)
            .into_iter()
            .max_by_key(Vec::len)?;
        let (border, area) = border_of(&patch, picture);
        let rough = Self::through(&border)?;
        let sides: Vec<_> = rough
            .sides()
            .map(|side| side.fitted_to(&border))
            .collect::<Option<_>>()?;
        let outline = Self(std::array::from_fn(|i| sides[(i + 3) % 4].meets(&sides[i])));
        let is_in_picture = outline.0.iter().all(|&[x, y]| {
            (0.0..picture.width as f32).contains(&x) && (0.0..picture.height as f32).contains(&y)
        });
        let is_a_sheet = area > SMALLEST * picture.pixels.len() as f32
            && area > FILLED * outline.area_within_margin();
        (is_in_picture && is_a_sheet).then_some(outline)
    }

    /// The two points that are farthest apart, and the one that is farthest to each side of them.
    fn through(points: &[Point]) -> Option<Self> {
        let most = |measure: &dyn Fn(Point) -> f32| {
            let ranked = points.iter().copied();
            ranked.max_by(|&a, &b| measure(a).total_cmp(&measure(b)))
        };
        let mut ends = [*points.first()?; 2];
        for _ in 0..3 {
            ends = [ends[1], most(&|point| Side::new(ends[1], point).length)?];
        }
        let diagonal = Side::new(ends[0], ends[1]);
        let left = most(&|point| diagonal.outside(point))?;
        let right = most(&|point| -diagonal.outside(point))?;
        let mut corners = [ends[0], left, ends[1], right];
        let level = |i: usize| Side::new(corners[i], corners[(i + 1) % 4]).along[0];
        let top = (0..4).max_by(|&a, &b| level(a).total_cmp(&level(b)))?;
        corners.rotate_left(top);
        Some(Self(corners))
    }

    fn sides(&self) -> impl Iterator<Item = Side> {
        (0..4).map(|i| Side::new(self.0[i], self.0[(i + 1) % 4]))
    }

    fn area_within_margin(&self) -> f32 {
        let share = |side: Side| side.length * (-side.outside([0.0, 0.0]) / 2.0 - MARGIN);
        self.sides().map(share).sum()
    }

    /// How far outside a point is. Negative within.
    fn outside(&self, point: Point) -> f32 {
        let distances = self.sides().map(|side| side.outside(point));
        distances.fold(f32::MIN, f32::max)
    }

    fn holds_all_text(&self, survey: &Survey, picture: &Grey) -> bool {
        let scale = picture.long_side() as f32 / survey.page.long_side() as f32;
        let lines = survey.lines.iter();
        let mut text =
            lines.filter(|line| survey.cell_under(line).is_some_and(|it| it.text() > 0.5));
        text.all(|line| {
            [-0.5, 0.5].into_iter().all(|end| {
                let point = line.point(end * line.length, 0.0);
                self.outside(point.map(|part| part * scale)) < MARGIN
            })
        })
    }

    /// A second sheet, or white print on a dark band, is as bright as the paper.
    fn leaves_out_paper(&self, picture: &Grey, threshold: f32) -> bool {
        brighter(picture, threshold).iter().any(|patch| {
            let points = patch.iter().map(|&at| centre_of(at, picture));
            patch.len() >= SPECK && points.filter(|&it| self.outside(it) > MARGIN).count() >= SPECK
        })
    }

    /// A dark band or a shadow on the sheet passes for the desk, until the sheet's true edge beyond it.
    fn has_an_edge_beyond(&self, picture: &Grey) -> bool {
        self.sides().any(|side| {
            let tone_at = |distance: usize| {
                let points = (2..31).map(|step| side.point(step as f32 / 32.0, distance as f32));
                let tones: Vec<_> = points.map(|[x, y]| picture.sample(x, y) as u8).collect();
                f32::from(quantiles(&tones, [0.5])[0])
            };
            let tones: Vec<_> = (SHADOW..SIDE / 3).map(tone_at).collect();
            tones
                .windows(4)
                .any(|span| (span[0] - span[3]).abs() > STEP)
        })
    }
}

struct Side {
    start: Point,
    /// A unit vector. The sheet lies to its right.
    along: Point,
    length: f32,
}

impl Side {
    fn new(start: Point, end: Point) -> Self {
        let length = (end[0] - start[0]).hypot(end[1] - start[1]);
        Self {
            start,
            along: [0, 1].map(|axis| (end[axis] - start[axis]) / length.max(1.0)),
            length,
        }
    }

    fn outside(&self, [x, y]: Point) -> f32 {
        (x - self.start[0]) * self.along[1] - (y - self.start[1]) * self.along[0]
    }

    fn share(&self, [x, y]: Point) -> f32 {
        ((x - self.start[0]) * self.along[0] + (y - self.start[1]) * self.along[1]) / self.length
    }

    fn point(&self, share: f32, outside: f32) -> Point {
        let ([x, y], [dx, dy]) = (self.start, self.along);
        let along = share * self.length;
        [x + along * dx + outside * dy, y + along * dy - outside * dx]
    }

    /// Runs with the border, away from corners that may be round, and leaves all of it inside.
    fn fitted_to(&self, border: &[Point]) -> Option<Self> {
        let beside = |share: f32| {
            let near = border
                .iter()
                .filter(|&&it| (self.share(it) - share).abs() < 0.05);
            let outside = near.map(|&it| self.outside(it)).reduce(f32::max)?;
            Some(self.point(share, outside))
        };
        let level = Self::new(beside(0.2)?, beside(0.8)?);
        let farthest = border
            .iter()
            .map(|&it| level.outside(it))
            .reduce(f32::max)?;
        Some(Self {
            start: level.point(0.0, farthest + MARGIN),
            ..level
        })
    }

    fn meets(&self, other: &Self) -> Point {
        let [at_start, at_end] = [0.0, 1.0].map(|share| other.outside(self.point(share, 0.0)));
        self.point(at_start / (at_start - at_end), 0.0)
    }
}

fn brighter(picture: &Grey, threshold: f32) -> Vec<Vec<usize>> {
    let mask = picture.pixels.iter().map(|&it| f32::from(it) > threshold);
    regions(mask.collect(), picture.width)
}

fn centre_of(at: usize, picture: &Grey) -> Point {
    [at % picture.width, at / picture.width].map(|part| part as f32 + 0.5)
}

/// The ends of a patch's rows and columns, and its area with the holes that print leaves.
fn border_of(patch: &[usize], picture: &Grey) -> (Vec<Point>, f32) {
    let mut rows = vec![None; picture.height];
    let mut columns = vec![None; picture.width];
    for &at in patch {
        for ends in [
            &mut rows[at / picture.width],
            &mut columns[at % picture.width],
        ] {
            let [first, last] = ends.get_or_insert([at, at]);
            *first = at.min(*first);
            *last = at.max(*last);
        }
    }
    let area: usize = rows
        .iter()
        .flatten()
        .map(|[first, last]| last - first + 1)
        .sum();
    let ends = rows.into_iter().chain(columns).flatten().flatten();
    (ends.map(|at| centre_of(at, picture)).collect(), area as f32)
}
