//! A member's judgement of a file. All of it is kept on the file, so undoing it leaves nothing behind.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{File, FileStatus, Request, Review, Tell, editing::both_notes};
use crate::{
    event::Event,
    ids::{FileId, MemberId},
    violation::Violation,
};

/// What a verdict asks of the client, besides a refusal's reason.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VerdictTerms {
    /// Keeps the document open, whatever becomes of its other files.
    pub more_needed: bool,
    pub note: Option<String>,
    pub tell: Tell,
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

    /// Says whether a mail had already told the client what the verdict asked of them.
    pub fn undo_verdict(&mut self, id: FileId) -> Result<bool, Violation> {
        let file = self.judgeable(id)?;
        if file.status() == FileStatus::Pending {
            return Ok(false);
        }
        let client_was_told = self
            .correction_of(file)
            .is_some_and(|correction| self.was_told(&correction));
        self.record(Event::VerdictUndone {
            file_id: id,
            client_was_told,
        });
        self.judge(id, Review::Pending, VerdictTerms::default())?;
        Ok(client_was_told)
    }

    fn judge(&mut self, id: FileId, review: Review, terms: VerdictTerms) -> Result<(), Violation> {
        let file = self.file_mut(id)?;
        file.review = review;
        file.terms = terms;
        file.has_had_verdict = Some(true);
        if file.terms.more_needed {
            let document_ids = vec![file.document];
            self.record(Event::DocumentsAskedAgain { document_ids });
        }
        Ok(())
    }

    fn judgeable(&self, id: FileId) -> Result<&File, Violation> {
        self.ensure_not_cancelled()?;
        let file = self.held_file(id)?;
        if file.status() == FileStatus::Withdrawn {
            Err(Violation::FileWithdrawn)
        } else {
            Ok(file)
        }
    }
}
