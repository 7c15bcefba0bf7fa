//! The machine-readable zone of passports and identity cards (ICAO 9303).
//!
//! OCR miscounts runs of `<`, so fields are found by their shape and not by their position.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

static FIRST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([PIACV])[A-Z<0-9][A-Z][A-Z<]{2}[A-Z0-9<]*<<").expect("a valid pattern")
});
static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^([A-Z]{2,}(?:<[A-Z]+)*)<<([A-Z]{2,}(?:<[A-Z]+)*)(?:<[<A-Z]*)?$")
        .expect("a valid pattern")
});
/// Birth date and expiry date, each with its check digit, around the holder's sex.
static DATES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("([0-9]{6})([0-9])[MFX<]([0-9]{6})([0-9])").expect("a valid pattern")
});

/// The letter that says what the document is: P for a passport, V for a visa, I, A or C for a card.
pub fn document_code(line: &str) -> Option<char> {
    let line = line.replace(' ', "").to_uppercase();
    if line.len() < 18 {
        return None;
    }
    let code = FIRST_LINE.captures(&line)?[1].chars().next()?;
    // A card's first line holds its number; a line of names that starts with the same letter does not.
    let is_card = matches!(code, 'I' | 'A' | 'C');
    let has_number = line.contains(|c: char| c.is_ascii_digit());
    (has_number == is_card || line.starts_with("ID") || line[1..].starts_with('<')).then_some(code)
}

/// The holder's given names and family name, from the line that has them.
pub fn name(line: &str) -> Option<String> {
    let line = line.replace(' ', "").to_uppercase();
    let has_code = matches!(document_code(&line), Some('P' | 'V')) && line.len() > 32
        || line.get(1..2) == Some("<");
    let start = if has_code { 5 } else { 0 };
    let (_, [surname, given]) = NAMES.captures(line.get(start..)?)?.extract();
    let is_zone = line.len() >= 18 && !line.starts_with("ID");
    is_zone.then(|| format!("{given} {surname}").replace('<', " "))
}

/// Whether a line could be any line of a zone.
pub fn is_line(line: &str) -> bool {
    line.len() >= 18 && line.contains("<<")
}

/// The expiry date, if both check digits vouch for the reading.
pub fn expiry(line: &str) -> Option<Date> {
    let line = line.replace(' ', "");
    let (_, [birth, birth_check, expiry, expiry_check]) = DATES.captures(&line)?.extract();
    let holds = |field, check: &str| check.chars().all(|digit| mrz::verify(field, digit));
    let century = if expiry < "700000" { "20" } else { "19" };
    let date = Date::strptime("%Y%m%d", format!("{century}{expiry}")).ok();
    if holds(birth, birth_check) && holds(expiry, expiry_check) {
        date
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{any_date, seeded};
    use super::*;

    fn second_line(birth: Date, expires: Date) -> String {
        let checked = |date: Date| {
            let field = date.strftime("%y%m%d").to_string();
            format!("{field}{}", mrz::check_digit(&field).unwrap())
        };
        format!(
            "X4RTBPFW46UTO{}F{}<<<<<<<<06",
            checked(birth),
            checked(expires)
        )
    }

    #[test]
    fn the_first_line_tells_passports_from_cards() {
        assert_eq!(document_code("P<GBROKAFOR<<ADA<<<<<<<<<<<<<<"), Some('P'));
        assert_eq!(document_code("IDD<<L01X00T471<<<<<<<<<<<<<<<"), Some('I'));
        assert_eq!(document_code("ANDERSON<<ADA<<<<<<<<<<<<<<<<<"), None);
        assert_eq!(document_code("PAYMENT RECEIVED WITH THANKS"), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_expiry_date_is_read_back(birth in any_date(), expires in any_date()) {
            prop_assert_eq!(expiry(&second_line(birth, expires)), Some(expires));
        }

        #[test]
        fn one_misread_digit_gives_no_date(expires in any_date(), at in 21..28_usize, by in 1..10_u8) {
            let mut line = second_line(expires, expires).into_bytes();
            line[at] = b'0' + (line[at] - b'0' + by) % 10;
            prop_assert_eq!(expiry(&String::from_utf8(line).unwrap()), None);
        }

        #[test]
        fn no_text_causes_a_panic(line in "[PIAC0-9<Méß ]{0,50}") {
            document_code(&line);
            expiry(&line);
        }
    }
}
