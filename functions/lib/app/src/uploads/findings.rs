//! The check reads untrusted bytes, so what it writes is not trusted either.

use sheaf_domain::{
    findings::{Facts, Findings, Likeness, MAX_ENTRIES, MAX_PAPERS, MAX_PREVIEWS, Period},
    media, text,
};

use crate::files::Inspection;

pub(super) fn validated(bytes: &[u8]) -> Inspection {
    let Ok(mut inspection) = serde_json::from_slice::<Inspection>(bytes) else {
        return Inspection::failed("The check gave no usable answer.");
    };
    inspection.previews = inspection.previews.min(MAX_PREVIEWS);
    inspection.framing.turns.truncate(MAX_PREVIEWS);
    if let Some(sorted) = &mut inspection.sorted {
        sorted.runs.truncate(MAX_PREVIEWS + 1);
        sorted.entries.truncate(MAX_ENTRIES);
        for entry in &mut sorted.entries {
            entry.name = media::file_name(&entry.name);
        }
    }
    let Findings {
        flags,
        detected_kind,
        not_checked,
        facts,
        likeness,
        ..
    } = &mut inspection.findings;
    let messages = flags.iter_mut().map(|flag| &mut flag.message);
    for words in messages.chain(detected_kind).chain(not_checked) {
        shorten(words, text::MAX_REASON);
    }
    bound(facts);
    if !likeness.is_within_bounds() {
        *likeness = Likeness::default();
    }
    inspection
}

fn bound(facts: &mut Facts) {
    for fact in facts.kind.iter_mut().chain(&mut facts.holder) {
        shorten(&mut fact.value, text::MAX_NAME);
    }
    let is_period = |period: Period| {
        period.from <= period.to && period.from.year() >= 1970 && period.to.year() < 2100
    };
    let is_ending =
        |ending: &str| ending.len() == 4 && ending.bytes().all(|byte| byte.is_ascii_digit());
    facts.period.take_if(|period| !is_period(period.value));
    facts
        .account_ending
        .take_if(|ending| !is_ending(&ending.value));
    facts.papers.retain(|paper| {
        is_period(paper.period) && paper.account_ending.as_deref().is_none_or(is_ending)
    });
    facts.papers.truncate(MAX_PAPERS);
}

fn shorten(words: &mut String, length: usize) {
    *words = text::single_spaced(words).chars().take(length).collect();
}
