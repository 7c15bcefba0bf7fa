//! Reads whose paper it is, what period it covers and which account it is for.

pub mod account;
mod file;
mod holder;
mod likeness;
pub mod names;
mod period;
pub mod person;
mod year;

use sheaf_findings::{Fact, Period, Place};

pub use file::FileFacts;
pub use holder::Holder;
pub use likeness::likeness;

use crate::kinds::Kind;
use crate::text::{Line, PageText};

/// A value, and the lines that it was read from.
#[derive(Clone, Debug)]
pub struct Found<T> {
    pub value: T,
    pub places: Vec<Place>,
    /// The probability of the least likely letter in those lines.
    pub weakest: f32,
}

impl<T> Found<T> {
    fn new<'a>(value: T, lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let mut found = Self {
            value,
            places: Vec::new(),
            weakest: 1.0,
        };
        for line in lines {
            found.places.extend(line.place);
            found.weakest = found.weakest.min(line.weakest);
        }
        found
    }

    pub fn fact(&self) -> Fact<T>
    where
        T: Clone,
    {
        Fact {
            value: self.value.clone(),
            place: self.places.iter().copied().reduce(Place::with),
        }
    }
}

/// What one page says, as a paper of some kind.
#[derive(Default)]
pub struct PageFacts {
    /// Everyone who may be its holder, from the likeliest.
    pub holders: Vec<Holder>,
    pub period: Option<Found<Period>>,
    pub account: Option<Found<String>>,
}

impl PageFacts {
    pub fn of(page: &PageText, kind: &Kind) -> Self {
        let mut facts = Self::default();
        if kind.personal {
            facts.holders = holder::candidates(page, kind);
        }
        if kind.yearly {
            facts.period = year::stated(page, kind);
        } else if kind.dated {
            facts.period = period::stated(page, kind);
        }
        if kind.has_account {
            facts.account = account::stated(page);
        }
        facts
    }

    /// Whether it has all that such a paper usually says.
    pub fn is_complete_for(&self, kind: &Kind) -> bool {
        let has_period = self.period.is_some() || !(kind.personal && (kind.dated || kind.yearly));
        let has_holder = !self.holders.is_empty() || !kind.personal;
        has_period && has_holder && (self.account.is_some() || !kind.has_account)
    }

    /// Where the facts that will be reported stand.
    pub fn places(&self) -> Vec<Place> {
        let holder = self.holders.first().map(|holder| &holder.name.places);
        let period = self.period.as_ref().map(|period| &period.places);
        let account = self.account.as_ref().map(|account| &account.places);
        [holder, period, account]
            .into_iter()
            .flatten()
            .flatten()
            .copied()
            .collect()
    }
}
