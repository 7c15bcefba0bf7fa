//! Clients often send one photo for each page, and a page alone can mislead.

use std::collections::BTreeMap;

use crate::{Findings, FlagCode, Part};

/// Judges the files of one document as a whole, dropping flags that only hold for a file by itself.
pub fn together(files: &mut [Findings]) {
    if files.iter().any(|file| file.part == Part::Main) {
        for file in files.iter_mut().filter(|file| file.part == Part::Loose) {
            file.flags
                .retain(|flag| flag.code != FlagCode::WrongDocument);
            file.fits_other = None;
        }
    }

    // A file that shows no period goes on from the one before it.
    let mut statements: BTreeMap<_, Vec<&mut Findings>> = BTreeMap::new();
    let period_of = |file: &Findings| file.facts.period.as_ref().map(|period| period.value);
    let mut period = files.iter().find_map(period_of);
    for file in files {
        period = period_of(file).or(period);
        if file.has(FlagCode::Duplicate) {
            file.flags
                .retain(|flag| flag.code != FlagCode::MissingPages);
        } else if !file.has(FlagCode::WrongDocument) {
            statements.entry(period).or_default().push(file);
        }
    }
    statements.into_values().for_each(count_pages);
}

/// Pages are counted and not matched by number, since a number is easily missed on a photo.
fn count_pages(files: Vec<&mut Findings>) {
    let present = files.iter().fold(0_u32, |sum, file| {
        sum.saturating_add(file.pages.unwrap_or(1))
    });
    let read: Vec<u32> = files
        .iter()
        .flat_map(|file| file.page_numbers.iter().copied())
        .collect();
    let mut already_said = false;
    for file in files {
        let Some(number) = file.page_number else {
            continue;
        };
        file.flags
            .retain(|flag| flag.code != FlagCode::MissingPages);
        if !already_said && let Some(flag) = number.shortfall(present, &read) {
            file.flags.push(flag);
            already_said = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Fact, Flag, PageNumber, Period};

    fn file(part: Part, codes: &[FlagCode]) -> Findings {
        let flags = codes.iter().map(|&code| Flag::new(code, "")).collect();
        Findings {
            part,
            flags,
            pages: Some(1),
            ..Findings::default()
        }
    }

    fn page(page: u32, of: u32) -> Findings {
        Findings {
            page_number: Some(PageNumber { page, of }),
            page_numbers: vec![page],
            ..file(Part::Main, &[FlagCode::MissingPages])
        }
    }

    fn judged<const N: usize>(mut files: [Findings; N]) -> [Vec<FlagCode>; N] {
        together(&mut files);
        let once = files.clone();
        together(&mut files);
        assert_eq!(files, once, "judging again changes nothing");
        files.map(|file| file.flags.iter().map(|flag| flag.code).collect())
    }

    #[test]
    fn a_loose_page_is_excused_only_beside_the_document() {
        let loose = || file(Part::Loose, &[FlagCode::WrongDocument]);
        assert_eq!(judged([loose(), file(Part::Main, &[])]), [[], []]);
        assert_eq!(judged([loose(), loose()]), [[FlagCode::WrongDocument]; 2]);
    }

    #[test]
    fn another_document_or_a_blurred_or_blank_page_is_never_excused() {
        let files = [
            file(Part::Main, &[]),
            file(Part::Other, &[FlagCode::WrongDocument]),
            file(Part::Loose, &[FlagCode::Unreadable]),
            file(Part::Loose, &[FlagCode::Blank]),
        ];
        assert_eq!(
            judged(files),
            [
                vec![],
                vec![FlagCode::WrongDocument],
                vec![FlagCode::Unreadable],
                vec![FlagCode::Blank]
            ]
        );
    }

    #[test]
    fn pages_add_up_across_files_and_a_shortfall_is_said_once() {
        assert_eq!(judged([page(1, 2), page(2, 2)]), [[], []]);
        assert_eq!(
            judged([page(1, 3), page(2, 3)]),
            [vec![FlagCode::MissingPages], vec![]]
        );
    }

    #[test]
    fn one_months_pages_do_not_make_up_for_anothers() {
        let of_month = |month, mut file: Findings| {
            let value = Period::month_of(jiff::civil::date(2026, month, 1));
            file.facts.period = Some(Fact { value, place: None });
            file
        };
        let mut files = [of_month(1, page(1, 2)), page(2, 2), of_month(2, page(1, 2))];
        together(&mut files);
        let [january, its_second, february] = files.map(|file| file.flags);
        assert_eq!((january, its_second), (vec![], vec![]));
        assert_eq!(
            february[0].message,
            "Page 2 seems to be missing: this says “page 1 of 2”."
        );
    }

    #[test]
    fn a_wrong_document_is_not_the_missing_page() {
        let [first, _] = judged([page(1, 2), file(Part::Other, &[FlagCode::WrongDocument])]);
        assert_eq!(first, [FlagCode::MissingPages]);
    }
}
