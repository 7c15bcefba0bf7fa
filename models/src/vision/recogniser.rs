//! Reads one line of text with PP-OCR's recogniser.

use std::path::Path;
use std::{fs, iter};

use anyhow::Context;
use ort::session::Session;
use ort::value::Tensor;

use super::{Runtime, TextLine};
use crate::models;
use crate::raster::Grey;

const HEIGHT: usize = 48;
/// The height of the strip that is cut out, and its margin at each end, in ems.
const STRIP: f32 = 1.35;
const MARGIN: f32 = 0.35;
/// The time goes with the width, and print squeezed this far still reads as well.
const SQUEEZE: f32 = 0.72;

#[derive(Clone, Debug)]
pub struct Reading {
    pub text: String,
    /// The mean probability of its characters.
    pub confidence: f32,
}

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

        let mut text = String::new();
        let mut total = 0.0;
        let mut count = 0_u16;
        let mut previous = 0;
        for step in steps.chunks(self.alphabet.len()) {
            let probability = step.iter().copied().fold(0.0, f32::max);
            let class = step
                .iter()
                .position(|&p| p == probability)
                .unwrap_or_default();
            if class != 0 && class != previous {
                text += &self.alphabet[class];
                total += probability;
                count += 1;
            }
            previous = class;
        }
        Ok(Reading {
            text,
            confidence: total / f32::from(count.max(1)),
        })
    }
}

/// The line, levelled and with its contrast stretched to run from -1 to 1.
fn cut_out(page: &Grey, line: &TextLine, squeeze: f32) -> Vec<f32> {
    let length = line.length + 2.0 * MARGIN * line.em;
    let down = STRIP * line.em / HEIGHT as f32;
    let width = ((length / down * squeeze) as usize)
        .next_multiple_of(8)
        .max(32);
    let across = length / width as f32;
    // Large type is averaged over several samples, or thin strokes would fall between them.
    let samples = (down.ceil() as usize).clamp(1, 3);
    let pixel = |index: usize| {
        let sample = |part: usize| {
            let within = |step: usize| (step as f32 + 0.5) / samples as f32;
            let u = ((index % width) as f32 + within(part % samples) - width as f32 / 2.0) * across;
            let v = ((index / width) as f32 + within(part / samples) - HEIGHT as f32 / 2.0) * down;
            line.sample(page, u, v)
        };
        (0..samples * samples).map(sample).sum::<f32>() / (samples * samples) as f32
    };
    let strip: Vec<f32> = (0..HEIGHT * width).map(pixel).collect();
    let (dark, bright) = strip.iter().fold((255.0_f32, 0.0_f32), |(low, high), &p| {
        (low.min(p), high.max(p))
    });
    strip
        .iter()
        .map(|pixel| 1.0 - 2.0 * (bright - pixel) / (bright - dark).max(16.0))
        .collect()
}
