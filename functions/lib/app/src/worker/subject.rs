//! What each job is about. A record that is not found ends a job only if it is one of these.

use crate::{
    Result,
    jobs::{Job, JobRecord, Worker},
    ports::ItemKey,
    store::Scope,
};

impl Worker {
    /// Whether what the job is about has been erased, removed or finished with, which leaves it nothing to do.
    pub(super) async fn is_moot(&self, record: &JobRecord) -> Result<bool> {
        for subject in subjects(&record.job, Scope(record.workspace)) {
            if !self.app.records.exists(subject).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn subjects(job: &Job, scope: Scope) -> Vec<ItemKey> {
    match *job {
        Job::ContinueBulk { bulk } => vec![scope.bulk_rows(bulk).into()],
        Job::Recur { recurrence, .. } => vec![scope.recurrence(recurrence).into()],
        Job::MailInvitation { invitation } => vec![scope.invitation(invitation).into()],
        Job::MailReset { member }
        | Job::MailPasskeyNews { member, .. }
        | Job::Notify { member, .. } => vec![scope.member(member).into()],
        Job::Push { member, .. } => vec![scope.devices(member).into()],
        Job::Deliver { webhook, event } => {
            vec![
                scope.webhook(webhook).into(),
                scope.delivery(webhook, event).into(),
            ]
        }
        _ => job
            .request()
            .map(|request| scope.request(request).into())
            .into_iter()
            .collect(),
    }
}
