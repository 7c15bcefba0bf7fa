//! The figures that tell one paper from the next of its kind.

use std::sync::LazyLock;

use regex::Regex;
use sheaf_findings::Likeness;

use crate::details::dates::{self, Unit};
use crate::pattern::pattern;
use crate::text::PageText;

static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[0-2]?[0-9]:[0-5][0-9]\b"));
static FIGURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+(?:[.,][0-9]+)*"));
/// A misread digit would make the same paper look like another.
const SURE: f32 = 0.5;

pub fn likeness(page: &PageText) -> Likeness {
    let mut moments = Vec::new();
    let mut figures = Vec::new();
    for line in page.lines.iter().filter(|line| line.weakest > SURE) {
        let days = dates::mentions(&line.folded)
            .into_iter()
            .filter(|it| it.unit != Unit::Year);
        moments.extend(days.map(|mention| mention.readings[0].from.to_string()));
        moments.extend(
            TIME.find_iter(&line.folded)
                .map(|time| time.as_str().to_owned()),
        );
        let digits = FIGURE
            .find_iter(&line.folded)
            .map(|it| it.as_str().replace(['.', ','], ""));
        figures.extend(digits.filter(|digits| digits.trim_start_matches('0').len() >= 3));
    }
    Likeness::of(&moments, &figures)
}
