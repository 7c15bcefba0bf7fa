//! One verdict on all the files of a document that a member had before them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use sheaf_domain::{
    ids::{FileId, ItemId, MemberId, RequestId},
    invalid::Invalid,
    request::{File, FileStatus, Page, Request, Review, Tell, VerdictTerms},
};

use super::review::{Undone, note, reason};
use crate::{App, Error, Result, auth::SignedIn};

/// With the webhook's job that each brings, so many verdicts fit one commit.
const AT_ONCE: usize = 25;

#[derive(Default)]
pub struct DocumentVerdict<'a> {
    /// Those that were on the screen. Whatever of them is not refused is accepted.
    pub files: Vec<FileId>,
    /// As they were put there. With none, they stay as they are.
    pub pages: Vec<Page>,
    /// Pages count from 1, and a file that has none counts as one.
    pub refused: BTreeMap<FileId, BTreeSet<u32>>,
    pub reason: &'a str,
    /// What is refused keeps the document open, even though the rest is accepted.
    pub needs_replacing: bool,
    /// Keeps the document open, with a note on what else the client should send.
    pub more_needed: Option<&'a str>,
    pub tell: Tell,
}

impl App {
    pub async fn judge_document(
        &self,
        who: &SignedIn,
        id: RequestId,
        document: ItemId,
        verdict: &DocumentVerdict<'_>,
    ) -> Result<Request> {
        let mut files = verdict.files.clone();
        // Refusals come first, so that the document never reads as accepted on the way.
        files.sort_by_key(|file| (!verdict.refused.contains_key(file), *file));
        files.dedup();
        if files.is_empty() || verdict.refused.keys().any(|file| !files.contains(file)) {
            return Err(
                Invalid::field("file_ids", "Name each file that the verdict is on.").into(),
            );
        }
        let judge = Judge {
            verdict,
            document,
            by: who.member().id,
            reason: if verdict.refused.is_empty() {
                String::new()
            } else {
                reason(verdict.reason)?
            },
            note: note(verdict.more_needed.unwrap_or_default())?,
            last: files[files.len() - 1],
        };
        let mut request = self.request(who, id).await?;
        judge.apply(&mut request, &files, self.now())?;
        for these in files.chunks(AT_ONCE) {
            request = self
                .edit(who.scope(), id, who.actor(), |it, now| {
                    judge.apply(it, these, now)
                })
                .await?;
        }
        Ok(request)
    }

    pub async fn arrange_pages(
        &self,
        who: &SignedIn,
        id: RequestId,
        document: ItemId,
        pages: &[Page],
    ) -> Result<Request> {
        self.as_member(who, id, |request, _| {
            request.arrange(document, pages.to_vec())
        })
        .await
    }

    /// Takes back the member's own verdicts on a document, from the one that was given at `since`.
    pub async fn undo_document(
        &self,
        who: &SignedIn,
        id: RequestId,
        document: ItemId,
        since: Timestamp,
    ) -> Result<Undone> {
        let is_own = |file: &&File| match file.review {
            Review::Accepted { by, at } | Review::Refused { by, at, .. } => {
                by == who.member().id && at >= since
            }
            Review::Pending | Review::Withdrawn { .. } => false,
        };
        let mut request = self.request(who, id).await?;
        let judged = request.files_of(document).filter(is_own).count();
        if judged == 0 {
            return Err(Error::Stale);
        }
        let client_was_told = request
            .files_of(document)
            .filter(is_own)
            .any(|file| request.has_told_of(file));
        let undo = |request: &mut Request, _| {
            let files = request.files_of(document).filter(is_own).take(AT_ONCE);
            let ids: Vec<_> = files.map(|file| file.id).collect();
            ids.into_iter()
                .try_for_each(|file| request.undo_verdict(file).map(drop))
        };
        for _ in 0..judged.div_ceil(AT_ONCE) {
            request = self.as_member(who, id, undo).await?;
        }
        Ok(Undone {
            request,
            client_was_told,
        })
    }
}

struct Judge<'a> {
    verdict: &'a DocumentVerdict<'a>,
    document: ItemId,
    by: MemberId,
    reason: String,
    note: Option<String>,
    /// It carries the note, which would otherwise ask for as many files as were accepted.
    last: FileId,
}

impl Judge<'_> {
    fn apply(&self, request: &mut Request, files: &[FileId], now: Timestamp) -> Result<()> {
        request.document(self.document)?;
        let mut waiting = Vec::new();
        for &id in files {
            let file = request.held_file(id)?;
            let refused = self.verdict.refused.get(&id);
            let is_done = match (file.status(), refused) {
                (FileStatus::Accepted, _) => file
                    .terms
                    .refused_pages
                    .iter()
                    .eq(refused.into_iter().flatten()),
                (FileStatus::Refused, Some(_)) => file.refusal_reason() == Some(&self.reason),
                _ => false,
            };
            if file.document != Some(self.document)
                || !is_done && file.status() != FileStatus::Pending
            {
                return Err(Error::Stale);
            }
            waiting.extend((!is_done).then_some(id));
        }
        let is_in_play = |page: &&Page| request.file(page.file).is_ok_and(File::is_in_play);
        let pages = self
            .verdict
            .pages
            .iter()
            .filter(is_in_play)
            .copied()
            .collect();
        request.arrange(self.document, pages)?;
        for id in waiting {
            let terms = VerdictTerms {
                tell: self.verdict.tell,
                ..VerdictTerms::default()
            };
            if let Some(pages) = self.verdict.refused.get(&id) {
                let more_needed = self.verdict.needs_replacing;
                request.refuse_pages(
                    id,
                    pages,
                    &self.reason,
                    VerdictTerms {
                        more_needed,
                        ..terms
                    },
                    self.by,
                    now,
                )?;
            } else {
                let more_needed = self.verdict.more_needed.is_some() && id == self.last;
                let note = self.note.clone().filter(|_| more_needed);
                request.accept(
                    id,
                    VerdictTerms {
                        more_needed,
                        note,
                        ..terms
                    },
                    self.by,
                    now,
                )?;
            }
        }
        Ok(())
    }
}
