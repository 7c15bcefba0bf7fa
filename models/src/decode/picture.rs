//! JPEG, PNG, WebP, GIF and BMP.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::strip::Strip;
use super::{DecodeError, MAX_PIXELS, READING_SIDE, RenderedPage, Renderings};
use crate::raster::{Grey, Rgb};

const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

pub fn render(bytes: &[u8], wanted: Renderings) -> Result<RenderedPage, DecodeError> {
    let (decoder, orientation) = open(bytes)?;
    let is_jpeg = infer::image::is_jpeg(bytes);
    let page = match (is_jpeg && wanted.preview.is_none())
        .then(|| jpeg_brightness(bytes))
        .flatten()
    {
        Some(grey) => RenderedPage {
            grey: Some(grey.within(READING_SIDE)),
            preview: None,
        },
        None => RenderedPage::new(flatten(DynamicImage::from_decoder(decoder)?), wanted),
    };
    Ok(RenderedPage {
        grey: page.grey.map(|grey| grey.oriented(orientation)),
        preview: page.preview.map(|preview| preview.oriented(orientation)),
    })
}

/// `None` for a picture of an ordinary shape.
pub fn as_strip(bytes: &[u8]) -> Result<Option<Strip>, DecodeError> {
    let (decoder, orientation) = open(bytes)?;
    let (width, height) = decoder.dimensions();
    if orientation != Orientation::NoTransforms || !Strip::is_long(width, height) {
        return Ok(None);
    }
    Ok(Some(Strip(flatten(DynamicImage::from_decoder(decoder)?))))
}

/// At its full size, and as it is stored.
pub fn pixels(bytes: &[u8]) -> Result<Rgb, DecodeError> {
    Ok(flatten(DynamicImage::from_decoder(open(bytes)?.0)?))
}

/// Gives a JPEG that lacks only its end marker one. With picture data missing, the decoder would fill in grey.
pub fn completed(mut bytes: Vec<u8>) -> Result<Vec<u8>, DecodeError> {
    if !infer::image::is_jpeg(&bytes) || has_end_marker(&bytes) {
        return Ok(bytes);
    }
    bytes.extend(END_OF_IMAGE);
    open(&bytes)?;
    let strict = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(1 << 16)
        .set_max_height(1 << 16);
    JpegDecoder::new_with_options(ZCursor::new(&bytes), strict)
        .decode()
        .map_err(|_| DecodeError::Damaged)?;
    Ok(bytes)
}

fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, Orientation), DecodeError> {
    let reader = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|_| DecodeError::Damaged)?;
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(DecodeError::TooLarge);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((decoder, orientation))
}

fn flatten(image: DynamicImage) -> Rgb {
    let width = image.width() as usize;
    let height = image.height() as usize;
    if image.has_alpha() {
        Rgb::from_rgba(width, height, &image.into_rgba8())
    } else {
        Rgb {
            width,
            height,
            pixels: image.into_rgb8().into_raw(),
        }
    }
}

/// Skipping the colour halves the time. Only YCbCr files hold brightness by itself.
fn jpeg_brightness(bytes: &[u8]) -> Option<Grey> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::Luma);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().ok()?;
    decoder
        .input_colorspace()
        .filter(|&space| space == ColorSpace::YCbCr)?;
    let (width, height) = decoder.dimensions()?;
    Some(Grey {
        width,
        height,
        pixels: decoder.decode().ok()?,
    })
    .filter(Grey::is_whole)
}

fn has_end_marker(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    // The headers are stepped over, since a thumbnail among them has an end marker of its own.
    let mut rest = &jpeg[2..];
    while let &[0xFF, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
        && marker != 0xFF
    {
        rest = rest
            .get(2 + usize::from(u16::from_be_bytes([high, low]))..)
            .unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

impl From<ImageError> for DecodeError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::TooLarge,
            ImageError::Unsupported(_) => Self::Unsupported,
            _ => Self::Damaged,
        }
    }
}
