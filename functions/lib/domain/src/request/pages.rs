//! A document as its pages: their order, and what a member has turned or left out.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{File, Request};
use crate::{
    event::Event,
    findings::{Findings, Paper, Period},
    ids::{FileId, ItemId},
    violation::Violation,
};

/// So many fit one stored record, and more than that is no longer one document.
pub const MAX_PAGES: usize = 2_000;

/// A document's pages as a member last put them. The files stay as they came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrangement {
    pub document: ItemId,
    pages: Vec<Page>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub file: FileId,
    /// Its place in that file, from 1.
    pub number: u32,
    /// In quarters clockwise.
    pub turns: u8,
    pub is_left_out: bool,
}

impl Page {
    fn name(&self) -> (FileId, u32) {
        (self.file, self.number)
    }
}

impl File {
    /// `None` unless it has pages that a PDF can be made of. A signed form is never taken apart.
    pub fn page_count(&self) -> Option<u32> {
        // Format 1 has the count only among the findings.
        let count = self.pages.or_else(|| self.findings()?.pages);
        let media = &self.content.media;
        let fits = |count: &u32| (1..=MAX_PAGES as u32).contains(count);
        count
            .filter(fits)
            .filter(|_| (media.is_pdf() || media.is_picture()) && !self.is_a_signature())
    }
}

impl Request {
    /// The pages of its files that are in play, in order. One that came after they were arranged follows all
    /// that it would have followed before.
    pub fn pages_of(&self, document: ItemId) -> Vec<Page> {
        let files = self.files_in_order(document).into_iter();
        let natural: Vec<_> = files
            .filter(|file| file.is_in_play())
            .flat_map(|file| {
                (1..=file.page_count().unwrap_or(0)).map(|number| Page {
                    file: file.id,
                    number,
                    turns: 0,
                    is_left_out: false,
                })
            })
            .collect();
        let Some(saved) = self.arrangements.iter().find(|it| it.document == document) else {
            return natural;
        };
        let places: HashMap<_, _> = saved
            .pages
            .iter()
            .zip(1..)
            .map(|(page, at)| (page.name(), (at, *page)))
            .collect();
        let mut follows = 0;
        let mut placed: Vec<_> = natural
            .into_iter()
            .map(|page| {
                let (at, page) = places.get(&page.name()).copied().unwrap_or((follows, page));
                follows = follows.max(at);
                (at, page)
            })
            .collect();
        placed.sort_by_key(|&(at, _)| at);
        placed.into_iter().map(|(_, page)| page).collect()
    }

    pub fn is_refused(&self, page: &Page) -> bool {
        let file = self.file(page.file);
        file.is_ok_and(|file| file.terms.refused_pages.contains(&page.number))
    }

    pub fn pages_left_out(&self, file: &File) -> Vec<u32> {
        let saved = self
            .arrangements
            .iter()
            .filter(|it| Some(it.document) == file.document);
        let pages = saved
            .flat_map(|it| &it.pages)
            .filter(|it| it.file == file.id && it.is_left_out);
        let mut numbers: Vec<_> = pages.map(|it| it.number).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Those of its papers that still have a page, once some are refused or left out.
    pub fn kept_papers<'a>(&self, file: &'a File) -> impl Iterator<Item = &'a Paper> + use<'a> {
        let mut dropped = self.pages_left_out(file);
        dropped.extend(&file.terms.refused_pages);
        let whole = [1, file.page_count().unwrap_or(1)];
        let papers = file.findings().into_iter().flat_map(|it| &it.facts.papers);
        papers.filter(move |paper| {
            let [first, last] = paper.pages.unwrap_or(whole);
            (first..=last).any(|page| !dropped.contains(&page))
        })
    }

    /// From the first of those papers to the last.
    pub fn kept_period(&self, file: &File) -> Option<Period> {
        let facts = &file.findings()?.facts;
        if facts.papers.is_empty() {
            return facts.period.as_ref().map(|it| it.value);
        }
        self.kept_papers(file)
            .map(|it| it.period)
            .reduce(Period::with)
    }

    /// By period, and within one by the numbers printed on them.
    pub fn files_in_order(&self, document: ItemId) -> Vec<&File> {
        let period_of = |file: &File| Some(file.findings()?.facts.period.as_ref()?.value);
        // A file that shows no period goes on from the one before it.
        let mut period = self.files_of(document).find_map(period_of);
        let mut papers: BTreeMap<Option<Period>, Vec<&File>> = BTreeMap::new();
        for file in self.files_of(document) {
            period = period_of(file).or(period);
            papers.entry(period).or_default().push(file);
        }
        papers.into_values().flat_map(by_number).collect()
    }

    /// Pages that it does not name keep their places as far as they can.
    pub fn arrange(&mut self, document: ItemId, mut pages: Vec<Page>) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.document(document)?;
        let before = self.pages_of(document);
        let mut unnamed: BTreeSet<_> = before.iter().map(Page::name).collect();
        if pages.len() > MAX_PAGES || !pages.iter().all(|page| unnamed.remove(&page.name())) {
            return Err(Violation::NoSuchPages);
        }
        pages.iter_mut().for_each(|page| page.turns %= 4);
        let mut named = pages.into_iter();
        let after = before
            .iter()
            .filter_map(|page| match unnamed.contains(&page.name()) {
                true => Some(*page),
                false => named.next(),
            });
        let mut pages: Vec<_> = after.collect();
        if pages != before {
            pages.truncate(MAX_PAGES);
            self.arrangements.retain(|it| it.document != document);
            self.arrangements.push(Arrangement { document, pages });
            self.arrangements.sort_by_key(|it| it.document);
            self.record(Event::PagesArranged {
                document_id: document,
            });
        }
        Ok(())
    }
}

/// One whose number was not read fills the first gap. Where a number comes twice, these are several papers.
fn by_number(files: Vec<&File>) -> Vec<&File> {
    let read = |file: &File| file.findings().and_then(Findings::first_page);
    let span =
        |file: &File, first: u32| first..first.saturating_add(file.page_count().unwrap_or(1));
    let mut taken = BTreeSet::new();
    let mut numbered = files
        .iter()
        .filter(|file| file.is_in_play())
        .filter_map(|file| Some(span(file, read(file)?)));
    if !numbered.all(|mut pages| pages.all(|page| taken.insert(page))) {
        return files;
    }
    let mut gaps = (1..).filter(|page| !taken.contains(page));
    let mut placed: Vec<_> = files
        .into_iter()
        .map(|file| {
            (
                read(file).or_else(|| file.is_in_play().then(|| gaps.next())?),
                file,
            )
        })
        .collect();
    placed.sort_by_key(|&(number, _)| number);
    placed.into_iter().map(|(_, file)| file).collect()
}
