//! Verdicts on files, and a member's word on items. Each takes a [`SignedIn`], which no key can get.

use std::sync::atomic::{AtomicBool, Ordering};

use sheaf_domain::{
    ids::{FileId, ItemId, RequestId},
    invalid::InField,
    request::{Closure, Direction, Request, Tell, Uploader, VerdictTerms},
    spec::ItemForm,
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
            refused_pages: Vec::new(),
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
        let reason = reason(how.reason)?;
        let terms = VerdictTerms {
            more_needed: how.more_needed,
            tell: how.tell,
            ..VerdictTerms::default()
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
        to: ItemId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.move_file(file, to, Uploader::Member(who.member().id), now)
        })
        .await
    }

    pub async fn edit_item(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        item: ItemId,
        form: &ItemForm,
    ) -> Result<Request> {
        let wanted = form.parse_for(self.today(who), who.workspace().settings.language)?;
        let viewed = request.into();
        self.edit(who.scope(), viewed.id, who.actor(), |request, now| {
            let wanted = request.fit(wanted.clone(), Some(request.item(item)?))?;
            viewed.decide(request, now, |request, now| {
                request.edit_item(item, wanted, now)
            })
        })
        .await
    }

    pub async fn move_item(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        item: ItemId,
        direction: Direction,
    ) -> Result<Request> {
        self.as_member(who, request, |request, _| {
            request.move_item(item, direction)
        })
        .await
    }

    pub async fn remove_item(
        &self,
        who: &SignedIn,
        request: impl Into<Viewed>,
        item: ItemId,
    ) -> Result<Request> {
        self.as_member(who, request, |request, _| request.remove_item(item))
            .await
    }

    pub async fn add_item(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        form: &ItemForm,
    ) -> Result<Request> {
        let wanted = form.parse_for(self.today(who), who.workspace().settings.language)?;
        let (item, viewed) = (self.records.new_id(), id.into());
        self.edit(who.scope(), viewed.id, who.actor(), |request, now| {
            let wanted = request.fit(wanted.clone(), None)?;
            viewed.decide(request, now, |request, now| {
                request.add_item(item, wanted, now)
            })
        })
        .await
    }

    pub async fn close_item(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        item: ItemId,
        how: Closure,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| request.close_item(item, how, now))
            .await
    }

    pub async fn ask_again(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        item: ItemId,
        typed: &str,
    ) -> Result<Request> {
        let note = note(typed)?;
        self.as_member(who, id, |request, now| {
            request.ask_again(&[item], note.as_deref(), now)
        })
        .await
    }

    pub async fn reset_item(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        item: ItemId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| request.reset_item(item, now))
            .await
    }

    pub async fn reopen(
        &self,
        who: &SignedIn,
        id: RequestId,
        documents: &[ItemId],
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

pub(super) fn note(typed: &str) -> Result<Option<String>> {
    Ok(text::paragraphs(typed, text::MAX_REASON).in_field("note")?)
}

pub(super) fn reason(typed: &str) -> Result<String> {
    let reason = text::paragraphs(typed, text::MAX_REASON);
    Ok(text::required(reason, "Tell the client what is wrong with it.").in_field("reason")?)
}
