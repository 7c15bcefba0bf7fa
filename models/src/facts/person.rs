//! Whether a paper is that of the person who was asked for it.

use sheaf_findings::Wording;

use super::Holder;
use super::names::{self, Name};
use crate::details::dates;
use crate::text::PageText;

/// Whose paper a wording asks for: someone that it names, or else the client. `None` if that cannot be told.
pub fn asked(wording: &Wording, client: Option<&str>) -> Option<Name> {
    let client = Name::new(client?);
    let in_full = format!(
        "{} {}",
        wording.title,
        wording.description.as_deref().unwrap_or_default()
    );
    if let Some(named) = named_in(&wording.title) {
        let is_client = named.parts.iter().all(|part| client.has(part));
        return Some(if is_client { client } else { named });
    }
    // A word that is no known name, with "'s" after it, may still be one.
    let has_owner = wording
        .title
        .split_whitespace()
        .filter_map(owner)
        .any(|word| !names::is_ordinary(&word));
    let is_anothers = names::words(&in_full)
        .iter()
        .any(|word| names::is_someone_else(word));
    let is_person = client.has_given_name() || client.titles > 0 || !client.initials.is_empty();
    (is_person && !client.is_company() && !is_anothers && !has_owner && !client.parts.is_empty())
        .then_some(client)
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whose {
    Theirs,
    Anothers,
    Unknown,
}

pub fn whose(person: &Name, page: &PageText, holders: &[Holder]) -> Whose {
    if holders
        .iter()
        .any(|holder| person.agrees_with(&Name::new(&holder.name.value)))
    {
        return Whose::Theirs;
    }
    let Some(holder) = holders.first() else {
        return Whose::Unknown;
    };
    // A partner is often named in a transfer. Anywhere else, they may be a holder that was not recognised as one.
    let mut rows = page.rows.iter().filter(|row| !dates::is_entry(&row.text));
    let holder_name = Name::new(&holder.name.value);
    let differing: Vec<_> = person
        .parts
        .iter()
        .filter(|part| !holder_name.has(part))
        .collect();
    let is_mentioned = rows.any(|row| {
        let words = names::words(&row.text);
        let is_near = |part: &String, word: &String| {
            word == part || part.len() >= 5 && strsim::levenshtein(word, part) <= 1
        };
        differing.iter().any(|part| {
            part.len() >= 3
                && !names::is_ordinary(part)
                && words.iter().any(|word| is_near(part, word))
        })
    });
    if is_mentioned || holder_name.is_company() || !holder.is_certain {
        Whose::Unknown
    } else {
        Whose::Anothers
    }
}
