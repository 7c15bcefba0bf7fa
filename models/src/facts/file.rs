//! Puts the facts of a file's pages together.

use sheaf_findings::{Fact, Facts, MAX_PAPERS, Paper, Period};

use super::person::Whose;
use super::{Found, PageFacts, account, names::Name};
use crate::kinds::{Asked, Kind};
use crate::text::PageText;

/// A period or a number with a letter less likely than this is not reported.
const BELIEVABLE: f32 = 0.35;

pub struct FileFacts {
    pub facts: Facts,
    /// It names someone, and on no page the person who was asked.
    pub is_anothers: bool,
}

impl FileFacts {
    /// `pages` start with the one that shows what the file is.
    pub fn of(pages: &[&PageText], kind: &Kind, asked: &Asked) -> Self {
        let read: Vec<_> = pages.iter().map(|page| PageFacts::of(page, kind)).collect();
        let whose = |(page, facts): (&&PageText, &PageFacts)| match &asked.person {
            Some(person) => person.whose(page, &facts.holders),
            None => Whose::Unknown,
        };
        let owners: Vec<_> = pages.iter().zip(&read).map(whose).collect();
        let is_theirs = owners.contains(&Whose::Theirs);

        let holders = || {
            read.iter()
                .flat_map(|facts| &facts.holders)
                .map(|holder| &holder.name)
        };
        let is_asked = |name: &&Found<String>| {
            asked
                .person
                .as_ref()
                .is_some_and(|person| person.name.agrees_with(&Name::new(&name.value)))
        };
        let holder = holders().find(is_asked).or_else(|| holders().next());

        let mut facts = Facts {
            kind: kind_of(pages, kind),
            holder: holder.map(Found::fact),
            ..Facts::default()
        };
        let mut ending = None;
        for ((page, read), owner) in pages.iter().zip(&read).zip(&owners) {
            let period = read
                .period
                .as_ref()
                .filter(|period| period.weakest > BELIEVABLE);
            // A partner's payslip in the same scan covers nothing.
            if is_theirs && *owner == Whose::Anothers && period.is_some() {
                continue;
            }
            ending = account_of(page, read, asked).or(ending);
            facts.account_ending = facts.account_ending.or_else(|| ending.clone());
            if let Some(period) = period {
                add_paper(
                    &mut facts,
                    period,
                    ending.as_ref().map(|ending| ending.value.clone()),
                );
            }
        }
        Self {
            facts,
            is_anothers: !is_theirs && owners.first() == Some(&Whose::Anothers),
        }
    }
}

fn kind_of(pages: &[&PageText], kind: &Kind) -> Option<Fact<String>> {
    let page = pages.first()?;
    let line = page
        .evidence
        .line_showing(kind)
        .and_then(|at| page.lines.get(at));
    let mut letters = kind.name.split_once(' ')?.1.chars();
    let value = letters.next()?.to_uppercase().chain(letters).collect();
    Some(Fact {
        value,
        place: line.and_then(|line| line.place),
    })
}

/// A statement of several accounts is that of the one which was asked for.
fn account_of(page: &PageText, read: &PageFacts, asked: &Asked) -> Option<Fact<String>> {
    let stated = read
        .account
        .as_ref()
        .filter(|account| account.weakest > BELIEVABLE)?
        .fact();
    let named = &asked.account_endings;
    let mentioned = named
        .iter()
        .find(|ending| account::is_mentioned(page, ending));
    Some(match mentioned {
        Some(ending) if !named.contains(&stated.value) => Fact {
            value: ending.clone(),
            place: None,
        },
        _ => stated,
    })
}

fn add_paper(facts: &mut Facts, found: &Found<Period>, account_ending: Option<String>) {
    let period = found.value;
    // Later pages mention other spans too, but the next paper of a series is as long as the first.
    let is_of_series = facts
        .papers
        .first()
        .is_none_or(|first| (first.period.days() - period.days()).abs() <= 6);
    if !is_of_series {
        return;
    }
    let page = found.fact().place.map(|place| place.page);
    let is_same = |it: &&mut Paper| it.period == period && it.account_ending == account_ending;
    if let Some(known) = facts.papers.iter_mut().find(is_same) {
        known.pages = known
            .pages
            .zip(page)
            .map(|([first, last], page)| [first.min(page), last.max(page)]);
        return;
    }
    if facts.papers.len() == MAX_PAPERS {
        facts.is_partial = true;
        return;
    }
    facts.papers.push(Paper {
        period,
        account_ending,
        pages: page.map(|page| [page, page]),
    });
    let whole = facts.period.get_or_insert_with(|| found.fact());
    whole.value = whole.value.with(period);
}
