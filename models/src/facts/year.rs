//! The year that a tax form is for.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use sheaf_findings::Period;

use super::Found;
use crate::details::dates::{self, Unit};
use crate::kinds::Kind;
use crate::pattern::pattern;
use crate::text::{Line, PageText};

static NAMES_THE_YEAR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(tax year|calendar year|year to|year end(ed|ing)|for the year|year|annee|revenus( de)?|fur|ejercicio|jaar)\b[^0-9]{0,12}(5(th)? april )?$",
    )
});
/// A form that leaves the last two digits to be filled in has a gap there.
static PARTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^20[ _]+([0-9]{2})$"));
static FIFTH_OF_APRIL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:to|ended|ending) *5(?:th)? ?april *(20[0-9]{2})\b"));

pub fn stated(page: &PageText, kind: &Kind) -> Option<Found<Period>> {
    for row in &page.rows {
        if let Some(found) = FIFTH_OF_APRIL.captures(&row.text) {
            let lines = page.lines_under(row, found.get_match().range());
            return Some(Found::new(
                dates::british_year(found[1].parse().ok()?)?,
                lines,
            ));
        }
    }
    let body = page.body_em();
    let mut votes: BTreeMap<Period, (f32, f32, &Line)> = BTreeMap::new();
    for line in &page.lines {
        for (period, weight) in years_in(page, line, kind) {
            let weight = weight * (line.em / body).clamp(1.0, 3.0);
            let (total, best, at) = votes.entry(period).or_insert((0.0, 0.0, line));
            *total += weight;
            if weight > *best {
                (*best, *at) = (weight, line);
            }
        }
    }
    let mut ranked: Vec<_> = votes.into_iter().collect();
    ranked.sort_by(|(_, a), (_, b)| b.0.total_cmp(&a.0));
    let &(period, (total, _, line)) = ranked.first()?;
    let runner_up = ranked.get(1).map_or(0.0, |(_, (total, ..))| *total);
    (total >= 1.0 && total > 1.5 * runner_up).then(|| Found::new(period, [line]))
}

/// Each with how much it counts: more by itself or after a label than in a sentence.
fn years_in(page: &PageText, line: &Line, kind: &Kind) -> Vec<(Period, f32)> {
    let text = PARTED.replace(&line.folded, "20$1");
    // The large figures of a form's year are easily taken for letters.
    let text = if text.len() == 4 && text.starts_with('2') {
        text.replace('o', "0").replace(['l', 'i'], "1").into()
    } else {
        text
    };
    let is_under_label = || {
        page.above(line, 3.0)
            .take(1)
            .any(|label| label.folded.len() < 22 && NAMES_THE_YEAR.is_match(&label.folded))
    };
    let mut years = Vec::new();
    for mention in dates::mentions(&text) {
        let before = &text[..mention.at.start];
        let period = mention.readings[0];
        let is_year =
            mention.unit == Unit::SplitYear || mention.unit == Unit::Year && !kind.british_year;
        if !is_year || dates::is_edition(before) || period.days() > 366 || period.from.year() < 2000
        {
            continue;
        }
        // Amounts and addresses have four digits too.
        let is_figure = text[mention.at.end..].starts_with(['.', ','])
            && text.len() > mention.at.end + 1
            || before.ends_with(['$', '-', '#']);
        let is_alone = text.len() <= mention.at.len() + 2;
        let weight = match text.len() {
            _ if is_figure => continue,
            _ if NAMES_THE_YEAR.is_match(before) || is_alone && is_under_label() => 3.0,
            _ if is_alone => 1.5,
            ..45 => 1.0,
            _ => 0.4,
        };
        years.push((period, weight));
    }
    years
}
