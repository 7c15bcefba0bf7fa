//! A request's files as one zip, with a manifest of verdicts.

use futures::StreamExt;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use sheaf_domain::{
    archive::{self, RefusedFiles, inert_cell},
    event::Event,
    ids::RequestId,
    request::{Document, File, Request, Review},
};

use crate::{
    App, Result,
    auth::Reader,
    files::{FileAddress, LINK_LIFE, ZipEntry, objects, zipping},
    jobs::Job,
    ports::{Body, ObjectKey, PortError, ServeAs},
    store::{Scope, Slot},
};

const KEPT: SignedDuration = SignedDuration::from_hours(12);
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
pub(crate) struct ArchivePlan(Vec<ZipEntry>);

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
        for poll in 0..POLLS {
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
        files: plan.0.len() - 1,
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

/// Orders one build, however often a waiting caller asks.
async fn order(app: &App, scope: Scope, key: &ObjectKey, job: Job) -> Result<()> {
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
                dated: request.hours.zone().to_datetime(file.received_at),
            });
        let manifest = ZipEntry::undated(
            archive::MANIFEST,
            manifest(request, &entries).map_err(PortError::other)?,
        );
        Ok(Self(files.chain([manifest]).collect()))
    }

    pub fn entries(self) -> Vec<ZipEntry> {
        self.0
    }

    fn zip(self, app: &App) -> Body {
        zipping::zip(
            app.files.clone(),
            futures::stream::iter(self.0).map(Ok).boxed(),
        )
    }
}

/// The byte order mark is what makes Excel read UTF-8.
pub(crate) fn csv_for_excel() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer("\u{FEFF}".as_bytes().to_vec())
}

/// A row for each file, in the zip or not, and for each document that has none.
fn manifest(request: &Request, entries: &[archive::ArchiveEntry]) -> csv::Result<Vec<u8>> {
    let mut csv = csv_for_excel();
    csv.write_record([
        "document",
        "document_status",
        "note",
        "path",
        "name",
        "verdict",
        "reason",
        "decided_at",
        "received_at",
        "bytes",
        "sha256",
    ])?;
    for document in &request.documents {
        let is_shown = |file: &&File| !matches!(file.review, Review::Withdrawn { .. });
        let mut rows: Vec<_> = request
            .files_of(document.id)
            .filter(is_shown)
            .map(|file| file_cells(file, entries))
            .collect();
        if rows.is_empty() {
            rows.push(Default::default());
        }
        for cells in rows {
            csv.write_record(
                document_cells(request, document)
                    .iter()
                    .chain(&cells)
                    .map(|cell| inert_cell(cell)),
            )?;
        }
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}

fn document_cells(request: &Request, document: &Document) -> [String; 3] {
    let excuse = document.excuse.as_ref().map(|excuse| excuse.reason.clone());
    [
        document.wanted.title.clone(),
        request.status_of(document).name().to_owned(),
        excuse.unwrap_or_default(),
    ]
}

fn file_cells(file: &File, entries: &[archive::ArchiveEntry]) -> [String; 8] {
    let time = |at: Timestamp| format!("{at:.0}");
    let decided_at = match file.review {
        Review::Accepted { at, .. } | Review::Refused { at, .. } => time(at),
        Review::Pending | Review::Withdrawn { .. } => String::new(),
    };
    [
        entries
            .iter()
            .find(|entry| entry.file.id == file.id)
            .map(|entry| entry.path.clone())
            .unwrap_or_default(),
        file.name.clone(),
        file.status().name().to_owned(),
        file.refusal_reason().unwrap_or_default().to_owned(),
        decided_at,
        time(file.received_at),
        file.content.size.to_string(),
        file.content.sha256.clone(),
    ]
}
