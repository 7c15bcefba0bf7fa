//! Whether an identity document has expired.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use sheaf_findings::{Flag, FlagCode};

use super::dates::{self, Unit};
use super::zone;
use crate::kinds::fold;

/// A label for the date that directly follows it. 4b is its number on driving licences.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let labels = "4b|exp|expires(?: on)?|expiry|expiration|valid (?:until|thru|to)|expire le|valable jusqu.au|\
                  gultig bis|valido hasta|validez|caducidad|geldig tot";
    Regex::new(&format!(
        r"(?:^|[^a-z])(?:4b ?)?(?:{labels})(?: date)?[.: ]*"
    ))
    .expect("a valid pattern")
});
static OLD_ONE_WANTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(old|previous|former|expired|cancell?ed)\b").expect("a valid pattern")
});

/// The expiry date: from the machine-readable zone, or else the latest that the print could mean.
pub fn stated(text: &str) -> Option<Date> {
    let printed = |line: &str| {
        let line = fold(line);
        let dates = LABEL.find_iter(&line).filter_map(|label| {
            let mention = dates::mentions(&line[label.end()..]).into_iter().next()?;
            (mention.at.start == 0 && mention.unit == Unit::Day).then_some(mention.readings)
        });
        dates.flatten().map(|days| days.to).max()
    };
    text.lines()
        .filter_map(zone::expiry)
        .max()
        .or_else(|| text.lines().filter_map(printed).max())
}

pub fn flag(title: &str, text: &str, today: Date) -> Option<Flag> {
    let expiry =
        stated(text).filter(|&expiry| expiry < today && !OLD_ONE_WANTED.is_match(&fold(title)))?;
    let message = format!(
        "This seems to have expired on {}.",
        expiry.strftime("%-d %B %Y")
    );
    Some(Flag::new(FlagCode::Expired, message))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn is_flagged(title: &str, text: &str) -> bool {
        flag(title, text, date(2026, 6, 1)).is_some()
    }

    #[test]
    fn only_a_labelled_date_counts() {
        assert!(is_flagged("Licence", "4a. 19.01.2013 4b. 18.01.2023"));
        assert!(is_flagged("Licence", "EXP08/31/2024"));
        assert!(!is_flagged(
            "Licence",
            "Expiry\nDOB 08/31/1977\nISS 08/31/2020"
        ));
    }

    #[test]
    fn a_date_that_could_still_be_ahead_is_left_alone() {
        assert!(!is_flagged("Licence", "Expires 03/09/2026"));
        assert!(!is_flagged("Licence", "Expires 1 June 2026"));
    }

    #[test]
    fn an_old_document_may_be_what_was_asked_for() {
        assert!(!is_flagged("Your previous passport", "Expires 1 June 2019"));
    }
}
