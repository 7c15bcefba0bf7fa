//! The fax encodings of TIFF.

use hayro_ccitt::{DecodeSettings, EncodingMode};
use tiff::tags::Tag;

use super::DecodeError;
use super::tiff::Directory;
use crate::raster::Rgb;

const FILL_ORDER_REVERSED: u32 = 2;
const GROUP_3_OPTIONS: Tag = Tag::Unknown(292);

/// `None` for a page in any other encoding.
pub fn pixels(bytes: &[u8], page: &mut Directory<'_>) -> Option<Result<Rgb, DecodeError>> {
    let (encoding, has_line_ends) = match page.number(Tag::Compression)? {
        2 => (EncodingMode::Group3_1D, false),
        3 if page
            .number(GROUP_3_OPTIONS)
            .is_some_and(|options| options & 1 == 1) =>
        {
            (EncodingMode::Group3_2D, true)
        }
        3 => (EncodingMode::Group3_1D, true),
        4 => (EncodingMode::Group4, false),
        _ => return None,
    };
    let strips = page
        .numbers(Tag::StripOffsets)?
        .into_iter()
        .zip(page.numbers(Tag::StripByteCounts)?);
    let (width, height) = page.size;
    let rows_a_strip = page.number(Tag::RowsPerStrip).unwrap_or(height).min(height);
    let is_reversed = page.number(Tag::FillOrder) == Some(FILL_ORDER_REVERSED);
    let settings = DecodeSettings {
        columns: width,
        rows: rows_a_strip,
        end_of_block: true,
        end_of_line: has_line_ends,
        rows_are_byte_aligned: encoding == EncodingMode::Group3_1D && !has_line_ends,
        encoding,
        strict: false,
        cancel: None,
    };
    let mut paper = Paper {
        first_shade: if page.number(Tag::PhotometricInterpretation) == Some(1) {
            0
        } else {
            255
        },
        drawn: Rgb {
            width: width as usize,
            height: 0,
            pixels: Vec::new(),
        },
    };
    for (offset, length) in strips {
        let Some(data) = bytes.get(offset as usize..offset as usize + length as usize) else {
            break;
        };
        let data: Vec<_> = data
            .iter()
            .map(|&byte| {
                if is_reversed {
                    byte.reverse_bits()
                } else {
                    byte
                }
            })
            .collect();
        let rows = rows_a_strip.min(height.saturating_sub(paper.drawn.height as u32));
        if rows == 0
            || hayro_ccitt::decode(
                &data,
                &mut paper,
                &DecodeSettings {
                    rows,
                    ..settings.clone()
                },
            )
            .is_err()
        {
            break;
        }
    }
    // A fax often loses a few lines on its way.
    Some(if paper.drawn.height * 50 >= height as usize * 49 {
        Ok(paper.drawn)
    } else {
        Err(DecodeError::Damaged)
    })
}

struct Paper {
    /// Of the run that each row begins with.
    first_shade: u8,
    drawn: Rgb,
}

impl hayro_ccitt::Decoder for Paper {
    fn push_row(&mut self, changes: &[u32]) {
        let Rgb {
            width,
            height,
            pixels,
        } = &mut self.drawn;
        let start = pixels.len();
        let mut shade = self.first_shade;
        for end in changes
            .iter()
            .map(|&change| change as usize)
            .chain([*width])
        {
            pixels.resize((start + end.min(*width) * 3).max(pixels.len()), shade);
            shade = !shade;
        }
        *height += 1;
    }
}
