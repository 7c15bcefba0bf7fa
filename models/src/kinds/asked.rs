//! Works out which kinds of document a professional's wording allows.

use std::sync::LazyLock;

use sheaf_findings::{CheckInput, Wording};

use super::catalogue::{CATALOGUE, Kind, KindPurpose};
use super::phrases::{Phrases, Squashed};
use crate::facts::person::Person;

const UNNAMED: &str = "what was asked for";

#[derive(Clone, Copy)]
enum Sense {
    Kind(&'static Kind),
    Purpose(&'static KindPurpose),
    /// A word for some paper, such as "letter".
    Paper(&'static str),
    AnyDocument,
    AnyPicture,
    Portrait,
}

static SENSES: LazyLock<Phrases<Sense>> = LazyLock::new(|| {
    let wordings = &CATALOGUE.wordings;
    let kinds = CATALOGUE
        .kinds
        .iter()
        .map(|kind| (&kind.asked_as, Sense::Kind(kind)));
    let purposes = wordings
        .purposes
        .iter()
        .map(|purpose| (&purpose.asked_as, Sense::Purpose(purpose)));
    let lists = kinds.chain(purposes).chain([
        (&wordings.any_document, Sense::AnyDocument),
        (&wordings.any_picture, Sense::AnyPicture),
        (&wordings.portraits, Sense::Portrait),
    ]);
    let papers = wordings
        .papers
        .iter()
        .map(|word| (word, Sense::Paper(word)));
    Phrases::exact(
        lists
            .flat_map(|(list, sense)| list.iter().map(move |phrase| (phrase, sense)))
            .chain(papers),
    )
});

#[derive(Default)]
pub struct Asked {
    pub title: String,
    /// The title with its description.
    pub in_full: String,
    /// The kinds that were asked for.
    pub accepted: Vec<&'static Kind>,
    /// Kinds that are too near to those to complain about.
    pub tolerated: Vec<&'static Kind>,
    name: Option<&'static str>,
    /// Whether it is certainly some paper, which a holiday photo is not.
    pub is_paper: bool,
    /// Whether any document might do, as for "Anything else".
    pub is_open: bool,
    /// Whether it is a picture of something other than text.
    pub wants_picture: bool,
    pub account_endings: Vec<String>,
    /// Whose paper it should be, if that can be told.
    pub person: Option<Person>,
}

impl Asked {
    pub fn new(wording: &Wording, request: &CheckInput) -> Self {
        let description = wording.description.as_deref().unwrap_or_default();
        let title = senses(&wording.title);
        let details = senses(description);
        let mut asked = Self {
            title: wording.title.clone(),
            in_full: format!("{}\n{description}", wording.title),
            account_endings: wording.account_endings(),
            person: Person::asked(wording, request),
            ..Self::default()
        };
        let mut names: Vec<_> = title
            .iter()
            .filter_map(|&sense| asked.allow(sense))
            .collect();
        names.dedup();
        let has = |wanted: &dyn Fn(&Sense) -> bool| title.iter().any(wanted);
        let names_paper = has(&|sense| matches!(sense, Sense::Paper(_)));
        // "Statement for your current account" names one paper twice. "Passport application" names another.
        let names_another =
            has(&|sense| matches!(sense, Sense::Paper(word) if !asked.is_called(word)));
        let is_picture = if names.is_empty() {
            !names_paper && has(&|sense| matches!(sense, Sense::AnyPicture | Sense::Portrait))
        } else {
            has(&|sense| matches!(sense, Sense::Portrait))
        };

        asked.wants_picture = is_picture;
        asked.is_paper = !is_picture && (names_paper || !names.is_empty());
        asked.is_open =
            is_picture || names.is_empty() && has(&|sense| matches!(sense, Sense::AnyDocument));
        asked.name = match names[..] {
            _ if names.is_empty() || names_another || is_picture => None,
            [name] => Some(name),
            _ => Some(UNNAMED),
        };
        // A description only widens the choice: "or your tenancy agreement".
        for sense in details {
            asked.allow(sense);
        }
        asked
    }

    pub fn allows(&self, kind: &Kind) -> bool {
        self.accepted.contains(&kind) || self.tolerated.contains(&kind)
    }

    /// What to call it in a message.
    pub fn name(&self) -> &'static str {
        self.name.unwrap_or(UNNAMED)
    }

    /// Whether the catalogue knows all that the title could mean.
    pub fn is_catalogued(&self) -> bool {
        self.name.is_some()
    }

    fn is_called(&self, word: &str) -> bool {
        let mut names = self
            .accepted
            .iter()
            .flat_map(|kind| kind.asked_as.iter().chain(kind.titles.iter()));
        names.any(|name| name.split(' ').any(|part| part == word))
    }

    fn allow(&mut self, sense: Sense) -> Option<&'static str> {
        let (name, accepts, tolerates) = match sense {
            Sense::Kind(kind) => {
                self.accepted.push(kind);
                (&kind.name, &kind.accepts, &kind.tolerates)
            }
            Sense::Purpose(purpose) => (&purpose.name, &purpose.accepts, &purpose.tolerates),
            _ => return None,
        };
        self.accepted.extend(CATALOGUE.named(accepts));
        self.tolerated.extend(CATALOGUE.named(tolerates));
        Some(name)
    }
}

fn senses(text: &str) -> Vec<Sense> {
    SENSES
        .find(&Squashed::new(text))
        .iter()
        .map(|found| *found.meaning)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(title: &str) -> Asked {
        let request = CheckInput::default();
        Asked::new(
            &Wording {
                title: title.to_owned(),
                description: None,
            },
            &request,
        )
    }

    #[test]
    fn everyday_wordings_find_their_kind() {
        for (title, name) in [
            ("your W2", "a W-2"),
            ("Form W-2 (2025)", "a W-2"),
            ("Statements for the savings account", "a bank statement"),
            ("Latest credit card statement", "a credit card statement"),
            ("Passport photo page", "a passport"),
            ("Photo ID", "an identity document"),
            ("Grant of probate", "a grant of probate"),
            ("Justificatif de domicile", "proof of address"),
        ] {
            assert_eq!(asked(title).name(), name, "{title}");
        }
    }

    #[test]
    fn a_known_word_inside_another_thing_is_not_that_kind() {
        for title in [
            "Passport application",
            "Passport photo",
            "Letter about the invoice",
            "Tax ID",
        ] {
            assert!(!asked(title).is_catalogued(), "{title}");
        }
    }
}
