//! "Page 2 of 5".

use std::sync::LazyLock;

use regex::Regex;
use sheaf_findings::PageNumber;

use crate::kinds::fold;

static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b(?:page|seite|blatt|pagina|pag|blad)[.: ]*([0-9]{1,2}|\b[liz]|\b[li][0-9lio]|1[lioz]) ?(?:of|sur|von|de|van|/) ?([0-9]{1,2}|[li][0-9]|1[lioz])\b";
    Regex::new(pattern).expect("a valid pattern")
});
static BARE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^(?:(?:page|seite|blatt|pagina|blad|sheet)(?: no| number| nr)?[.: ]*([0-9]{1,3})|([0-9]{1,2}) of [0-9]{1,2}|- ?([0-9]{1,3}) ?-)$";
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
    in_full(text)
}

/// The number of a page, even where it does not say of how many.
pub fn own(text: &str) -> Option<u32> {
    in_full(text).map(|number| number.page).or_else(|| {
        let text = fold(text);
        let found = BARE_NUMBER.captures(&text)?;
        found.iter().skip(1).flatten().next()?.as_str().parse().ok()
    })
}

pub fn in_full(text: &str) -> Option<PageNumber> {
    let text = fold(text);
    let mut numbers = PAGE_NUMBER.captures_iter(&text).filter_map(|found| {
        Some(PageNumber {
            page: figures(&found[1])?,
            of: figures(&found[2])?,
        })
        .filter(|number| (1..=number.of).contains(&number.page))
    });
    let first = numbers.next()?;
    // Several numbers on one sheet are a cross-reference, or pages printed side by side.
    numbers.all(|number| number == first).then_some(first)
}

/// A lone figure is often read as the letter that it looks like.
fn figures(read: &str) -> Option<u32> {
    let digits = read
        .replace(['l', 'i'], "1")
        .replace('o', "0")
        .replace('z', "2");
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_numbers_are_read_in_five_languages() {
        for text in [
            "Page 2 of 5",
            "Page z of 5",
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
