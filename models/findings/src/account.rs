//! The accounts that a wording names.

use crate::{Detail, Facts, Flag, FlagCode, Wording};

/// What comes before the digits, in lower case.
const CUES: &[&str] = &[
    "ending",
    "ending in",
    "ending with",
    "ends",
    "ends in",
    "ends with",
    "account",
    "acct",
    "a/c",
    "no",
    "number",
    "card",
    "digits",
    "x",
    "compte",
    "terminant par",
    "finissant par",
    "konto",
    "endend auf",
    "endet auf",
    "endziffern",
    "endung",
    "cuenta",
    "terminada en",
    "acabada en",
    "rekening",
    "eindigend op",
];
const MASKS: [char; 5] = ['*', '•', '·', '…', '#'];

impl Wording {
    /// The last four digits of each, as in "ending 4821" or "****4821".
    pub fn account_endings(&self) -> Vec<String> {
        let text = format!(
            "{} {}",
            self.title,
            self.description.as_deref().unwrap_or_default()
        )
        .to_lowercase();
        let mut endings = Vec::new();
        let mut start = 0;
        for piece in text.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let digits = piece.trim_end_matches(|c: char| !c.is_ascii_digit());
            let before = &text[..start];
            start += piece.len();
            // "Savings account 2025" names a year, and "ending 2025/26" or "ending 2026-03-31" a date.
            let is_year = digits.len() == 4 && digits.starts_with("20");
            let is_named = if is_year {
                is_masked(before)
                    || before
                        .trim_end()
                        .trim_end_matches(" in")
                        .ends_with("account ending")
            } else {
                is_masked(before) || has_cue(before) || before.ends_with('(')
            };
            let is_another = !endings.is_empty() && !is_year;
            if digits.len() >= 4 && (is_named || is_another) {
                endings.push(digits[digits.len() - 4..].to_owned());
            }
        }
        endings.dedup();
        endings
    }
}

impl Facts {
    /// The advice for a statement that is for none of the accounts that were named, if any were.
    pub fn other_account(&self, named: &[String]) -> Option<Flag> {
        let read = &self.account_ending.as_ref()?.value;
        let mut all_read = self
            .papers
            .iter()
            .flat_map(|paper| &paper.account_ending)
            .chain([read]);
        if named.is_empty() || all_read.any(|ending| named.contains(ending)) {
            return None;
        }
        let named = named.join(" or ");
        Some(Flag::other_account(format!(
            "This seems to be for the account ending {read}, not the one ending {named}."
        )))
    }
}

impl Flag {
    pub fn other_account(message: String) -> Self {
        Self {
            detail: Some(Detail::OtherAccount),
            ..Self::new(FlagCode::WrongDocument, message)
        }
    }
}

fn is_masked(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '-']);
    before.ends_with(MASKS) || before.ends_with("..") || before.ends_with("xx")
}

fn has_cue(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '.', ':', '-', '(']);
    let starts_a_word = |rest: &str| !rest.ends_with(char::is_alphabetic);
    CUES.iter()
        .any(|cue| before.strip_suffix(cue).is_some_and(starts_a_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endings(title: &str) -> Vec<String> {
        Wording {
            title: title.to_owned(),
            description: None,
        }
        .account_endings()
    }

    #[test]
    fn an_account_is_named_in_many_ways() {
        for title in [
            "Statements for the account ending 4821",
            "Current account (ending in 4821), 2026",
            "Savings ****4821",
            "Savings (4821)",
            "Checking x4821",
            "Account no. 55104821",
            "Relevés du compte se terminant par 4821",
        ] {
            assert_eq!(endings(title), ["4821"], "{title}");
        }
    }

    #[test]
    fn several_may_be_named() {
        assert_eq!(
            endings("Statements (ending 4821 and 7730)"),
            ["4821", "7730"]
        );
    }

    #[test]
    fn a_year_or_a_form_names_none() {
        for title in [
            "Savings account 2025",
            "Statement for the year ending 2026",
            "Form 1099",
            "Tax 1040",
        ] {
            assert!(endings(title).is_empty(), "{title}");
        }
    }
}
