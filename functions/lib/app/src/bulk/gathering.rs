//! What happens to many requests of one bulk send reaches the firm as one mail.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::Actor,
    ids::{BulkId, JobId, MailNo, MemberId, RequestId},
    letter::Letter,
    request::Request,
    workspace::Workspace,
};

use super::Bulk;
use crate::{
    Error, Result,
    jobs::{Job, Topic, Worker},
    store::{Scope, Slot},
};

/// Reminders run out as the working day opens, all within moments.
const AFTER_OPENING: SignedDuration = SignedDuration::from_mins(10);
/// Bounces come while the send goes on. They wait for its end, but not for long.
const BETWEEN_LOOKS: SignedDuration = SignedDuration::from_mins(2);
const LONGEST: SignedDuration = SignedDuration::from_mins(30);
const READ_AT_ONCE: usize = 16;

/// The requests that the next mail on a topic will be about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Gathering {
    began_at: Timestamp,
    requests: BTreeSet<RequestId>,
}

impl Worker {
    /// Takes one request's notice into the gathering, which the first to come begins.
    pub(crate) async fn gather(&self, scope: Scope, id: RequestId, mail: MailNo) -> Result<()> {
        let app = &self.app;
        let loaded = app.load(scope, id).await?;
        let mut request = loaded.request.clone();
        // It may have been erased with its person.
        let Ok(notice) = request.mail(mail) else {
            return Ok(());
        };
        let (bulk, topic) = request
            .bulk
            .zip(Topic::of(&notice.purpose))
            .ok_or(Error::NotFound)?;
        if !request.gather_mail(mail)? {
            return Ok(());
        }
        let (workspace, slot): (Workspace, Slot<Gathering>) = futures::try_join!(
            app.records.fetch(scope.workspace()),
            app.records.get(scope.gathering(bulk, &topic.purpose()))
        )?;
        let mut change = app.records.change();
        if slot.value.is_none() {
            let due = match topic {
                Topic::RanOut => workspace.settings.hours.next_open(change.now) + AFTER_OPENING,
                Topic::Undeliverable => change.now + BETWEEN_LOOKS,
            };
            change.enqueue(scope, Job::EndGathering { bulk, topic }, due);
        }
        let mut gathering = slot.value.clone().unwrap_or(Gathering {
            began_at: change.now,
            requests: BTreeSet::new(),
        });
        gathering.requests.insert(id);
        change.write(&slot, &gathering);
        change.save(scope, Actor::System, Some(&loaded), &mut request);
        change.commit().await
    }

    /// Hands what was gathered to the job that mails it, or gives the time at which to look again.
    pub(crate) async fn end_gathering(
        &self,
        scope: Scope,
        id: BulkId,
        topic: Topic,
    ) -> Result<Option<Timestamp>> {
        let app = &self.app;
        let (bulk, slot): (Bulk, Slot<Gathering>) = futures::try_join!(
            app.records.fetch(scope.bulk(id)),
            app.records.get(scope.gathering(id, &topic.purpose()))
        )?;
        let Some(Gathering { began_at, requests }) = slot.value.clone() else {
            return Ok(None);
        };
        let is_going = app
            .mail_of_bulk(scope, &bulk)
            .await?
            .is_some_and(|mail| mail.waiting > 0);
        let mut change = app.records.change();
        if is_going && change.now < began_at + LONGEST {
            return Ok(Some(change.now + BETWEEN_LOOKS));
        }
        change.remove(&slot);
        change.enqueue(scope, Job::MailGathered { topic, requests }, change.now);
        change.commit().await.map(|()| None)
    }

    /// One mail to each member concerned, about those of their requests for which it is still so.
    pub(crate) async fn mail_gathered(
        &self,
        scope: Scope,
        job: JobId,
        topic: Topic,
        ids: BTreeSet<RequestId>,
    ) -> Result<()> {
        let app = &self.app;
        let purpose = topic.purpose();
        let notice_of = |request: &Request| {
            let mut people = request.people.iter();
            people.find_map(|person| request.letter(person.no, &purpose, app.now()))
        };
        let mut by_member = BTreeMap::<MemberId, Vec<Request>>::new();
        let mut reads = stream::iter(ids)
            .map(|id| app.read_request(scope, id))
            .buffered(READ_AT_ONCE);
        while let Some(read) = reads.next().await {
            match read {
                Ok(request) if notice_of(&request).is_some() => {
                    by_member
                        .entry(request.sender.member)
                        .or_default()
                        .push(request);
                }
                Ok(_) | Err(Error::NotFound) => {}
                Err(error) => return Err(error),
            }
        }
        for (member, requests) in by_member {
            let (letter, page) = match (&requests[..], topic) {
                ([only], _) => (notice_of(only), format!("/requests/{}", only.id)),
                (_, Topic::RanOut) => (
                    Letter::many_ran_out(&requests),
                    "/requests?status=attention".to_owned(),
                ),
                (_, Topic::Undeliverable) => (
                    Letter::many_undeliverable(&requests),
                    "/requests?status=bounced".to_owned(),
                ),
            };
            if let Some(letter) = letter {
                self.send_once(scope, app.records.derived_id(&(job, member)), letter, &page)
                    .await?;
            }
        }
        Ok(())
    }
}
