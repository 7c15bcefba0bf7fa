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

/// The words that something is found by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms(Vec<String>);

impl Terms {
    /// Takes the most telling text first.
    pub fn of(texts: &[&str]) -> Self {
        let mut seen = BTreeSet::new();
        Self(texts.iter().flat_map(|text| words(text)).filter(|word| seen.insert(word.clone())).collect())
    }

    pub fn indexed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().take(MAX_WORDS).map(String::as_str)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query(Vec<String>);

impl Query {
    pub fn parse(typed: &str) -> Option<Self> {
        Some(Self(words(typed))).filter(|query| !query.0.is_empty())
    }

    /// The word to look up in the index. In an address the first is rare and the rest are common.
    pub fn lead(&self) -> &str {
        self.0.iter().find(|word| word.len() >= 3).unwrap_or(&self.0[0])
    }

    /// Whether to list something that the index holds under `word`.
    ///
    /// "Ann Annan" is there twice for "ann", and is listed under the first word only.
    pub fn lists(&self, word: &str, terms: &Terms) -> bool {
        terms.indexed().find(|term| term.starts_with(self.lead())) == Some(word) && self.matches(terms)
    }

    pub fn matches(&self, terms: &Terms) -> bool {
        self.0.iter().all(|wanted| terms.0.iter().any(|term| term.starts_with(wanted)))
    }
}
