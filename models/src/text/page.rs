//! A page's lines in reading order, and which of them stand beside or under one another.

use std::ops::Range;

use super::{Frame, Line};
use crate::decode::TypesetText;
use crate::kinds::Evidence;
use crate::turn::Turn;

#[derive(Default)]
pub struct PageText {
    pub lines: Vec<Line>,
    pub rows: Vec<Row>,
    pub evidence: Evidence,
    /// Whether lines were left unread.
    pub is_partial: bool,
}

/// Lines that stand side by side.
pub struct Row {
    /// Their folded text, with two spaces between lines.
    pub text: String,
    /// Their positions in [`PageText::lines`].
    pub lines: Range<usize>,
}

impl PageText {
    pub fn new(mut unordered: Vec<Line>) -> Self {
        unordered.sort_by(|a, b| a.middle.total_cmp(&b.middle));
        let mut page = Self::default();
        let mut rest = &mut unordered[..];
        while let Some(first) = rest.first() {
            let is_level = |line: &&Line| line.middle - first.middle < 0.55 * line.em.min(first.em);
            let count = rest.iter().take_while(is_level).count().max(1);
            let (row, below) = rest.split_at_mut(count);
            row.sort_by(|a, b| a.left.total_cmp(&b.left));
            let texts: Vec<_> = row.iter().map(|line| line.folded.as_str()).collect();
            let lines = page.lines.len()..page.lines.len() + count;
            page.rows.push(Row {
                text: texts.join("  "),
                lines,
            });
            page.lines.extend_from_slice(row);
            rest = below;
        }
        for line in &page.lines {
            page.evidence.add(&line.text);
        }
        page
    }

    pub fn plain(text: &str) -> Self {
        let lines = text
            .lines()
            .map(str::trim)
            .enumerate()
            .filter(|(_, line)| !line.is_empty());
        Self::new(lines.map(|(row, line)| Line::plain(line, row)).collect())
    }

    pub fn typeset(page: u32, text: &TypesetText, turn: Turn) -> Self {
        let frame = Frame::new(page, text.size, turn, text.runs.iter().map(|(_, at)| at));
        Self::new(
            text.runs
                .iter()
                .map(|(run, at)| frame.line(run, 1.0, at))
                .collect(),
        )
    }

    /// The lines of a row that a part of its text came from.
    pub fn lines_under(&self, row: &Row, span: Range<usize>) -> Vec<&Line> {
        let mut start = 0;
        let mut lines = Vec::new();
        for line in &self.lines[row.lines.clone()] {
            let end = start + line.folded.len();
            if start < span.end && span.start < end {
                lines.push(line);
            }
            start = end + 2;
        }
        lines
    }

    /// The next line to the right.
    pub fn beside(&self, line: &Line) -> Option<&Line> {
        let is_beside = |other: &&Line| {
            other.left > line.left
                && other.left > line.right - line.em
                && line.drop_to(other).abs() < 0.6
        };
        self.lines
            .iter()
            .filter(is_beside)
            .min_by(|a, b| a.left.total_cmp(&b.left))
    }

    /// The lines under it, from the nearest, down to so many ems.
    pub fn below<'a>(&'a self, line: &'a Line, ems: f32) -> impl Iterator<Item = &'a Line> {
        self.lines.iter().filter(move |other| {
            (0.6..ems).contains(&line.drop_to(other)) && line.shares_a_column_with(other)
        })
    }

    pub fn above<'a>(&'a self, line: &'a Line, ems: f32) -> impl Iterator<Item = &'a Line> {
        let lines = self.lines.iter().rev();
        lines.filter(move |other| {
            (0.6..ems).contains(&other.drop_to(line)) && line.shares_a_column_with(other)
        })
    }

    /// Where the value of a label may stand, if it is not in the label's own line.
    pub fn around<'a>(&'a self, label: &'a Line) -> impl Iterator<Item = &'a Line> {
        self.beside(label)
            .into_iter()
            .chain(self.below(label, 3.2).take(1))
    }

    /// The size of most of its type.
    pub fn body_em(&self) -> f32 {
        let mut ems: Vec<_> = self.lines.iter().map(|line| line.em).collect();
        ems.sort_by(f32::total_cmp);
        ems.get(ems.len() / 2).copied().unwrap_or(1.0)
    }
}
