//! What the check needs in order to make a PDF of pages.

use serde::{Deserialize, Serialize};

/// Clockwise from the top left, in ten-thousandths of the picture's width and height.
pub type Corners = [[u16; 2]; 4];

/// How a file's previews were made from it, so that a PDF shows each page as it was seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Framing {
    /// For each page, in quarters clockwise.
    pub turns: Vec<u8>,
    /// Of the paper in a photo, where they are certain.
    pub corners: Option<Corners>,
}

impl Framing {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// `page` counts from 1, and `turns` come on top of the preview's.
    pub fn leaf(&self, page: u32, turns: u8) -> Leaf {
        Leaf {
            page,
            upright: self.turns.get((page as usize).wrapping_sub(1)).copied(),
            turns,
            corners: self.corners,
        }
    }
}

/// One page of a file, as it goes into a PDF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaf {
    /// From 1.
    pub page: u32,
    /// The quarter turns that made its preview upright. `None` where they were not recorded.
    pub upright: Option<u8>,
    /// A member's quarter turns.
    pub turns: u8,
    pub corners: Option<Corners>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    /// Each page keeps all of its detail.
    AsItCame,
    /// Pictures are made small and searchable.
    ForFiling { max_bytes: Option<u64> },
}

/// The last page of a signed form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignaturePage {
    pub heading: String,
    pub name: String,
    /// Empty if the name was only typed.
    pub strokes: Vec<Stroke>,
    /// Labels and their values.
    pub rows: Vec<(String, String)>,
    pub statement: String,
}

/// A line through points in a box of [`STROKE_BOX`], with y pointing down.
pub type Stroke = Vec<[u16; 2]>;
pub const STROKE_BOX: [u16; 2] = [600, 200];
