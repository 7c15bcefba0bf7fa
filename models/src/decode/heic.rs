//! HEIC, as iPhones take it.

use heic_rs::context::Context;
use heic_rs::hevc::{self, Frame};
use heic_rs::{Error, Nclx, PixelLayout, Range, color, grid, transform};

use super::{DecodeError, MAX_PIXELS, RenderedPage, Renderings};
use crate::raster::Rgb;

/// The steps of `heic_rs::decode`, but for one thing. That takes a file with no stated range for
/// limited range, while phones use the full one, and so it burns pale print out to white.
pub fn render(bytes: &[u8], wanted: Renderings) -> Result<RenderedPage, DecodeError> {
    let file = Context::open(bytes)?;
    let primary = file.meta.primary;
    let properties = file.props(primary)?;
    let (width, height) = file.coded_size(primary, &properties)?;
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(DecodeError::TooLarge);
    }
    let frame = match file.grid(primary)? {
        Some((layout, tiles)) => {
            let tiles: Result<Vec<_>, _> =
                tiles.into_iter().map(|tile| frame(&file, tile)).collect();
            grid::compose(&layout, &tiles?, MAX_PIXELS)?
        }
        None => frame(&file, primary)?,
    };
    let colours = properties.nclx.unwrap_or(Nclx {
        range: Range::Full,
        ..Nclx::default()
    });
    let image = color::convert(&frame, None, colours, PixelLayout::Rgb8, MAX_PIXELS, None)?;
    drop(frame);
    let image = transform::apply_all(image, &properties.transforms)?;
    let colour = Rgb {
        width: image.width as usize,
        height: image.height as usize,
        pixels: image.data,
    };
    Ok(RenderedPage::new(colour, wanted))
}

fn frame(file: &Context<'_>, item: u32) -> Result<Frame, Error> {
    let codec = file
        .props(item)?
        .hvcc
        .ok_or(Error::Unsupported("a codec other than HEVC"))?;
    let frame = hevc::decode_still(
        &codec.parameter_sets(),
        &codec.split_nals(&file.item_data(item)?)?,
    )?;
    frame.validate()?;
    Ok(frame)
}

impl From<Error> for DecodeError {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Unsupported(_)) {
            Self::Unsupported
        } else {
            Self::Damaged
        }
    }
}
