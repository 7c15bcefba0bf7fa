//! A member's judgement of a file. All of it is kept on the file, so undoing it leaves nothing behind.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{File, FileStatus, Request, Review, Tell, editing::both_notes};
use crate::{
    event::Event,
    ids::{FileId, MemberId},
    text,
    violation::Violation,
};

/// What a verdict asks of the client, besides a refusal's reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VerdictTerms {
    /// Keeps the document open, whatever becomes of its other files.
    pub more_needed: bool,
    pub note: Option<String>,
    pub tell: Tell,
    /// The pages of an accepted file that are not accepted with it, from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused_pages: Vec<u32>,
}

impl Request {
    pub fn accept(
        &mut self,
        id: FileId,
        mut terms: VerdictTerms,
        by: MemberId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let file = self.judgeable(id)?;
        if file.status() == FileStatus::Accepted {
            let standing = self
                .all_corrections()
                .into_iter()
                .find(|it| it.file == Some(id));
            terms.refused_pages.clone_from(&file.terms.refused_pages);
            terms.note = both_notes(standing.and_then(|it| it.words), terms.note.as_deref());
            if !terms.more_needed || standing.is_some_and(|it| it.words == terms.note.as_deref()) {
                return Ok(());
            }
        }
        self.record(Event::FileAccepted {
            file_id: id,
            sha256: file.content.sha256.clone(),
        });
        let at = self.next_moment(now);
        self.judge(id, Review::Accepted { by, at }, terms)
    }

    pub fn refuse(
        &mut self,
        id: FileId,
        reason: String,
        terms: VerdictTerms,
        by: MemberId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let file = self.judgeable(id)?;
        if file.refusal_reason() == Some(&reason) && file.terms.more_needed >= terms.more_needed {
            return Ok(());
        }
        self.record(Event::FileRefused {
            file_id: id,
            sha256: file.content.sha256.clone(),
        });
        let at = self.next_moment(now);
        self.judge(id, Review::Refused { by, at, reason }, terms)
    }

    /// Refuses some pages of a file for one reason, and accepts the rest.
    pub fn refuse_pages(
        &mut self,
        id: FileId,
        pages: &BTreeSet<u32>,
        reason: &str,
        terms: VerdictTerms,
        by: MemberId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let file = self.judgeable(id)?;
        let count = file.page_count().unwrap_or(1);
        if pages.is_empty() || pages.iter().any(|page| !(1..=count).contains(page)) {
            return Err(Violation::NoSuchPages);
        }
        if pages.len() == count as usize {
            return self.refuse(id, reason.to_owned(), terms, by, now);
        }
        let refused_pages: Vec<_> = pages.iter().copied().collect();
        let sender = file
            .uploader
            .person()
            .and_then(|no| self.people.get(no).ok());
        let language = sender.unwrap_or(self.people.first()).language;
        let key = if pages.len() == 1 {
            "file.page_refused"
        } else {
            "file.pages_refused"
        };
        let words = [
            ("pages", &*text::ranges(&refused_pages)),
            ("reason", reason),
        ];
        let terms = VerdictTerms {
            note: Some(language.fill(key, &words)),
            refused_pages,
            ..terms
        };
        self.accept(id, terms, by, now)
    }

    /// Says whether a mail had already told the client what the verdict asked of them.
    pub fn undo_verdict(&mut self, id: FileId) -> Result<bool, Violation> {
        let file = self.judgeable(id)?;
        if file.status() == FileStatus::Pending {
            return Ok(false);
        }
        let client_was_told = self.has_told_of(file);
        self.record(Event::VerdictUndone {
            file_id: id,
            client_was_told,
        });
        self.judge(id, Review::Pending, VerdictTerms::default())?;
        Ok(client_was_told)
    }

    /// Whether a mail has told the client what the verdict on it asks of them.
    pub fn has_told_of(&self, file: &File) -> bool {
        self.correction_of(file)
            .is_some_and(|it| self.was_told(&it))
    }

    fn judge(&mut self, id: FileId, review: Review, terms: VerdictTerms) -> Result<(), Violation> {
        let file = self.file_mut(id)?;
        file.review = review;
        file.terms = terms;
        file.has_had_verdict = Some(true);
        if file.terms.more_needed {
            let document_ids = file.document.into_iter().collect();
            self.record(Event::DocumentsAskedAgain { document_ids });
        }
        Ok(())
    }

    fn judgeable(&self, id: FileId) -> Result<&File, Violation> {
        self.ensure_not_cancelled()?;
        let file = self.held_file(id)?;
        if file.status() == FileStatus::Withdrawn {
            Err(Violation::FileWithdrawn)
        } else if file.document.is_none() {
            Err(Violation::NotSorted)
        } else {
            Ok(file)
        }
    }
}
