//! "Page 2 of 5".

use std::sync::LazyLock;

use regex::Regex;
use sheaf_findings::PageNumber;

use crate::kinds::fold;

static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b(?:page|seite|blatt|pagina|pag|blad)[.: ]*([0-9]{1,2}) ?(?:of|sur|von|de|van|/) ?([0-9]{1,2})\b";
    Regex::new(pattern).expect("a valid pattern")
});
static ONE_PAGE_WANTED: LazyLock<Regex> = LazyLock::new(|| {
    let which = "first|last|front|back|cover|summary|signature|signed|photo|declarations";
    Regex::new(&format!(
        r"\b(({which}) ([a-z0-9]+ )?pages?|pages? ([0-9]|one|two))\b"
    ))
    .expect("a valid pattern")
});

/// The page number in a text, unless the wording asks for only some pages.
pub fn stated(wording: &str, text: &str) -> Option<PageNumber> {
    if ONE_PAGE_WANTED.is_match(&fold(wording)) {
        return None;
    }
    let text = fold(text);
    let mut numbers = PAGE_NUMBER.captures_iter(&text).filter_map(|found| {
        Some(PageNumber {
            page: found[1].parse().ok()?,
            of: found[2].parse().ok()?,
        })
        .filter(|number| (1..=number.of).contains(&number.page))
    });
    let first = numbers.next()?;
    // Several numbers on one sheet are a cross-reference, or pages printed side by side.
    numbers.all(|number| number == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_numbers_are_read_in_five_languages() {
        for text in [
            "Page 2 of 5",
            "page 2/5",
            "Page 2 sur 5",
            "Seite 2 von 5",
            "Página 2 de 5",
            "Blad 2 van 5",
        ] {
            assert_eq!(
                stated("Statement", text),
                Some(PageNumber { page: 2, of: 5 }),
                "{text}"
            );
        }
    }

    #[test]
    fn nonsense_and_requests_for_one_page_give_none() {
        assert_eq!(stated("Statement", "Page 7 of 5"), None);
        assert_eq!(stated("Statement", "Page 1 of 2, Page 2 of 2"), None);
        assert_eq!(stated("First page of your statement", "Page 1 of 5"), None);
    }
}
