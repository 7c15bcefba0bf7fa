//! A request's pack: what has been accepted, in a form that could go to a lender as it is.

use sheaf_domain::{
    event::Event,
    ids::{FileId, ItemId, RequestId},
    media::Media,
    pack::{PackedDocument, Pdf},
    request::{Content, File, ItemStatus},
};

use super::{
    archive::{Archive, ArchiveDelivery, ArchivePlan, POLL, POLLS},
    pdfs::{PDF, Packing},
};
use crate::{
    App, Result,
    auth::Reader,
    files::{Outcome, ZipEntry, objects},
    jobs::Job,
    ports::ServeAs,
    store::Scope,
};

/// It is there only when something in the pack is not as it should be.
const NOTES: &str = "READ ME.txt";

pub struct PackListing {
    pub folder: String,
    pub files: Vec<ListedFile>,
}

pub struct ListedFile {
    pub name: String,
    pub document: ItemId,
    /// The file that it is, if it is not the document's PDF.
    pub file: Option<FileId>,
    /// It differs whenever the contents do.
    pub version: String,
}

impl App {
    /// Builds nothing.
    pub async fn pack_listing(&self, reader: &Reader, id: RequestId) -> Result<PackListing> {
        let packing = Packing::of(self, reader.scope(), id).await?;
        let mut files = Vec::new();
        for document in packing.packer().accepted() {
            let version = match document.pdf {
                Some(Pdf::AsItCame(file)) => Some(file.content.sha256.clone()),
                _ => packing
                    .built(self, &document)
                    .map(|(at, _)| at.file.to_string()),
            };
            files.extend(version.map(|version| ListedFile {
                name: format!("{}.pdf", document.name),
                document: document.item.id,
                file: None,
                version,
            }));
            files.extend(
                document
                    .beside()
                    .zip(1..)
                    .map(|(file, position)| ListedFile {
                        name: document.name_beside(file, position),
                        document: document.item.id,
                        file: Some(file.id),
                        version: file.content.sha256.clone(),
                    }),
            );
        }
        Ok(PackListing {
            folder: packing.packer().folder(),
            files,
        })
    }

    pub async fn pack(&self, reader: &Reader, id: RequestId) -> Result<Archive> {
        let scope = reader.scope();
        for poll in 0..POLLS {
            let packing = Packing::of(self, scope, id).await?;
            let Some(plan) = plan(self, &packing).await? else {
                self.records.clock.sleep(POLL).await;
                continue;
            };
            let downloaded = Event::ArchiveDownloaded {
                files: plan.files(),
            };
            let serve_as = ServeAs::attachment(
                &format!("{}.zip", packing.packer().folder()),
                "application/zip",
            );
            let archive = match self.archives {
                ArchiveDelivery::Streamed => Archive::Stream {
                    serve_as,
                    body: plan.zip(self),
                },
                ArchiveDelivery::Stored => {
                    let key = objects::archive(scope.0, id, &self.secret.digest(&plan));
                    self.stored_within(
                        POLLS - poll,
                        scope,
                        &key,
                        Job::BuildPack { request: id },
                        &serve_as,
                    )
                    .await?
                }
            };
            if !matches!(archive, Archive::Building) {
                self.record(scope, reader.actor(), Some(id), downloaded)
                    .await?;
            }
            return Ok(archive);
        }
        Ok(Archive::Building)
    }

    pub(crate) async fn build_pack(&self, scope: Scope, id: RequestId) -> Result<()> {
        let Some(plan) = plan(self, &Packing::of(self, scope, id).await?).await? else {
            return Ok(());
        };
        let key = objects::archive(scope.0, id, &self.secret.digest(&plan));
        self.build(scope, &key, plan.zip(self)).await
    }
}

/// `None` while a PDF is being built.
async fn plan(app: &App, packing: &Packing) -> Result<Option<ArchivePlan>> {
    let documents = packing.packer().accepted();
    let Some(outcomes) = packing.outcomes(app, &documents).await? else {
        return Ok(None);
    };
    let mut plan = Plan {
        packing,
        entries: Vec::new(),
        notes: Vec::new(),
    };
    for (document, outcome) in documents.iter().zip(outcomes) {
        plan.add(app, document, outcome);
    }
    if !plan.notes.is_empty() {
        plan.entries.push(ZipEntry::undated(
            NOTES,
            (plan.notes.join("\r\n") + "\r\n").into_bytes(),
        ));
    }
    Ok(Some(ArchivePlan(plan.entries)))
}

struct Plan<'a> {
    packing: &'a Packing,
    entries: Vec<ZipEntry>,
    notes: Vec<String>,
}

impl Plan<'_> {
    fn add(&mut self, app: &App, document: &PackedDocument<'_>, outcome: Option<Outcome>) {
        let path = format!("{}.pdf", document.name);
        let request = &self.packing.request;
        if request.status_of(document.item) == ItemStatus::Pending || request.is_owed(document.item)
        {
            self.notes.push(format!(
                "“{}” is not complete: more of it is owed, or waits for review.",
                document.name
            ));
        }
        let mut beside: Vec<_> = document.beside().collect();
        match (&document.pdf, self.packing.built(app, document), outcome) {
            (None, ..) => {}
            (Some(Pdf::AsItCame(file)), ..) => self.add_file(path, file),
            (_, Some((address, _)), Some(Outcome::Made { size, sha256 })) => {
                let media = Media {
                    media_type: PDF.to_owned(),
                    extension: "pdf".to_owned(),
                };
                self.push(ZipEntry::Stored {
                    path,
                    key: address.product(),
                    content: Content {
                        size,
                        sha256,
                        version: None,
                        media,
                    },
                    dated: self.date_of(document.files[0]),
                });
            }
            (Some(Pdf::Built(pages)), ..) => {
                // A file with a page that was left out must not bring it back.
                let kept =
                    |file: &File| pages.iter().filter(|it| it.file == file.id).count() as u32;
                let whole = document
                    .files
                    .iter()
                    .filter(|it| it.page_count() == Some(kept(it)));
                beside.extend(whole);
                self.notes.push(format!(
                    "“{path}” could not be made, because a page did not open. Its files are here as they came, except any with a page left out."
                ));
            }
        }
        for (file, position) in beside.into_iter().zip(1..) {
            self.add_file(document.name_beside(file, position), file);
        }
    }

    fn add_file(&mut self, path: String, file: &File) {
        self.push(ZipEntry::Stored {
            path,
            key: self.packing.address_of(file).original(),
            content: file.content.clone(),
            dated: self.date_of(file),
        });
    }

    fn push(&mut self, entry: ZipEntry) {
        if let ZipEntry::Stored { path, content, .. } = &entry
            && self
                .packing
                .settings
                .max_bytes()
                .is_some_and(|most| content.size > most)
        {
            self.notes.push(format!("“{path}” is larger than the firm's cap, and could not be made smaller and stay legible."));
        }
        self.entries.push(entry);
    }

    fn date_of(&self, file: &File) -> jiff::civil::DateTime {
        self.packing
            .request
            .hours()
            .zone()
            .to_datetime(file.received_at)
    }
}
