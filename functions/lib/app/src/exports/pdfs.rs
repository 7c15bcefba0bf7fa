//! One PDF for a document. The check builds it when it is first wanted, and it is kept for some hours.

use futures::future::try_join_all;
use sheaf_domain::{
    event::Event,
    findings::Finish,
    ids::{ItemId, RequestId},
    pack::{PackSettings, PackedDocument, Packer, Pdf, References},
    request::{Check, File, Page, Person, Request},
    violation::Violation,
};

use super::archive::{Archive, KEPT, POLL, POLLS, order};
use crate::{
    App, Result,
    auth::Reader,
    files::{Binding, Excerpt, FileAddress, LINK_LIFE, Order, Outcome, objects},
    jobs::Job,
    ports::ServeAs,
    store::Scope,
};

pub(super) const PDF: &str = "application/pdf";

/// All that decides a request's pack.
pub(super) struct Packing {
    scope: Scope,
    pub request: Request,
    pub settings: PackSettings,
    references: References,
}

impl Packing {
    pub async fn of(app: &App, scope: Scope, id: RequestId) -> Result<Self> {
        let (request, workspace) = futures::try_join!(
            app.read_request(scope, id),
            app.records.fetch(scope.workspace())
        )?;
        let client = |person: &Person| app.records.get(scope.client(person.client));
        let clients = try_join_all(request.people.iter().map(client)).await?;
        let references = request.people.iter().zip(clients);
        let references =
            references.filter_map(|(person, client)| Some((person.no, client.value?.reference?)));
        Ok(Self {
            scope,
            references: references.collect(),
            settings: workspace.settings.pack,
            request,
        })
    }

    pub fn packer(&self) -> Packer<'_> {
        Packer {
            request: &self.request,
            settings: &self.settings,
            references: &self.references,
        }
    }

    pub fn address_of(&self, file: &File) -> FileAddress {
        FileAddress {
            workspace: self.scope.0,
            request: self.request.id,
            file: file.id,
        }
    }

    /// Where its PDF is or will be, if one has to be built. The same pages always have the same address.
    pub fn built(
        &self,
        app: &App,
        document: &PackedDocument<'_>,
    ) -> Option<(FileAddress, Binding)> {
        let Some(Pdf::Built(pages)) = &document.pdf else {
            return None;
        };
        let excerpt = |pages: &[Page]| {
            let file = self.request.file(pages[0].file).ok()?;
            Some(Excerpt {
                key: self.address_of(file).original(),
                content: file.content.clone(),
                leaves: pages
                    .iter()
                    .map(|it| file.framing.leaf(it.number, it.turns))
                    .collect(),
            })
        };
        let binding = Binding {
            title: document.name.clone(),
            finish: Finish::ForFiling {
                max_bytes: self.settings.max_bytes(),
            },
            excerpts: pages
                .chunk_by(|a, b| a.file == b.file)
                .filter_map(excerpt)
                .collect(),
            signature: None,
        };
        let address = FileAddress {
            workspace: self.scope.0,
            request: self.request.id,
            file: app.records.derived_id(&binding),
        };
        Some((address, binding))
    }

    /// Orders the PDFs that are not there. Gives each document's outcome once all have one.
    pub async fn outcomes(
        &self,
        app: &App,
        documents: &[PackedDocument<'_>],
    ) -> Result<Option<Vec<Option<Outcome>>>> {
        let mut outcomes = Vec::new();
        let mut is_ready = true;
        for document in documents {
            let mut outcome = None;
            // Until its check has run, a file's pages are not known.
            if document.files.iter().any(|it| it.check == Check::Waiting) {
                is_ready = false;
            } else if let Some((address, _)) = self.built(app, document) {
                outcome = app.outcome(address).await?;
                is_ready &= outcome.is_some();
                if outcome.is_none() {
                    let job = Job::OrderPdf {
                        request: self.request.id,
                        document: document.item.id,
                    };
                    let key = address.order();
                    app.records
                        .retrying(|| order(app, self.scope, &key, job.clone()))
                        .await?;
                }
            }
            outcomes.push(outcome);
        }
        Ok(is_ready.then_some(outcomes))
    }
}

/// Whether a link may lead straight to an upload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Uploads,
    CopiesOnly,
}

impl App {
    pub async fn document_pdf(
        &self,
        reader: &Reader,
        id: RequestId,
        document: ItemId,
    ) -> Result<Archive> {
        Ok(self
            .named_pdf(reader, id, document, Reach::Uploads)
            .await?
            .1)
    }

    pub(crate) async fn named_pdf(
        &self,
        reader: &Reader,
        id: RequestId,
        item: ItemId,
        reach: Reach,
    ) -> Result<(String, Archive)> {
        let scope = reader.scope();
        let mut name = String::new();
        for poll in 0..POLLS {
            let packing = Packing::of(self, scope, id).await?;
            let document = packing.packer().one(item).ok_or(Violation::NoSuchPart)?;
            name = format!("{}.pdf", document.name);
            let Some(mut outcomes) = packing
                .outcomes(self, std::slice::from_ref(&document))
                .await?
            else {
                self.records.clock.sleep(POLL).await;
                continue;
            };
            let serve_as = ServeAs::attachment(&name, PDF);
            let link = async |key, version| {
                self.files
                    .download_url(&key, version, &serve_as, LINK_LIFE)
                    .await
                    .map(Archive::At)
            };
            let archive = match (
                &document.pdf,
                packing.built(self, &document),
                outcomes.pop().flatten(),
            ) {
                (None, ..) => return Err(Violation::NoPages.into()),
                (Some(Pdf::AsItCame(file)), ..) if reach == Reach::Uploads => {
                    link(
                        packing.address_of(file).original(),
                        file.content.version.as_deref(),
                    )
                    .await?
                }
                (Some(Pdf::AsItCame(file)), ..) => {
                    let job = Job::CopyFile {
                        request: id,
                        file: file.id,
                    };
                    let key = objects::archive(scope.0, id, &file.id.to_string());
                    self.stored_within(POLLS - poll, scope, &key, job, &serve_as)
                        .await?
                }
                (_, Some((address, _)), Some(Outcome::Made { .. })) => {
                    link(address.product(), None).await?
                }
                _ => return Err(Violation::PdfFailed.into()),
            };
            if !matches!(archive, Archive::Building) {
                let downloaded = Event::DocumentDownloaded { document_id: item };
                self.record(scope, reader.actor(), Some(id), downloaded)
                    .await?;
            }
            return Ok((name, archive));
        }
        Ok((name, Archive::Building))
    }

    pub(crate) async fn order_pdf(&self, scope: Scope, id: RequestId, item: ItemId) -> Result<()> {
        let packing = Packing::of(self, scope, id).await?;
        let built = packing
            .packer()
            .one(item)
            .and_then(|it| packing.built(self, &it));
        let Some((address, binding)) = built else {
            return Ok(());
        };
        if self.outcome(address).await?.is_some() {
            return Ok(());
        }
        // Its removal is planned first, so that no crash leaves a copy of a client's pages for good.
        let mut change = self.records.change();
        let drop = Job::DropPdf {
            request: id,
            pdf: address.file,
        };
        change.enqueue(scope, drop, change.now + KEPT);
        change.commit().await?;
        self.place_order(address, &Order::Bind(binding)).await
    }

    pub(crate) async fn copy_file(&self, address: FileAddress) -> Result<()> {
        let scope = Scope(address.workspace);
        let file: File = self
            .records
            .fetch(scope.file(address.request, address.file))
            .await?;
        let original = self
            .files
            .read(&address.original(), file.content.version.as_deref())
            .await?;
        let key = objects::archive(scope.0, address.request, &file.id.to_string());
        self.build(scope, &key, original.ok_or(crate::Error::NotFound)?.body)
            .await
    }
}
