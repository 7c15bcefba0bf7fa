//! Decides how much of a picture to read. A good page takes one skim, and advice against a page takes a closer look.

use crate::details::{expiry, period};
use crate::facts::PageFacts;
use crate::facts::person::Whose;
use crate::kinds::{self, Asked, Kind};
use crate::networks::Vision;
use crate::text::{PageText, Skim};
use crate::vision::Survey;

// How much is read, in ems of line length. A character takes about half of one.
const FIRST_SKIM: f32 = 600.0;
const HEAD_OF_A_PAGE: f32 = 350.0;
const THE_REST: f32 = 1800.0;
const BY_THE_RECOGNISER: f32 = 45.0;
/// A line with a letter that is less likely than this is reread: for a fact, and for one that a flag rests on.
const SURE_OF_A_FACT: f32 = 0.6;
const SURE_OF_A_FLAG: f32 = 0.95;

#[derive(Clone, Copy)]
pub enum Depth {
    /// What the file is, is still open.
    Thorough,
    /// It matters only whether another paper of this kind starts here.
    NextInSeries(&'static Kind),
}

/// `number` counts from 1.
pub fn read(
    survey: &Survey,
    number: u32,
    vision: &mut Vision,
    asked: &Asked,
    depth: Depth,
) -> anyhow::Result<PageText> {
    let mut skim = Skim::new(survey, number);
    let (mut page, kind) = match depth {
        Depth::Thorough => identify(&mut skim, vision, asked)?,
        Depth::NextInSeries(kind) => {
            skim.read_starts(&mut vision.reader, HEAD_OF_A_PAGE)?;
            (skim.text(), Some(kind))
        }
    };
    if let Some((kind, recogniser)) = kind.zip(vision.recogniser.as_mut()) {
        let facts = PageFacts::of(&page, kind);
        let is_first = matches!(depth, Depth::Thorough);
        let sure = if is_first && is_amiss(&page, &facts, kind, asked) {
            SURE_OF_A_FLAG
        } else {
            SURE_OF_A_FACT
        };
        if skim.reread_at(recogniser, &facts.places(), sure)? {
            page = skim.text();
        }
    }
    Ok(page)
}

/// Reads until more could not change the advice. Gives the kind too, if it is one that was asked for.
fn identify(
    skim: &mut Skim,
    vision: &mut Vision,
    asked: &Asked,
) -> anyhow::Result<(PageText, Option<&'static Kind>)> {
    skim.read_starts(&mut vision.reader, FIRST_SKIM)?;
    let mut page = skim.text();
    if page.is_partial && !is_settled(&page, asked) {
        skim.read_rest(&mut vision.reader, THE_REST)?;
        page = skim.text();
    }
    // A heading in an unusual typeface may be all that shows what it is.
    if page.evidence.recognised().is_none()
        && asked.is_catalogued()
        && let Some(recogniser) = &mut vision.recogniser
    {
        skim.reread_doubtful(recogniser, BY_THE_RECOGNISER)?;
        page = skim.text();
    }
    let kind = kinds::leaning(asked, &page.evidence);
    Ok((page, kind))
}

fn is_settled(page: &PageText, asked: &Asked) -> bool {
    let (ours, theirs) = page.evidence.standing(asked);
    let Some(kind) = kinds::fit(asked, &page.evidence) else {
        return asked.is_open || theirs >= 2.0 * ours + 6.0;
    };
    let facts = PageFacts::of(page, kind);
    let lacks_expiry = kind.expires && expiry::stated(page.evidence.text()).is_none();
    let lacks_dates = facts.period.is_none() && period::asked(&asked.title, kind).is_some();
    facts.is_complete_for(kind)
        && !lacks_expiry
        && !lacks_dates
        && !is_amiss(page, &facts, kind, asked)
}

/// Whether a fact would lead to a flag.
fn is_amiss(page: &PageText, facts: &PageFacts, kind: &Kind, asked: &Asked) -> bool {
    let is_anothers = asked
        .person
        .as_ref()
        .is_some_and(|person| person.whose(page, &facts.holders) == Whose::Anothers);
    let wanted = period::asked(&asked.title, kind);
    let is_untimely = wanted
        .zip(facts.period.as_ref())
        .is_some_and(|(wanted, read)| !wanted.overlaps(read.value));
    let named = &asked.account_endings;
    let is_other_account = facts
        .account
        .as_ref()
        .is_some_and(|read| !named.is_empty() && !named.contains(&read.value));
    is_anothers || is_untimely || is_other_account
}
