//! Weighs the evidence of a page against what was asked for. When unsure, it says so.

use whatlang::Lang;

use super::{Asked, Embedder, Evidence, Kind, fold};
use crate::details::dates::{self, Unit};
use crate::details::zone;

/// The score at which a page is taken to be of a kind: a heading, or a few of its own terms.
const RECOGNISED: f32 = 4.0;
/// The score below which a page shows no real sign of a kind.
const TRACE: f32 = 1.75;
/// With fewer words than this, their absence proves nothing.
const ENOUGH_WORDS: usize = 12;
/// Similarities of embeddings: to the text of the page, and to the names of its kind.
const ABOUT_THE_SAME: f32 = 0.4;
const NAMES_THE_SAME: f32 = 0.33;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Fits(&'static Kind),
    Unsure,
    /// It is another kind of document.
    Other(&'static Kind),
    /// It is of no known kind, and shows no sign of what was asked for.
    Unlike,
}

impl Evidence {
    /// What the page appears to be, whatever was asked for.
    pub fn recognised(&self) -> Option<&'static Kind> {
        self.best(|_| true)
            .filter(|&(_, score)| score >= RECOGNISED)
            .map(|(kind, _)| kind)
    }

    /// Whether reading on is unlikely to change what the page appears to be.
    pub fn is_beyond_doubt(&self) -> bool {
        self.recognised()
            .is_some_and(|kind| self.is_headed(kind) && self.score(kind) >= 2.0 * RECOGNISED)
    }

    pub fn shows(&self, kind: &Kind) -> bool {
        self.score(kind) >= RECOGNISED
    }

    /// The best score among the kinds that were allowed, and among the rest.
    pub fn standing(&self, asked: &Asked) -> (f32, f32) {
        let score = |best: Option<(_, f32)>| best.map_or(0.0, |(_, score)| score);
        (
            score(self.best(|kind| asked.allows(kind))),
            score(self.best(|kind| !asked.allows(kind))),
        )
    }

    /// A shop's receipt or a small country's card may have none of the catalogue's words, but it has their figures.
    fn has_the_shape_of(&self, asked: &Asked) -> bool {
        let lines = || self.text().lines();
        let prices = lines().filter(|line| dates::has_amount(line)).count();
        let is_like_a_bill = || {
            prices >= 2 && self.text().len() < 250 * prices
                || prices == 1 && self.text().len() < 600 && self.has_a_day()
        };
        let is_like_a_card = || {
            lines().any(zone::is_line)
                || prices == 0
                    && self.text().len() < 600.min(26 * lines().count())
                    && self.has_a_day()
        };
        asked
            .accepted
            .iter()
            .any(|kind| kind.has_prices && is_like_a_bill() || kind.expires && is_like_a_card())
    }

    /// A few words and no figures to speak of, as on a sign, a logo or a screenshot. Every paper has figures.
    fn is_a_caption(&self) -> bool {
        let has_figures = self.text().lines().any(|line| {
            line.chars().filter(char::is_ascii_digit).count() >= 4 && !line.contains(' ')
                || dates::has_amount(line)
        });
        let digits = self.text().chars().filter(char::is_ascii_digit).count();
        !self.text().is_empty()
            && self.words() < ENOUGH_WORDS
            && !has_figures
            && digits < 16
            && !self.has_a_day()
    }

    fn words(&self) -> usize {
        self.text()
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| word.len() >= 3)
            .count()
    }

    fn has_a_day(&self) -> bool {
        self.text().lines().any(|line| {
            dates::mentions(&fold(line))
                .iter()
                .any(|it| it.unit == Unit::Day)
        })
    }

    /// Whether there is enough text, in a language of the catalogue, for silence to mean something.
    fn is_understood(&self) -> bool {
        let covered = [Lang::Eng, Lang::Fra, Lang::Deu, Lang::Spa, Lang::Nld];
        let is_foreign = |guess: whatlang::Info| {
            guess.script() != whatlang::Script::Latin
                || guess.is_reliable() && !covered.contains(&guess.lang())
        };
        self.words() >= ENOUGH_WORDS && !whatlang::detect(self.text()).is_some_and(is_foreign)
    }
}

/// The kind that was asked for, if the page is recognisably of it.
pub fn fit(asked: &Asked, page: &Evidence) -> Option<&'static Kind> {
    let (kind, score) = page.best(|kind| asked.accepted.contains(&kind))?;
    let (_, theirs) = page.standing(asked);
    (score >= RECOGNISED && score >= 0.75 * theirs).then_some(kind)
}

/// The kind that was asked for, if the page shows some sign of it, and of no other much more.
pub fn leaning(asked: &Asked, page: &Evidence) -> Option<&'static Kind> {
    let (kind, score) = page.best(|kind| asked.accepted.contains(&kind))?;
    let (_, theirs) = page.standing(asked);
    (score >= TRACE && score > 0.6 * theirs).then_some(kind)
}

pub fn by_catalogue(asked: &Asked, page: &Evidence) -> Verdict {
    if let Some(kind) = fit(asked, page) {
        return Verdict::Fits(kind);
    }
    let (ours, theirs) = page.standing(asked);
    if !asked.is_catalogued() {
        return Verdict::Unsure;
    }
    let is_varied = asked.accepted.iter().all(|kind| kind.varied);
    match page.recognised() {
        Some(kind) if !asked.allows(kind) && theirs >= 1.5 * ours + 1.0 => Verdict::Other(kind),
        _ if is_varied || page.is_patchy || page.has_the_shape_of(asked) => Verdict::Unsure,
        _ if ours < TRACE && page.is_understood() || ours < 1.0 && page.is_a_caption() => {
            Verdict::Unlike
        }
        _ => Verdict::Unsure,
    }
}

/// One page that fits is enough, so a cover letter or an enclosure does no harm.
pub fn by_catalogue_of_file(asked: &Asked, pages: &[&Evidence]) -> Verdict {
    let verdicts = pages.iter().map(|page| by_catalogue(asked, page));
    let opening = pages
        .iter()
        .position(|page| page.recognised().is_some_and(|kind| !kind.varied));
    let ranked = verdicts.enumerate().map(|(index, verdict)| {
        // Once a document has begun, only a heading starts another: its small print mentions many.
        let is_continuation = opening.is_some_and(|opening| index > opening);
        let rank = match verdict {
            Verdict::Fits(kind) if !is_continuation || pages[index].is_headed(kind) => 0,
            Verdict::Unsure if !is_continuation && pages[index].standing(asked).0 >= TRACE => 1,
            Verdict::Other(kind) if !is_continuation => 2 + u8::from(kind.varied),
            Verdict::Unlike => 4,
            _ => return (5, Verdict::Unsure),
        };
        (rank, verdict)
    });
    ranked
        .min_by_key(|&(rank, _)| rank)
        .map_or(Verdict::Unsure, |(_, verdict)| verdict)
}

/// For a wording outside the catalogue: only a file that is clearly something else is wrong.
pub fn by_meaning(
    asked: &Asked,
    pages: &[&Evidence],
    embedder: &mut Embedder,
) -> anyhow::Result<Verdict> {
    let Some((page, kind)) = pages
        .first()
        .and_then(|page| Some((page, page.recognised()?)))
    else {
        return Ok(Verdict::Unsure);
    };
    let (ours, theirs) = page.standing(asked);
    if kind.varied || theirs < 2.0 * ours {
        return Ok(Verdict::Unsure);
    }
    let wording = embedder.embed(&asked.title)?;
    let mut to_name = 0.0_f32;
    // The catalogue lists the commonest English names first.
    for name in kind.asked_as.iter().take(4) {
        to_name = to_name.max(wording.similarity(&embedder.embed(name)?));
    }
    let mut to_pages = 0.0_f32;
    for page in pages.iter().take(3) {
        to_pages = to_pages.max(wording.similarity(&embedder.embed(page.text())?));
    }
    tracing::debug!(to_name, to_pages, "compared by meaning");
    Ok(if to_name < NAMES_THE_SAME && to_pages < ABOUT_THE_SAME {
        Verdict::Other(kind)
    } else {
        Verdict::Unsure
    })
}
