//! Tries the reader on a spread of a page's lines. Damage of a kind that the surveyor was never shown still stops it reading.

use crate::networks::Vision;
use crate::vision::{Sort, Survey, TextLine};

const LINES: usize = 14;
const EMS_OF_EACH: f32 = 7.0;
/// How sure each network is of a line that can be read.
const READ: f32 = 0.88;
const RECOGNISED: f32 = 0.85;
const SECOND_OPINIONS: usize = 4;

#[derive(Debug, Default)]
pub struct Trial {
    pub read: usize,
    pub other_script: usize,
    /// Those that looked like text, and did not read.
    pub failed: Vec<TextLine>,
    pub no_text: usize,
}

impl Trial {
    pub fn of<'a>(
        lines: impl Iterator<Item = &'a TextLine>,
        survey: &Survey,
        vision: &mut Vision,
    ) -> anyhow::Result<Self> {
        let mut lines: Vec<_> = lines.filter(|line| line.ems() > 2.5).collect();
        // Headings outlast most damage, so the spread is over the sizes of type.
        lines.sort_by(|a, b| a.em.total_cmp(&b.em));
        let count = lines.len().min(LINES);
        let mut trial = Self::default();
        for step in 0..count {
            // In steps of 5, so that the first few are a spread already.
            let place = if count == LINES {
                (step * 5 + 2) % LINES
            } else {
                step
            };
            let line = lines[(2 * place + 1) * lines.len() / (2 * count)].start(EMS_OF_EACH);
            match vision.reader.read(&survey.page, &line)? {
                (reading, Sort::Upright)
                    if reading.confidence > READ && reading.text.chars().count() >= 3 =>
                {
                    trial.read += 1
                }
                (_, Sort::OtherScript) => trial.other_script += 1,
                (_, Sort::NoText) => trial.no_text += 1,
                _ => trial.failed.push(line),
            }
            if trial.read >= 5 && trial.failed.len() <= 1 {
                break;
            }
        }
        Ok(trial)
    }

    pub fn tried(&self) -> usize {
        self.read + self.other_script + self.failed.len() + self.no_text
    }

    /// Whether so many lines are in another script, or two are beside some that read.
    pub fn is_other_script(&self, least: usize) -> bool {
        self.other_script >= least || self.other_script >= 2 && self.read >= 2
    }

    /// Whether at least this share of the lines can be read, if need be by the recogniser, which knows handwriting.
    pub fn reads(&self, share: f32, survey: &Survey, vision: &mut Vision) -> anyhow::Result<bool> {
        if self.read > 0 && self.read as f32 >= share * self.tried() as f32 {
            return Ok(true);
        }
        let Some(recogniser) = &mut vision.recogniser else {
            return Ok(false);
        };
        let count = self.failed.len().min(SECOND_OPINIONS);
        let mut recognised = 0;
        for step in 0..count {
            let line = &self.failed[(2 * step + 1) * self.failed.len() / (2 * count)];
            let reading = recogniser.read(&survey.page, line)?;
            recognised +=
                usize::from(reading.confidence > RECOGNISED && reading.text.chars().count() >= 4);
        }
        // One lucky line proves nothing.
        let read = self.read as f32 + (recognised * self.failed.len()) as f32 / count.max(1) as f32;
        Ok(self.read + recognised >= 2 && read >= share * self.tried() as f32)
    }
}
