//! A long screenshot. Shrunk to one page it could not be read, so it is cut into several.

use super::{DecodeError, READING_SIDE, RenderedPage, Renderings};
use crate::raster::Rgb;

pub struct Strip(pub Rgb);

impl Strip {
    pub fn is_long(width: u32, height: u32) -> bool {
        height / 3 > width && height as usize > READING_SIDE * 3 / 2
    }

    pub fn count_pages(&self) -> u32 {
        (self.0.height - self.overlap()).div_ceil(self.step()) as u32
    }

    pub fn render(&self, index: u32, wanted: Renderings) -> Result<RenderedPage, DecodeError> {
        let Rgb {
            width,
            height,
            pixels,
        } = &self.0;
        let top = index as usize * self.step();
        let bottom = (top + self.step() + self.overlap()).min(*height);
        let pixels = pixels
            .get(top * width * 3..bottom * width * 3)
            .ok_or(DecodeError::Damaged)?
            .to_vec();
        Ok(RenderedPage::new(
            Rgb {
                width: *width,
                height: bottom - top,
                pixels,
            },
            wanted,
        ))
    }

    /// From the top of one page to the top of the next. All pages are of one height, about that of A4.
    fn step(&self) -> usize {
        let length = self.0.height - self.overlap();
        length.div_ceil(length.div_ceil((self.0.width * 7 / 5).max(READING_SIDE / 2)))
    }

    /// So that a line which one cut goes through is whole on the next page.
    fn overlap(&self) -> usize {
        self.0.width / 16
    }
}
