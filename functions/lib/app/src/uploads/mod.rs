//! Getting a file in, for client and member alike: announce it, PUT it to storage, receive it.

mod arrivals;
mod attachments;
mod check_input;
mod derive;
mod files;
mod findings;
mod sorting;

use futures::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sheaf_domain::{
    event::Actor,
    ids::{FileId, ItemId, RequestId},
    media::{self, Media, SNIFF_BYTES},
    request::{Content, Request, Upload, Uploader},
    violation::Violation,
};

use self::check_input::check_input;
pub use self::sorting::FileSorting;
pub(crate) use self::sorting::sort;
use crate::{
    App, Error, IdempotencyKey, Result,
    files::{FileAddress, TICKET_LIFE},
    jobs::Job,
    ports::{Object, PortError, UploadTicket},
    store::Scope,
};

#[derive(Clone, Debug, Serialize)]
pub struct NewFile {
    /// `None` if it is to be sorted.
    pub document: Option<ItemId>,
    pub name: String,
    pub size: u64,
    /// The corrections that the sender's page showed. A retry is the same call whatever it shows by then.
    #[serde(skip)]
    pub shown: Vec<Timestamp>,
    /// The file that the sender means it to take the place of.
    #[serde(skip)]
    pub replaces: Option<FileId>,
}

#[derive(Clone, Debug)]
pub struct Announced {
    pub id: FileId,
    pub ticket: UploadTicket,
}

impl App {
    /// Repeating it with the same key gives a fresh ticket for the same file.
    pub(crate) async fn announce(
        &self,
        scope: Scope,
        id: RequestId,
        uploader: Uploader,
        admit: impl Fn(&Request, Timestamp) -> Result<()>,
        new: &NewFile,
        key: &IdempotencyKey,
    ) -> Result<Announced> {
        let (request, file) = self
            .records
            .retrying_in_turn(id, || async {
                let (loaded, workspace, once, ()) = futures::try_join!(
                    self.load(scope, id),
                    self.records.fetch(scope.workspace()),
                    self.records.once(scope, (id, uploader), key, new),
                    self.ensure_room_for_bytes(scope, new.size.min(media::MAX_FILE_BYTES)),
                )?;
                let mut request = loaded.request.clone();
                let mut change = self.records.change();
                admit(&request, change.now)?;
                let is_known = |&file: &FileId| {
                    request.upload(file).is_some() || request.held_file(file).is_ok()
                };
                if let Some(file) = once.created_before().filter(is_known) {
                    return Ok((request, file));
                }
                let file: FileId = self.records.new_id();
                let replaced = new.replaces.and_then(|old| request.file(old).ok());
                let replaced_at = replaced
                    .filter(|old| old.refusal_reason().is_some())
                    .and_then(|old| old.judged_at());
                request.announce(Upload {
                    id: file,
                    document: new.document,
                    name: media::file_name(&new.name),
                    size: new.size,
                    uploader,
                    announced_at: change.now,
                    to_be_checked: workspace.settings.check_files,
                    known: Some(new.shown.iter().copied().chain(replaced_at).collect()),
                    origin: None,
                })?;
                change.remember(&once, file.0);
                change.save(scope, actor(uploader), Some(&loaded), &mut request);
                change.commit().await.map(|()| (request, file))
            })
            .await?;

        let address = FileAddress {
            workspace: scope.0,
            request: id,
            file,
        };
        if let Some(upload) = request.upload(file) {
            self.brief_the_check(address, &request, upload).await?;
        }
        Ok(Announced {
            id: file,
            ticket: self
                .files
                .upload_ticket(&address.original(), new.size, TICKET_LIFE)
                .await?,
        })
    }

    async fn brief_the_check(
        &self,
        address: FileAddress,
        request: &Request,
        upload: &Upload,
    ) -> Result<()> {
        let input = check_input(request, upload.into(), self.now())?;
        let input = serde_json::to_vec(&input).map_err(PortError::other)?;
        Ok(self
            .files
            .write_bytes(&address.check_input(), input)
            .await?)
    }

    /// The sender's word that the bytes are there. They are told if the file is refused, and it is destroyed.
    pub(crate) async fn complete(&self, address: FileAddress, request: Request) -> Result<Request> {
        let received = self.receive(address, request).await;
        if let Err(Error::Violation(why)) = received
            && why.is_about_type()
        {
            self.discard(address, why).await?;
        }
        received
    }

    /// Takes in whatever has arrived for an announced upload. Safe to repeat, and to race.
    pub(crate) async fn receive(&self, address: FileAddress, request: Request) -> Result<Request> {
        let Some(upload) = request.upload(address.file) else {
            request.held_file(address.file)?;
            return Ok(request);
        };
        let object = self.files.read(&address.original(), None).await?;
        let object = object
            .filter(|object| object.size == upload.size || upload.origin.is_some())
            .ok_or(Violation::UploadIncomplete)?;
        let content = measure(object, upload).await?;
        let sender = match upload.origin {
            Some(_) => Actor::System,
            None => actor(upload.uploader),
        };
        let receive =
            |request: &mut Request, now| Ok(request.receive(address.file, content.clone(), now)?);
        self.edit(Scope(address.workspace), address.request, sender, receive)
            .await
    }

    /// Ends an upload that will not become a file, and destroys what came of it.
    pub(crate) async fn discard(&self, address: FileAddress, why: Violation) -> Result<()> {
        let FileAddress {
            request: id, file, ..
        } = address;
        let scope = Scope(address.workspace);
        let request = self
            .records
            .retrying_in_turn(id, || async {
                let loaded = self.load(scope, id).await?;
                let mut request = loaded.request.clone();
                let mut change = self.records.change();
                if request.upload(file).is_some() {
                    // Should this call end after its commit, nothing else would lead to the bytes.
                    change.enqueue(scope, Job::DestroyRemoved { request: id, file }, change.now);
                }
                request.discard_upload(file, why);
                change.save(scope, Actor::System, Some(&loaded), &mut request);
                change.commit().await.map(|()| request)
            })
            .await?;
        // It may have been received after all, just ahead of this.
        if request.held_file(address.file).is_err() {
            self.erase_objects(address).await?;
        }
        Ok(())
    }

    /// The record goes first, so that no file is ever listed without its bytes.
    pub(crate) async fn destroy_removed(&self, address: FileAddress) -> Result<()> {
        let forget = |request: &mut Request, now| {
            request.forget_removed(address.file, now);
            Ok(())
        };
        let request = self
            .edit(
                Scope(address.workspace),
                address.request,
                Actor::System,
                forget,
            )
            .await?;
        if request.held_file(address.file).is_err() {
            self.erase_objects(address).await?;
        }
        Ok(())
    }

    pub(crate) async fn erase_objects(&self, address: FileAddress) -> Result<()> {
        let keys = address.everything();
        futures::future::try_join_all(keys.iter().map(|key| self.files.erase(key))).await?;
        Ok(())
    }
}

fn actor(uploader: Uploader) -> Actor {
    match uploader {
        Uploader::Client(person) => Actor::holding_link_of(person),
        Uploader::Member(id) => Actor::Member(id),
    }
}

async fn measure(mut object: Object, upload: &Upload) -> Result<Content> {
    let mut hash = Sha256::new();
    let mut start = Vec::new();
    while let Some(chunk) = object.body.try_next().await? {
        hash.update(&chunk);
        start.extend_from_slice(&chunk[..chunk.len().min(SNIFF_BYTES - start.len())]);
    }
    let sha256 = hex::encode(hash.finalize());
    let media = match (upload.document, &upload.origin) {
        (None, None) => Media::of_unsorted(&start, &upload.name)?,
        _ => Media::of(&start, &upload.name)?,
    };
    Ok(Content {
        size: object.size,
        sha256,
        version: object.version,
        media,
    })
}
