//! Weighs the evidence of a page against what was asked for. When unsure, it says so.

use whatlang::Lang;

use super::{Asked, Embedder, Evidence, Kind};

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

    /// The best score among the kinds that were allowed, and among the rest.
    pub fn standing(&self, asked: &Asked) -> (f32, f32) {
        let score = |best: Option<(_, f32)>| best.map_or(0.0, |(_, score)| score);
        (
            score(self.best(|kind| asked.allows(kind))),
            score(self.best(|kind| !asked.allows(kind))),
        )
    }

    /// Whether there is enough text, in a language of the catalogue, for silence to mean something.
    fn is_understood(&self) -> bool {
        let words = self
            .text()
            .split(|c: char| !c.is_alphabetic())
            .filter(|word| word.len() >= 3);
        let covered = [Lang::Eng, Lang::Fra, Lang::Deu, Lang::Spa, Lang::Nld];
        let is_foreign = |guess: whatlang::Info| {
            guess.script() != whatlang::Script::Latin
                || guess.is_reliable() && !covered.contains(&guess.lang())
        };
        words.count() >= ENOUGH_WORDS && !whatlang::detect(self.text()).is_some_and(is_foreign)
    }
}

/// The kind that was asked for, if the page is recognisably of it.
pub fn fit(asked: &Asked, page: &Evidence) -> Option<&'static Kind> {
    let (kind, score) = page.best(|kind| asked.accepted.contains(&kind))?;
    let (_, theirs) = page.standing(asked);
    (score >= RECOGNISED && score >= 0.75 * theirs).then_some(kind)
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
        _ if ours < TRACE && !is_varied && page.is_understood() => Verdict::Unlike,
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
