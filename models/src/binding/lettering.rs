//! Text in a PDF's standard typefaces, and the unseen text that makes a picture of a page searchable.

use crate::decode::TEXT_FONT;
use crate::networks::Vision;
use crate::raster::Grey;
use crate::text::Skim;
use crate::turn::Turn;
use crate::vision::orientation;

/// All of its letters are this many ems wide, so a line can be stretched to fit without a table of widths.
pub const FIXED_FONT: &str = "Courier";
const LETTER_WIDTH: f32 = 0.6;
/// How much is read, in ems of line length: more than a page of small print.
const WHOLE_PAGE: f32 = 12_000.0;
const BY_THE_RECOGNISER: f32 = 45.0;

/// These typefaces have only the letters of Western Europe. Others are spelled with those.
pub fn encoded(text: &str) -> Vec<u8> {
    let letter = |letter: char| match encoding_rs::WINDOWS_1252.encode(&letter.to_string()) {
        (bytes, _, false) => bytes.into_owned(),
        _ => deunicode::deunicode_char(letter).unwrap_or("?").into(),
    };
    text.chars().flat_map(letter).collect()
}

/// The same without loss, as in `<U+0141>ukasz`. `None` if [`encoded`] loses nothing.
pub fn spelled_out(text: &str) -> Option<String> {
    let letter = |letter: char| match encoding_rs::WINDOWS_1252.encode(&letter.to_string()) {
        (_, _, false) => letter.to_string(),
        _ => format!("<U+{:04X}>", u32::from(letter)),
    };
    Some(text.chars().map(letter).collect()).filter(|spelled| spelled != text)
}

pub struct TextLayer {
    /// For a page with y pointing up.
    pub operations: String,
    /// Which way up the text was found to be.
    pub turn: Turn,
}

impl TextLayer {
    /// `size` is the page's, in points.
    pub fn read(picture: Grey, size: [f32; 2], vision: &mut Vision) -> anyhow::Result<Self> {
        let scale = size[0] / picture.width as f32;
        let mut survey = vision.surveyor.survey(picture)?;
        orientation::settle(&mut survey, &mut vision.reader)?;
        let mut skim = Skim::new(&survey, 1);
        skim.read_rest(&mut vision.reader, WHOLE_PAGE)?;
        if let Some(recogniser) = &mut vision.recogniser {
            skim.reread_doubtful(recogniser, BY_THE_RECOGNISER)?;
        }
        let mut operations = format!("q BT 3 Tr /{TEXT_FONT} 1 Tf\n");
        for (text, line) in skim.in_reading_order() {
            let letters = encoded(text);
            let [x, y] = line
                .point(-line.length / 2.0, 0.3 * line.em)
                .map(|part| part * scale);
            let [dx, dy] = line.along;
            let width = scale * line.length / (LETTER_WIDTH * letters.len().max(1) as f32);
            let height = scale * line.em;
            let matrix = [
                width * dx,
                -width * dy,
                height * dy,
                height * dx,
                x,
                size[1] - y,
            ];
            operations += &format!("{} Tm <{}> Tj\n", numbers(&matrix), hex::encode(letters));
        }
        Ok(Self {
            operations: operations + "ET Q\n",
            turn: survey.turn,
        })
    }
}

pub fn numbers(numbers: &[f32]) -> String {
    let finite = numbers
        .iter()
        .map(|&it| if it.is_finite() { it } else { 0.0 });
    finite
        .map(|it| format!("{it:.3}"))
        .collect::<Vec<_>>()
        .join(" ")
}
