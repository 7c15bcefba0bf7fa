//! Cuts a line of text out of its page, level and at the size that a network wants.

use super::TextLine;
use crate::raster::Grey;

/// Sizes in pixels of the strip, and in ems of the line.
pub struct Cut {
    pub height: usize,
    pub height_in_ems: f32,
    /// At each end.
    pub margin_in_ems: f32,
    pub pixels_along_an_em: f32,
}

impl Cut {
    /// The brightness of each pixel, row by row. The width is a multiple of 8.
    pub fn of(&self, page: &Grey, line: &TextLine) -> Vec<f32> {
        let length = line.length + 2.0 * self.margin_in_ems * line.em;
        let width = ((length / line.em * self.pixels_along_an_em) as usize)
            .next_multiple_of(8)
            .max(32);
        let across = length / width as f32;
        let down = self.height_in_ems * line.em / self.height as f32;
        // Large type is averaged over several samples, or thin strokes would fall between them.
        let samples = ((down / 1.4).ceil() as usize).clamp(1, 3);
        let within = |step: usize| (step as f32 + 0.5) / samples as f32;
        let weight = 1.0 / (samples * samples) as f32;
        let mut strip = vec![0.0; self.height * width];
        for (row, pixels) in strip.chunks_mut(width).enumerate() {
            for part in 0..samples * samples {
                let v = (row as f32 + within(part / samples) - self.height as f32 / 2.0) * down;
                let start = (within(part % samples) - width as f32 / 2.0) * across;
                for (column, pixel) in pixels.iter_mut().enumerate() {
                    *pixel += weight * line.sample(page, start + column as f32 * across, v);
                }
            }
        }
        strip
    }
}
