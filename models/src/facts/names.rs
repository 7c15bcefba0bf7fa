//! People's names: telling one from other words, and whether two are the same person's.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::kinds::{self, KindList, fold};

static GIVEN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("../../kinds/given_names.txt")
        .split_whitespace()
        .collect()
});
static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../kinds/names.toml")).expect("a test parses the lists")
});
/// Words that are seldom a name, on a paper.
static ORDINARY: LazyLock<HashSet<&str>> =
    LazyLock::new(|| kinds::vocabulary().chain(LISTS.ordinary.iter()).collect());
static TRADES: LazyLock<HashSet<&str>> = LazyLock::new(|| LISTS.trades.iter().collect());

/// `kinds/names.toml` explains each.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    titles: KindList,
    womens_titles: KindList,
    particles: KindList,
    joiners: KindList,
    trades: KindList,
    ordinary: KindList,
    others: KindList,
    short_forms: KindList,
}

pub fn is_given(word: &str) -> bool {
    GIVEN.contains(word) && !is_ordinary(word)
}

pub fn is_ordinary(word: &str) -> bool {
    ORDINARY.contains(word) || TRADES.contains(word)
}

pub fn is_trade(word: &str) -> bool {
    TRADES.contains(word)
}

pub fn is_title(word: &str) -> bool {
    LISTS.titles.has(word)
}

/// Whether it is a word such as "partner", for someone other than the client.
pub fn is_someone_else(word: &str) -> bool {
    LISTS.others.has(word)
        || word
            .strip_suffix('s')
            .is_some_and(|one| LISTS.others.has(one))
}

pub fn words(text: &str) -> Vec<String> {
    let plain = fold(text)
        .replace(['\'', '’'], "")
        .replace('&', " and ")
        .replace('ø', "o")
        .replace('ł', "l")
        .replace('ı', "i")
        .replace('æ', "ae");
    plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// A name in parts, in any order. It may be of two people, as on a joint account.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// Those that are spelt out.
    pub parts: Vec<String>,
    pub initials: Vec<char>,
    pub titles: usize,
    pub is_a_womans: bool,
    is_joint: bool,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let mut name = Self::default();
        for word in words(text) {
            let has_vowel = word.contains(['a', 'e', 'i', 'o', 'u', 'y']);
            match word.chars().count() {
                _ if is_title(&word) => {
                    name.titles += 1;
                    name.is_a_womans |= LISTS.womens_titles.has(&word);
                }
                _ if LISTS.joiners.has(&word) => name.is_joint = true,
                _ if LISTS.particles.has(&word) => {}
                1 => name.initials.extend(word.chars()),
                // "JA Smith" or "Li Wei".
                2 | 3 if word.len() == 2 || !has_vowel => {
                    name.initials.extend(word.chars());
                    name.parts.push(word);
                }
                _ => name.parts.push(word),
            }
        }
        name
    }

    pub fn is_company(&self) -> bool {
        self.parts
            .iter()
            .any(|part| TRADES.contains(part.as_str()) || part.contains(|c: char| c.is_numeric()))
    }

    pub fn has_given_name(&self) -> bool {
        self.parts.iter().any(|part| is_given(part))
    }

    /// Whether the two could be one person, or share one. In doubt they could.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let own_rest = self.parts_not_in(other);
        let other_rest = other.parts_not_in(self);
        let abbreviates = |initials: &[char], parts: &[&String]| {
            parts
                .iter()
                .flat_map(|part| forms_of(part))
                .any(|form| form.starts_with(initials))
        };
        // "Mr & Mrs J Smith" gives one of them no initial.
        let leaves_one_unnamed = |name: &Self| {
            name.is_joint && name.titles > name.initials.len().max(name.parts.len() - 1)
        };
        match self.parts.len() - own_rest.len() {
            0 => {
                self.parts.len() == 1
                    && self.initials.is_empty()
                    && abbreviates(&other.initials, &own_rest)
            }
            1 => {
                (own_rest.is_empty() && self.initials.is_empty())
                    || (other_rest.is_empty() && other.initials.is_empty())
                    || abbreviates(&self.initials, &other_rest)
                    || abbreviates(&other.initials, &own_rest)
                    || self
                        .initials
                        .iter()
                        .any(|initial| other.initials.contains(initial))
                    || leaves_one_unnamed(self)
                    || leaves_one_unnamed(other)
            }
            _ => true,
        }
    }

    fn parts_not_in(&self, other: &Self) -> Vec<&String> {
        // "Johnson" is not also a spelling of "John", if both names have it.
        let spare: Vec<_> = other
            .parts
            .iter()
            .filter(|part| !self.parts.contains(part))
            .collect();
        let is_in = |part: &String| {
            other.parts.contains(part) || spare.iter().any(|spare| is_same_word(part, spare))
        };
        self.parts.iter().filter(|part| !is_in(part)).collect()
    }

    pub fn has(&self, word: &str) -> bool {
        self.parts.iter().any(|part| is_same_word(part, word))
    }
}

/// The name itself, and the long form that it may be short for.
fn forms_of(part: &str) -> impl Iterator<Item = &str> {
    let groups = LISTS
        .short_forms
        .iter()
        .filter(move |group| group.split(' ').any(|form| form == part));
    groups
        .filter_map(|group| group.split(' ').next())
        .chain([part])
}

/// Allows for a misread letter, a short form, a lost space and "ue" for "ü".
fn is_same_word(a: &str, b: &str) -> bool {
    let is_short_form = LISTS.short_forms.iter().any(|group| {
        [a, b]
            .iter()
            .all(|word| group.split(' ').any(|it| it == *word))
    });
    let [a, b] = [a, b].map(|word| {
        word.replace("ue", "u")
            .replace("oe", "o")
            .replace("ae", "a")
            .replace("aa", "a")
    });
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let allowed = match long.len() {
        ..5 => 0,
        5..9 => 1,
        _ => 2,
    };
    is_short_form
        || strsim::levenshtein(&short, &long) <= allowed
        || short.len() >= 3
            && (long.starts_with(&short) || long.len() >= short.len() + 2 && long.ends_with(&short))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(a: &str, b: &str) -> bool {
        let [a, b] = [a, b].map(Name::new);
        assert_eq!(a.agrees_with(&b), b.agrees_with(&a));
        a.agrees_with(&b)
    }

    #[test]
    fn one_person_is_written_in_many_ways() {
        for printed in [
            "MÜLLER, José",
            "Mr J Muller",
            "J.A. MUELLER",
            "MR JA MULLER",
            "Jose Antonio Müller-Vidal",
            "Herr Müller",
            "Mr & Mrs A Müller",
            "Ana and José Müller",
            "JOSEMULLER",
        ] {
            assert!(
                Name::new("José Müller").agrees_with(&Name::new(printed)),
                "{printed}"
            );
        }
        assert!(agree("Bill O'Brien", "WILLIAM OBRIEN"));
        assert!(agree("Li Wei", "WEI LI"));
        assert!(agree("Bill Hughes", "Mr W Hughes"));
        assert!(!agree("Ada Johnson", "John Johnson"));
    }

    #[test]
    fn a_partner_or_a_namesake_is_another_person() {
        for printed in [
            "Ana Müller",
            "Mrs A Müller",
            "José Okafor",
            "Ana van Müller",
            "Mr T & Mrs A Müller",
        ] {
            assert!(!agree("José Müller", printed), "{printed}");
        }
    }
}
