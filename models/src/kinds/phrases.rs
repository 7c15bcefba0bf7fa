//! Finds known phrases in text, whatever its case, accents, punctuation and spacing.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A phrase this long is believed even inside a word, since OCR drops spaces and German has none.
const UNMISTAKABLE: usize = 9;
/// Shorter words have real neighbours: "contract" and "contact".
const FORGIVABLE: usize = 10;

/// Lower case, without accents.
pub fn fold(text: &str) -> String {
    text.nfkd()
        .filter(|&c| !is_combining_mark(c))
        .collect::<String>()
        .to_lowercase()
        .replace('ß', "ss")
}

/// Text reduced to its letters and digits, remembering where its words began.
pub struct Squashed {
    letters: String,
    breaks: Vec<usize>,
}

impl Squashed {
    pub fn new(text: &str) -> Self {
        let mut letters = String::new();
        let mut breaks = Vec::new();
        let mut previous = ' ';
        for c in fold(text).chars().filter(|c| !matches!(c, '\'' | '’')) {
            if c.is_alphanumeric() {
                if !previous.is_alphanumeric() || previous.is_numeric() != c.is_numeric() {
                    breaks.push(letters.len());
                }
                letters.push(c);
            }
            previous = c;
        }
        breaks.push(letters.len());
        Self { letters, breaks }
    }

    pub fn len(&self) -> usize {
        self.letters.len()
    }

    fn words(&self) -> usize {
        self.breaks.len() - 1
    }

    /// How many words the span holds, if it holds whole words, give or take a plural.
    fn whole_words(&self, span: &Range<usize>) -> Option<usize> {
        let first = self.breaks.binary_search(&span.start).ok()?;
        let plural = self.letters[span.end..]
            .starts_with('s')
            .then_some(span.end + 1);
        let last = [Some(span.end), plural]
            .into_iter()
            .flatten()
            .find_map(|end| self.breaks.binary_search(&end).ok());
        Some(last? - first)
    }
}

/// Phrases, each standing for a `T`.
pub struct Phrases<T> {
    /// Searches for anchors: a whole phrase, or each half of one that may be misspelt.
    searcher: AhoCorasick,
    /// For each anchor, its entry and its place in that entry's letters.
    anchors: Vec<(usize, usize)>,
    entries: Vec<Entry<T>>,
}

struct Entry<T> {
    phrase: Squashed,
    may_be_misspelt: bool,
    meaning: T,
}

pub struct Found<'a, T> {
    /// The same for every sighting of one entry.
    pub id: usize,
    pub span: Range<usize>,
    pub meaning: &'a T,
}

impl<T> Entry<T> {
    /// Where the phrase is, given that its letters from `offset` on were seen at `anchor`.
    fn around(&self, text: &Squashed, anchor: usize, offset: usize) -> Option<Range<usize>> {
        let letters = &self.phrase.letters;
        let span = |length: usize| {
            let start = if offset == 0 {
                anchor
            } else {
                (anchor + letters.len() - offset).checked_sub(length)?
            };
            Some(start..start + length)
        };
        let exact =
            span(letters.len()).filter(|span| text.letters.get(span.clone()) == Some(letters));
        if let Some(span) = exact {
            // A short phrase may not be pieced together: "1,040" is not "1040".
            let is_whole = text
                .whole_words(&span)
                .is_some_and(|held| held <= self.phrase.words() || span.len() >= 7);
            return (is_whole || span.len() >= UNMISTAKABLE).then_some(span);
        }
        let is_near = |span: &Range<usize>| {
            let seen = text.letters.get(span.clone());
            seen.is_some_and(|seen| strsim::levenshtein(seen, letters) == 1)
                && text.whole_words(span).is_some()
        };
        let lengths = [letters.len(), letters.len() - 1, letters.len() + 1];
        if self.may_be_misspelt {
            lengths.into_iter().filter_map(span).find(is_near)
        } else {
            None
        }
    }
}

impl<T> Phrases<T> {
    pub fn exact<'a>(phrases: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        Self::new(phrases, |_| false)
    }

    /// Long phrases are found with one letter wrong too, as OCR leaves them. Numbers must be right.
    pub fn forgiving<'a>(phrases: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        Self::new(phrases, |letters| {
            letters.len() >= FORGIVABLE && letters.chars().all(|c| c.is_ascii_lowercase())
        })
    }

    fn new<'a>(phrases: impl IntoIterator<Item = (&'a str, T)>, forgive: fn(&str) -> bool) -> Self {
        let entry = |(phrase, meaning)| {
            let phrase = Squashed::new(phrase);
            Entry {
                may_be_misspelt: forgive(&phrase.letters),
                phrase,
                meaning,
            }
        };
        let entries: Vec<_> = phrases.into_iter().map(entry).collect();
        let mut patterns = Vec::new();
        let mut anchors = Vec::new();
        for (
            id,
            Entry {
                phrase,
                may_be_misspelt,
                ..
            },
        ) in entries.iter().enumerate()
        {
            // One mistake leaves one half intact.
            let (first, second) = phrase
                .letters
                .split_at(phrase.len() / if *may_be_misspelt { 2 } else { 1 });
            for (offset, half) in [(0, first), (first.len(), second)]
                .into_iter()
                .filter(|(_, it)| !it.is_empty())
            {
                patterns.push(half);
                anchors.push((id, offset));
            }
        }
        Self {
            searcher: AhoCorasick::new(patterns).expect("the catalogue is small"),
            anchors,
            entries,
        }
    }

    /// Every phrase in the text that is not part of a longer one.
    pub fn find(&self, text: &Squashed) -> Vec<Found<'_, T>> {
        let sightings = self
            .searcher
            .find_overlapping_iter(&text.letters)
            .filter_map(|anchor| {
                let (id, offset) = self.anchors[anchor.pattern()];
                let entry = &self.entries[id];
                Some(Found {
                    id,
                    span: entry.around(text, anchor.start(), offset)?,
                    meaning: &entry.meaning,
                })
            });
        let mut found: Vec<_> = sightings.collect();
        found.sort_by_key(|found| (found.span.start, usize::MAX - found.span.end));
        let mut cover = 0..0;
        found.retain(|Found { span, .. }| {
            if span.end > cover.end {
                cover = span.clone();
            }
            *span == cover
        });
        found.sort_by_key(|found| (found.span.start, found.id));
        found.dedup_by_key(|found| found.id);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&'static str> {
        let known = [
            "w-2",
            "1040",
            "vat",
            "payslip",
            "statement",
            "card statement",
            "releve de compte",
        ];
        let phrases = Phrases::forgiving(known.map(|phrase| (phrase, phrase)));
        phrases
            .find(&Squashed::new(text))
            .iter()
            .map(|found| *found.meaning)
            .collect()
    }

    #[test]
    fn spelling_of_case_accents_and_spaces_does_not_matter() {
        assert_eq!(found("Your W2s and Pay Slips"), ["w-2", "payslip"]);
        assert_eq!(found("VOTRERELEVÉ DECOMPTE"), ["releve de compte"]);
    }

    #[test]
    fn short_phrases_must_be_whole_words() {
        assert!(found("private 1,040.00 21040 new 2").is_empty());
    }

    #[test]
    fn a_long_phrase_survives_one_misread_letter() {
        for text in [
            "Relve de compte",
            "Releve de cornpte/Releve de compts",
            "Reeleve de compte",
        ] {
            assert_eq!(found(text), ["releve de compte"], "{text}");
        }
        assert!(found("Relve de compts, payslap").is_empty());
    }

    #[test]
    fn the_longer_phrase_wins() {
        assert_eq!(found("Card statement"), ["card statement"]);
    }
}
