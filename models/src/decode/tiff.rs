//! TIFF, which scanners and fax machines fill with several pages, in many encodings.

use std::io::Cursor;

use image::metadata::Orientation;
use tiff::ColorType;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::{DecodeError, MAX_PIXELS, RenderedPage, Renderings, fax, picture};
use crate::raster::Rgb;

const PALETTE: u32 = 3;
const OLD_JPEG: u32 = 6;
const OLD_JPEG_START: Tag = Tag::Unknown(513);

pub fn count_pages(bytes: &[u8]) -> Result<u32, DecodeError> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(|_| DecodeError::Damaged)?;
    let mut pages = 1;
    while decoder.more_images() && decoder.next_image().is_ok() {
        pages += 1;
    }
    Ok(pages)
}

pub fn render(bytes: &[u8], index: u32, wanted: Renderings) -> Result<RenderedPage, DecodeError> {
    let mut page = Directory::open(bytes, index)?;
    let colour = fax::pixels(bytes, &mut page).unwrap_or_else(|| pixels(bytes, &mut page))?;
    if !colour.is_whole() {
        return Err(DecodeError::Damaged);
    }
    // A fax has about twice as many dots to the inch across as down.
    let stretch = page
        .resolution(Tag::XResolution)
        .zip(page.resolution(Tag::YResolution))
        .map(|(x, y)| x / y);
    let colour = match stretch {
        Some(stretch @ (0.2..0.95 | 1.05..5.0)) => colour.resized(
            colour.width,
            (colour.height as f32 * stretch).ceil() as usize,
        ),
        _ => colour,
    };
    let orientation = page
        .number(Tag::Orientation)
        .and_then(|code| Orientation::from_exif(code as u8));
    Ok(RenderedPage::new(
        colour.oriented(orientation.unwrap_or(Orientation::NoTransforms)),
        wanted,
    ))
}

/// One page's tags.
pub struct Directory<'a> {
    decoder: Decoder<Cursor<&'a [u8]>>,
    pub size: (u32, u32),
}

impl<'a> Directory<'a> {
    fn open(bytes: &'a [u8], index: u32) -> Result<Self, DecodeError> {
        let decoder = Decoder::new(Cursor::new(bytes)).map_err(|_| DecodeError::Damaged)?;
        let mut decoder = decoder.with_limits(Limits::unlimited());
        decoder
            .seek_to_image(index as usize)
            .map_err(|_| DecodeError::Damaged)?;
        let size = decoder.dimensions().map_err(|_| DecodeError::Damaged)?;
        if u64::from(size.0) * u64::from(size.1) > MAX_PIXELS {
            return Err(DecodeError::TooLarge);
        }
        Ok(Self { decoder, size })
    }

    pub fn number(&mut self, tag: Tag) -> Option<u32> {
        self.numbers(tag)?.first().copied()
    }

    pub fn numbers(&mut self, tag: Tag) -> Option<Vec<u32>> {
        self.decoder.find_tag_unsigned_vec(tag).ok()?
    }

    fn resolution(&mut self, tag: Tag) -> Option<f32> {
        match self.decoder.find_tag(tag).ok()?? {
            Value::Rational(dots, per) => Some(dots as f32 / per as f32),
            _ => None,
        }
    }

    fn samples(&mut self) -> Result<Vec<u8>, DecodeError> {
        Ok(self
            .decoder
            .read_image()
            .map_err(|_| DecodeError::Unsupported)?
            .as_buffer(0)
            .as_bytes()
            .to_vec())
    }

    fn colour(&self, pixels: Vec<u8>) -> Rgb {
        Rgb {
            width: self.size.0 as usize,
            height: self.size.1 as usize,
            pixels,
        }
    }
}

fn pixels(bytes: &[u8], page: &mut Directory<'_>) -> Result<Rgb, DecodeError> {
    if page.number(Tag::Compression) == Some(OLD_JPEG) {
        let jpeg = page
            .number(OLD_JPEG_START)
            .and_then(|start| bytes.get(start as usize..));
        return jpeg
            .and_then(|jpeg| picture::pixels(jpeg).ok())
            .ok_or(DecodeError::Unsupported);
    }
    if page.number(Tag::PhotometricInterpretation) == Some(PALETTE) {
        let map = page.numbers(Tag::ColorMap).ok_or(DecodeError::Damaged)?;
        let entries = map.len() / 3;
        let entry = |index| [0, 1, 2].map(|channel| (map[channel * entries + index] >> 8) as u8);
        let as_grey = called_grey(alone(bytes, page)?).ok_or(DecodeError::Damaged)?;
        return indexed(
            &mut Directory::open(&as_grey, 0)?,
            &(0..entries).map(entry).collect::<Vec<_>>(),
        );
    }
    match page.decoder.colortype() {
        Ok(ColorType::YCbCr(8)) => {
            let samples = page.samples()?;
            Ok(page.colour(samples.as_chunks().0.iter().flat_map(to_rgb).collect()))
        }
        Ok(ColorType::Gray(bits @ (2 | 4))) => {
            let brightest = (1 << bits) - 1;
            indexed(
                page,
                &(0..=brightest)
                    .map(|level| [level * (u8::MAX / brightest); 3])
                    .collect::<Vec<_>>(),
            )
        }
        _ => picture::pixels(&alone(bytes, page)?),
    }
}

/// A copy of the file whose header points at this page, since `image` reads only the first.
fn alone(bytes: &[u8], page: &mut Directory<'_>) -> Result<Vec<u8>, DecodeError> {
    let offset = page
        .decoder
        .ifd_pointer()
        .and_then(|at| u32::try_from(at.0).ok())
        .ok_or(DecodeError::Damaged)?;
    let offset = if bytes.starts_with(b"II") {
        offset.to_le_bytes()
    } else {
        offset.to_be_bytes()
    };
    Ok([&bytes[..4], &offset, &bytes[8..]].concat())
}

/// Relabels the first page's palette indices as shades of grey, which is the only way that `tiff` gives them.
fn called_grey(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let is_little = bytes.starts_with(b"II");
    let offset = bytes.get(4..8)?.try_into().ok()?;
    let offset = if is_little {
        u32::from_le_bytes(offset)
    } else {
        u32::from_be_bytes(offset)
    };
    let spell = |number: u16| {
        if is_little {
            number.to_le_bytes()
        } else {
            number.to_be_bytes()
        }
    };
    let tag = spell(Tag::PhotometricInterpretation.to_u16());
    let entries = bytes
        .get_mut(offset as usize + 2..)?
        .as_chunks_mut::<12>()
        .0;
    entries.iter_mut().find(|entry| entry.starts_with(&tag))?[8..10].copy_from_slice(&spell(1));
    Some(bytes)
}

fn indexed(page: &mut Directory<'_>, palette: &[[u8; 3]]) -> Result<Rgb, DecodeError> {
    let Some(bits @ (1 | 2 | 4 | 8)) = page.number(Tag::BitsPerSample).map(|bits| bits as usize)
    else {
        return Err(DecodeError::Unsupported);
    };
    let width = page.size.0 as usize;
    let samples = page.samples()?;
    let colour_at = |row: &[u8], x: usize| {
        let index = row[x * bits / 8] << (x * bits % 8) >> (8 - bits);
        palette.get(usize::from(index)).copied().unwrap_or_default()
    };
    let rows = samples.chunks_exact((width * bits).div_ceil(8).max(1));
    Ok(page.colour(
        rows.flat_map(|row| (0..width).flat_map(move |x| colour_at(row, x)))
            .collect(),
    ))
}

fn to_rgb(&[y, blue, red]: &[u8; 3]) -> [u8; 3] {
    let [y, blue, red] = [
        f32::from(y),
        f32::from(blue) - 128.0,
        f32::from(red) - 128.0,
    ];
    [
        y + 1.402 * red,
        y - 0.344 * blue - 0.714 * red,
        y + 1.772 * blue,
    ]
    .map(|channel| channel as u8)
}
