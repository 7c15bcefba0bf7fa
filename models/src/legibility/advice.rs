//! Puts trouble into words that tell the client what to do differently.

use sheaf_findings::{Flag, FlagCode};

use super::{Side, Trouble};

/// More than this is noise: the client will scan it all again.
const MOST_FLAGS: usize = 3;
const MOST_PAGES_NAMED: usize = 5;

/// One flag for each kind of trouble, naming its pages if the file has several.
pub fn flags(troubles: &[(u32, Trouble)], pages_in_file: u32) -> Vec<Flag> {
    let mut groups: Vec<(Trouble, Vec<u32>)> = Vec::new();
    for &(index, trouble) in troubles {
        match groups.iter_mut().find(|(same, _)| *same == trouble) {
            Some((_, pages)) => pages.push(index + 1),
            None => groups.push((trouble, vec![index + 1])),
        }
    }
    let flag = |(trouble, pages): (Trouble, Vec<u32>)| {
        let code = if matches!(trouble, Trouble::CutOff(_)) {
            FlagCode::CutOff
        } else {
            FlagCode::Unreadable
        };
        Flag::new(
            code,
            message(trouble, if pages_in_file > 1 { &pages } else { &[] }),
        )
    };
    groups.into_iter().take(MOST_FLAGS).map(flag).collect()
}

fn message(trouble: Trouble, pages: &[u32]) -> String {
    let (subject, object) = match pages {
        [] => ("This".to_owned(), "the page".to_owned()),
        [page] => (format!("Page {page}"), format!("page {page}")),
        _ => (
            format!("Pages {}", listed(pages)),
            format!("pages {}", listed(pages)),
        ),
    };
    let (looks, is) = if pages.len() > 1 {
        ("look", "are")
    } else {
        ("looks", "is")
    };
    match trouble {
        Trouble::Blurred => format!("{subject} {looks} blurry."),
        Trouble::Shaken => format!("{subject} {looks} blurry, as if the camera moved."),
        Trouble::Dark => format!("{subject} {is} too dark to read."),
        Trouble::Coarse => format!("{subject} {is} too small or too pixelated to read."),
        Trouble::Far => format!(
            "{subject} {is} too far away to read. Move closer, so that the page fills the picture."
        ),
        Trouble::Garbled => format!("{subject} {is} too rough or too faint to read."),
        Trouble::CutOff(side) => format!("The {} of {object} is cut off.", name(side)),
        Trouble::Glare(side) => format!("Glare hides the {} of {object}.", name(side)),
        Trouble::OutOfFocus(side) => format!("The {} of {object} is out of focus.", name(side)),
    }
}

fn name(side: Side) -> &'static str {
    match side {
        Side::Top => "top part",
        Side::Bottom => "bottom part",
        Side::Left => "left side",
        Side::Right => "right side",
        Side::Middle => "middle",
    }
}

fn listed(pages: &[u32]) -> String {
    let mut names: Vec<_> = pages
        .iter()
        .take(MOST_PAGES_NAMED)
        .map(u32::to_string)
        .collect();
    let last = if pages.len() > names.len() {
        "others".to_owned()
    } else {
        names.pop().unwrap_or_default()
    };
    format!("{} and {last}", names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(troubles: &[(u32, Trouble)], pages: u32) -> Vec<String> {
        flags(troubles, pages)
            .into_iter()
            .map(|flag| flag.message)
            .collect()
    }

    #[test]
    fn pages_are_named_only_when_there_are_several() {
        assert_eq!(
            messages(&[(0, Trouble::Blurred)], 1),
            ["This looks blurry."]
        );
        assert_eq!(
            messages(
                &[
                    (0, Trouble::Dark),
                    (1, Trouble::OutOfFocus(Side::Bottom)),
                    (3, Trouble::Dark)
                ],
                4
            ),
            [
                "Pages 1 and 4 are too dark to read.",
                "The bottom part of page 2 is out of focus."
            ]
        );
    }

    #[test]
    fn a_long_list_of_pages_is_cut_short() {
        let troubles: Vec<_> = (0..30).map(|page| (page, Trouble::Blurred)).collect();
        assert_eq!(
            messages(&troubles, 30),
            ["Pages 1, 2, 3, 4, 5 and others look blurry."]
        );
    }
}
