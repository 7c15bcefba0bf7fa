//! Scores the text of one page against every kind, a line at a time.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::catalogue::{CATALOGUE, Kind};
use super::phrases::{Phrases, Squashed};
use crate::details::zone;

/// A title that stands by itself, one that is part of a short line, and one in running text.
const HEADING: f32 = 4.0;
const LABEL: f32 = 2.5;
const MENTION: f32 = 1.25;
const TERM: f32 = 1.5;
const HINT: f32 = 0.5;
/// Common words alone never make a kind.
const MOST_FROM_HINTS: f32 = 3.0;
/// The first line of a machine-readable zone, which says what the document is.
const ZONE: f32 = 5.0;

#[derive(Clone, Copy)]
enum Role {
    Title,
    Term,
    Hint,
}

type Clue = (&'static Kind, Role);

static CLUES: LazyLock<Phrases<Clue>> = LazyLock::new(|| {
    Phrases::forgiving(CATALOGUE.kinds.iter().flat_map(|kind| {
        let lists = [
            (&kind.titles, Role::Title),
            (&kind.terms, Role::Term),
            (&kind.hints, Role::Hint),
        ];
        lists
            .into_iter()
            .flat_map(move |(list, role)| list.iter().map(move |phrase| (phrase, (kind, role))))
    }))
});

#[derive(Default)]
pub struct Evidence {
    /// The lines so far, each ending in a newline.
    text: String,
    lines: usize,
    /// Each clue counts once, at its best: its weight, and the line that it is in.
    clues: BTreeMap<usize, (Clue, f32, usize)>,
    zone_code: Option<char>,
    /// Many lines did not read, so the lack of a word shows nothing.
    pub is_patchy: bool,
}

impl Evidence {
    pub fn add(&mut self, line: &str) {
        let position = self.lines;
        self.lines += 1;
        self.text.extend([line, "\n"]);
        self.zone_code = self.zone_code.or_else(|| zone::document_code(line));
        // Documents in several languages print their titles side by side.
        for part in line.split(['/', '|']).map(Squashed::new) {
            for found in CLUES.find(&part) {
                let rest = part.len() - found.span.len();
                let weight = match found.meaning.1 {
                    Role::Title if rest <= found.span.len() / 2 + 1 => HEADING,
                    Role::Title if rest <= 24 => LABEL,
                    Role::Title => MENTION,
                    Role::Term => TERM,
                    Role::Hint => HINT,
                };
                let sighting = (*found.meaning, weight, position);
                let best = self.clues.entry(found.id).or_insert(sighting);
                if weight > best.1 {
                    *best = sighting;
                }
            }
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn score(&self, kind: &Kind) -> f32 {
        let mut best_title = 0.0_f32;
        let mut titles = 0.0;
        let mut terms = 0.0;
        let mut hints = 0.0_f32;
        for &((_, role), weight, _) in self
            .clues
            .values()
            .filter(|((of, _), ..)| std::ptr::eq(*of, kind))
        {
            match role {
                Role::Title => (best_title, titles) = (best_title.max(weight), titles + weight),
                Role::Term => terms += weight,
                Role::Hint => hints += weight,
            }
        }
        let zone = if self.zone_code.is_some_and(|code| kind.zone.contains(code)) {
            ZONE
        } else {
            0.0
        };
        // Further titles mostly repeat the first, so they count half.
        f32::midpoint(best_title, titles) + terms + hints.min(MOST_FROM_HINTS) + zone
    }

    /// Whether the page announces itself as this kind, by a heading or a machine-readable zone.
    pub fn is_headed(&self, kind: &Kind) -> bool {
        let has_heading = self
            .clues
            .values()
            .any(|&((of, _), weight, _)| of == kind && weight >= HEADING);
        has_heading || self.zone_code.is_some_and(|code| kind.zone.contains(code))
    }

    /// The position, among the lines that were added, of the one that says best that it is of this kind.
    pub fn line_showing(&self, kind: &Kind) -> Option<usize> {
        let clues = self.clues.values().filter(|((of, _), ..)| *of == kind);
        let best = clues.max_by(|a, b| a.1.total_cmp(&b.1).then(b.2.cmp(&a.2)));
        best.map(|&(.., line)| line)
    }

    /// The kind with the highest score of those that `admit` lets through; the first, of equals.
    pub fn best(&self, admit: impl Fn(&Kind) -> bool) -> Option<(&'static Kind, f32)> {
        let scored = CATALOGUE
            .kinds
            .iter()
            .filter(|kind| admit(kind))
            .map(|kind| (kind, self.score(kind)));
        scored.rev().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
