//! Tells the same paper photographed twice from the next month's, which differs only in a few figures.

use serde::{Deserialize, Serialize};

use crate::Findings;

/// Short hashes of what a file says, in order. Of many, the lowest are kept, so two readings keep the same ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Likeness {
    /// Dates and times of day.
    moments: Vec<u16>,
    /// Amounts and reference numbers.
    figures: Vec<u16>,
}

const MOST_KEPT: usize = 40;
/// With fewer in common, two papers could agree by chance.
const LEAST_SHARED: usize = 4;

impl Likeness {
    pub fn of(moments: &[String], figures: &[String]) -> Self {
        Self {
            moments: hashed(moments),
            figures: hashed(figures),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.moments.is_empty() && self.figures.is_empty()
    }

    pub fn is_within_bounds(&self) -> bool {
        self.moments.len().max(self.figures.len()) <= MOST_KEPT
    }
}

impl Findings {
    /// Whether both are readings of one paper. In doubt they are not.
    pub fn is_same_paper_as(&self, other: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<crate::Fact<T>>, b: &Option<crate::Fact<T>>) -> bool {
            matches!((a, b), (Some(a), Some(b)) if a.value != b.value)
        }
        let holder_of = |findings: &Self| {
            let holder = findings.facts.holder.as_ref()?;
            Some(holder.value.to_lowercase())
        };
        // Two colleagues may be paid the same, and then only the name differs.
        let is_other_holder = holder_of(self) != holder_of(other);
        if self.pages != other.pages
            || self.page_numbers != other.page_numbers
                && !self.page_numbers.is_empty()
                && !other.page_numbers.is_empty()
            || differ(&self.facts.period, &other.facts.period)
            || differ(&self.facts.account_ending, &other.facts.account_ending)
            || is_other_holder
        {
            return false;
        }
        let moments = Agreement::of(&self.likeness.moments, &other.likeness.moments);
        if !moments.is_at_least(0.7) {
            return false;
        }
        let figures = Agreement::of(&self.likeness.figures, &other.likeness.figures);
        figures.is_at_least(0.7) && moments.shared + figures.shared >= LEAST_SHARED
    }
}

struct Agreement {
    shared: usize,
    either: usize,
}

impl Agreement {
    fn of(a: &[u16], b: &[u16]) -> Self {
        // Past the end of a list that was cut short, it says nothing.
        let end = |list: &[u16]| list.get(MOST_KEPT - 1).copied().unwrap_or(u16::MAX);
        let last = end(a).min(end(b));
        let [a, b] = [a, b].map(|list| &list[..list.partition_point(|&hash| hash <= last)]);
        let shared = a
            .iter()
            .filter(|hash| b.binary_search(hash).is_ok())
            .count();
        Self {
            shared,
            either: (a.len() + b.len()).saturating_sub(shared),
        }
    }

    fn is_at_least(&self, share: f32) -> bool {
        self.shared as f32 >= share * self.either as f32
    }
}

/// FNV-1a, which is spelt out because the hashes are stored.
fn hashed(texts: &[String]) -> Vec<u16> {
    let hash = |text: &String| {
        let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let wide = text.bytes().fold(0x811C_9DC5, step);
        (wide ^ (wide >> 16)) as u16
    };
    let mut hashes: Vec<_> = texts.iter().map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(MOST_KEPT);
    hashes
}
