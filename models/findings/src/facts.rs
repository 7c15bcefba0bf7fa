//! What the check read in a file. All of it is personal data.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// The most papers of one file whose periods are kept: more than a year of weekly ones.
pub const MAX_PAPERS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// In words, such as "Payslip".
    pub kind: Option<Fact<String>>,
    pub holder: Option<Fact<String>>,
    /// From the start of its first paper to the end of its last.
    pub period: Option<Fact<Period>>,
    /// The last four digits.
    pub account_ending: Option<Fact<String>>,
    /// Each statement or payslip in the file, since one scan may hold several with gaps between them.
    pub papers: Vec<Paper>,
    /// A page could not be read, or was past the limit, so the file may cover more than it says.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact<T> {
    pub value: T,
    /// `None` in a file that has no pages.
    pub place: Option<Place>,
}

/// A box on the upright page, in thousandths of its width and height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// From 1.
    pub page: u32,
    pub left: u16,
    pub top: u16,
    pub right: u16,
    pub bottom: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paper {
    pub period: Period,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account_ending: Option<String>,
    /// The first and the last page that state its period.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<[u32; 2]>,
}

/// A run of days, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Period {
    pub from: Date,
    pub to: Date,
}

impl Facts {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let texts = [&mut self.kind, &mut self.holder, &mut self.account_ending];
        let of_texts = texts.into_iter().flatten().map(|fact| &mut fact.place);
        let of_period = self.period.iter_mut().map(|fact| &mut fact.place);
        of_texts.chain(of_period).flatten()
    }

    /// Where each fact stands, with the name of its field.
    pub fn places(&self) -> impl Iterator<Item = (&'static str, Place)> {
        let places = [
            ("kind", self.kind.as_ref().and_then(|fact| fact.place)),
            ("holder", self.holder.as_ref().and_then(|fact| fact.place)),
            ("period", self.period.as_ref().and_then(|fact| fact.place)),
            (
                "account_ending",
                self.account_ending.as_ref().and_then(|fact| fact.place),
            ),
        ];
        places
            .into_iter()
            .filter_map(|(name, place)| Some((name, place?)))
    }
}

impl Place {
    /// The box around both, or the first if they are on different pages.
    pub fn with(self, other: Self) -> Self {
        if self.page != other.page {
            return self;
        }
        Self {
            page: self.page,
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

impl Period {
    pub fn day(date: Date) -> Self {
        Self {
            from: date,
            to: date,
        }
    }

    pub fn month_of(date: Date) -> Self {
        Self {
            from: date.first_of_month(),
            to: date.last_of_month(),
        }
    }

    pub fn year_of(date: Date) -> Self {
        Self {
            from: date.first_of_year(),
            to: date.last_of_year(),
        }
    }

    pub fn days(self) -> i32 {
        (self.to - self.from).get_days() + 1
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.from <= other.to && other.from <= self.to
    }

    /// The days that both have.
    pub fn within(self, other: Self) -> Option<Self> {
        self.overlaps(other).then(|| Self {
            from: self.from.max(other.from),
            to: self.to.min(other.to),
        })
    }

    /// From the start of the earlier to the end of the later.
    pub fn with(self, other: Self) -> Self {
        Self {
            from: self.from.min(other.from),
            to: self.to.max(other.to),
        }
    }
}
