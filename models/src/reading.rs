//! Reads as little of a page as will do. Each character costs about a millisecond, so the
//! likeliest lines go first, and reading stops once more could not change the advice.

use crate::details::{expiry, period};
use crate::kinds::{self, Asked, Evidence};
use crate::vision::{Reading, Recogniser, Survey, TextLine};

// How much of a page is read, in ems of line length.
/// When it leans clearly one way, for or against.
const WHEN_CLEAR: f32 = 100.0;
const FOR_EXPIRY: f32 = 120.0;
/// While it shows no sign of what was asked for, and while it shows some.
const WITHOUT_SIGN: f32 = 280.0;
const IN_DOUBT: f32 = 420.0;
/// When every date matters.
const FOR_DATES: f32 = 700.0;
/// The start of a long line says as much as the rest.
const LONGEST: f32 = 20.0;
/// The shortest line of a machine-readable zone.
const ZONE_LENGTH: f32 = 17.0;
/// Below this, a reading is more likely to be noise or another script.
const BELIEVABLE: f32 = 0.7;

#[derive(Default)]
pub struct PageText {
    pub evidence: Evidence,
    /// Whether lines were left unread.
    pub is_partial: bool,
}

impl PageText {
    pub fn whole(text: &str) -> Self {
        Self {
            evidence: Evidence::of(text),
            is_partial: false,
        }
    }

    fn keep(&mut self, reading: &Reading) {
        if reading.confidence >= BELIEVABLE {
            self.evidence.add(&reading.text);
        }
    }
}

pub fn read(
    survey: &Survey,
    recogniser: &mut Recogniser,
    asked: &Asked,
    is_first: bool,
) -> anyhow::Result<PageText> {
    let mut page = PageText::default();
    let mut spent = 0.0;
    let mut queue = by_promise(survey, asked).into_iter();
    let mut goal = Goal::Kind(WITHOUT_SIGN);
    for line in queue.by_ref() {
        // An expiry date is in the machine-readable zone, or on a line of about its own length.
        if goal == Goal::Expiry && !(5.0..14.0).contains(&line.ems()) && line.ems() < ZONE_LENGTH {
            continue;
        }
        page.keep(&recogniser.read(&survey.page, &line)?);
        spent += line.ems();
        goal = Goal::after(asked, &page.evidence, is_first);
        if spent >= goal.budget() {
            break;
        }
    }
    page.is_partial = queue.len() > 0;
    // Cards and passports have no numbered pages to miss.
    if kinds::fit(asked, &page.evidence).is_some_and(|kind| !kind.expires) {
        for line in page_number_places(survey, queue) {
            page.keep(&recogniser.read(&survey.page, &line)?);
        }
    }
    Ok(page)
}

/// What more reading could still find out, with how much is worth reading in all.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Kind(f32),
    Period(f32),
    Expiry,
    Reached,
}

impl Goal {
    fn after(asked: &Asked, page: &Evidence, is_first: bool) -> Self {
        let (ours, theirs) = page.standing(asked);
        match kinds::fit(asked, page) {
            Some(kind) if period::asked(&asked.title, kind).is_some() => {
                Self::Period(if period::is_stated(page.text()) {
                    WHEN_CLEAR
                } else {
                    FOR_DATES
                })
            }
            Some(kind)
                if ours >= theirs + 2.5
                    && kind.expires
                    && expiry::stated(page.text()).is_none() =>
            {
                Self::Expiry
            }
            Some(_) if ours >= theirs + 2.5 => Self::Reached,
            _ if asked.is_open => Self::Reached,
            _ if theirs >= 2.0 * ours + 6.0 || ours >= 2.0 * theirs + 2.5 => Self::Kind(WHEN_CLEAR),
            _ if ours >= 1.0 => Self::Kind(IN_DOUBT),
            // A later page matters only if a new document starts on it, and that shows at once.
            _ => Self::Kind(if is_first { WITHOUT_SIGN } else { WHEN_CLEAR }),
        }
    }

    fn budget(self) -> f32 {
        match self {
            Self::Kind(ems) | Self::Period(ems) => ems,
            Self::Expiry => FOR_EXPIRY,
            Self::Reached => 0.0,
        }
    }
}

/// Large type and the top of the page come first; on identity documents, the machine-readable zone.
fn by_promise(survey: &Survey, asked: &Asked) -> Vec<TextLine> {
    let mut lines: Vec<_> = survey
        .lines
        .iter()
        .filter(|line| line.ems() > 1.4)
        .copied()
        .collect();
    lines.sort_by(|a, b| a.em.total_cmp(&b.em));
    let body = lines.get(lines.len() / 2).map_or(1.0, |line| line.em);
    let depth = |line: &TextLine| survey.place(line)[1];
    let (top, bottom) = lines
        .iter()
        .map(depth)
        .fold((1.0_f32, 0.0_f32), |(t, b), y| (t.min(y), b.max(y)));
    let depth = |line: &TextLine| (depth(line) - top) / (bottom - top).max(0.01);
    let has_zone = asked.accepted.iter().any(|kind| !kind.zone.is_empty());
    let is_zone = |line: &TextLine| {
        has_zone && line.ems() > ZONE_LENGTH && depth(line) > 0.8 && line.em > 0.9 * body
    };
    let promise = |line: &TextLine| {
        let size = (line.em / body).clamp(0.7, 2.5).ln();
        // Prose costs most and says least, and the shortest lines are mostly figures.
        let length = if line.ems() < 3.0 {
            -0.25
        } else {
            -0.025 * (line.ems().min(30.0) - 10.0).max(0.0)
        };
        if is_zone(line) {
            2.0 + depth(line)
        } else {
            1.5 * size - 0.9 * depth(line) + length
        }
    };
    lines.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    let wants_dates = asked
        .accepted
        .iter()
        .any(|kind| period::asked(&asked.title, kind).is_some());
    let shortened = |line: TextLine| {
        line.start(if wants_dates || is_zone(&line) {
            4.0 * LONGEST
        } else {
            LONGEST
        })
    };
    lines.into_iter().map(shortened).collect()
}

/// Lines of the length of "Page 2 of 5" that are the first or the last on the page.
fn page_number_places(survey: &Survey, unread: impl Iterator<Item = TextLine>) -> Vec<TextLine> {
    let depths = survey.lines.iter().map(|line| survey.place(line)[1]);
    let (top, bottom) = depths.fold((1.0_f32, 0.0_f32), |(t, b), y| (t.min(y), b.max(y)));
    let inset = |line: &TextLine| (survey.place(line)[1] - top).min(bottom - survey.place(line)[1]);
    let mut lines: Vec<_> = unread
        .filter(|line| (3.5..8.0).contains(&line.ems()) && inset(line) < 0.03)
        .collect();
    lines.sort_by(|a, b| inset(a).total_cmp(&inset(b)));
    lines.truncate(2);
    lines
}
