//! Trouble with the sender's account or pace pauses all mail, and fails none.
//!
//! While the pause lasts, each job that would mail joins its workspace's line. One job then lets the line go:
//! a single mail to try the server, and the rest once that has been answered. So an outage costs one attempt
//! for each wait, however much mail there is.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    event::Actor,
    request::{Delivery, Request},
    text,
    violation::Violation,
};

use super::tables;
use crate::{
    App, Error, Result,
    auth::SignedIn,
    jobs::{Job, JobRecord, Lane, PAUSE, Worker, tables::job},
    ports::OutgoingMail,
    store::{Scope, Slot},
};

const SHORTEST_WAIT: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(10);
/// Each wait is this part of the time that the trouble has lasted, so mail resumes soon after it ends.
const PART_WAITED: i32 = 6;
/// If no mail tries the server for this long after a wait, nothing is waiting and the trouble is forgotten.
const REMEMBERED: SignedDuration = SignedDuration::from_mins(10);
const LET_GO_A_TURN: usize = 10;
/// Puts a code or a note ahead of a bulk send. It is bounded, so one that is always refused blocks nothing for good.
const HEAD_START: SignedDuration = SignedDuration::from_hours(3);

/// Every workspace shares the mailer, and so this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MailPause {
    /// The server's words, less any address or link of Sheaf's.
    pub reason: String,
    pub since: Timestamp,
    /// When the server is next tried.
    pub until: Timestamp,
}

impl MailPause {
    /// One that ends further off than any wait was written while the clock was wrong.
    fn is_in_force(&self, now: Timestamp) -> bool {
        now < self.until && self.until < now + LONGEST_WAIT * 2
    }
}

impl App {
    /// The trouble that no mail has got past yet, if there is any.
    pub async fn mail_pause(&self, _: &SignedIn) -> Result<Option<MailPause>> {
        Ok(self.records.get(tables::mail_pause()).await?.value)
    }
}

impl Worker {
    /// Sends once, and begins or ends the pause by the answer.
    pub(super) async fn post(&self, mail: &OutgoingMail) -> Delivery {
        let delivery = self.mailer.send(mail).await;
        // Whatever becomes of this, the mail's own result must still be recorded.
        if let Err(error) = self.app.records.retrying(|| self.heed(&delivery)).await {
            tracing::warn!(%error, "the mailer's state was not recorded");
        }
        delivery
    }

    /// When to try again, if this job would mail and mail is paused.
    pub(crate) async fn paused_until(&self, job: &Job) -> Result<Option<Timestamp>> {
        if self.is_restoring || !job.lane().is_for_mail() {
            return Ok(None);
        }
        let pause: Option<MailPause> = self.app.records.get(tables::mail_pause()).await?.value;
        Ok(pause
            .filter(|pause| pause.is_in_force(self.app.now()))
            .map(|pause| pause.until))
    }

    /// Takes a claimed job out of the running. Its place in the line is by `due`.
    pub(crate) async fn join_line(
        &self,
        claim: &Slot<JobRecord>,
        due: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        let record = claim.found()?;
        let scope = Scope(record.workspace);
        if let Job::SendMail { request, mail, .. } = record.job {
            let hold = |request: &mut Request, _| Ok(request.hold_mail(mail)?);
            match self.app.edit(scope, request, Actor::System, hold).await {
                // The job finds out for itself, in its turn, that the request or its person was erased.
                Ok(_) | Err(Error::NotFound | Error::Violation(Violation::NoSuchPart)) => {}
                Err(error) => return Err(error),
            }
        }
        let place = if record.job.lane() == Lane::Mail {
            due - HEAD_START
        } else {
            due
        };
        let mut change = self.app.records.change();
        let waiting = JobRecord {
            due,
            attempts: 0,
            ..record.clone()
        };
        change.relocate(claim, scope.waiting_mail(place, record.id), waiting);
        change.enqueue_once(scope, Job::ResumeMail {}, until);
        change.commit().await
    }

    /// Lets the front of the line go, and gives the time of its next turn.
    pub(crate) async fn resume_mail(&self, scope: Scope) -> Result<Option<Timestamp>> {
        let app = &self.app;
        let (pause, front): (Slot<MailPause>, _) = futures::try_join!(
            app.records.get(tables::mail_pause()),
            app.records.slots(scope.mail_line().limit(LET_GO_A_TURN))
        )?;
        if front.is_empty() {
            return Ok(None);
        }
        let mut change = app.records.change();
        let let_go = match pause.value {
            _ if self.is_restoring => LET_GO_A_TURN,
            Some(pause) if pause.is_in_force(change.now) => {
                // As a new row, which falls together with those that the line has asked for.
                change.enqueue_once(scope, Job::ResumeMail {}, pause.until);
                return change.commit().await.map(|()| None);
            }
            Some(_) => 1,
            None => LET_GO_A_TURN,
        };
        for slot in front.iter().take(let_go) {
            let record = slot.found()?.clone();
            change.relocate(slot, job(record.id, record.due), record);
        }
        change.commit().await.map(|()| Some(app.now() + PAUSE))
    }

    /// For a start, after which the server's address or password may be another.
    pub(crate) async fn forget_pause(&self) -> Result<()> {
        let slot: Slot<MailPause> = self.app.records.get(tables::mail_pause()).await?;
        let mut change = self.app.records.change();
        if slot.value.is_some() {
            change.remove(&slot);
        }
        change.commit().await
    }

    async fn heed(&self, delivery: &Delivery) -> Result<()> {
        let slot: Slot<MailPause> = self.app.records.get(tables::mail_pause()).await?;
        let mut change = self.app.records.change();
        let now = change.now;
        match (delivery, &slot.value) {
            // This mail set out before the pause began, so its answer is old news.
            (_, Some(pause)) if pause.is_in_force(now) => {}
            (Delivery::Paused { reason }, earlier) => {
                let since = earlier.as_ref().map_or(now, |pause| pause.since.min(now));
                let until = now
                    + (now.duration_since(since) / PART_WAITED).clamp(SHORTEST_WAIT, LONGEST_WAIT);
                let reason = fit_for_all(reason);
                tracing::warn!(reason, %until, "mail is paused");
                change.write_until(
                    &slot,
                    &MailPause {
                        reason,
                        since,
                        until,
                    },
                    until + REMEMBERED,
                );
            }
            (Delivery::Unknown, _) | (_, None) => {}
            (_, Some(_)) => change.remove(&slot),
        }
        change.commit().await
    }
}

/// Servers quote what they were given, and that may be another workspace's client, or their link.
fn fit_for_all(reason: &str) -> String {
    let is_private = |word: &str| word.contains('@') || word.contains("/u/");
    let words = reason
        .split_whitespace()
        .map(|word| if is_private(word) { "…" } else { word });
    words
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(text::MAX_REASON)
        .collect()
}
