//! PP-OCR's recogniser: a second opinion on a line, at over twenty times the reader's cost.

use std::path::Path;
use std::{fs, iter};

use anyhow::Context;
use ort::session::Session;
use ort::value::Tensor;

use super::strip::Cut;
use super::{Reading, Runtime, TextLine};
use crate::models;
use crate::raster::Grey;

const HEIGHT: usize = 48;
const HEIGHT_IN_EMS: f32 = 1.35;
/// The time goes with the width, and print squeezed this far still reads as well.
const SQUEEZE: f32 = 0.72;

pub struct Recogniser {
    session: Session,
    alphabet: Vec<String>,
}

impl Recogniser {
    pub fn load(runtime: &Runtime, folder: &Path) -> anyhow::Result<Self> {
        let session = runtime.session(&fs::read(folder.join(models::RECOGNISER.file))?)?;
        let characters = session
            .metadata()?
            .custom("character")
            .context("the model has no alphabet")?;
        // The first class is "nothing here", and the last is a space.
        let alphabet = iter::once("")
            .chain(characters.lines())
            .chain([" "])
            .map(str::to_owned)
            .collect();
        Ok(Self { session, alphabet })
    }

    pub fn read(&mut self, page: &Grey, line: &TextLine) -> anyhow::Result<Reading> {
        let hasty = self.read_strip(&cut_out(page, line, SQUEEZE))?;
        // Narrow type loses letters when squeezed, and shows it by reading as crowded and doubtful.
        let is_crowded = hasty.text.chars().count() as f32 > 1.5 * line.ems();
        if !is_crowded || hasty.confidence > 0.9 {
            return Ok(hasty);
        }
        let careful = self.read_strip(&cut_out(page, line, 1.15))?;
        Ok(if careful.confidence > hasty.confidence {
            careful
        } else {
            hasty
        })
    }

    fn read_strip(&mut self, strip: &[f32]) -> anyhow::Result<Reading> {
        let input = Tensor::from_array(([1, 3, HEIGHT, strip.len() / HEIGHT], strip.repeat(3)))?;
        let outputs = self.session.run(ort::inputs![input])?;
        let (_, steps) = outputs[0].try_extract_tensor::<f32>()?;

        let likeliest = |step: &[f32]| {
            let probability = step.iter().copied().fold(0.0, f32::max);
            (
                step.iter()
                    .position(|&p| p == probability)
                    .unwrap_or_default(),
                probability,
            )
        };
        Ok(Reading::of(
            steps.chunks(self.alphabet.len()).map(likeliest),
            &self.alphabet,
        ))
    }
}

/// The line, levelled and with its contrast stretched to run from -1 to 1.
fn cut_out(page: &Grey, line: &TextLine, squeeze: f32) -> Vec<f32> {
    let cut = Cut {
        height: HEIGHT,
        height_in_ems: HEIGHT_IN_EMS,
        margin_in_ems: 0.35,
        pixels_along_an_em: squeeze * HEIGHT as f32 / HEIGHT_IN_EMS,
    };
    let strip = cut.of(page, line);
    let (dark, bright) = strip.iter().fold((255.0_f32, 0.0_f32), |(low, high), &p| {
        (low.min(p), high.max(p))
    });
    strip
        .iter()
        .map(|pixel| 1.0 - 2.0 * (bright - pixel) / (bright - dark).max(16.0))
        .collect()
}
