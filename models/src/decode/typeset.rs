//! The text of a typeset PDF page, in runs with their places.

use hayro::kurbo::{Affine, Point, Vec2};
use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform};
use serde::{Deserialize, Serialize};

use super::{DecodeError, MAX_TEXT};
use crate::vision::TextLine;

/// Gaps in ems: one that parts two words, and one that parts two cells of a table.
const SPACE: f64 = 0.14;
const GUTTER: f64 = 1.3;
const MOST_RUNS: usize = 1500;

#[derive(Serialize, Deserialize)]
pub struct TypesetText {
    /// The width and height of the page, in the units of the runs.
    pub size: [f32; 2],
    pub runs: Vec<(String, TextLine)>,
}

impl TypesetText {
    /// `placement` takes the PDF's coordinates to those of the page as it is shown.
    pub(super) fn extract(
        document: &Document,
        index: u32,
        placement: Affine,
        size: [f32; 2],
    ) -> Result<Self, DecodeError> {
        let mut collector = Collector {
            placement,
            runs: Vec::new(),
            room: MAX_TEXT,
            is_after_a_space: false,
        };
        pdf_extract::output_doc_page(document, &mut collector, index + 1)
            .map_err(|_| DecodeError::Unsupported)?;
        let runs = collector
            .runs
            .into_iter()
            .take(MOST_RUNS)
            .map(Run::finished)
            .collect();
        Ok(Self { size, runs })
    }
}

/// Letters that follow one another on a baseline.
struct Run {
    text: String,
    start: Point,
    end: Point,
    along: Vec2,
    em: f64,
    follows_a_space: bool,
}

impl Run {
    /// Takes in a letter, unless it is too far from the last one.
    fn extend(&mut self, next: &Self) -> bool {
        let step = (next.start - self.end) / self.em.max(next.em);
        let gap = step.dot(self.along);
        if step.cross(self.along).abs() > 0.4 || !(-0.6..GUTTER).contains(&gap) {
            return false;
        }
        if gap > SPACE || next.follows_a_space {
            self.text.push(' ');
        }
        self.text += &next.text;
        self.end = next.end;
        self.em = self.em.max(next.em);
        true
    }

    fn finished(self) -> (String, TextLine) {
        let up = Vec2::new(self.along.y, -self.along.x);
        let centre = self.start.midpoint(self.end) + up * 0.33 * self.em;
        let line = TextLine {
            centre: [centre.x as f32, centre.y as f32],
            along: [self.along.x as f32, self.along.y as f32],
            length: self.start.distance(self.end) as f32,
            em: self.em as f32,
        };
        (self.text, line)
    }
}

struct Collector {
    placement: Affine,
    runs: Vec<Run>,
    /// How many more bytes of text are kept.
    room: usize,
    is_after_a_space: bool,
}

impl OutputDev for Collector {
    fn output_character(
        &mut self,
        matrix: &Transform,
        width: f64,
        _: f64,
        size: f64,
        letter: &str,
    ) -> Result<(), OutputError> {
        let on_page = self.placement
            * Affine::new([
                matrix.m11, matrix.m12, matrix.m21, matrix.m22, matrix.m31, matrix.m32,
            ]);
        let start = on_page * Point::ZERO;
        let one_em = on_page * Point::new(size, 0.0) - start;
        let em = size.abs() * on_page.determinant().abs().sqrt();
        // A space is no part of a run, so that a row which is padded with them still parts into cells.
        let follows_a_space =
            std::mem::replace(&mut self.is_after_a_space, letter.trim().is_empty());
        if letter.trim().is_empty() || !em.is_normal() || letter.len() > self.room {
            return Ok(());
        }
        self.room -= letter.len();
        let run = Run {
            text: letter.to_owned(),
            start,
            end: start + one_em * width,
            along: one_em.normalize(),
            em,
            follows_a_space,
        };
        if !self.runs.last_mut().is_some_and(|last| last.extend(&run)) {
            self.runs.push(run);
        }
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
