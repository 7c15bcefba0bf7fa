//! A page that goes in as a picture, with unseen text over it.

use anyhow::Context;

use super::lettering::{FIXED_FONT, TextLayer, numbers};
use super::writer::Writer;
use super::{PICTURE_BYTES, Source, unopened};
use crate::decode::{READING_SIDE, Renderings, TEXT_FONT};
use crate::raster::Rgb;
use crate::turn::Turn;

/// The long side of A4, in points.
const PAGE_SIDE: f32 = 842.0;
/// Shares of the full size with JPEG qualities, from the best. The last is 120 dots an inch on A4.
const LEGIBLE: [(f32, u8); 6] = [
    (1.0, 78),
    (1.0, 62),
    (0.86, 55),
    (0.75, 50),
    (0.75, 35),
    (0.64, 35),
];
/// Only a picture that is all grain needs these.
const COARSE: [(f32, u8); 2] = [(0.5, 30), (0.3, 30)];
/// About what a page of text takes at the least.
pub(super) const LEAST_BYTES: u64 = 100_000;

pub(super) fn add(pdf: &mut Writer, source: &mut Source<'_, '_>, room: u64) -> anyhow::Result<()> {
    let leaf = source.leaf;
    let mut picture = match leaf.corners {
        Some(corners) => source
            .file
            .flatten(corners, READING_SIDE)
            .map_err(unopened)?,
        None => {
            let wanted = Renderings {
                grey: false,
                preview: Some(READING_SIDE),
            };
            let page = source.file.render(source.index, wanted).map_err(unopened)?;
            page.preview.context("a page gave no picture")?
        }
    };
    let turn = Turn::of_quarters(leaf.upright.unwrap_or(0) % 4 + leaf.turns % 4);
    picture = picture.oriented(turn.correction());
    let scale = PAGE_SIDE / picture.long_side() as f32;
    let size = [picture.width, picture.height].map(|side| side as f32 * scale);
    let layer = source.vision.as_mut();
    let layer = layer
        .map(|vision| TextLayer::read(picture.grey(), size, vision))
        .transpose()?;

    let (jpeg, [width, height]) = within(&picture, room).context("a page could not be encoded")?;
    let image = pdf.stream(
        &format!("/Type /XObject /Subtype /Image /Width {width} /Height {height} /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /DCTDecode"),
        &jpeg,
    )?;
    let placing = numbers(&[size[0], 0.0, 0.0, size[1], 0.0, 0.0]);
    let text = layer.as_ref().map_or("", |layer| &layer.operations);
    let content = pdf.content(&format!("q {placing} cm /Picture Do Q\n{text}"))?;
    let font = pdf.font(FIXED_FONT)?;
    // The text was read after the member's turns, which are to stay.
    let found = layer.filter(|_| leaf.upright.is_none());
    let degrees = found.map_or(0, |it| (it.turn as u32 + u32::from(leaf.turns)) % 4 * 90);
    let entries = format!(
        "/MediaBox [0 0 {}] /Rotate {degrees} /Contents {content}/Resources <</XObject <</Picture {image}>> /Font <</{TEXT_FONT} {font}>> >>",
        numbers(&size)
    );
    Ok(pdf.page(entries.as_bytes())?)
}

/// The best JPEG that fits, with its size in pixels. A cap on the file never makes a page illegible.
fn within(picture: &Rgb, room: u64) -> Option<(Vec<u8>, [usize; 2])> {
    let mut smallest = None;
    for (step, (share, quality)) in LEGIBLE.into_iter().chain(COARSE).enumerate() {
        let side = (share * picture.long_side().max(READING_SIDE) as f32) as usize;
        let scaled = picture.clone().within(side);
        let jpeg = scaled.jpeg(quality)?;
        let limit = if step + 1 < LEGIBLE.len() {
            room
        } else {
            PICTURE_BYTES
        };
        let fits = jpeg.len() as u64 <= limit;
        smallest = Some((jpeg, [scaled.width, scaled.height]));
        if fits {
            break;
        }
    }
    smallest
}
