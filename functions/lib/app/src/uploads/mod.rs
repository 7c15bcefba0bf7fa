//! Getting a file in, for client and member alike: announce it, PUT it to storage, receive it.

mod arrivals;
mod attachments;
mod files;
mod findings;

use futures::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use sheaf_domain::{
    event::Actor,
    findings::CheckInput,
    ids::{FileId, ItemId, RequestId},
    media::{self, Media, SNIFF_BYTES},
    request::{Content, Item, Request, Upload, Uploader},
    violation::Violation,
};

use crate::{
    App, Error, IdempotencyKey, Result,
    files::{FileAddress, TICKET_LIFE},
    ports::{Object, PortError, UploadTicket},
    store::Scope,
};

#[derive(Clone, Debug, Serialize)]
pub struct NewFile {
    pub document: ItemId,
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
            let check_input = serde_json::to_vec(&check_input(&request, upload, self.now())?)
                .map_err(PortError::other)?;
            self.files
                .write_bytes(&address.check_input(), check_input)
                .await?;
        }
        Ok(Announced {
            id: file,
            ticket: self
                .files
                .upload_ticket(&address.original(), new.size, TICKET_LIFE)
                .await?,
        })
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
            .filter(|object| object.size == upload.size)
            .ok_or(Violation::UploadIncomplete)?;
        let content = measure(object, &upload.name).await?;
        let receive =
            |request: &mut Request, now| Ok(request.receive(address.file, content.clone(), now)?);
        self.edit(
            Scope(address.workspace),
            address.request,
            actor(upload.uploader),
            receive,
        )
        .await
    }

    /// Ends an upload that will not become a file, and destroys what came of it.
    pub(crate) async fn discard(&self, address: FileAddress, why: Violation) -> Result<()> {
        let discard = |request: &mut Request, _| {
            request.discard_upload(address.file, why);
            Ok(())
        };
        let request = self
            .edit(
                Scope(address.workspace),
                address.request,
                Actor::System,
                discard,
            )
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

fn check_input(request: &Request, upload: &Upload, now: Timestamp) -> Result<CheckInput> {
    let wording = |document: &Item| document.wanted.wording();
    let asked_for = request.item(upload.document)?;
    // A shared document may be any of theirs, so with one name unknown nobody is a stranger.
    let owners = request
        .people
        .iter()
        .filter(|it| asked_for.wanted.is_for(it.no));
    let names = owners.map(|person| person.recipient.name.as_deref());
    Ok(CheckInput {
        expected: upload.to_be_checked.then(|| wording(asked_for)),
        others: request
            .documents_besides(upload.document, upload.uploader)
            .map(wording)
            .collect(),
        today: request.hours().date_at(now),
        person: names
            .collect::<Option<Vec<_>>>()
            .map(|names| names.join(" and ")),
        message: request.message.clone(),
    })
}

async fn measure(mut object: Object, name: &str) -> Result<Content> {
    let mut hash = Sha256::new();
    let mut start = Vec::new();
    while let Some(chunk) = object.body.try_next().await? {
        hash.update(&chunk);
        start.extend_from_slice(&chunk[..chunk.len().min(SNIFF_BYTES - start.len())]);
    }
    let sha256 = hex::encode(hash.finalize());
    let media = Media::of(&start, name)?;
    Ok(Content {
        size: object.size,
        sha256,
        version: object.version,
        media,
    })
}
