//! The items of a request as a whole: their keys, their conditions and their order.

use super::{Condition, ItemForm, Wanted};
use crate::{invalid::Invalid, language::Language, text};

pub const MAX_ITEMS: usize = 100;
/// The list must fit one stored record, with all that is said about its items.
const MAX_BYTES: usize = 320_000;

/// What each row is called in JSON, where documents and questions are two lists.
pub fn item_paths(rows: &[ItemForm]) -> Vec<String> {
    let path = |(at, row): (usize, &ItemForm)| {
        let is_question = row.question.is_some();
        let alike = rows[..at]
            .iter()
            .filter(|it| it.question.is_some() == is_question);
        let list = if is_question {
            "questions"
        } else {
            "documents"
        };
        format!("{list}[{}]", alike.count())
    };
    rows.iter().enumerate().map(path).collect()
}

/// `people` is how many there are for items to belong to.
pub(crate) fn parse_items(typed: &[ItemForm], people: usize, invalid: &mut Invalid) -> Vec<Wanted> {
    let filled = typed.iter().filter(|row| !row.is_blank()).count();
    if filled == 0 {
        invalid.add("documents", "Ask for at least one document.");
        return Vec::new();
    }
    if filled > MAX_ITEMS {
        let why = format!("Ask for at most {MAX_ITEMS} documents and questions in one request.");
        invalid.add("documents", why);
        return Vec::new();
    }
    let mut paths = Vec::new();
    let mut items = Vec::new();
    for (path, row) in item_paths(typed).into_iter().zip(typed) {
        if row.person.is_some_and(|no| usize::from(no.0) >= people) && !row.is_blank() {
            let why =
                "There is no such person. The recipient is 0, and the first of the others is 1.";
            invalid.add(&format!("{path}.person"), why);
        } else if !row.is_blank() {
            items.extend(invalid.absorb(row.parse().map_err(|wrong| wrong.within(&path))));
            paths.push(path);
        }
    }
    if items.len() == filled {
        for (at, wrong) in link(&mut items) {
            invalid.0.extend(wrong.within(&paths[at]).0);
        }
    }
    invalid.absorb(ensure_fits(&items));
    group_by_section(&mut items, |wanted| wanted);
    items
}

pub(crate) fn ensure_fits(items: &[Wanted]) -> Result<(), Invalid> {
    if serde_json::to_vec(items).is_ok_and(|bytes| bytes.len() <= MAX_BYTES) {
        return Ok(());
    }
    let why = "This is too much text for one request. Shorten the descriptions and choices.";
    Err(Invalid::field("documents", why))
}

/// Gives each question a key and each condition its stored form. What is wrong comes back by position.
pub(crate) fn link(items: &mut [Wanted]) -> Vec<(usize, Invalid)> {
    let keys = (0..items.len()).filter_map(|at| Some((at, settle_key(items, at).err()?)));
    let mut problems: Vec<_> = keys.collect();
    for at in 0..items.len() {
        problems.extend(settle_condition(items, at).err().map(|wrong| (at, wrong)));
    }
    problems
}

/// Items of one section come together, where the first of them stood.
pub(crate) fn group_by_section<T>(items: &mut [T], wanted: impl Fn(&T) -> &Wanted) {
    let sections: Vec<_> = items.iter().map(|it| wanted(it).section.clone()).collect();
    items.sort_by_key(|item| {
        let own = wanted(item).section.as_ref();
        // What has no heading comes first, or it would seem to belong to the one above.
        own.and_then(|own| sections.iter().position(|it| it.as_ref() == Some(own)))
    });
}

impl Condition {
    /// "Only if “Are you self-employed?” is Yes", for the firm.
    pub fn in_words<'a>(&self, items: impl IntoIterator<Item = &'a Wanted>) -> String {
        let asked = items.into_iter().find(|it| it.has_key(&self.question));
        match asked.and_then(|it| Some((&it.title, it.question.as_ref()?))) {
            Some((title, question)) => {
                let answer = question.in_words(&self.is, Language::English);
                format!("Only if “{title}” is {answer}")
            }
            None => "Only after an answer".to_owned(),
        }
    }
}

fn settle_key(items: &mut [Wanted], at: usize) -> Result<(), Invalid> {
    let Some(key) = items[at].question.as_ref().map(|it| it.key.clone()) else {
        return Ok(());
    };
    if key.is_empty() {
        let mut keys = (1..).map(|number| format!("q{number}"));
        let free = keys.find(|key| !items.iter().any(|it| it.has_key(key)));
        if let Some((question, free)) = items[at].question.as_mut().zip(free) {
            question.key = free;
        }
    } else if items[..at].iter().any(|earlier| earlier.has_key(&key)) {
        return Err(Invalid::field("key", "Another question has this key."));
    }
    Ok(())
}

/// An item that comes and goes with one person's own answer is theirs, since it would give that answer away.
fn settle_condition(items: &mut [Wanted], at: usize) -> Result<(), Invalid> {
    let wrong = |why: &str| Invalid::field("only_if", why);
    let Some(condition) = &items[at].only_if else {
        return Ok(());
    };
    let question = asked_by(items, condition)
        .and_then(|it| it.question.as_ref())
        .ok_or_else(|| wrong("It depends on a question that is not there."))?;
    let is = question.read(&condition.is, Language::English);
    let is = is.map_err(|why| wrong(&why.to_string()))?;
    let settled = Condition {
        question: question.key.clone(),
        is: is.ok_or_else(|| wrong("Say which answer it depends on."))?,
    };
    let chain = std::iter::successors(Some(&items[at]), |item| {
        asked_by(items, item.only_if.as_ref()?)
    });
    let chain: Vec<_> = chain.take(items.len() + 1).collect();
    if chain.len() > items.len() {
        return Err(wrong(
            "These questions wait for each other, so none would be asked.",
        ));
    }
    let mut owners = chain.iter().filter_map(|item| item.person);
    let person = owners.next();
    if owners.any(|other| Some(other) != person) {
        return Err(wrong(
            "It cannot depend on another person's own answer, which it would give away.",
        ));
    }
    items[at].person = person;
    items[at].only_if = Some(settled);
    Ok(())
}

fn asked_by<'a>(items: &'a [Wanted], condition: &Condition) -> Option<&'a Wanted> {
    let key = text::single_spaced(&condition.question);
    items.iter().find(|it| it.has_key(&key))
}
