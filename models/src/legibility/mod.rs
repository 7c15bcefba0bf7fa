//! Decides from a survey whether a picture of a page should be taken again, and says why.

mod advice;
mod edges;
mod focus;
mod glare;
mod sheet;
mod trial;

pub use advice::flags;

use self::trial::Trial;
use crate::networks::Vision;
use crate::raster::{Grey, quantiles};
use crate::vision::{Cell, Survey};

/// Fewer cells of text than this are a word or two, or the network's imagination.
const SOME_TEXT: f32 = 8.0;
/// The brightest part of a page: where it is hopeless, and where it must prove itself legible.
const BLACK: u8 = 30;
const DARK: u8 = 55;
/// The tonal range of a page with nothing on it.
const FLAT: u8 = 28;
/// The steepest edge of a picture that is in focus somewhere.
const SHARP: u8 = 66;
/// The least share of a page's lines that must read.
const READS: f32 = 0.13;
/// The share of the picture that a page takes when it is photographed from across the room.
const FAR: f32 = 0.1;
/// A picture this small holds no readable document, however large its heading.
const THUMBNAIL: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Readable,
    /// Sharp, but not in Latin letters.
    OtherScript,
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
    Far,
    /// It has lines of text, and they do not read.
    Garbled,
    CutOff(Side),
    Glare(Side),
    OutOfFocus(Side),
}

impl Trouble {
    /// Whether it leaves no line that can be read.
    pub fn is_total(self) -> bool {
        !matches!(self, Self::CutOff(_) | Self::Glare(_) | Self::OutOfFocus(_))
    }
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

pub fn assess(survey: &Survey, vision: &mut Vision) -> anyhow::Result<Sight> {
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
            FLAT.. => without_words(survey),
            // A word or two on an empty page is sparse, not blank.
            _ if legible >= 2.0 => Sight::Readable,
            _ => Sight::Blank,
        });
    }
    if is_scenery(survey, text, legible) {
        return Ok(without_words(survey));
    }
    if survey.page.long_side() < THUMBNAIL {
        return Ok(Sight::Poor(Trouble::Coarse));
    }
    if let Some(trouble) = focus::find(survey, vision)? {
        let is_far = text < 0.05 * survey.cells.len() as f32
            && sheet::share(&survey.overview).is_some_and(|share| share < FAR);
        return Ok(Sight::Poor(if is_far { Trouble::Far } else { trouble }));
    }
    let trial = Trial::of(survey.lines.iter(), survey, vision)?;
    tracing::debug!(
        trial.read,
        trial.other_script,
        failed = trial.failed.len(),
        trial.no_text,
        "tried"
    );
    // The blocks of a coarse fax can pass for foreign letters.
    if trial.is_other_script(if is_two_tone(&survey.overview) { 7 } else { 3 }) {
        return Ok(Sight::OtherScript);
    }
    if !trial.reads(READS, survey, vision)? {
        return Ok(match without_words(survey) {
            Sight::Wordless if trial.failed.len() >= 5 || text > 5.0 * SOME_TEXT => {
                Sight::Poor(Trouble::Garbled)
            }
            sight => sight,
        });
    }
    Ok(edges::find(survey).map_or(Sight::Readable, |side| Sight::Poor(Trouble::CutOff(side))))
}

/// What a picture is in which nothing can be read.
fn without_words(survey: &Survey) -> Sight {
    let picture = &survey.overview;
    if is_two_tone(picture) && survey.lines.len() >= 3 {
        return Sight::Poor(Trouble::Coarse);
    }
    match sheet::share(picture) {
        Some(share) if share < FAR => Sight::Poor(Trouble::Far),
        Some(_) => Sight::Poor(Trouble::Garbled),
        None if sheet::is_featureless(picture) => Sight::Poor(Trouble::Garbled),
        None if has_one_speck_of_print(survey) => Sight::Poor(Trouble::Far),
        None => Sight::Wordless,
    }
}

/// A distant card may be no brighter than the table, but all the print in the picture is on it.
fn has_one_speck_of_print(survey: &Survey) -> bool {
    let cells = survey.text_cells();
    let legible: f32 = cells.iter().map(|cell| cell.legible).sum();
    let is_near = |a: &Cell, b: &Cell| (a.at[0] - b.at[0]).hypot(a.at[1] - b.at[1]) < 0.15;
    legible >= 4.0 && cells.iter().all(|cell| is_near(cell, cells[0]))
}

/// Whether it is all black and white, as a fax is.
fn is_two_tone(page: &Grey) -> bool {
    let sample = || page.pixels.iter().step_by(7);
    let count = |tones: std::ops::Range<u8>| sample().filter(|pixel| tones.contains(pixel)).count();
    let black = count(0..48);
    let grey = count(48..208);
    grey < black && 200 * black > sample().len() && 4 * (black + grey) < 3 * sample().len()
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
