//! A request's files as one zip, with a manifest of verdicts.

use std::collections::BTreeSet;

use futures::StreamExt;
use jiff::SignedDuration;
use serde::Serialize;
use sheaf_domain::{
    archive::{self, RefusedFiles},
    event::Event,
    ids::RequestId,
    request::Request,
};

use super::manifest::{answers, manifest};
use crate::{
    App, Result,
    auth::{Reader, SignedIn},
    error::IfFound,
    files::{FileAddress, LINK_LIFE, ZipEntry, objects, zipping},
    jobs::Job,
    ports::{Body, ObjectKey, PortError, ServeAs},
    store::{Scope, Slot},
};

pub(super) const KEPT: SignedDuration = SignedDuration::from_hours(12);
pub(crate) const POLL: SignedDuration = SignedDuration::from_millis(500);
/// Within API Gateway's 29 seconds, and long enough that a caller who cannot wait on a 202 rarely gets one.
pub(crate) const POLLS: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArchiveDelivery {
    /// Written straight into the response.
    Streamed,
    /// Built into file storage by a job, for where a response must be small and quick.
    Stored,
}

pub enum Archive {
    Stream { serve_as: ServeAs, body: Body },
    At(String),
    Building,
}

/// All that decides a zip's bytes.
#[derive(Serialize)]
pub(crate) struct ArchivePlan(pub(super) Vec<ZipEntry>);

impl App {
    pub async fn archive(
        &self,
        reader: &Reader,
        id: RequestId,
        refused: RefusedFiles,
    ) -> Result<Archive> {
        deliver_archive(self, reader, id, refused, self.archives).await
    }

    pub(crate) async fn archive_link(
        &self,
        reader: &Reader,
        id: RequestId,
        refused: RefusedFiles,
    ) -> Result<Archive> {
        deliver_archive(self, reader, id, refused, ArchiveDelivery::Stored).await
    }

    pub(crate) async fn build_archive(
        &self,
        scope: Scope,
        id: RequestId,
        refused: RefusedFiles,
    ) -> Result<()> {
        let plan = ArchivePlan::of(scope, &self.read_request(scope, id).await?, refused)?;
        self.build(
            scope,
            &objects::archive(scope.0, id, &self.secret.digest(&plan)),
            plan.zip(self),
        )
        .await
    }

    /// Several requests in one zip, a folder for each.
    pub async fn archives(&self, who: &SignedIn, ids: &BTreeSet<RequestId>) -> Result<Archive> {
        let scope = who.scope();
        let ids = self
            .selected(who, ids)
            .await?
            .iter()
            .map(|row| row.id)
            .collect();
        let (plan, counts) = plan_of_several(self, scope, &ids).await?;
        let serve_as = ServeAs::attachment("Requests.zip", "application/zip");
        let archive = match self.archives {
            ArchiveDelivery::Streamed => Archive::Stream {
                serve_as,
                body: plan.zip(self),
            },
            ArchiveDelivery::Stored => {
                let key = objects::selection(scope.0, &self.secret.digest(&plan));
                self.stored(scope, &key, Job::BuildArchives { requests: ids }, &serve_as)
                    .await?
            }
        };
        if !matches!(archive, Archive::Building) {
            for (id, files) in counts {
                self.record(
                    scope,
                    who.actor(),
                    Some(id),
                    Event::ArchiveDownloaded { files },
                )
                .await?;
            }
        }
        Ok(archive)
    }

    pub(crate) async fn build_archives(
        &self,
        scope: Scope,
        ids: &BTreeSet<RequestId>,
    ) -> Result<()> {
        let (plan, _) = plan_of_several(self, scope, ids).await?;
        let digest = self.secret.digest(&plan);
        let key = objects::selection(scope.0, &digest);
        self.build(scope, &key, plan.zip(self)).await?;
        // An erasure meanwhile has not found it, and it may hold what was erased.
        if self
            .secret
            .digest(&plan_of_several(self, scope, ids).await?.0)
            != digest
        {
            self.files.erase(&key).await?;
        }
        Ok(())
    }

    pub(crate) async fn build(&self, scope: Scope, key: &ObjectKey, body: Body) -> Result<()> {
        if self.files.read(key, None).await?.is_some() {
            return Ok(());
        }
        // Its removal is planned first, so that no crash leaves a copy of a client's files for good.
        let mut change = self.records.change();
        change.enqueue(
            scope,
            Job::DropObject { key: key.clone() },
            change.now + KEPT,
        );
        change.commit().await?;
        Ok(self.files.write(key, body).await?)
    }

    /// Has `job` build the object unless it is there, and waits a while for it.
    pub(crate) async fn stored(
        &self,
        scope: Scope,
        key: &ObjectKey,
        job: Job,
        serve_as: &ServeAs,
    ) -> Result<Archive> {
        self.stored_within(POLLS, scope, key, job, serve_as).await
    }

    pub(super) async fn stored_within(
        &self,
        polls: u32,
        scope: Scope,
        key: &ObjectKey,
        job: Job,
        serve_as: &ServeAs,
    ) -> Result<Archive> {
        for poll in 0..polls {
            if self.files.read(key, None).await?.is_some() {
                return Ok(Archive::At(
                    self.files
                        .download_url(key, None, serve_as, LINK_LIFE)
                        .await?,
                ));
            }
            if poll == 0 {
                self.records
                    .retrying(|| order(self, scope, key, job.clone()))
                    .await?;
            }
            self.records.clock.sleep(POLL).await;
        }
        Ok(Archive::Building)
    }
}

async fn deliver_archive(
    app: &App,
    reader: &Reader,
    id: RequestId,
    refused: RefusedFiles,
    how: ArchiveDelivery,
) -> Result<Archive> {
    let scope = reader.scope();
    let request = app.read_request(scope, id).await?;
    let plan = ArchivePlan::of(scope, &request, refused)?;
    let downloaded = Event::ArchiveDownloaded {
        files: plan.files(),
    };
    let serve_as = ServeAs::attachment(&archive::zip_name(&request), "application/zip");
    let archive = match how {
        ArchiveDelivery::Streamed => Archive::Stream {
            serve_as,
            body: plan.zip(app),
        },
        ArchiveDelivery::Stored => {
            let key = objects::archive(scope.0, id, &app.secret.digest(&plan));
            app.stored(
                scope,
                &key,
                Job::BuildArchive {
                    request: id,
                    refused,
                },
                &serve_as,
            )
            .await?
        }
    };
    if !matches!(archive, Archive::Building) {
        app.record(scope, reader.actor(), Some(id), downloaded)
            .await?;
    }
    Ok(archive)
}

/// With how many files each request has in it.
async fn plan_of_several(
    app: &App,
    scope: Scope,
    ids: &BTreeSet<RequestId>,
) -> Result<(ArchivePlan, Vec<(RequestId, usize)>)> {
    let mut entries = Vec::new();
    let mut counts = Vec::new();
    for (number, &id) in (1..).zip(ids) {
        let Some(request) = app.read_request(scope, id).await.if_found()? else {
            continue;
        };
        let plan = ArchivePlan::of(scope, &request, RefusedFiles::LeftOut)?;
        let folder = format!(
            "{number:02} {}",
            archive::zip_name(&request).trim_end_matches(".zip")
        );
        counts.push((id, plan.files()));
        entries.extend(plan.0.into_iter().map(|entry| entry.within(&folder)));
    }
    Ok((ArchivePlan(entries), counts))
}

/// Orders one build, however often a waiting caller asks.
pub(super) async fn order(app: &App, scope: Scope, key: &ObjectKey, job: Job) -> Result<()> {
    let order: Slot<bool> = app
        .records
        .get(scope.build_order(&app.secret.digest(key)))
        .await?;
    let mut change = app.records.change();
    if order.value.is_none() {
        change.write_until(&order, &true, change.now + job.lease());
        change.enqueue(scope, job, change.now);
    }
    change.commit().await
}

impl ArchivePlan {
    pub fn of(scope: Scope, request: &Request, refused: RefusedFiles) -> Result<Self, PortError> {
        let entries = archive::entries(request, refused);
        let files = entries
            .iter()
            .map(|archive::ArchiveEntry { path, file }| ZipEntry::Stored {
                path: path.clone(),
                key: FileAddress {
                    workspace: scope.0,
                    request: request.id,
                    file: file.id,
                }
                .original(),
                content: file.content.clone(),
                dated: request.hours().zone().to_datetime(file.received_at),
            });
        let manifest = ZipEntry::undated(
            archive::MANIFEST,
            manifest(request, &entries).map_err(PortError::other)?,
        );
        let mut all: Vec<_> = files.chain([manifest]).collect();
        if request.items.iter().any(|item| !item.wanted.is_document()) {
            let answers = answers(request).map_err(PortError::other)?;
            all.push(ZipEntry::undated(archive::ANSWERS, answers));
        }
        Ok(Self(all))
    }

    pub(super) fn files(&self) -> usize {
        self.0.iter().filter(|entry| entry.key().is_some()).count()
    }

    pub fn entries(self) -> Vec<ZipEntry> {
        self.0
    }

    pub(super) fn zip(self, app: &App) -> Body {
        zipping::zip(
            app.files.clone(),
            futures::stream::iter(self.0).map(Ok).boxed(),
        )
    }
}
