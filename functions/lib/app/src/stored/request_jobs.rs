//! The jobs that follow from a change to a request.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::request::{Check, Mail, Purpose, Request};

use crate::{
    files::TICKET_LIFE,
    jobs::{Job, Topic},
};

/// How long the check gets before a file is shown as not checked.
const CHECK_PATIENCE: SignedDuration = SignedDuration::from_mins(5);

/// The jobs that a change to a request calls for, read from the change itself so that none is forgotten.
pub fn caused_by(
    before: Option<&Request>,
    after: &Request,
    now: Timestamp,
) -> Vec<(Job, Timestamp)> {
    let request = after.id;
    let mut jobs = Vec::new();
    if let Some(due) = after
        .wake_at
        .filter(|&due| before.and_then(|before| before.wake_at) != Some(due))
    {
        jobs.push((Job::Advance { request }, due));
    }
    for mail in &after.mails {
        if let Some(due) = mail.due()
            && before.and_then(|before| before.mail(mail.no).ok()?.due()) != Some(due)
        {
            jobs.push((job_for(after, mail), due));
        }
    }
    for upload in after
        .uploads
        .iter()
        .filter(|upload| before.is_none_or(|before| before.upload(upload.id).is_none()))
    {
        let file = upload.id;
        jobs.push(match upload.origin {
            Some(_) => (Job::Derive { request, file }, now),
            None => (Job::ReceiveUpload { request, file }, now + TICKET_LIFE),
        });
    }
    for new in &after.files {
        let file = new.id;
        let old = before.and_then(|before| before.held_file(file).ok());
        let is_newly_sorted = old.is_some_and(|old| old.sorted_at != new.sorted_at);
        if old.is_none() || is_newly_sorted {
            jobs.push((Job::AwaitFindings { request, file }, now + CHECK_PATIENCE));
        }
        if is_newly_sorted && new.check == Check::Waiting {
            jobs.push((Job::CheckSorted { request, file }, now));
        }
        if new.has_entries_to_unpack() && old.is_none_or(|old| !old.has_entries_to_unpack()) {
            jobs.push((Job::Unpack { request, file }, now));
        }
    }
    for file in after
        .removed
        .iter()
        .filter(|file| before.is_some_and(|before| before.file(file.id).is_ok()))
    {
        jobs.extend(file.destroyed_at().map(|due| {
            (
                Job::DestroyRemoved {
                    request,
                    file: file.id,
                },
                due,
            )
        }));
    }
    jobs
}

fn job_for(request: &Request, mail: &Mail) -> Job {
    let is_of_bulk = request.bulk.is_some();
    if is_of_bulk && Topic::of(&mail.purpose).is_some() {
        return Job::Gather {
            request: request.id,
            mail: mail.no,
        };
    }
    let in_bulk = match mail.purpose {
        // A later invitation is a member's answer to a problem.
        Purpose::Invitation => is_of_bulk && request.mails_of(mail.person).next() == Some(mail),
        Purpose::Copy { .. } => is_of_bulk,
        Purpose::Reminder { scheduled } => scheduled,
        _ => false,
    };
    Job::SendMail {
        request: request.id,
        mail: mail.no,
        in_bulk,
    }
}
