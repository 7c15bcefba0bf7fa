//! Turns what was seen and read into findings.

use sheaf_findings::{CheckInput, Findings, Flag, FlagCode, Part};

use crate::details::{expiry, numbering, period};
use crate::examination::Examination;
use crate::kinds::{self, Asked, Evidence, Kind, Verdict};
use crate::legibility::{self, Sight};
use crate::networks::Networks;

pub fn judge(
    file: &Examination,
    asked: &Asked,
    check_input: &CheckInput,
    networks: &mut Networks,
) -> anyhow::Result<Findings> {
    let mut findings = Findings {
        pages: file.pages,
        not_checked: file.left_out.clone(),
        ..Findings::default()
    };
    let all_look = |allowed: &[Sight]| {
        file.sights
            .iter()
            .all(|sight| sight.is_some_and(|it| allowed.contains(&it)))
    };
    if all_look(&[Sight::Blank]) {
        findings.flags.push(Flag {
            code: FlagCode::Blank,
            message: "This looks blank.".to_owned(),
        });
        findings.part = Part::Loose;
    } else if all_look(&[Sight::Blank, Sight::Wordless]) {
        findings.flags.extend(
            asked
                .is_paper
                .then(|| wrong(format!("This looks like a picture, not {}.", asked.name()))),
        );
    } else {
        // A photo of a kitchen or a car is not meant to be read.
        if !asked.wants_picture {
            findings.flags = unreadable(file);
        }
        judge_text(file, asked, check_input, networks, &mut findings)?;
    }
    Ok(findings)
}

fn unreadable(file: &Examination) -> Vec<Flag> {
    let troubles = (0..)
        .zip(&file.sights)
        .filter_map(|(index, sight)| match sight {
            Some(Sight::Poor(trouble)) => Some((index, *trouble)),
            _ => None,
        });
    legibility::flags(&troubles.collect::<Vec<_>>(), file.pages.unwrap_or(1))
}

fn judge_text(
    file: &Examination,
    asked: &Asked,
    check_input: &CheckInput,
    networks: &mut Networks,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let pages: Vec<&Evidence> = file.texts.iter().map(|page| &page.evidence).collect();
    let mut verdict = kinds::by_catalogue_of_file(asked, &pages);
    if verdict == Verdict::Unsure && !asked.is_catalogued() && !asked.is_open {
        match networks.embedder() {
            Some(embedder) => verdict = kinds::by_meaning(asked, &pages, embedder)?,
            None => {
                let reason = "What this document is was not checked: the model that matches wordings is missing.";
                findings.not_checked.get_or_insert(reason.to_owned());
            }
        }
    }
    // The page that could not be read may be the one that was asked for.
    let is_all_known = findings.flags.is_empty() && findings.not_checked.is_none();
    let recognised = pages.iter().find_map(|page| page.recognised());
    let detected = match verdict {
        Verdict::Fits(kind) => {
            findings.part = Part::Main;
            findings.flags.extend(dates(file, asked, kind, check_input));
            Some(kind)
        }
        Verdict::Other(kind) if is_all_known => {
            findings.flags.push(wrong(format!(
                "This looks like {}, not {}.",
                kind.name,
                asked.name()
            )));
            // Later pages are full of small print, which reads like a letter or a contract.
            let could_belong = kind.varied || pages.iter().all(|page| !page.is_headed(kind));
            findings.part = if could_belong {
                Part::Loose
            } else {
                Part::Other
            };
            Some(kind)
        }
        Verdict::Unlike if is_all_known && !file.is_table => {
            findings
                .flags
                .push(wrong(format!("This does not look like {}.", asked.name())));
            findings.part = Part::Loose;
            None
        }
        _ => recognised,
    };
    findings.detected_kind = detected.map(|kind| kind.id.clone());

    if findings
        .flags
        .iter()
        .any(|flag| flag.code == FlagCode::WrongDocument)
    {
        findings.fits_other = better_place(
            check_input,
            |other| matches!(kinds::by_catalogue_of_file(other, &pages), Verdict::Fits(kind) if Some(kind) == detected),
        );
    } else if let Some(count) = file.pages {
        if findings
            .flags
            .iter()
            .any(|flag| flag.code == FlagCode::WrongPeriod)
        {
            findings.fits_other = better_place(check_input, |other| {
                detected.is_some_and(|kind| {
                    other.accepted.contains(&kind)
                        && dates(file, other, kind, check_input).is_none()
                })
            });
        }
        let mut numbers = pages
            .iter()
            .filter_map(|page| numbering::stated(&asked.in_full, page.text()));
        findings.page_number = numbers.find(|number| number.of > count);
        findings.flags.extend(
            findings
                .page_number
                .and_then(|number| number.shortfall(count)),
        );
    }
    Ok(())
}

fn dates(file: &Examination, asked: &Asked, kind: &Kind, check_input: &CheckInput) -> Option<Flag> {
    let text: String = file.texts.iter().map(|page| page.evidence.text()).collect();
    if kind.expires {
        return expiry::flag(&asked.title, &text, check_input.today);
    }
    // A later page, if there is one unread, may be the statement for the right month.
    let blank = file
        .sights
        .iter()
        .filter(|&&sight| sight == Some(Sight::Blank))
        .count();
    let has_every_page = file.texts.len() + blank >= file.pages.unwrap_or(1) as usize;
    let is_whole = file.texts.iter().all(|page| !page.is_partial);
    if has_every_page || kind.yearly {
        period::flag(&asked.title, kind, &text, is_whole)
    } else {
        None
    }
}

/// The request's other document that the file fits; the one that asks most narrowly, if several.
fn better_place(check_input: &CheckInput, fits: impl Fn(&Asked) -> bool) -> Option<usize> {
    let others = check_input
        .others
        .iter()
        .map(Asked::new)
        .enumerate()
        .filter(|(_, other)| fits(other));
    others
        .min_by_key(|(_, other)| other.accepted.len())
        .map(|(position, _)| position)
}

fn wrong(message: String) -> Flag {
    Flag {
        code: FlagCode::WrongDocument,
        message,
    }
}
