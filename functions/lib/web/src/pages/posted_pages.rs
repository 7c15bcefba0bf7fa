//! A document's pages as the review page posts them.

use sheaf_app::{Error, requests::DocumentVerdict};
use sheaf_domain::{
    ids::FileId,
    request::{Page, Request},
};

use super::actions::{PostedAction, RequestAction};

impl PostedAction {
    pub fn named_files(&self) -> Result<Vec<FileId>, Error> {
        let ids = self.files.split_whitespace();
        ids.map(|id| id.parse().map_err(|_| Error::NotFound))
            .collect()
    }

    pub fn arrangement(&self) -> Result<Vec<Page>, Error> {
        Ok(self
            .marked_pages()?
            .into_iter()
            .map(|(page, _)| page)
            .collect())
    }

    /// A refusal with no page marked is of all that was on the screen.
    pub fn document_verdict(&self, request: &Request) -> Result<DocumentVerdict<'_>, Error> {
        let mut verdict = DocumentVerdict {
            files: self.named_files()?,
            reason: &self.text,
            needs_replacing: self.more_needed,
            more_needed: (self.action == RequestAction::AcceptDocumentMore).then_some(&self.text),
            ..DocumentVerdict::default()
        };
        for (page, is_refused) in self.marked_pages()? {
            if is_refused {
                verdict
                    .refused
                    .entry(page.file)
                    .or_default()
                    .insert(page.number);
            }
            let has_pages = request
                .file(page.file)
                .is_ok_and(|it| it.page_count().is_some());
            verdict.pages.extend(has_pages.then_some(page));
        }
        if self.action != RequestAction::RefusePages {
            // Marked pages need a reason of their own, so these buttons turn the verdict back.
            verdict.reason = "";
        } else if verdict.refused.is_empty() {
            for &id in &verdict.files {
                let count = request.held_file(id)?.page_count().unwrap_or(1);
                verdict.refused.insert(id, (1..=count).collect());
            }
        }
        Ok(verdict)
    }

    /// Each with whether it is refused.
    fn marked_pages(&self) -> Result<Vec<(Page, bool)>, Error> {
        let read = |posted: &str| {
            let [file, number, turns, fate] = posted.split('.').collect::<Vec<_>>()[..] else {
                return None;
            };
            let page = Page {
                file: file.parse().ok()?,
                number: number.parse().ok()?,
                turns: turns.parse().ok()?,
                is_left_out: fate == "left_out",
            };
            Some((page, fate == "refused"))
        };
        self.pages
            .split_whitespace()
            .map(|it| read(it).ok_or(Error::NotFound))
            .collect()
    }
}
