//! Turns what was seen and read into findings.

use sheaf_findings::{CheckInput, Findings, Flag, FlagCode, Part};

use crate::details::{expiry, numbering, period};
use crate::examination::Examination;
use crate::facts::{self, FileFacts, account};
use crate::kinds::{self, Asked, Evidence, Kind, Verdict};
use crate::legibility::{self, Sight, Trouble};
use crate::networks::Networks;
use crate::text::PageText;

pub fn judge(
    file: &Examination,
    asked: &Asked,
    check_input: &CheckInput,
    networks: &mut Networks,
) -> anyhow::Result<Findings> {
    let mut findings = Findings {
        pages: file.pages,
        not_checked: file.left_out.clone(),
        starts_at: file
            .texts
            .first()
            .and_then(|page| numbering::own(page.evidence.text())),
        ..Findings::default()
    };
    let all_look = |allowed: &[Sight]| {
        file.sights
            .iter()
            .all(|sight| sight.is_some_and(|it| allowed.contains(&it)))
    };
    if all_look(&[Sight::Blank]) {
        findings
            .flags
            .push(Flag::new(FlagCode::Blank, "This looks blank."));
        findings.part = Part::Loose;
    } else if all_look(&[Sight::Blank, Sight::Wordless]) {
        if asked.is_paper || !asked.is_open {
            findings.flags.push(wrong(format!(
                "This looks like a picture, not {}.",
                asked.name()
            )));
        }
    } else {
        // A photo of a kitchen or a car is not meant to be read.
        if !asked.wants_picture {
            findings.flags = illegible(file);
        }
        let verdict = verdict(file, asked, networks, &mut findings)?;
        Judge {
            file,
            asked,
            check_input,
            findings: &mut findings,
        }
        .text(verdict);
    }
    Ok(findings)
}

fn illegible(file: &Examination) -> Vec<Flag> {
    // The back of a thin sheet shows its front, in mirror writing.
    let has_a_front = file.sights.contains(&Some(Sight::Readable));
    let troubles = (0..)
        .zip(&file.sights)
        .filter_map(|(index, sight)| match sight {
            Some(Sight::Poor(Trouble::Garbled)) if has_a_front => None,
            Some(Sight::Poor(trouble)) => Some((index, *trouble)),
            _ => None,
        });
    legibility::flags(&troubles.collect::<Vec<_>>(), file.pages.unwrap_or(1))
}

fn evidence(file: &Examination) -> Vec<&Evidence> {
    file.texts.iter().map(|page| &page.evidence).collect()
}

fn verdict(
    file: &Examination,
    asked: &Asked,
    networks: &mut Networks,
    findings: &mut Findings,
) -> anyhow::Result<Verdict> {
    let pages = evidence(file);
    let verdict = kinds::by_catalogue_of_file(asked, &pages);
    if verdict != Verdict::Unsure || asked.is_catalogued() || asked.is_open {
        return Ok(verdict);
    }
    let Some(embedder) = networks.embedder() else {
        let reason =
            "What this document is was not checked: the model that matches wordings is missing.";
        findings.not_checked.get_or_insert(reason.to_owned());
        return Ok(verdict);
    };
    kinds::by_meaning(asked, &pages, embedder)
}

struct Judge<'a> {
    file: &'a Examination,
    asked: &'a Asked,
    check_input: &'a CheckInput,
    findings: &'a mut Findings,
}

impl Judge<'_> {
    fn text(&mut self, verdict: Verdict) {
        let detected = self.kind(verdict);
        self.findings.detected_kind = detected.map(|kind| kind.id.clone());
        self.findings.likeness = self
            .file
            .texts
            .first()
            .map(facts::likeness)
            .unwrap_or_default();
        let leaning = || {
            self.file
                .texts
                .first()
                .and_then(|page| kinds::leaning(self.asked, &page.evidence))
        };
        let asked_kind = match verdict {
            Verdict::Fits(kind) => Some(kind),
            Verdict::Unsure => leaning(),
            Verdict::Other(_) | Verdict::Unlike => None,
        };
        if let Some(kind) = asked_kind.or(detected) {
            let (read, flags) = particulars(self.file, self.asked, kind, self.check_input);
            self.findings.facts = read.facts;
            self.findings.facts.kind.take_if(|_| detected != Some(kind));
            self.findings.facts.is_partial |= self.file.has_unread_pages() && kind.dated;
            if asked_kind.is_some() {
                self.findings.flags.extend(flags);
            } else if verdict == Verdict::Unsure {
                // A number is plain, even in a wording that the catalogue does not know.
                let other = self
                    .findings
                    .facts
                    .other_account(&self.asked.account_endings);
                self.findings.flags.extend(other);
            }
        }
        let is_misplaced = [
            FlagCode::WrongDocument,
            FlagCode::WrongPeriod,
            FlagCode::WrongPerson,
        ]
        .iter()
        .any(|&code| self.findings.has(code));
        if is_misplaced && let Some(kind) = detected {
            self.findings.fits_other = self.better_place(kind);
        }
        if !self.findings.has(FlagCode::WrongDocument) {
            self.count_pages();
        }
    }

    /// Says so if it is another kind of document, and gives the kind that it is.
    fn kind(&mut self, verdict: Verdict) -> Option<&'static Kind> {
        let pages = evidence(self.file);
        let findings = &mut *self.findings;
        // The page that could not be read may be the one that was asked for.
        let is_all_known = !findings.has(FlagCode::Unreadable) && findings.not_checked.is_none();
        let has_other_script = self.file.sights.contains(&Some(Sight::OtherScript));
        match verdict {
            Verdict::Fits(kind) => {
                findings.part = Part::Main;
                Some(kind)
            }
            Verdict::Other(kind) if is_all_known => {
                findings.flags = vec![wrong(format!(
                    "This looks like {}, not {}.",
                    kind.name,
                    self.asked.name()
                ))];
                // Later pages are full of small print, which reads like a letter or a contract.
                let could_belong = kind.varied || pages.iter().all(|page| !page.is_headed(kind));
                findings.part = if could_belong {
                    Part::Loose
                } else {
                    Part::Other
                };
                Some(kind)
            }
            Verdict::Unlike
                if is_all_known
                    && !self.file.is_table
                    && !has_other_script
                    && !findings.has(FlagCode::CutOff) =>
            {
                findings.flags.push(wrong(format!(
                    "This does not look like {}.",
                    self.asked.name()
                )));
                findings.part = Part::Loose;
                None
            }
            _ => pages.iter().find_map(|page| page.recognised()),
        }
    }

    fn count_pages(&mut self) {
        let Some(count) = self.file.pages else {
            return;
        };
        let numbers: Vec<_> = self
            .file
            .texts
            .iter()
            .filter_map(|page| numbering::stated(&self.asked.in_full, page.evidence.text()))
            .collect();
        if let Some(&short) = numbers.iter().find(|number| number.of > count) {
            let of_the_same = numbers.iter().filter(|number| number.of == short.of);
            self.findings.page_numbers = of_the_same.map(|number| number.page).collect();
            self.findings.page_number = Some(short);
            self.findings
                .flags
                .extend(short.shortfall(count, &self.findings.page_numbers));
        }
    }

    /// The request's other document that the file fits; the one that asks most narrowly, if several.
    fn better_place(&self, kind: &'static Kind) -> Option<usize> {
        let pages = evidence(self.file);
        let others = self
            .check_input
            .others
            .iter()
            .map(|wording| Asked::new(wording, self.check_input));
        let fits = |other: &Asked| {
            let (_, flags) = particulars(self.file, other, kind, self.check_input);
            let ending = self.findings.facts.account_ending.as_ref();
            let names_its_account =
                ending.is_some_and(|ending| other.account_endings.contains(&ending.value));
            let is_its_kind = kinds::by_catalogue_of_file(other, &pages) == Verdict::Fits(kind);
            (is_its_kind || names_its_account)
                && flags.iter().all(|flag| flag.code == FlagCode::Expired)
        };
        let could_fit =
            |other: &Asked| other.accepted.contains(&kind) || !other.account_endings.is_empty();
        let fitting = others
            .enumerate()
            .filter(|(_, other)| could_fit(other) && fits(other));
        fitting
            .min_by_key(|(_, other)| other.accepted.len())
            .map(|(position, _)| position)
    }
}

/// What a file of this kind says, and what is amiss with that: its holder, its account, its dates.
fn particulars(
    file: &Examination,
    asked: &Asked,
    kind: &Kind,
    check_input: &CheckInput,
) -> (FileFacts, Vec<Flag>) {
    let first = file.texts.iter().position(|page| page.evidence.shows(kind));
    let pages: Vec<&PageText> = file.texts.iter().skip(first.unwrap_or(0)).collect();
    let read = FileFacts::of(&pages, kind, asked);
    let mut flags = Vec::new();
    // The part that is lost may name them.
    let is_all_legible = file
        .sights
        .iter()
        .all(|sight| !matches!(sight, Some(Sight::Poor(_))));
    if read.is_anothers && is_all_legible {
        flags.push(Flag::new(
            FlagCode::WrongPerson,
            "The name on this is not that of the person it was asked for.",
        ));
    }
    if read.facts.account_ending.is_some() && !asked.account_endings.is_empty() {
        flags.extend(read.facts.other_account(&asked.account_endings));
    } else if kind.has_account {
        flags.extend(account::other_type(asked, &check_input.others, &pages));
    }
    flags.extend(dates(file, asked, kind, check_input));
    (read, flags)
}

fn dates(file: &Examination, asked: &Asked, kind: &Kind, check_input: &CheckInput) -> Option<Flag> {
    if kind.expires {
        let text: String = file.texts.iter().map(|page| page.evidence.text()).collect();
        return expiry::flag(&asked.title, &text, check_input.today);
    }
    // A later page, if there is one unread, may be the statement for the right month.
    if file.has_unread_pages() && !kind.yearly {
        return None;
    }
    let rows = file.texts.iter().flat_map(|page| &page.rows);
    let text: String = rows.flat_map(|row| [row.text.as_str(), "\n"]).collect();
    let is_whole = file.texts.iter().all(|page| !page.is_partial);
    period::flag(&asked.title, kind, &text, is_whole)
}

fn wrong(message: String) -> Flag {
    Flag::new(FlagCode::WrongDocument, message)
}
