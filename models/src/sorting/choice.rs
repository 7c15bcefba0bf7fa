//! Chooses the document that a paper belongs to, or none.

use sheaf_findings::{CheckInput, Destination};

use super::papers::Paper;
use crate::details::period;
use crate::facts::FileFacts;
use crate::kinds::{Asked, Kind, fold};
use crate::networks::Networks;

/// How like a wording the head of a page must be in meaning: by itself, to bear out a guess, and to stand out.
const ABOUT_THE_SAME: f32 = 0.5;
const AKIN: f32 = 0.25;
const CLEAR_LEAD: f32 = 0.1;

pub struct Candidate<'a> {
    destination: &'a Destination,
    asked: Asked,
    /// The file was sent for it.
    is_expected: bool,
}

impl Candidate<'_> {
    fn is_uncatalogued(&self) -> bool {
        !self.asked.is_catalogued() && !self.asked.is_open
    }
}

pub fn candidates(input: &CheckInput) -> Vec<Candidate<'_>> {
    let candidates = input.destinations.iter().map(|destination| {
        let of_its_person = CheckInput {
            person: destination.person.clone(),
            message: input.message.clone(),
            ..CheckInput::default()
        };
        Candidate {
            destination,
            is_expected: input.expected.as_ref() == Some(&destination.wording),
            asked: Asked::new(&destination.wording, &of_its_person),
        }
    });
    candidates.collect()
}

pub fn place_of<'a>(
    paper: &Paper<'_>,
    candidates: &[Candidate<'a>],
    networks: &mut Networks,
) -> anyhow::Result<Option<&'a Destination>> {
    if let Some(chosen) = paper.kind.and_then(|kind| by_kind(paper, kind, candidates)) {
        return Ok(Some(chosen));
    }
    let uncatalogued: Vec<_> = candidates
        .iter()
        .filter(|it| it.is_uncatalogued())
        .collect();
    if let Some(chosen) = by_heading(paper, &uncatalogued) {
        return Ok(Some(chosen));
    }
    let Some(first) = paper
        .pages
        .first()
        .filter(|_| paper.kind.is_none_or(|kind| kind.varied))
    else {
        return Ok(None);
    };
    let leaning = first
        .evidence
        .best(|kind| !kind.varied)
        .filter(|it| paper.kind.is_none() && it.1 > 0.0);
    let guess = leaning.and_then(|(kind, _)| by_kind(paper, kind, candidates));
    if guess.is_none() && uncatalogued.is_empty() {
        return Ok(None);
    }
    let Some(embedder) = networks.embedder() else {
        return Ok(None);
    };
    let page = embedder.embed(first.evidence.text())?;
    let mut likeness = Vec::new();
    for candidate in candidates {
        likeness.push((
            embedder.embed(&candidate.asked.title)?.similarity(&page),
            candidate,
        ));
    }
    let most = likeness.iter().map(|it| it.0).fold(0.0, f32::max);
    likeness.retain(|it| it.0 > most - CLEAR_LEAD);
    // A few of a kind's words are enough where the meaning of the whole agrees.
    let is_close = |guess: &&Destination| likeness.iter().any(|it| it.1.destination == *guess);
    Ok(match likeness[..] {
        _ if most >= AKIN
            && let Some(guess) = guess.filter(is_close) =>
        {
            Some(guess)
        }
        [(_, only)] if most >= ABOUT_THE_SAME && only.is_uncatalogued() => Some(only.destination),
        _ => None,
    })
}

/// Of several that take its kind, the one whose holder, account and period it has, and that asks most narrowly.
fn by_kind<'a>(
    paper: &Paper<'_>,
    kind: &Kind,
    candidates: &[Candidate<'a>],
) -> Option<&'a Destination> {
    let rank = |candidate: &Candidate<'_>| {
        let asked = &candidate.asked;
        if !asked.is_catalogued() || !asked.accepted.contains(&kind) {
            return None;
        }
        let FileFacts { facts, is_anothers } = FileFacts::of(&paper.pages, kind, asked);
        if is_anothers || facts.other_account(&asked.account_endings).is_some() {
            return None;
        }
        let is_timely = period::asked(&asked.title, kind)
            .zip(facts.period.as_ref())
            .map(|(wanted, read)| wanted.overlaps(read.value));
        let names_its_account = facts.account_ending.is_some() && !asked.account_endings.is_empty();
        Some((
            is_timely != Some(false),
            names_its_account,
            candidate.is_expected,
            asked.accepted.first() == Some(&kind),
            is_timely == Some(true),
            std::cmp::Reverse(asked.accepted.len()),
            candidate.destination.is_senders,
        ))
    };
    the_best(
        candidates
            .iter()
            .filter_map(|it| Some((rank(it)?, it.destination))),
    )
}

/// For a wording that the catalogue does not know: a page that is headed with it.
fn by_heading<'a>(paper: &Paper<'_>, candidates: &[&Candidate<'a>]) -> Option<&'a Destination> {
    let head = paper.pages.first()?.lines.iter().take(15);
    let headed = candidates.iter().filter(|candidate| {
        let title = fold(&candidate.asked.title);
        let is_heading = |line: &str| {
            line.len() >= 8 && 2 * line.len() > title.len() && title.contains(line)
                || title.len() >= 8 && line.len() < 2 * title.len() && line.contains(&title)
        };
        head.clone().any(|line| is_heading(&line.folded))
    });
    the_best(headed.map(|it| (it.destination.is_senders, it.destination)))
}

/// `None` in a tie.
fn the_best<'a, R: Ord>(
    ranked: impl Iterator<Item = (R, &'a Destination)>,
) -> Option<&'a Destination> {
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by(|a, b| b.0.cmp(&a.0));
    match &ranked[..] {
        [first, second, ..] if first.0 == second.0 => None,
        best => best.first().map(|it| it.1),
    }
}
