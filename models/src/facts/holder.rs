//! Finds who a paper is made out to. An employer, a bank or a payer is no holder.

use std::sync::LazyLock;

use regex::Regex;

use super::Found;
use super::names::{self, Name};
use crate::details::{dates, zone};
use crate::kinds::Kind;
use crate::pattern::pattern;
use crate::text::{Line, PageText};

#[derive(Clone, Debug)]
pub struct Holder {
    pub name: Found<String>,
    /// Whether it is sure enough to say that the paper is not someone else's.
    pub is_certain: bool,
}

fn label(source: &str) -> Regex {
    pattern(&format!(
        r"(?i)(?:^\W*(?:[a-z0-9]{{1,2}}\W+)?|/ *)(?:{source})(?:[^\p{{L}}]|$)"
    ))
}

static SURNAME: LazyLock<Regex> = LazyLock::new(|| {
    label(
        r"su(?:rn|m)ames?|last name|family name|nom|apellidos?|cognome|naam|achternaam|(?:nach|familien)name|name\W+surname|ln",
    )
});
static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
    label(
        r"g\w{2,3}n names?|(?:\w+\W?s )?first na\w+(?: and(?: middle)? initial)?|forenames?(?: or initials)?|pr[ée]noms?|nombres?|nome|names?|voorna(?:am|men)|vornamen?|fn",
    )
});
static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    let whose = "employee|customer|account|account holder|holder|member|card ?holder|client|recipient|borrower|student|participant|taxpayer|your|full|staff|payee";
    label(&format!(
        r"(?:{whose})(?:\W?s)? (?:first )?names?(?:\W?s\W?)?|name of (?:the )?(?:{whose})|account holders?|card ?holders?|employee|customer|prepared for|paid to|pay to(?: the order of)?|bill(?:ed)? to|names?|titulaires?(?: du compte)?|salari[ée]e?|kontoinhaber(?:in)?|mitarbeiter(?:in)?|arbeitnehmer(?:in)?|titular(?:es)?|trabajadora?|rekeninghouder|werknemer|ten name van"
    ))
});
/// Before or over a name that is not the holder's.
static NOT_THE_HOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"employer|payer|lender|filer|issuer|company|branch|manager|advis[eo]r|director|officer|president|secretary|governor|commissioner|authori[sz]|approved|prepared by|contact|signed|sincerely|regards|faithfully|supervisor|father|mother|nominee|employeur|conseill|arbeitgeber|berater|empresa|werkgever",
    )
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:flat|apt|apartment|unit|p\.? ?o\.? box|c/|calle|avda|avenida|plaza|[0-9]{1,5}[a-z]?,? +[a-z])|\b(?:street|road|avenue|lane|drive|close|rue|allee)\b|(?:strasse|str\.?|weg|platz|straat|laan|gracht|plein) +[0-9]",
    )
});

/// From the likeliest.
pub fn candidates(page: &PageText, kind: &Kind) -> Vec<Holder> {
    let certain = |name| Holder {
        name,
        is_certain: true,
    };
    let mut holders: Vec<_> = in_zone(page)
        .into_iter()
        .chain(in_two_fields(page, kind))
        .map(certain)
        .collect();
    let outside_entries = page
        .rows
        .iter()
        .filter(|row| kind.is_pay || kind.yearly || !dates::is_entry(&row.text));
    let lines: Vec<&Line> = outside_entries
        .flat_map(|row| &page.lines[row.lines.clone()])
        .collect();
    holders.extend(lines.iter().filter_map(|line| after_label(page, line)));
    let mut unlabelled: Vec<_> = lines
        .iter()
        .filter_map(|line| standing_alone(page, line, kind))
        .collect();
    unlabelled.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
    holders.extend(unlabelled.into_iter().map(|(_, holder)| holder));
    holders
}

fn in_zone(page: &PageText) -> Option<Found<String>> {
    page.lines
        .iter()
        .find_map(|line| Some(Found::new(tidied(&zone::name(&line.text)?), [line])))
}

/// A family name and given names, each under its own label, or numbered 1 and 2 as on a driving licence.
fn in_two_fields(page: &PageText, kind: &Kind) -> Option<Found<String>> {
    static NUMBERED: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            pattern(r"^(?:1[. ]*|(?i:ln) ?)"),
            pattern(r"^(?:2[. ]*|(?i:fn) ?)"),
        ]
    });
    let field = |label: &Regex| {
        page.lines.iter().find_map(|line| {
            let rest = &line.text[label.find(&line.text)?.end()..];
            let is_label =
                |other: &&Line| SURNAME.is_match(&other.text) || GIVEN.is_match(&other.text);
            // Passports repeat each label in other languages.
            let own = name_at_start(rest, 1)
                .filter(|_| !line.text.contains(['/', '(']))
                .map(|name| (name, line));
            own.or_else(|| {
                page.around(line)
                    .filter(|other| !is_label(other))
                    .find_map(|other| Some((whole_name(other, 1)?, other)))
            })
        })
    };
    let numbered = || field(&NUMBERED[0]).zip(field(&NUMBERED[1]));
    let ((surname, first), (given, second)) = field(&SURNAME)
        .zip(field(&GIVEN))
        .or_else(|| kind.expires.then(numbered)?)?;
    (!std::ptr::eq(first, second))
        .then(|| Found::new(tidied(&format!("{given} {surname}")), [first, second]))
}

fn after_label(page: &PageText, line: &Line) -> Option<Holder> {
    static OF: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:account of|statement for|payslip for|dear) +"));
    let label = WHOLE.find(&line.text).map(|label| label.end());
    let in_a_sentence = || {
        OF.find(&line.text.to_ascii_lowercase())
            .map(|cue| cue.end())
    };
    let rest = &line.text[label.or_else(in_a_sentence)?..];
    if NOT_THE_HOLDER.is_match(
        &line.folded[..line
            .folded
            .floor_char_boundary(line.text.len() - rest.len())],
    ) {
        return None;
    }
    let (name, lines) = match name_at_start(rest, 2) {
        Some(name) => (name, vec![line]),
        None if label.is_none() || rest.contains(|c: char| c.is_ascii_digit()) => return None,
        None => page
            .around(line)
            .chain(page.below(line, 5.0).skip(1).take(1))
            .find_map(|other| across_cells(page, other))?,
    };
    let parsed = Name::new(&name);
    let says_name = label.is_some() && line.folded.contains("name");
    let is_certain =
        parsed.has_given_name() || parsed.titles > 0 || says_name && parsed.parts.len() >= 2;
    Some(Holder {
        name: Found::new(tidied(&name), lines),
        is_certain,
    })
}

/// A name that fills a cell, or two, as where a form has a box for each part.
fn across_cells<'a>(page: &'a PageText, first: &'a Line) -> Option<(String, Vec<&'a Line>)> {
    let start = whole_name(first, 1)?;
    if Name::new(&start).parts.len() >= 2 {
        return Some((start, vec![first]));
    }
    let second = page
        .beside(first)
        .filter(|next| next.left - first.right < 25.0 * first.em);
    match second.and_then(|next| Some((whole_name(next, 1)?, next))) {
        Some((end, next)) => Some((format!("{start} {end}"), vec![first, next])),
        None => Some((whole_name(first, 2)?, vec![first])),
    }
}

/// A line that is a name and nothing else, with how much speaks for it.
fn standing_alone(page: &PageText, line: &Line, kind: &Kind) -> Option<(u8, Holder)> {
    let is_whole = |text: &String| !kind.expires || Name::new(text).parts.len() >= 2;
    let (text, lines) = match whole_name(line, 2).filter(is_whole) {
        Some(text) => (text, vec![line]),
        None if kind.expires => stacked(page, line)?,
        None => return None,
    };
    let name = Name::new(&text);
    let over = page.above(line, 3.0).next();
    let before = page.lines.iter().find(|other| {
        other.right <= line.left
            && page
                .beside(other)
                .is_some_and(|next| std::ptr::eq(next, line))
    });
    let is_another_role = [over, before]
        .into_iter()
        .flatten()
        .any(|label| NOT_THE_HOLDER.is_match(&label.folded));
    let heads_address = page
        .below(line, 4.2)
        .take(2)
        .any(|next| ADDRESS.is_match(&next.folded));
    let is_person = name.has_given_name() || name.titles > 0;
    let is_a_town = over.is_some_and(|street| ADDRESS.is_match(&street.folded)) && !heads_address;
    // On a card, the small print names the official who issued it.
    let is_small_print =
        kind.expires && (line.em < 0.9 * page.body_em() || page.evidence.is_patchy);
    if is_another_role
        || is_small_print
        || is_a_town
        || name.is_company()
        || !(is_person || heads_address)
    {
        return None;
    }
    // A firm may be called after a person, so a plain name counts only if the issuer is named as well.
    let is_personal = kind.expires || name.titles > 0 || heads_address && !name.initials.is_empty();
    if !is_personal && (line.em > 1.35 * page.body_em() || !names_its_issuer_apart_from(page, line))
    {
        return None;
    }
    let rank = 2 * u8::from(name.titles > 0) + 2 * u8::from(heads_address) + u8::from(is_person);
    let is_near_the_top = page
        .lines
        .iter()
        .take(12)
        .any(|near| std::ptr::eq(near, line));
    let is_certain =
        is_person && (rank >= 3 || kind.expires || is_near_the_top) || heads_address && kind.is_pay;
    Some((
        rank,
        Holder {
            name: Found::new(tidied(&text), lines),
            is_certain,
        },
    ))
}

fn names_its_issuer_apart_from(page: &PageText, name: &Line) -> bool {
    let body = page.body_em();
    let others = page
        .lines
        .iter()
        .filter(|line| !std::ptr::eq(*line, name) && !ADDRESS.is_match(&line.folded));
    let is_issuer = |line: &Line| {
        let is_company = names::words(&line.text)
            .iter()
            .any(|word| names::is_trade(word));
        let is_earlier = line.drop_to(name) > 0.6;
        let has_own_address = || {
            page.below(line, 2.6)
                .take(1)
                .any(|next| ADDRESS.is_match(&next.folded))
        };
        let has_a_name = || {
            names::words(&line.text)
                .iter()
                .any(|word| word.len() > 2 && !names::is_ordinary(word))
        };
        is_company
            && line.folded.len() < 60
            && line.folded.contains(' ')
            && (has_a_name() || has_own_address())
            || has_a_name() && is_earlier && (line.em > 1.2 * body || has_own_address())
    };
    others.take(40).any(is_issuer)
}

/// On a card, a given name often stands under or over the family name.
fn stacked<'a>(page: &'a PageText, line: &'a Line) -> Option<(String, Vec<&'a Line>)> {
    let given = whole_name(line, 1).filter(|given| Name::new(given).has_given_name())?;
    let mut neighbours = page
        .above(line, 3.2)
        .take(1)
        .chain(page.below(line, 3.2).take(1));
    neighbours.find_map(|other| {
        Some((
            format!("{given} {}", whole_name(other, 1)?),
            vec![line, other],
        ))
    })
}

fn whole_name(line: &Line, least_words: usize) -> Option<String> {
    // Cards number their fields.
    let text = line.text.trim_start_matches(['1', '2', '.']);
    let name = name_at_start(text, least_words)?;
    let rest: String = text
        .split_whitespace()
        .skip_while(|word| !word.contains(char::is_alphanumeric))
        .skip(name.split(' ').count())
        .collect();
    let is_label = rest.contains(':');
    (!is_label && rest.chars().filter(|c| c.is_alphanumeric()).count() <= 2).then_some(name)
}

/// The words at the start of a text that could be a name.
fn name_at_start(text: &str, least_words: usize) -> Option<String> {
    const MOST_WORDS: usize = 9;
    let is_part = |typed: &&str| {
        let words = names::words(typed);
        let is_lettered = typed.matches('.').count() < 3
            && typed
                .chars()
                .all(|c| c.is_alphabetic() || "-'’.,&".contains(c));
        let is_small_word = Name::new(typed).parts.is_empty() && typed.len() > 1 || *typed == "&";
        let is_ordinary =
            |word: &String| word.len() > 1 && names::is_ordinary(word) && !names::is_title(word);
        is_lettered
            && (is_small_word
                || typed
                    .trim_start_matches('-')
                    .starts_with(char::is_uppercase)
                    && !words.iter().any(is_ordinary))
    };
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = text.split_whitespace().take_while(is_part).collect();
    let name = words.join(" ");
    let is_spelt_out = Name::new(&name).parts.iter().any(|part| part.len() >= 3);
    // "Harbour Joinery Limited" only starts as a name does.
    let next = text.split_whitespace().nth(words.len()).map(Name::new);
    let is_company = next.is_some_and(|next| {
        next.is_company()
            && next
                .parts
                .iter()
                .all(|part| !part.contains(char::is_numeric))
    });
    ((least_words..=MOST_WORDS).contains(&words.len()) && is_spelt_out && !is_company)
        .then_some(name)
}

/// With capitals as a name has them, if it is printed all in capitals.
fn tidied(name: &str) -> String {
    let mut tidy = String::new();
    for word in name
        .trim_end_matches([',', '.', ' '])
        .split_inclusive([' ', '-', '\''])
    {
        let mut letters = word.chars();
        let is_initials = word.trim().len() <= 2 && !names::is_title(&word.trim().to_lowercase());
        if word.contains(char::is_lowercase) || is_initials {
            tidy += word;
        } else {
            tidy.extend(letters.next());
            tidy += &letters.as_str().to_lowercase();
        }
    }
    tidy
}
