//! Decides from a survey whether a picture of a page should be taken again, and says why.

mod advice;
mod focus;
mod glare;

pub use advice::flags;

use crate::raster::{Grey, quantiles};
use crate::vision::{Cell, Recogniser, Survey};

/// Fewer cells of text than this are a word or two, or the network's imagination.
const SOME_TEXT: f32 = 8.0;
/// The brightest part of a page: where it is hopeless, and where it must prove itself legible.
const BLACK: u8 = 30;
const DARK: u8 = 55;
/// The tonal range of a page with nothing on it.
const FLAT: u8 = 28;
/// The steepest edge of a picture that is in focus somewhere.
const SHARP: u8 = 66;
/// A picture this small holds no readable document, however large its heading.
const THUMBNAIL: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Readable,
    Blank,
    /// A picture of something other than text.
    Wordless,
    Poor(Trouble),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Dark,
    Blurred,
    Shaken,
    Coarse,
    Glare(Side),
    OutOfFocus(Side),
}

/// A part of the upright page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Top,
    Bottom,
    Left,
    Right,
    Middle,
}

/// With a recogniser, text that looks lost gets the chance to prove that it can be read.
pub fn assess(survey: &Survey, recogniser: Option<&mut Recogniser>) -> anyhow::Result<Sight> {
    let cells = survey.text_cells();
    let total = |of: fn(&Cell) -> f32| cells.iter().map(|cell| of(cell)).sum::<f32>();
    let text = total(Cell::text);
    let legible = total(|cell| cell.legible);
    let [darkest, brightest] = quantiles(&survey.overview.pixels, [0.0005, 0.995]);
    tracing::debug!(text, legible, darkest, brightest, "surveyed");

    if brightest < BLACK || brightest < DARK && legible < (0.8 * text).max(4.0 * SOME_TEXT) {
        return Ok(Sight::Poor(Trouble::Dark));
    }
    if let Some(side) = glare::find(survey) {
        return Ok(Sight::Poor(Trouble::Glare(side)));
    }
    if text < SOME_TEXT {
        return Ok(match brightest - darkest {
            FLAT.. => Sight::Wordless,
            // A word or two on an empty page is sparse, not blank.
            _ if legible >= 2.0 => Sight::Readable,
            _ => Sight::Blank,
        });
    }
    if is_scenery(survey, text, legible) {
        return Ok(Sight::Wordless);
    }
    if survey.page.long_side() < THUMBNAIL {
        return Ok(Sight::Poor(Trouble::Coarse));
    }
    Ok(focus::find(survey, recogniser)?.map_or(Sight::Readable, Sight::Poor))
}

/// Fur, rock and foliage can pass for lost text. But they come in scraps or on no even paper, and
/// the picture has sharp edges, which a blurred page has not.
fn is_scenery(survey: &Survey, text: f32, legible: f32) -> bool {
    let cover = text / survey.cells.len() as f32;
    let [dull, _, bright] = survey.paper().map(f32::from);
    let is_scraps = cover < 0.04 && legible < 0.5 * text;
    let lacks_paper = cover < 0.3 && legible < 0.3 * text && dull < 0.87 * bright;
    // A page that has been shrunk too far is sharp as well.
    let is_large = survey.page.long_side() >= 2 * THUMBNAIL;
    is_large && (is_scraps || lacks_paper) && steepest_edge(&survey.overview) > SHARP
}

/// The change in brightness over two pixels that one place in a thousand exceeds.
fn steepest_edge(page: &Grey) -> u8 {
    let pairs = page
        .pixels
        .iter()
        .zip(page.pixels.iter().skip(2 * page.width + 2));
    let [edge] = quantiles(
        &pairs.map(|(a, b)| a.abs_diff(*b)).collect::<Vec<_>>(),
        [0.999],
    );
    edge
}
