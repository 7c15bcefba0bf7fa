//! The perspective in which a photo shows a flat sheet.

use sheaf_findings::{Corners, Place};

use crate::raster::Rgb;
use crate::turn::Turn;

/// What a side of the picture measures in [`Corners`].
pub(super) const WHOLE: f32 = 10_000.0;

/// Takes the sheet to the picture, with the sides of both running from 0 to 1.
pub struct Projection([[f32; 3]; 3]);

impl Projection {
    pub fn of(corners: Corners) -> Self {
        let [a, b, c, d] = corners.map(|corner| corner.map(|part| f32::from(part) / WHOLE));
        let [dx1, dy1] = [b[0] - c[0], b[1] - c[1]];
        let [dx2, dy2] = [d[0] - c[0], d[1] - c[1]];
        let [sx, sy] = [0, 1].map(|axis| a[axis] - b[axis] + c[axis] - d[axis]);
        let determinant = dx1 * dy2 - dx2 * dy1;
        let g = (sx * dy2 - dx2 * sy) / determinant;
        let h = (dx1 * sy - sx * dy1) / determinant;
        let row = |i: usize| [b[i] - a[i] + g * b[i], d[i] - a[i] + h * d[i], a[i]];
        Self([row(0), row(1), [g, h, 1.0]])
    }

    /// The sheet alone, with as much detail as the picture has of it.
    pub fn flattened(&self, picture: &Rgb) -> Rgb {
        let in_pixels = |point| {
            let [x, y] = self.at(point);
            [x * picture.width as f32, y * picture.height as f32]
        };
        let side = |from, to| {
            let ([x0, y0], [x1, y1]) = (in_pixels(from), in_pixels(to));
            (x1 - x0).hypot(y1 - y0)
        };
        let size = |length: f32| (length as usize).clamp(1, picture.long_side());
        let width = size(side([0.0, 0.0], [1.0, 0.0]).midpoint(side([0.0, 1.0], [1.0, 1.0])));
        let height = size(side([0.0, 0.0], [0.0, 1.0]).midpoint(side([1.0, 0.0], [1.0, 1.0])));
        let mut pixels = Vec::with_capacity(width * height * 3);
        for row in 0..height {
            let v = (row as f32 + 0.5) / height as f32;
            for column in 0..width {
                let [x, y] = in_pixels([(column as f32 + 0.5) / width as f32, v]);
                pixels.extend(picture.sample(x, y));
            }
        }
        Rgb {
            width,
            height,
            pixels,
        }
    }

    /// Where the words in a box on the whole upright picture are on the upright sheet.
    pub fn on_sheet(&self, place: Place, turn: Turn) -> Place {
        let inverse = self.inverse();
        let around = |points: [[u16; 2]; 4]| {
            let on_sheet = points.map(|point| {
                let in_picture = turn.undone(point.map(|part| f32::from(part) / 1000.0));
                turn.upright(inverse.at(in_picture))
            });
            let extreme = |axis: usize, pick: fn(f32, f32) -> f32| {
                on_sheet
                    .iter()
                    .fold(on_sheet[0][axis], |a, b| pick(a, b[axis]))
            };
            [
                extreme(0, f32::min),
                extreme(1, f32::min),
                extreme(0, f32::max),
                extreme(1, f32::max),
            ]
        };
        let Place {
            page,
            left,
            top,
            right,
            bottom,
        } = place;
        let (x, y) = (left.midpoint(right), top.midpoint(bottom));
        let outer = around([[left, top], [right, top], [right, bottom], [left, bottom]]);
        let inner = around([[x, top], [right, y], [x, bottom], [left, y]]);
        // A box around tilted words is too large by as much as tilting it again adds.
        let edge = |i: usize| ((2.0 * inner[i] - outer[i]).clamp(0.0, 1.0) * 1000.0) as u16;
        Place {
            page,
            left: edge(0).min(edge(2)),
            top: edge(1).min(edge(3)),
            right: edge(0).max(edge(2)),
            bottom: edge(1).max(edge(3)),
        }
    }

    fn at(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let [x, y, w] = self.0.map(|[a, b, c]| a * u + b * v + c);
        [x / w, y / w]
    }

    /// The adjugate, since the scale of a projection's matrix is of no account.
    fn inverse(&self) -> Self {
        let at = |row: usize, column: usize| self.0[row % 3][column % 3];
        Self(std::array::from_fn(|i| {
            std::array::from_fn(|j| {
                at(j + 1, i + 1) * at(j + 2, i + 2) - at(j + 1, i + 2) * at(j + 2, i + 1)
            })
        }))
    }
}
