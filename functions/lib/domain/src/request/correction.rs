//! What a member has asked the client to put right, and whether the client has answered.
//!
//! None of it is stored. It is read from verdicts and documents, so undoing one takes back all that it asked.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{File, FileStatus, Item, Request, Review, Tell};
use crate::ids::{FileId, ItemId, PersonNo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correction<'a> {
    /// No two corrections of a request share this, so it also names one.
    pub at: Timestamp,
    pub document: ItemId,
    /// The file whose verdict it is part of.
    pub file: Option<FileId>,
    pub need: Need,
    /// The reason or the note.
    pub words: Option<&'a str>,
    pub tell: Tell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A file of its own, in place of a refused one.
    Replacement,
    /// The refused file was beside others, and the document can do without it.
    Nothing,
    /// A further file.
    More,
}

impl Request {
    /// The document's corrections that the client has not answered, oldest first.
    ///
    /// Nobody can tell which of two refusals or notes one new file is for, so both stand until each has a file.
    pub fn corrections(&self, document: &Item) -> Vec<Correction<'_>> {
        let set_aside = document
            .satisfied_at
            .max(document.excuse.as_ref().map(|excuse| excuse.at))
            .max(self.answer_to(document.id).map(|answer| answer.at));
        let mut standing = self.corrections_made(document.id);
        standing.retain(|correction| Some(correction.at) > set_aside);
        if standing.is_empty() || self.closure_of(document).is_some() || !self.applies(document) {
            return Vec::new();
        }

        let mut files: Vec<_> = self
            .files_of(document.id)
            .filter(|file| file.status() != FileStatus::Withdrawn)
            .collect();
        files.sort_by_key(|file| file.filed_at);
        let mut come = [(Need::Replacement, 0), (Need::More, 0), (Need::Nothing, 0)];
        for file in files {
            for (need, count) in &mut come {
                let is_answered =
                    |correction: &Correction| correction.need == *need && file.answers(correction);
                let answered: Vec<_> = standing.iter().copied().filter(is_answered).collect();
                if answered.is_empty() || !self.counts_towards(file, *need) {
                    continue;
                }
                *count += 1;
                // Format 1 let one file answer everything, and what it completed stays complete.
                if *count >= files_wanted(&answered) || file.known.is_none() {
                    standing.retain(|correction| !is_answered(correction));
                    *count = 0;
                }
            }
        }
        standing
    }

    /// Whether a correction keeps the document open.
    pub fn awaits_correction(&self, document: &Item) -> bool {
        self.corrections(document)
            .iter()
            .any(|correction| correction.need != Need::Nothing)
    }

    /// What else members have asked for, and not had.
    pub fn notes_on(&self, document: &Item) -> Vec<&str> {
        self.notes_for(None, document)
    }

    /// As far as one of the request's people may read them.
    pub fn notes_for(&self, reader: Option<PersonNo>, document: &Item) -> Vec<&str> {
        let is_hidden = |file| reader.is_some_and(|no| !self.may_read_words_on(no, file));
        self.corrections(document)
            .iter()
            .filter(|it| it.need == Need::More)
            .filter(|it| {
                !it.file
                    .and_then(|id| self.file(id).ok())
                    .is_some_and(is_hidden)
            })
            .filter_map(|it| it.words)
            .collect()
    }

    pub fn refusal_stands(&self, file: &File) -> bool {
        let is_standing = |document| {
            self.corrections(document)
                .iter()
                .any(|it| it.file == Some(file.id))
        };
        file.status() == FileStatus::Refused && self.document_of(file).is_some_and(is_standing)
    }

    /// Those of every document. A cancelled request asks for nothing.
    pub fn all_corrections(&self) -> Vec<Correction<'_>> {
        if self.cancelled_at.is_some() {
            return Vec::new();
        }
        self.items
            .iter()
            .flat_map(|document| self.corrections(document))
            .collect()
    }

    /// Those that a person is to hear of. A refusal that asks for nothing concerns only whoever sent the file.
    pub fn corrections_for(&self, person: PersonNo) -> Vec<Correction<'_>> {
        let sender = |correction: &Correction| self.file(correction.file?).ok()?.uploader.person();
        let mut corrections = self.all_corrections();
        corrections.retain(|it| {
            self.item_for(person, it.document).is_ok()
                && (it.need != Need::Nothing || sender(it).is_none_or(|sender| sender == person))
        });
        corrections
    }

    /// A refusal's reason may tell what is in the file, so it is not for another person.
    pub fn may_read_words_on(&self, reader: PersonNo, file: &File) -> bool {
        let is_their_own = |item: &Item| item.wanted.person == Some(reader);
        let is_refused =
            file.status() == FileStatus::Refused || !file.terms.refused_pages.is_empty();
        !is_refused
            || file.uploader.person().is_none_or(|sender| sender == reader)
            || self.document_of(file).is_some_and(is_their_own)
    }

    /// Answered or not, oldest first.
    pub(super) fn corrections_made(&self, id: ItemId) -> Vec<Correction<'_>> {
        let asked = self
            .item(id)
            .ok()
            .and_then(|document| document.asked_again.as_ref());
        let asked = asked.map(|asked| Correction {
            at: asked.at,
            document: id,
            file: None,
            need: Need::More,
            words: asked.note.as_deref(),
            tell: Tell::InAMoment,
        });
        let mut made: Vec<_> = self
            .files_of(id)
            .filter_map(|file| self.correction_of(file))
            .chain(asked)
            .collect();
        made.sort_by_key(|correction| correction.at);
        made
    }

    pub(super) fn correction_of<'a>(&self, file: &'a File) -> Option<Correction<'a>> {
        let (at, need, words) = match &file.review {
            Review::Refused { at, reason, .. } => {
                (*at, self.need_after_refusing(file), Some(reason.as_str()))
            }
            Review::Accepted { at, .. } if file.terms.more_needed => {
                (*at, Need::More, file.terms.note.as_deref())
            }
            _ => return None,
        };
        Some(Correction {
            at,
            document: file.document?,
            file: Some(file.id),
            need,
            words,
            tell: file.terms.tell,
        })
    }

    fn counts_towards(&self, file: &File, need: Need) -> bool {
        match need {
            // A refused file counts only if its own refusal carries the need on.
            Need::Replacement => {
                file.is_in_play() || self.need_after_refusing(file) == Need::Replacement
            }
            Need::More => file.is_in_play(),
            Need::Nothing => true,
        }
    }

    fn need_after_refusing(&self, file: &File) -> Need {
        let was_beside = |other: &File| {
            other.document == file.document
                && other.is_in_play()
                && Some(other.filed_at) < file.judged_at()
        };
        if !file.terms.more_needed && self.files.iter().any(was_beside) {
            Need::Nothing
        } else {
            Need::Replacement
        }
    }
}

/// One for each refusal, or for each different note on a file. The corrections are all of one need.
fn files_wanted(corrections: &[Correction]) -> usize {
    let replacements = corrections
        .iter()
        .filter(|it| it.need == Need::Replacement)
        .count();
    let on_files = corrections
        .iter()
        .filter(|it| it.need == Need::More && it.file.is_some());
    replacements
        + on_files
            .filter_map(|it| it.words)
            .collect::<BTreeSet<_>>()
            .len()
}

impl File {
    /// Only a file whose sender had read the words can be an answer to them.
    fn answers(&self, correction: &Correction) -> bool {
        let had_read = correction.words.is_none()
            || self
                .known
                .as_ref()
                .is_none_or(|known| known.contains(&correction.at));
        self.filed_at > correction.at && had_read
    }
}
