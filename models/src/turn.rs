//! Which way up a page is.

use image::metadata::Orientation;
use serde::{Deserialize, Serialize};

/// How far a page has been turned anticlockwise from upright.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Turn {
    #[default]
    None,
    Quarter,
    Half,
    ThreeQuarters,
}

impl Turn {
    pub const ALL: [Self; 4] = [Self::None, Self::Quarter, Self::Half, Self::ThreeQuarters];

    /// The turn of a page whose text runs this way, with y pointing down.
    pub fn of_direction(x: f64, y: f64) -> Self {
        Self::ALL[((-y).atan2(x) / std::f64::consts::FRAC_PI_2)
            .round()
            .rem_euclid(4.0) as usize]
    }

    /// The turn that so many quarters clockwise put right.
    pub fn of_quarters(quarters: u8) -> Self {
        Self::ALL[usize::from(quarters % 4)]
    }

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    pub fn reading_direction(self) -> [f32; 2] {
        [[1.0, 0.0], [0.0, -1.0], [-1.0, 0.0], [0.0, 1.0]][self as usize]
    }

    pub fn correction(self) -> Orientation {
        [
            Orientation::NoTransforms,
            Orientation::Rotate90,
            Orientation::Rotate180,
            Orientation::Rotate270,
        ][self as usize]
    }

    /// Where a point of the upright page lies in the picture.
    pub fn undone(self, upright: [f32; 2]) -> [f32; 2] {
        Self::ALL[(4 - self as usize) % 4].upright(upright)
    }

    /// Where a point lands on the upright page, with both sides running from 0 to 1.
    pub fn upright(self, [x, y]: [f32; 2]) -> [f32; 2] {
        [[x, y], [1.0 - y, x], [1.0 - x, 1.0 - y], [y, 1.0 - x]][self as usize]
    }
}
