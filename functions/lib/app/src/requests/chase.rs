//! Steering a request after it is sent: reminders, mail, deadline and link.

use std::collections::BTreeSet;

use futures::{StreamExt, TryStreamExt, stream};
use sheaf_domain::request::MailDecision;
use sheaf_domain::{
    cadence::CadenceForm,
    date,
    ids::{MailNo, MemberId, PersonNo, RequestId},
    invalid::InField,
    request::{Category, IfStopped, Request, StoppedBy, Summary},
    text,
};

use super::viewed::Viewed;
use crate::{
    App, Error, Result,
    auth::SignedIn,
    ports::{KeptCopy, MailTag},
};

/// So many fit into one call on AWS. Another press takes the rest.
const DEALT_WITH_AT_ONCE: usize = 500;

impl App {
    /// `whom` is one of the request's people or else all of them, here and below.
    pub async fn stop_reminders(
        &self,
        who: &SignedIn,
        id: RequestId,
        whom: Option<PersonNo>,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.stop_reminders(whom, StoppedBy::Member, now)
        })
        .await
    }

    pub async fn resume_reminders(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        whom: Option<PersonNo>,
    ) -> Result<Request> {
        self.as_member(who, id, |request, _| request.resume_reminders(whom))
            .await
    }

    pub async fn remind_now(
        &self,
        who: &SignedIn,
        id: RequestId,
        whom: Option<PersonNo>,
        if_stopped: IfStopped,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.remind_now(whom, if_stopped, now)
        })
        .await
    }

    pub async fn mark_dealt_with(
        &self,
        who: &SignedIn,
        id: RequestId,
        whom: Option<PersonNo>,
    ) -> Result<Request> {
        self.as_member(who, id, |request, _| request.mark_dealt_with(whom))
            .await
    }

    /// The requests that need a member only because reminders were stopped or ran out.
    pub async fn stalled_requests(&self, who: &SignedIn) -> Result<Vec<RequestId>> {
        let rows = self
            .records
            .stream(who.scope().category(Category::Attention, self.today(who)));
        let is_stalled = |row: &Summary| std::future::ready(row.is_stalled());
        rows.try_filter(is_stalled)
            .map_ok(|row| row.id)
            .take(DEALT_WITH_AT_ONCE)
            .try_collect()
            .await
    }

    pub async fn mark_all_dealt_with(
        &self,
        who: &SignedIn,
        shown: &BTreeSet<RequestId>,
    ) -> Result<()> {
        let mut ids = self.stalled_requests(who).await?;
        ids.retain(|id| shown.contains(id));
        let marks = stream::iter(ids).map(|id| self.mark_dealt_with(who, id, None));
        marks.buffer_unordered(8).map_ok(drop).try_collect().await
    }

    pub async fn change_cadence(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        form: &CadenceForm,
    ) -> Result<Request> {
        let cadence = form.parse().in_field("cadence")?;
        self.as_member(who, id, |request, now| {
            request.change_cadence(&cadence, now)
        })
        .await
    }

    pub async fn write_to_client(
        &self,
        who: &SignedIn,
        id: RequestId,
        whom: Option<PersonNo>,
        message: &str,
    ) -> Result<Request> {
        let message = text::paragraphs(message, text::MAX_MESSAGE);
        let message = text::required(message, "Write a message.").in_field("message")?;
        self.as_member(who, id, |request, now| {
            request.write_to_client(whom, message.clone(), now)
        })
        .await
    }

    pub async fn move_deadline(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        deadline: &str,
    ) -> Result<Request> {
        let deadline = date::deadline(deadline, self.today(who)).in_field("deadline")?;
        self.as_member(who, id, |request, now| request.move_deadline(deadline, now))
            .await
    }

    pub async fn assign(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        member: MemberId,
    ) -> Result<Request> {
        let scope = who.scope();
        let viewed = id.into();
        self.records
            .retrying(|| async {
                let (loaded, slot) = futures::try_join!(
                    self.load(scope, viewed.id),
                    self.records.get(scope.member(member))
                )?;
                let member = slot.found()?;
                let mut request = loaded.request.clone();
                let mut change = self.records.change();
                viewed.decide(&mut request, change.now, |request, _| {
                    request.assign(member);
                    Ok(())
                })?;
                // Removing them hands over only what they have by then.
                change.rely_on(&slot);
                change.save(scope, who.actor(), Some(&loaded), &mut request);
                change.commit().await.map(|()| request)
            })
            .await
    }

    pub async fn cancel(&self, who: &SignedIn, id: RequestId) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.cancel(now);
            Ok(())
        })
        .await
    }

    /// That of the person who is named, or else the recipient's.
    pub async fn replace_link(
        &self,
        who: &SignedIn,
        id: impl Into<Viewed>,
        whose: Option<PersonNo>,
    ) -> Result<Request> {
        let nonce = self.records.random_number();
        self.as_member(who, id, |request, now| {
            request.replace_link(request.people.one(whose)?.no, nonce, now)
        })
        .await
    }

    pub async fn decide_mail(
        &self,
        who: &SignedIn,
        id: RequestId,
        mail: MailNo,
        decision: MailDecision,
    ) -> Result<Request> {
        self.as_member(who, id, |request, now| {
            request.decide_mail(mail, decision, now)
        })
        .await
    }

    /// A mail that was kept instead of delivered. It holds the link, which the member must pass on by hand.
    pub async fn kept_mail(
        &self,
        who: &SignedIn,
        request: RequestId,
        mail: MailNo,
    ) -> Result<KeptCopy> {
        let folder = self.kept_mail.as_ref().ok_or(Error::NotFound)?;
        folder
            .read(MailTag::of_request(who.scope().0, request, mail))
            .await?
            .ok_or(Error::NotFound)
    }
}
