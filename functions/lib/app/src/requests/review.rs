//! Verdicts on files, and a member's word on documents. Each takes a [`SignedIn`], which no key can get.

use std::sync::atomic::{AtomicBool, Ordering};

use sheaf_domain::{
    ids::{DocumentId, FileId, RequestId},
    invalid::InField,
    request::{Closure, Request, Tell, Uploader, VerdictTerms},
    spec::DocumentForm,
    text,
};

use super::viewed::Viewed;
use crate::{App, Result, auth::SignedIn};

#[derive(Clone, Copy, Debug)]
pub struct Acceptance<'a> {
    /// Keeps the document open, with a note on what else the client should send.
    pub more_needed: Option<&'a str>,
    pub tell: Tell,
}

#[derive(Clone, Copy, Debug)]
pub struct Refusal<'a> {
    pub reason: &'a str,
    /// Keeps the document open even if its other files are accepted, as when one page of several is bad.
    pub more_needed: bool,
    pub tell: Tell,
}

pub struct Undone {
    pub request: Request,
    /// A mail had already told the client what the verdict asked of them.
    pub client_was_told: bool,
}

impl App {
    pub async fn accept_file(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        file: FileId,
        how: Acceptance<'_>,
    ) -> Result<Request> {
        let note = note(how.more_needed.unwrap_or_default())?;
        let terms = VerdictTerms {
            more_needed: how.more_needed.is_some(),
            note,
            tell: how.tell,
        };
        self.as_member(who, id, |request, now| {
            request.accept(file, terms.clone(), who.member().id, now)
        })
        .await
    }

    pub async fn refuse_file(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        file: FileId,
        how: Refusal<'_>,
    ) -> Result<Request> {
        let reason = text::paragraphs(how.reason, text::MAX_REASON);
        let reason =
            text::required(reason, "Tell the client what is wrong with it.").in_field("reason")?;
        let terms = VerdictTerms {
            more_needed: how.more_needed,
            note: None,
            tell: how.tell,
        };
        self.as_member(who, id, |request, now| {
            request.refuse(file, reason.clone(), terms.clone(), who.member().id, now)
        })
        .await
    }

    pub async fn undo_verdict(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        file: FileId,
    ) -> Result<Undone> {
        let was_told = AtomicBool::new(false);
        let undo = |request: &mut Request, _| {
            was_told.store(request.undo_verdict(file)?, Ordering::Relaxed);
            Ok(())
        };
        let request = self.as_member(who, id, undo).await?;
        Ok(Undone {
            request,
            client_was_told: was_told.into_inner(),
        })
    }

    pub async fn move_file(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        file: FileId,
        to: DocumentId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.move_file(file, to, Uploader::Member(who.member().id), now)
        })
        .await
    }

    pub async fn edit_document(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        document: DocumentId,
        form: &DocumentForm,
    ) -> Result<Request> {
        let wanted = form.parse_for(self.today(who), who.workspace().settings.language)?;
        self.as_member(who, request, |request, now| {
            request.edit_document(document, wanted.clone(), now)
        })
        .await
    }

    pub async fn remove_document(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        document: DocumentId,
    ) -> Result<Request> {
        self.as_member(who, request, |request, _| request.remove_document(document))
            .await
    }

    pub async fn add_document(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        form: &DocumentForm,
    ) -> Result<Request> {
        let wanted = form.parse_for(self.today(who), who.workspace().settings.language)?;
        let document = self.records.new_id();
        self.as_member(who, id, |request, now| {
            request.add_document(document, wanted.clone(), now)
        })
        .await
    }

    pub async fn close_document(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        document: DocumentId,
        how: Closure,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.close_document(document, how, now)
        })
        .await
    }

    pub async fn ask_again(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        document: DocumentId,
        typed: &str,
    ) -> Result<Request> {
        let note = note(typed)?;
        self.as_member(who, id, |request, now| {
            request.ask_again(&[document], note.as_deref(), now)
        })
        .await
    }

    pub async fn reset_document(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        document: DocumentId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.reset_document(document, now)
        })
        .await
    }

    pub async fn reopen(
        &self,
        who: &SignedIn,
        id: RequestId,
        documents: &[DocumentId],
        typed: &str,
    ) -> Result<Request> {
        let note = note(typed)?;
        self.as_member(who, id, |request, now| {
            request.reopen(documents, note.as_deref(), now)
        })
        .await
    }

    /// Sends "Action needed" for refusals that were left for later.
    pub async fn tell_client(&self, who: &SignedIn, id: RequestId) -> Result<Request> {
        self.as_member(who, id, Request::tell_now).await
    }
}

fn note(typed: &str) -> Result<Option<String>> {
    Ok(text::paragraphs(typed, text::MAX_REASON).in_field("note")?)
}
