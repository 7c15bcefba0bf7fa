//! A person's word on where the pages of unsorted files belong.

use jiff::Timestamp;
use sheaf_domain::{
    ids::{FileId, RequestId},
    request::{MAX_PARTS, Part, Request, Uploader},
};

use super::actor;
use crate::{App, Error, Result, auth::SignedIn, store::Scope};

#[derive(Clone, Debug)]
pub struct FileSorting {
    pub file: FileId,
    /// The version of the file that its sorter saw.
    pub seen: Option<String>,
    pub parts: Vec<Part>,
}

impl App {
    pub async fn sort_files(
        &self,
        who: &SignedIn,
        id: RequestId,
        files: &[FileSorting],
    ) -> Result<Request> {
        sort(
            self,
            who.scope(),
            id,
            Uploader::Member(who.member().id),
            |_, _| Ok(()),
            files,
        )
        .await
    }

    pub async fn set_file_aside(
        &self,
        who: &SignedIn,
        id: RequestId,
        file: FileId,
    ) -> Result<Request> {
        self.as_member(who, id, |request, _| request.set_aside(file))
            .await
    }
}

/// A heap takes several commits, so all of it is tried first. What is done already counts as done.
pub(crate) async fn sort(
    app: &App,
    scope: Scope,
    id: RequestId,
    by: Uploader,
    admit: impl Fn(&Request, Timestamp) -> Result<()>,
    files: &[FileSorting],
) -> Result<Request> {
    let apply = |request: &mut Request, files: &[FileSorting], now| {
        admit(request, now)?;
        for FileSorting { file, seen, parts } in files {
            let version = match by {
                Uploader::Client(person) => request.own_file(person, *file)?.version(),
                Uploader::Member(_) => request.file(*file)?.version(),
            };
            if request.is_sorted_as(*file, parts) {
                continue;
            }
            if seen.as_ref().is_some_and(|seen| *seen != version) {
                return Err(Error::Stale);
            }
            request.sort_file(*file, parts, by, || app.records.new_id(), now)?;
        }
        Ok(())
    };
    let mut request = app.read_request(scope, id).await?;
    apply(&mut request.clone(), files, app.now())?;
    let mut rest = files;
    while !rest.is_empty() {
        // A whole file takes a row and two jobs, and what is left of a split one is a part too.
        let weights = rest.iter().scan(0, |sum, file| {
            *sum += file.parts.len() + 1;
            Some(*sum)
        });
        let (these, later) =
            rest.split_at(weights.take_while(|&sum| sum <= MAX_PARTS).count().max(1));
        rest = later;
        request = app
            .edit(scope, id, actor(by), |request, now| {
                apply(request, these, now)
            })
            .await?;
    }
    Ok(request)
}
