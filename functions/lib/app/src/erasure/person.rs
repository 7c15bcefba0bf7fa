//! Erasing a client from a request that has other people, for whom it goes on.

use sheaf_domain::{
    event::Actor,
    ids::{ClientId, RequestId},
    request::Request,
};

use super::SECOND_PASS;
use crate::{App, Result, files::objects, jobs::Job, store::Scope};

pub(super) enum Progress {
    Gone,
    More,
    /// For the check, which is cutting a scan into parts.
    Waiting,
}

/// Does one step. If the request is theirs alone, all of it goes.
pub(super) async fn erase_from(
    app: &App,
    scope: Scope,
    id: RequestId,
    client: ClientId,
) -> Result<Progress> {
    let loaded = app.load(scope, id).await?;
    let mut request = loaded.request.clone();
    let mut change = app.records.change();
    let Some(person) = loaded.request.as_people(client).next() else {
        return Ok(Progress::Gone);
    };
    if request.people.iter().all(|it| it.client == client) {
        change.begin_erasure(scope, Actor::System, &loaded);
        return change.commit().await.map(|()| Progress::Gone);
    }
    // First, since nothing would lead back to them afterwards.
    if let Some(kept) = &app.kept_mail {
        let mails: Vec<_> = request.mails_of(person.no).map(|mail| mail.no).collect();
        kept.erase(scope.0, id, Some(mails)).await?;
    }
    let forgotten = keeping_approval(app, &mut request, |request| {
        request.forget_person(person.no, app.records.random_number(), change.now)
    });
    for due in [change.now, change.now + SECOND_PASS] {
        for &file in &forgotten.files {
            change.enqueue(scope, Job::DestroyRemoved { request: id, file }, due);
        }
        if forgotten.is_done {
            for key in objects::copies(scope.0, id) {
                change.enqueue(scope, Job::DropObject { key }, due);
            }
        }
    }
    change.save(scope, Actor::System, Some(&loaded), &mut request);
    change.commit().await?;
    Ok(if request.is_making_files() {
        Progress::Waiting
    } else {
        Progress::More
    })
}

/// What an erasure leaves of a request is still what was approved, and its reminders must go on.
pub(super) fn keeping_approval<T>(
    app: &App,
    request: &mut Request,
    erase: impl FnOnce(&mut Request) -> T,
) -> T {
    let approved = app.secret.digest(&request.spec());
    let erased = erase(request);
    let reduced = app.secret.digest(&request.spec());
    let digest = request
        .approval_ref
        .as_mut()
        .and_then(|it| it.spec_digest.as_mut());
    if let Some(digest) = digest.filter(|digest| **digest == approved) {
        *digest = reduced;
    }
    erased
}
