//! The check's advice on files as they stand together: repeats, pages of one paper, and the time that they cover.
//!
//! None of it is stored, so it follows each upload, removal and move.

use jiff::civil::Date;

use super::{Check, File, FileStatus, Item, Person, Request};
use crate::{
    coverage::{Coverage, Covers, Evidence, Span},
    findings::{self, Detail, Findings, Flag, FlagCode},
    ids::{ItemId, PersonNo},
    language::Language,
};

impl Request {
    /// A document's files, each with the check's advice once it has run.
    ///
    /// Those still in play are judged together, since page 2 alone looks wrong until page 1 is beside it.
    pub fn advised_files_of(&self, document: ItemId) -> Vec<(&File, Option<Findings>)> {
        self.advised_files_for(None, document)
    }

    /// The same for one of the request's people, in whose advice no item that is hidden from them plays a part.
    pub fn advised_files_for(
        &self,
        reader: Option<PersonNo>,
        document: ItemId,
    ) -> Vec<(&File, Option<Findings>)> {
        let in_play = self.files_of(document).filter(|file| file.is_in_play());
        let mut joint: Vec<_> = in_play
            .filter_map(|file| self.findings_among_others(file, reader))
            .collect();
        findings::together(&mut joint);
        let mut joint = joint.into_iter();
        let mut advice = |file: &File| {
            let alone = file.findings()?;
            if file.is_in_play() {
                joint.next()
            } else {
                Some(alone.clone())
            }
        };
        self.files_of(document)
            .map(|file| (file, advice(file)))
            .collect()
    }

    /// `None` if the document is for no span of time, or the check is off.
    pub fn coverage_of(&self, document: &Item) -> Option<Coverage> {
        if !document.wanted.is_document() {
            return None;
        }
        let sent = self.hours().date_at(self.sent_at);
        let span = Span::of(&document.wanted, sent)?;
        let accounts = document.wanted.wording().account_endings();
        let mut evidence = Evidence {
            papers: Vec::new(),
            accounts: &accounts,
            has_unread: false,
            sent,
            latest: sent,
        };
        let advised = self.advised_files_of(document.id);
        for (file, advice) in advised.iter().filter(|(file, _)| file.is_in_play()) {
            if file.check == Check::Off {
                return None;
            }
            evidence.latest = evidence.latest.max(self.day_of(file));
            let Some(advice) = advice else {
                evidence.has_unread = true;
                continue;
            };
            // A member who accepts a file has overruled the advice on it.
            let is_doubted = [
                FlagCode::WrongPerson,
                FlagCode::WrongDocument,
                FlagCode::Blank,
            ]
            .iter()
            .any(|&code| advice.has(code));
            if is_doubted && file.status() != FileStatus::Accepted {
                // The client says that it is theirs, as it may be under an earlier name.
                evidence.has_unread |= file.is_kept && advice.has(FlagCode::WrongPerson);
                continue;
            }
            let is_a_later_page = advice.page_number.is_some_and(|number| number.page > 1);
            evidence.has_unread |=
                advice.facts.is_partial || advice.facts.papers.is_empty() && !is_a_later_page;
            let papers = self.kept_papers(file);
            evidence.papers.extend(papers.filter(|paper| {
                accounts.is_empty()
                    || paper
                        .account_ending
                        .as_ref()
                        .is_none_or(|ending| accounts.contains(ending))
            }));
        }
        Coverage::of(span, &evidence)
    }

    /// What a document that has files still lacks, in words, unless a member has done without.
    pub fn shortfall_of(&self, document: &Item, language: Language) -> Option<String> {
        let has_files = self.files_of(document.id).any(File::is_in_play);
        if !has_files || self.closure_of(document).is_some() || !self.applies(document) {
            return None;
        }
        self.coverage_of(document)?.in_words(language)
    }

    /// The words that ask the client for what it lacks, unless they have been asked that.
    pub fn question_for_missing(&self, document: &Item) -> Option<String> {
        let words = self.shortfall_of(document, self.reader_of(document).language)?;
        let is_asked = self
            .notes_on(document)
            .iter()
            .any(|note| note.contains(&words));
        (!is_asked).then_some(words)
    }

    /// Whose language the firm's words on an item are best written in.
    pub fn reader_of(&self, item: &Item) -> &Person {
        self.owner_of(item).unwrap_or(self.people.first())
    }

    fn day_of(&self, file: &File) -> Date {
        self.hours().date_at(file.received_at)
    }

    fn findings_among_others(&self, file: &File, reader: Option<PersonNo>) -> Option<Findings> {
        let mut findings = file.findings()?.clone();
        let is_seen = |other: &File| {
            reader.is_none_or(|no| {
                self.shown_to(no)
                    .any(|item| Some(item.id) == other.document)
            })
        };
        if let Some(original) = self.files.iter().find(|it| file.repeats(it) && is_seen(it)) {
            let elsewhere = self
                .document_of(original)
                .filter(|other| Some(other.id) != file.document);
            let place = elsewhere
                .map(|other| match reader {
                    Some(_) => format!(" for “{}”", other.wanted.title),
                    None => format!(" for “{}”", self.label_of(other)),
                })
                .unwrap_or_default();
            let message =
                format!("This seems to be the same as a file that was already sent{place}.");
            let detail = elsewhere.map(|_| Detail::SentElsewhere);
            findings.flags.push(Flag {
                detail,
                ..Flag::new(FlagCode::Duplicate, message)
            });
        }
        // These follow the document as it is now, which may have been edited since the check.
        let wanted = &self.document_of(file)?.wanted;
        if findings.facts.account_ending.is_some() && !findings.has(FlagCode::WrongDocument) {
            let other = findings
                .facts
                .other_account(&wanted.wording().account_endings());
            findings.flags.extend(other);
        }
        if let Some(Covers::Dates(wanted)) = wanted.covers
            && let Some(read) = findings.facts.period.as_ref().map(|period| period.value)
            && !read.overlaps(wanted)
            && !findings.has(FlagCode::WrongPeriod)
            && !findings.has(FlagCode::WrongDocument)
        {
            let [read, wanted] = [read, wanted].map(|period| Language::English.period(period));
            findings.flags.push(Flag::new(
                FlagCode::WrongPeriod,
                format!("This seems to be for {read}, not {wanted}."),
            ));
        }
        Some(findings)
    }
}

impl File {
    fn repeats(&self, earlier: &Self) -> bool {
        if earlier.document.is_none()
            || !earlier.is_in_play()
            || (earlier.received_at, earlier.id) >= (self.received_at, self.id)
        {
            return false;
        }
        let was = |codes: &[FlagCode]| {
            earlier
                .findings()
                .is_some_and(|findings| codes.iter().any(|&code| findings.has(code)))
        };
        // Sending a misplaced file again to its right place, or retaking a bad photo, is what the advice asked for.
        if earlier.document != self.document
            && was(&[
                FlagCode::WrongDocument,
                FlagCode::WrongPeriod,
                FlagCode::WrongPerson,
            ])
        {
            return false;
        }
        let is_same_paper = || {
            self.findings()
                .zip(earlier.findings())
                .is_some_and(|(own, theirs)| own.is_same_paper_as(theirs))
        };
        self.content.sha256 == earlier.content.sha256
            || !was(&[FlagCode::Unreadable, FlagCode::CutOff]) && is_same_paper()
    }
}
