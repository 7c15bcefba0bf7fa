//! The kinds of document that Sheaf knows, read from `kinds/*.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

const KINDS: &str = concat!(
    include_str!("../../kinds/home.toml"),
    include_str!("../../kinds/identity.toml"),
    include_str!("../../kinds/money.toml"),
    include_str!("../../kinds/papers.toml"),
    include_str!("../../kinds/tax.toml"),
);
const WORDINGS: &str = include_str!("../../kinds/wordings.toml");

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let kinds: BTreeMap<String, Kind> = toml::from_str(KINDS).expect("a test parses the kinds");
    Catalogue {
        kinds: kinds
            .into_iter()
            .map(|(id, kind)| Kind { id, ..kind })
            .collect(),
        wordings: toml::from_str(WORDINGS).expect("a test parses the wordings"),
    }
});

pub struct Catalogue {
    pub kinds: Vec<Kind>,
    pub wordings: Wordings,
}

impl Catalogue {
    pub fn named<'a>(&'a self, ids: &'a KindList) -> impl Iterator<Item = &'a Kind> {
        self.kinds
            .iter()
            .filter(|kind| ids.iter().any(|id| id == kind.id))
    }
}

/// The words of the phrases that kinds with a holder are known by.
pub fn vocabulary() -> impl Iterator<Item = &'static str> {
    let kinds = CATALOGUE.kinds.iter().filter(|kind| kind.personal);
    let lists = kinds.flat_map(|kind| [&kind.titles, &kind.terms, &kind.hints]);
    lists
        .flat_map(KindList::iter)
        .flat_map(|phrase| phrase.split([' ', '\'', '-']))
}

/// The model card explains each field.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kind {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub asked_as: KindList,
    pub accepts: KindList,
    pub tolerates: KindList,
    pub titles: KindList,
    pub terms: KindList,
    pub hints: KindList,
    pub zone: String,
    pub varied: bool,
    pub expires: bool,
    pub dated: bool,
    pub yearly: bool,
    pub british_year: bool,
    pub personal: bool,
    pub has_account: bool,
    pub is_pay: bool,
    pub has_prices: bool,
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wordings {
    pub papers: KindList,
    pub any_document: KindList,
    pub any_picture: KindList,
    pub portraits: KindList,
    pub purposes: Vec<KindPurpose>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KindPurpose {
    pub name: String,
    pub asked_as: KindList,
    pub accepts: KindList,
    #[serde(default)]
    pub tolerates: KindList,
}

/// Phrases with commas between them, which read better than arrays of quoted strings.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct KindList(Vec<String>);

impl From<String> for KindList {
    fn from(list: String) -> Self {
        let phrases = list
            .split(',')
            .map(str::trim)
            .filter(|phrase| !phrase.is_empty());
        Self(phrases.map(str::to_owned).collect())
    }
}

impl KindList {
    pub fn has(&self, phrase: &str) -> bool {
        self.0.iter().any(|it| it == phrase)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_that_is_referred_to_exists() {
        let of_kinds = CATALOGUE
            .kinds
            .iter()
            .flat_map(|kind| [&kind.accepts, &kind.tolerates]);
        let of_purposes = CATALOGUE
            .wordings
            .purposes
            .iter()
            .flat_map(|use_| [&use_.accepts, &use_.tolerates]);
        for id in of_kinds.chain(of_purposes).flat_map(KindList::iter) {
            assert!(
                CATALOGUE.kinds.iter().any(|kind| kind.id == id),
                "no kind is called {id}"
            );
        }
    }

    #[test]
    fn every_kind_has_a_name_that_fits_a_sentence_and_words_to_know_it_by() {
        for kind in &CATALOGUE.kinds {
            assert!(
                kind.name.starts_with("a ") || kind.name.starts_with("an "),
                "{}",
                kind.id
            );
            assert!(kind.terms.iter().next().is_some(), "{}", kind.id);
        }
    }
}
