//! Finds where one paper of a scan ends and the next begins.

use std::collections::BTreeSet;

use super::Glance;
use crate::details::numbering;
use crate::facts::PageFacts;
use crate::kinds::Kind;
use crate::text::PageText;

/// A page with fewer different words is a card, a slip or a nearly empty last page.
const RUNNING_TEXT: usize = 40;
/// The share of its words that a page has in common with those before it: for running text, and for the others.
const SAME_SUBJECT: f32 = 0.2;
const SAME_LETTERHEAD: f32 = 0.6;

/// Pages that follow one another and were printed as one thing.
pub struct Paper<'a> {
    pub kind: Option<&'static Kind>,
    /// Those that could be read.
    pub pages: Vec<&'a PageText>,
    pub length: u32,
}

pub fn of(glances: &[Glance]) -> Vec<Paper<'_>> {
    let mut papers: Vec<Paper<'_>> = Vec::new();
    for glance in glances {
        let kind = glance.text().and_then(|page| page.evidence.recognised());
        match papers.last_mut() {
            Some(paper) if paper.goes_on_with(glance) => {
                paper.length += 1;
                paper.pages.extend(glance.text());
            }
            _ => papers.push(Paper {
                kind,
                pages: glance.text().into_iter().collect(),
                length: 1,
            }),
        }
    }
    papers
}

impl Paper<'_> {
    fn goes_on_with(&self, glance: &Glance) -> bool {
        let page = match glance {
            // The back of a sheet.
            Glance::Blank => return true,
            Glance::Unread => return false,
            Glance::Text(page) => page,
        };
        let evidence = &page.evidence;
        let shown = evidence.recognised();
        let own_score = self.kind.map_or(0.0, |kind| evidence.score(kind));
        let other = shown.filter(|&kind| evidence.score(kind) > 2.0 * own_score);
        // Small print reads like a contract or a letter, whatever it is part of.
        let is_plainly_other = other.is_some_and(|kind| !kind.varied && self.kind.is_some());
        match numbering::own(evidence.text()) {
            Some(1) => return false,
            Some(_) => return !is_plainly_other || self.has_a_page_before(page),
            None => {}
        }
        // The next of a series may be another person's.
        let has_a_holder = |kind| !PageFacts::of(page, kind).holders.is_empty();
        if is_plainly_other
            || shown.is_some_and(|kind| evidence.is_headed(kind) || has_a_holder(kind))
        {
            return false;
        }
        if shown.is_some() && other.is_none() {
            return true;
        }
        let own = words(page);
        let earlier: BTreeSet<_> = self.pages.iter().flat_map(|page| words(page)).collect();
        let shared = own.intersection(&earlier).count() as f32 / own.len().max(1) as f32;
        match own.len() {
            ..RUNNING_TEXT => shared >= SAME_LETTERHEAD && other.is_none(),
            _ if other.is_some() => shared >= 1.5 * SAME_SUBJECT,
            _ => shared >= SAME_SUBJECT,
        }
    }

    /// Whether its last page is numbered as the one before this.
    fn has_a_page_before(&self, page: &PageText) -> bool {
        let number = |page: &PageText| numbering::own(page.evidence.text());
        self.pages
            .last()
            .and_then(|last| number(last))
            .map(|it| it + 1)
            == number(page)
    }
}

fn words(page: &PageText) -> BTreeSet<&str> {
    let lines = page.lines.iter();
    let words = lines.flat_map(|line| line.folded.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.len() >= 4).collect()
}
