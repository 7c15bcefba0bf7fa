//! Whether a paper is that of the person who was asked for it.

use sheaf_findings::{CheckInput, Wording};

use super::Holder;
use super::names::{self, Name};
use crate::details::dates;
use crate::text::PageText;

/// With one of these, a request's message asks for the papers of two people under one title.
const INVITES_ANOTHERS: [&str; 9] = [
    "theirs",
    "partner",
    "partners",
    "spouse",
    "both",
    "joint",
    "applicants",
    "conjoint",
    "pareja",
];
const OWN: [&str; 9] = [
    "your", "vos", "votre", "ihr", "ihre", "su", "sus", "uw", "je",
];

pub struct Person {
    pub name: Name,
    /// A holder whose given name is among these was asked for too.
    words_of_title: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whose {
    Theirs,
    Anothers,
    Unknown,
}

impl Person {
    /// Whose paper a wording asks for: someone that it names, or else the client. `None` if that cannot be told.
    pub fn asked(wording: &Wording, request: &CheckInput) -> Option<Self> {
        let client = Name::new(request.person.as_deref()?);
        let words_of_title = names::words(&wording.title);
        let name = match named_in(&wording.title) {
            Some(named) if !named.parts.iter().all(|part| client.has(part)) => named,
            Some(_) => client,
            None if is_a_person(&client) && !may_mean_another(wording, request) => client,
            None => return None,
        };
        Some(Self {
            name,
            words_of_title,
        })
    }

    pub fn whose(&self, page: &PageText, holders: &[Holder]) -> Whose {
        if holders
            .iter()
            .any(|holder| self.name.agrees_with(&Name::new(&holder.name.value)))
        {
            return Whose::Theirs;
        }
        let Some(holder) = holders.first().filter(|holder| holder.is_certain) else {
            return Whose::Unknown;
        };
        let name = Name::new(&holder.name.value);
        let given = || name.parts.iter().filter(|part| names::is_given(part));
        let is_in_title =
            given().any(|part| self.words_of_title.contains(part) && !self.name.has(part));
        let may_have_married = name.is_a_womans
            && name.parts.first().is_some_and(|first| {
                names::is_given(first) && self.name.parts.first() == Some(first)
            });
        if name.is_company() || is_in_title || may_have_married || self.is_mentioned_on(page, &name)
        {
            Whose::Unknown
        } else {
            Whose::Anothers
        }
    }

    /// A partner is often named in a transfer. Anywhere else, they may be a holder that was not recognised as one.
    fn is_mentioned_on(&self, page: &PageText, holder: &Name) -> bool {
        let telling = self
            .name
            .parts
            .iter()
            .filter(|part| part.len() >= 3 && !holder.has(part) && !names::is_ordinary(part));
        let rows = page.rows.iter().filter(|row| !dates::is_entry(&row.text));
        let is_near = |part: &str, word: &str| {
            word == part || part.len() >= 5 && strsim::levenshtein(word, part) <= 1
        };
        rows.flat_map(|row| names::words(&row.text))
            .any(|word| telling.clone().any(|part| is_near(part, &word)))
    }
}

fn is_a_person(name: &Name) -> bool {
    let is_personal = name.has_given_name() || name.titles > 0 || !name.initials.is_empty();
    is_personal && !name.is_company() && !name.parts.is_empty()
}

fn may_mean_another(wording: &Wording, request: &CheckInput) -> bool {
    let words = |text: &Option<String>| names::words(text.as_deref().unwrap_or_default());
    let title = names::words(&wording.title);
    // A word that is no known name, with "'s" after it, may still be one.
    let has_owner = wording
        .title
        .split_whitespace()
        .filter_map(owner)
        .any(|word| !names::is_ordinary(&word));
    let names_another = title
        .iter()
        .chain(&words(&wording.description))
        .any(|word| names::is_someone_else(word));
    let says_own = title.iter().any(|word| OWN.contains(&word.as_str()));
    let invites = words(&request.message)
        .iter()
        .any(|word| INVITES_ANOTHERS.contains(&word.as_str()));
    has_owner || names_another || invites && !says_own
}

/// "Tom's payslips", "Payslips for Tom Hale" or "Payslips (Tom)".
fn named_in(title: &str) -> Option<Name> {
    let typed: Vec<&str> = title.split_whitespace().collect();
    let plain = |at: usize| {
        owner(typed[at])
            .or_else(|| names::words(typed[at]).into_iter().next())
            .unwrap_or_default()
    };
    let is_capitalised = |at: usize| {
        typed[at]
            .trim_start_matches('(')
            .starts_with(char::is_uppercase)
    };
    let start = (0..typed.len()).find(|&at| {
        is_capitalised(at)
            && names::is_given(&plain(at))
            && dates::month_named(&plain(at)).is_none()
    })?;
    let is_closed = |at: usize| owner(typed[at]).is_some() || typed[at].ends_with([':', ',', ')']);
    let mut end = start + 1;
    while end < typed.len()
        && !is_closed(end - 1)
        && is_capitalised(end)
        && !names::is_ordinary(&plain(end))
    {
        end += 1;
    }
    let before = start.checked_sub(1).map(|at| typed[at].to_lowercase());
    let is_set_apart = typed[start].starts_with('(')
        || before.is_some_and(|word| {
            [
                "for", "of", "-", "–", "—", "pour", "de", "für", "von", "para", "van", "voor",
            ]
            .contains(&word.as_str())
                || word.ends_with([':', ','])
        })
        || typed[end - 1].ends_with(':')
        || typed
            .get(end)
            .is_some_and(|next| ["-", "–", "—"].contains(next));
    // Banks and employers have people's names too: "for Morgan Stanley account".
    let goes_on = !is_closed(end - 1)
        && typed
            .get(end)
            .is_some_and(|next| next.starts_with(char::is_alphabetic));
    let is_named = owner(typed[end - 1]).is_some() || is_set_apart && !goes_on;
    is_named.then(|| Name::new(&(start..end).map(plain).collect::<Vec<_>>().join(" ")))
}

/// "tom" of "Tom's".
fn owner(word: &str) -> Option<String> {
    let stem = ["'s", "’s", "'", "’"]
        .iter()
        .find_map(|mark| word.strip_suffix(mark))?;
    names::words(stem).pop()
}
