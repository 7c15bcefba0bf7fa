//! Turns untrusted bytes into pages and text, in a child process.
//!
//! Decoders can loop, exhaust memory or overflow the stack, and none of that can be caught from
//! inside. The child stays warm between files, and is replaced when it dies.

mod bundle;
mod fax;
mod form;
mod heic;
mod limits;
mod office;
mod page_copy;
mod pdf;
mod picture;
mod process;
mod sandbox;
mod server;
mod signed;
mod strip;
mod table;
mod tiff;
mod typeset;
mod wire;

use serde::{Deserialize, Serialize};
use sheaf_findings::Sheet;

pub use page_copy::{CopiedObject, CopiedPage, Piece, TEXT_FONT};
pub use process::{Decoder, OpenFile};
pub use sandbox::sandbox_gap;
pub use server::serve_decoder_if_asked;
pub use typeset::TypesetText;

use crate::raster::{Grey, Rgb};
use crate::turn::Turn;

/// The long side of a page as it is read: about 190 dots an inch on A4.
pub const READING_SIDE: usize = 2200;
pub const PREVIEW_SIDE: usize = 1600;
/// A little above the largest pictures that phones take by choice.
const MAX_PIXELS: u64 = 110_000_000;
/// How much of a text is kept. What a document is shows long before this.
pub const MAX_TEXT: usize = 20_000;

#[derive(Serialize, Deserialize)]
pub enum Decoded {
    Pages(u32),
    Prose(String),
    Table(Vec<Sheet>),
}

/// The renderings of a page that the caller has a use for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Renderings {
    pub grey: bool,
    /// In colour, with this long side.
    pub preview: Option<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct RenderedPage {
    pub grey: Option<Grey>,
    pub preview: Option<Rgb>,
}

impl RenderedPage {
    fn new(colour: Rgb, wanted: Renderings) -> Self {
        Self {
            grey: wanted.grey.then(|| colour.grey().within(READING_SIDE)),
            preview: wanted.preview.map(|side| {
                let side = preview_side(side, colour.width as f32, colour.height as f32);
                colour.within(side)
            }),
        }
    }
}

/// The long side of a preview. That of a narrow page is longer, so that its short side stays legible.
fn preview_side(wanted: usize, width: f32, height: f32) -> usize {
    const MOST_PIXELS: f32 = 3e6;
    let aspect = width.max(height) / width.min(height);
    let side = (aspect * PREVIEW_SIDE as f32 / 2.0).min((aspect * MOST_PIXELS).sqrt());
    (side as usize).clamp(wanted, 10 * PREVIEW_SIDE)
}

/// How a page came to be, which decides how it is read.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Make {
    /// Set in type by a program, and so legible.
    Typeset { glyphs: usize, turn: Turn },
    /// A scan or a drawing. A hidden text layer says nothing of how it looks.
    Scan,
    /// A picture that is the whole file, and so may show a desk around the paper.
    Photo,
}

/// Why a file, or a page of it, gave nothing to look at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DecodeError {
    Empty,
    NeedsPassword,
    Damaged,
    Unsupported,
    /// A signature that was saved apart from what it signs.
    OnlySignature,
    TooLarge,
    /// The decoder crashed, or ran out of time or memory.
    Overwhelmed,
    /// No fault of the file: it could not be read, or the decoder could not be started.
    Unavailable,
}

fn clipped(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(MAX_TEXT));
    text
}
