//! The months that a document is to cover, as a row of tags.

use sheaf_domain::{
    coverage::Filled,
    language::Language,
    request::{File, Item, Request},
};

pub struct Months {
    pub label: &'static str,
    pub months: Vec<Month>,
    /// "October 2026 is missing."
    pub shortfall: Option<String>,
    pub is_unsure: bool,
}

pub struct Month {
    pub name: String,
    /// Empty until there is a file.
    pub state: &'static str,
    pub tone: &'static str,
    pub is_whole: bool,
}

impl Months {
    pub fn of(request: &Request, document: &Item, language: Language) -> Option<Self> {
        let coverage = request
            .coverage_of(document)
            .filter(|_| request.closure_of(document).is_none())?;
        let has_files = request.files_of(document.id).any(File::is_in_play);
        let month = |&(first, filled): &(_, Filled)| {
            let (key, tone) = match filled {
                Filled::Whole => ("coverage.whole", "good"),
                Filled::Partly => ("coverage.partly", "warn"),
                Filled::Missing => ("coverage.missing", "warn"),
                Filled::NotSure => ("coverage.not_sure", "plain"),
                Filled::NotYet => ("coverage.not_yet", "plain"),
            };
            let (state, tone) = if has_files {
                (language.say(key), tone)
            } else {
                ("", "plain")
            };
            Month {
                is_whole: filled == Filled::Whole,
                name: language.month_and_year(first),
                state,
                tone,
            }
        };
        Some(Self {
            label: language.say("coverage.months"),
            months: coverage.months.iter().map(month).collect(),
            shortfall: request.shortfall_of(document, language),
            is_unsure: !coverage.not_sure().is_empty(),
        })
    }
}
