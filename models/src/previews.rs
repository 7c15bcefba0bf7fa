//! The pictures and tables that are made for people to look at.

use sheaf_findings::Sheet;

use crate::raster::Rgb;

/// The long side of a thumbnail. A client's link serves these, so they are too small to read.
const THUMBNAIL_SIDE: usize = 96;

/// What people are shown of a file.
#[derive(Debug, Default)]
pub struct Previews {
    /// An upright JPEG of each page, up to [`sheaf_findings::MAX_PREVIEWS`].
    pub pages: Vec<Vec<u8>>,
    /// A JPEG of the first page.
    pub thumbnail: Option<Vec<u8>>,
    pub sheets: Vec<Sheet>,
}

impl Previews {
    pub(crate) fn add(&mut self, page: Rgb) {
        if self.pages.is_empty() {
            self.thumbnail = page.clone().within(THUMBNAIL_SIDE).jpeg();
        }
        self.pages.extend(page.jpeg());
    }
}
