//! What members write on a request: to a person about one item, and to each other.

use sheaf_domain::{
    ids::{ItemId, NoteId, PersonNo, RequestId},
    invalid::InField,
    request::{InternalNote, Request},
    text,
};

use super::viewed::Viewed;
use crate::{App, Result, auth::SignedIn};

impl App {
    pub async fn reply(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        item: ItemId,
        to: Option<PersonNo>,
        typed: &str,
    ) -> Result<Request> {
        let words = text::message(typed).in_field("message")?;
        self.as_member(who, id, |request, now| {
            let to = request.addressee_about(Some(item), to)?.no;
            request.reply(to, item, words.clone(), who.member().id, now)
        })
        .await
    }

    /// Takes a client's message off the list of what needs a member.
    pub async fn dismiss_message(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        item: ItemId,
        whose: Option<PersonNo>,
    ) -> Result<Request> {
        self.as_member(who, id, |request, _| {
            request.dismiss_message(request.addressee_about(Some(item), whose)?.no, item);
            Ok(())
        })
        .await
    }

    /// Only for someone signed in, though a request as a key reads it comes from the same record.
    pub async fn notes(&self, who: &SignedIn, id: RequestId) -> Result<Vec<InternalNote>> {
        Ok(self.read_request(who.scope(), id).await?.notes)
    }

    pub async fn add_note(&self, who: &SignedIn, id: RequestId, typed: &str) -> Result<Request> {
        let text = text::message(typed).in_field("text")?;
        let note = InternalNote {
            id: self.records.new_id(),
            by: who.member().id,
            at: self.now(),
            text,
        };
        self.as_member(who, id, |request, _| request.add_note(note.clone()))
            .await
    }

    pub async fn delete_note(
        &self,
        who: &SignedIn,
        id: RequestId,
        note: NoteId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, _| {
            request.delete_note(note, who.member().id)
        })
        .await
    }
}
