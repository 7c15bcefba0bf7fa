//! Search by the start of words, whatever their case and accents.

use std::collections::BTreeSet;

/// Each word is a row in the store, and a commit has room for only so many.
const MAX_WORDS: usize = 20;
const MAX_WORD_LENGTH: usize = 40;

pub fn words(text: &str) -> Vec<String> {
    deunicode::deunicode(text)
        .to_ascii_lowercase()
        .replace('\'', "")
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(|word| word.chars().take(MAX_WORD_LENGTH).collect())
        .collect()
}

/// "Brien" of "O'Brien", which [`words`] gives only whole.
fn after_apostrophes(text: &str) -> Vec<String> {
    let plain = deunicode::deunicode(text);
    let firsts = plain
        .split('\'')
        .skip(1)
        .filter_map(|rest| words(rest).into_iter().next());
    firsts.filter(|word| word.len() > 1).collect()
}

/// The words that something is found by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    words: Vec<String>,
    has_parts: bool,
}

impl Terms {
    /// Takes the most telling text first.
    pub fn of(texts: &[&str]) -> Self {
        let mut seen = BTreeSet::new();
        // The parts come last, so that they push no word of an earlier release's index out of it.
        let parts: Vec<_> = texts
            .iter()
            .flat_map(|text| after_apostrophes(text))
            .collect();
        let has_parts = !parts.is_empty();
        let all = texts.iter().flat_map(|text| words(text)).chain(parts);
        Self {
            words: all.filter(|word| seen.insert(word.clone())).collect(),
            has_parts,
        }
    }

    /// Whether any of its words is the part of another after an apostrophe.
    pub fn has_parts(&self) -> bool {
        self.has_parts
    }

    pub fn indexed(&self) -> impl Iterator<Item = &str> {
        self.words.iter().take(MAX_WORDS).map(String::as_str)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchQuery(Vec<String>);

impl SearchQuery {
    pub fn parse(typed: &str) -> Option<Self> {
        Some(Self(words(typed))).filter(|query| !query.0.is_empty())
    }

    /// The word to look up in the index. In an address the first is rare and the rest are common.
    pub fn lead(&self) -> &str {
        self.0
            .iter()
            .find(|word| word.len() >= 3)
            .unwrap_or(&self.0[0])
    }

    /// Whether to list something that the index holds under `word`.
    ///
    /// "Ann Annan" is there twice for "ann", and is listed under the first word only.
    pub fn lists(&self, word: &str, terms: &Terms) -> bool {
        terms.indexed().find(|term| term.starts_with(self.lead())) == Some(word)
            && self.matches(terms)
    }

    pub fn matches(&self, terms: &Terms) -> bool {
        self.0
            .iter()
            .all(|wanted| terms.words.iter().any(|term| term.starts_with(wanted)))
    }
}
