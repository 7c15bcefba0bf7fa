//! How many a list holds. Counting takes time, so a page counts only so far unless it is asked to go on.

use serde::Deserialize;
use sheaf_app::Count;

/// More than one import or bulk send adds.
pub const COUNTED: usize = 2_500;

#[derive(Deserialize)]
pub struct Counting {
    #[serde(default)]
    count_all: bool,
}

impl Counting {
    pub fn limit(&self) -> usize {
        if self.count_all { usize::MAX } else { COUNTED }
    }
}

/// "1,200", or "2,500+".
pub fn figure(count: &Count) -> String {
    match *count {
        Count::Exactly(number) => grouped(number),
        Count::MoreThan(number) => format!("{}+", grouped(number)),
    }
}

fn grouped(number: usize) -> String {
    if number < 1_000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1_000), number % 1_000)
    }
}
