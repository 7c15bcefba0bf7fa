//! The check's advice as the API shows it.

use jiff::civil::Date;
use serde::Serialize;
use sheaf_domain::{
    coverage::{Coverage, Gap},
    findings::{Facts, Findings, FlagCode, Outcome, Period, Place},
    request::File,
};
use utoipa::ToSchema;
use uuid::Uuid;

#[derive(Serialize, ToSchema)]
#[schema(as = Check)]
pub struct CheckView {
    /// `ok`, `flagged` or `not_checked`.
    #[schema(value_type = String)]
    outcome: Outcome,
    detected_kind: Option<String>,
    flags: Vec<FlagView>,
    facts: FactsView,
    not_checked_because: Option<String>,
    /// Another document of this request that the file seems to be.
    fits_document_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Flag)]
pub struct FlagView {
    #[schema(value_type = String)]
    code: FlagCode,
    message: String,
}

/// What was read in the file. Each is null where it was not read.
#[derive(Serialize, ToSchema)]
#[schema(as = Facts)]
pub struct FactsView {
    holder: Option<String>,
    period: Option<PeriodView>,
    account_ending: Option<String>,
    places: Vec<PlaceView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Period)]
pub struct PeriodView {
    from: Date,
    to: Date,
}

/// A box on the page's preview, in thousandths of its width and height.
#[derive(Serialize, ToSchema)]
#[schema(as = Place)]
pub struct PlaceView {
    /// `kind`, `holder`, `period` or `account_ending`.
    fact: &'static str,
    page: u32,
    left: u16,
    top: u16,
    right: u16,
    bottom: u16,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Coverage)]
pub struct CoverageView {
    from: Date,
    to: Date,
    missing: Vec<GapView>,
    /// What would be missing, but that some file's period was not read.
    not_sure: Vec<GapView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Gap)]
pub struct GapView {
    from: Date,
    to: Date,
    /// Given where the files are of several accounts.
    #[serde(skip_serializing_if = "Option::is_none")]
    account_ending: Option<String>,
}

impl CheckView {
    pub fn new(file: &File, advice: Findings) -> Self {
        let flags = advice.flags.iter().map(|flag| FlagView {
            code: flag.code,
            message: flag.message.clone(),
        });
        Self {
            outcome: advice.outcome(),
            flags: flags.collect(),
            fits_document_id: advice.fits_other.and(file.fits).map(|document| document.0),
            detected_kind: advice.detected_kind,
            facts: advice.facts.into(),
            not_checked_because: advice.not_checked,
        }
    }
}

impl From<Facts> for FactsView {
    fn from(facts: Facts) -> Self {
        let place = |(
            fact,
            Place {
                page,
                left,
                top,
                right,
                bottom,
            },
        )| PlaceView {
            fact,
            page,
            left,
            top,
            right,
            bottom,
        };
        let period = |Period { from, to }| PeriodView { from, to };
        Self {
            places: facts.places().map(place).collect(),
            holder: facts.holder.map(|fact| fact.value),
            period: facts.period.map(|fact| period(fact.value)),
            account_ending: facts.account_ending.map(|fact| fact.value),
        }
    }
}

impl From<&Coverage> for CoverageView {
    fn from(coverage: &Coverage) -> Self {
        let gap = |gap: &Gap| GapView {
            from: gap.period.from,
            to: gap.period.to,
            account_ending: gap.account_ending.clone(),
        };
        Self {
            from: coverage.span.from,
            to: coverage.span.to,
            missing: coverage.missing().iter().map(gap).collect(),
            not_sure: coverage.not_sure().iter().map(gap).collect(),
        }
    }
}
