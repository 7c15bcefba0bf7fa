//! The pictures and tables that are made for people to look at.

use sheaf_findings::{Framing, Sheet};

use crate::raster::Rgb;
use crate::turn::Turn;

/// The long side of a thumbnail. A client's link serves these, so they are too small to read.
const THUMBNAIL_SIDE: usize = 96;
const QUALITY: u8 = 82;

/// What people are shown of a file.
#[derive(Debug, Default)]
pub struct Previews {
    /// An upright JPEG of each page, up to [`sheaf_findings::MAX_PREVIEWS`].
    pub pages: Vec<Vec<u8>>,
    /// A tiny JPEG of each of them.
    pub thumbnails: Vec<Vec<u8>>,
    pub framing: Framing,
    pub sheets: Vec<Sheet>,
}

impl Previews {
    pub(crate) fn add(&mut self, page: Rgb, turn: Turn) {
        let page = page.oriented(turn.correction());
        self.framing.turns.push(turn as u8);
        self.pages.extend(page.jpeg(QUALITY));
        self.thumbnails
            .extend(page.within(THUMBNAIL_SIDE).jpeg(QUALITY));
    }
}
