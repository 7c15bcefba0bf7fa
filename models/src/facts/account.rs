//! Which account a statement is for.

use std::sync::LazyLock;

use regex::Regex;
use sheaf_findings::{Flag, Wording};

use super::Found;
use crate::details::dates::{self, Unit};
use crate::kinds::{Asked, fold};
use crate::pattern::pattern;
use crate::text::PageText;

/// From the most exact. A French IBAN does not end as its account number does.
static LABELS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let number = r"\b(?:account|acct|a/c|card|loan|member) ?(?:number|num|no\b|nr\b|#|ending(?: in| with)?)|\bkonto ?-?(?:nummer|nr)|\brekening ?(?:nummer|nr)|\b(?:numero|no|n°|num) (?:de |du )?(?:compte|cuenta)|\bcompte (?:courant |cheques? )?(?:no|n°|numero)";
    [
        pattern(number),
        pattern(r"\b(?:iban|account|acct|a/c|checking|savings|konto|compte|cuenta|rekening)\b"),
    ]
});
/// A number at the start of a text, perhaps masked or in groups.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[ .:#(-]*((?:[a-z]{2}[0-9]{2} ?(?:[a-z]{4} ?)?)?[0-9x*•.]+(?:[ -][0-9x*•]+)*)(?:$|[ ,;)])",
    )
});
static CURRENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(current account|checking|chequing|compte courant|girokonto|cuenta corriente|betaalrekening)\b",
    )
});
static SAVINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(savings|saver|livret|epargne|sparkonto|ahorros?|spaarrekening)\b")
});
/// On a statement, since a bank may have "Savings" in its name.
static SAVINGS_ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(savings account|savings statement|saver|livret|sparkonto|cuenta de ahorros?|spaarrekening)\b",
    )
});

/// The last four digits of its account number.
pub fn stated(page: &PageText) -> Option<Found<String>> {
    LABELS.iter().enumerate().find_map(|(rank, label)| {
        // A transfer names the other account.
        let rows = page.rows.iter().filter(|row| !dates::is_entry(&row.text));
        rows.flat_map(|row| &page.lines[row.lines.clone()])
            .find_map(|line| {
                label.find_iter(&line.folded).find_map(|label| {
                    let rest = &line.folded[label.end()..];
                    let own = ending(rest).map(|ending| Found::new(ending, [line]));
                    let stands_alone =
                        !rest.contains(char::is_alphanumeric) && (rank == 0 || label.start() == 0);
                    let mut others = page.around(line).filter(|_| stands_alone);
                    own.or_else(|| {
                        others.find_map(|other| Some(Found::new(ending(&other.folded)?, [other])))
                    })
                })
            })
    })
}

fn ending(text: &str) -> Option<String> {
    let number = NUMBER.captures(text)?.get(1)?.as_str();
    let is_date = dates::mentions(number).iter().any(|it| {
        it.at.len() == number.len() && (it.unit != Unit::Year || number.starts_with("20"))
    });
    let is_amount = number
        .rsplit_once('.')
        .is_some_and(|(_, cents)| cents.len() == 2);
    let last: String = number
        .chars()
        .rev()
        .filter(|c| !matches!(c, ' ' | '-'))
        .take(4)
        .collect();
    let is_ending = last.len() == 4 && last.bytes().all(|byte| byte.is_ascii_digit());
    (is_ending && !is_date && !is_amount).then(|| last.chars().rev().collect())
}

/// Whether a number that ends so stands anywhere but among the transactions.
pub fn is_mentioned(page: &PageText, ending: &str) -> bool {
    let mut rows = page.rows.iter().filter(|row| !dates::is_entry(&row.text));
    rows.any(|row| row.text.replace([' ', '-'], "").contains(ending))
}

/// The advice for a savings statement under a current account, or the reverse. People use those words loosely,
/// so it is given only where the request asks for each.
pub fn other_type(asked: &Asked, others: &[Wording], pages: &[&PageText]) -> Option<Flag> {
    let types = |wording: &str| [&CURRENT, &SAVINGS].map(|words| words.is_match(&fold(wording)));
    let (ours, theirs, message) = match types(&asked.in_full) {
        [true, false] => (
            &CURRENT,
            &SAVINGS_ACCOUNT,
            "This seems to be for a savings account, not a current account.",
        ),
        [false, true] => (
            &SAVINGS_ACCOUNT,
            &CURRENT,
            "This seems to be for a current account, not a savings account.",
        ),
        _ => return None,
    };
    let asks_for_each = others
        .iter()
        .any(|other| types(&other.title) == types(&asked.in_full).map(|is| !is));
    let rows = || {
        pages
            .iter()
            .flat_map(|page| &page.rows)
            .filter(|row| !dates::is_entry(&row.text))
    };
    let is_headed_as_theirs = rows().take(10).any(|row| theirs.is_match(&row.text));
    let mentions_ours = rows().any(|row| ours.is_match(&row.text));
    (asks_for_each && is_headed_as_theirs && !mentions_ours)
        .then(|| Flag::other_account(message.to_owned()))
}
