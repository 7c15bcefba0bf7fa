//! Sheaf's own reader of Latin script. It is small enough to skim a whole page.

use std::iter;

use anyhow::Context;
use ort::session::Session;
use ort::value::Tensor;

use super::strip::Cut;
use super::{Reading, Runtime, TextLine};
use crate::raster::Grey;

const WEIGHTS: &[u8] = include_bytes!("../../reader.onnx");
/// As `training/strips.py` cuts them.
const CUT: Cut = Cut {
    height: 24,
    height_in_ems: 1.5,
    margin_in_ems: 0.45,
    pixels_along_an_em: 18.0,
};
/// In pixels to the em. Smaller type has no more to show when it is stretched.
const SMALLEST_NARROW_TYPE: f32 = 20.0;
/// Damaged Latin letters look foreign too, but by a smaller lead in the scores.
const PLAINLY_FOREIGN: f32 = 3.0;
/// In levels of brightness. Stretching further would make print out of noise.
const LEAST_CONTRAST: f32 = 3.8;

/// What a line is, in the order of the network's scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Upright,
    UpsideDown,
    OtherScript,
    NoText,
}

pub struct Reader {
    session: Session,
    alphabet: Vec<String>,
}

impl Reader {
    pub fn load(runtime: &Runtime) -> anyhow::Result<Self> {
        let session = runtime.session(WEIGHTS)?;
        let letters = session
            .metadata()?
            .custom("alphabet")
            .context("the model has no alphabet")?;
        let alphabet = iter::once(String::new())
            .chain(letters.chars().map(String::from))
            .collect();
        Ok(Self { session, alphabet })
    }

    /// The reading means something only for an upright line.
    pub fn read(&mut self, page: &Grey, line: &TextLine) -> anyhow::Result<(Reading, Sort)> {
        let (reading, sort) = self.read_as(&CUT, page, line)?;
        // A till's narrow type leaves too few steps for each letter, and shows it by reading as crowded and doubtful.
        let is_crowded = reading.text.chars().count() as f32 > 2.0 * line.ems();
        if !is_crowded || reading.confidence > 0.88 || line.em < SMALLEST_NARROW_TYPE {
            return Ok((reading, sort));
        }
        let wider = self.read_as(
            &Cut {
                pixels_along_an_em: 30.0,
                ..CUT
            },
            page,
            line,
        )?;
        Ok(if wider.0.confidence > reading.confidence {
            wider
        } else {
            (reading, sort)
        })
    }

    fn read_as(
        &mut self,
        cut: &Cut,
        page: &Grey,
        line: &TextLine,
    ) -> anyhow::Result<(Reading, Sort)> {
        let ink = ink(cut.of(page, line));
        let input = Tensor::from_array(([1, 1, CUT.height, ink.len() / CUT.height], ink))?;
        let outputs = self.session.run(ort::inputs![input])?;
        let (_, letters) = outputs["letters"].try_extract_tensor::<i64>()?;
        let (_, likelihoods) = outputs["likelihoods"].try_extract_tensor::<f32>()?;
        let (_, scores) = outputs["sorts"].try_extract_tensor::<f32>()?;

        let steps = letters
            .iter()
            .map(|&letter| letter as usize)
            .zip(likelihoods.iter().copied());
        Ok((Reading::of(steps, &self.alphabet), Sort::of(scores)))
    }
}

impl Sort {
    /// `scores` has four for each step.
    fn of(scores: &[f32]) -> Self {
        let mean = |sort: Self| {
            4.0 * scores.iter().skip(sort as usize).step_by(4).sum::<f32>() / scores.len() as f32
        };
        let mut ranked = [
            Self::Upright,
            Self::UpsideDown,
            Self::OtherScript,
            Self::NoText,
        ]
        .map(|sort| (sort, mean(sort)));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let [(best, score), (second, next), ..] = ranked;
        if best == Self::OtherScript && score - next < PLAINLY_FOREIGN {
            second
        } else {
            best
        }
    }
}

/// Darkness, in standard deviations from the strip's mean.
fn ink(mut strip: Vec<f32>) -> Vec<f32> {
    let count = strip.len() as f32;
    let mean = strip.iter().sum::<f32>() / count;
    let variance = strip
        .iter()
        .map(|pixel| (pixel - mean).powi(2))
        .sum::<f32>()
        / count;
    let contrast = variance.sqrt().max(LEAST_CONTRAST);
    strip
        .iter_mut()
        .for_each(|pixel| *pixel = (mean - *pixel) / contrast);
    strip
}
