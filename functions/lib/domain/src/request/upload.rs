//! A file on its way: announced, and then received or discarded.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Check, Content, File, Origin, Purpose, Request, Review, Uploader, VerdictTerms};
use crate::{
    event::Event,
    findings::Framing,
    ids::{FileId, ItemId},
    media,
    violation::Violation,
};

pub const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 5 << 30;
/// With refused and removed files, a request may hold this many times as much.
const SLACK: u8 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    /// The id that the file will have.
    pub id: FileId,
    /// `None` if it is to be sorted.
    pub document: Option<ItemId>,
    pub name: String,
    pub size: u64,
    pub uploader: Uploader,
    pub announced_at: Timestamp,
    pub to_be_checked: bool,
    /// The corrections that its sender knew of. Give what their page showed: announcing adds what mail has told.
    #[serde(default)]
    pub known: Option<BTreeSet<Timestamp>>,
    /// What Sheaf is to make it from, if nobody sends it. Its size is then not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

impl Request {
    pub fn upload(&self, id: FileId) -> Option<&Upload> {
        self.uploads.iter().find(|upload| upload.id == id)
    }

    pub fn announce(&mut self, mut upload: Upload) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if let Some(document) = upload.document {
            self.document(document)?;
            // It need not apply: a file that was picked before an answer changed still arrives.
            if let Uploader::Client(person) = upload.uploader {
                self.item_for(person, document)?;
            }
            media::admit(&upload.name, upload.size)?;
        } else {
            media::admit_unsorted(&upload.name, upload.size)?;
        }
        self.ensure_room_for(upload.size)?;
        if let Uploader::Client(person) = upload.uploader {
            self.note_visit(person, upload.announced_at);
            self.client_acted(person, upload.announced_at);
        }
        let shown = upload.known.take().unwrap_or_default();
        let known = upload
            .document
            .map(|it| self.known_to(upload.uploader, it, &shown));
        upload.known = Some(known.unwrap_or_default());
        self.record(Event::UploadStarted {
            file_id: upload.id,
            document_id: upload.document,
        });
        self.uploads.push(upload);
        Ok(())
    }

    /// Takes in the bytes of an announced upload, even if the link has ended meanwhile. Safe to repeat.
    pub fn receive(
        &mut self,
        id: FileId,
        content: Content,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let Some(upload) = self.take_upload(id) else {
            return self.held_file(id).map(drop);
        };
        if let Some(document) = self
            .items
            .iter_mut()
            .find(|document| Some(document.id) == upload.document)
        {
            document.excuse = None;
        }
        match (upload.uploader, &upload.origin) {
            (Uploader::Client(person), None) => self.client_acted(person, now),
            (Uploader::Client(person), Some(Origin::Signature(_)))
                if self.ensure_can_write(person).is_ok() =>
            {
                self.queue(person, Purpose::SignedCopy { file: id }, now);
            }
            _ => {}
        }
        self.record(Event::FileReceived {
            file_id: id,
            document_id: upload.document,
            sha256: content.sha256.clone(),
        });
        let at = self.next_moment(now);
        self.files.push(File {
            id,
            document: upload.document,
            name: upload.name,
            uploader: upload.uploader,
            received_at: at,
            filed_at: at,
            content,
            known: upload.known,
            review: Review::Pending,
            terms: VerdictTerms::default(),
            has_had_verdict: Some(false),
            check: if upload.to_be_checked {
                Check::Waiting
            } else {
                Check::Off
            },
            fits: None,
            pages: None,
            previews: 0,
            has_thumbnail: false,
            has_table: false,
            is_kept: false,
            framing: Framing::default(),
            origin: upload.origin,
            sorting: None,
            sorted_at: None,
        });
        self.files.sort_by_key(|file| file.id);
        Ok(())
    }

    /// Gives up on an upload that never came, or came as something that Sheaf does not take.
    pub fn discard_upload(&mut self, id: FileId, why: Violation) {
        if let Some(upload) = self.take_upload(id) {
            self.note_failed_part(&upload);
            if matches!(upload.origin, Some(Origin::Signature(_))) {
                let items = self
                    .items
                    .iter_mut()
                    .filter(|it| Some(it.id) == upload.document);
                items.for_each(|item| item.signing_failed = true);
            }
            self.record(Event::UploadDiscarded {
                file_id: id,
                code: why.code().to_owned(),
            });
        }
    }

    /// Refused and removed files leave room for what replaces them, within a wider limit.
    pub(super) fn ensure_room_for(&self, size: u64) -> Result<(), Violation> {
        let fits = |files: Vec<&File>, times: u8| {
            let sizes = files
                .iter()
                .map(|file| file.content.size)
                .chain(self.uploads.iter().map(|it| it.size));
            sizes.clone().count() < MAX_FILES * usize::from(times)
                && sizes.sum::<u64>() + size <= MAX_BYTES * u64::from(times)
        };
        let in_play = self.files.iter().filter(|file| file.is_in_play()).collect();
        let held = self.files.iter().chain(&self.removed).collect();
        if fits(in_play, 1) && fits(held, SLACK) {
            Ok(())
        } else {
            Err(Violation::TooManyFiles)
        }
    }

    fn take_upload(&mut self, id: FileId) -> Option<Upload> {
        self.uploads
            .iter()
            .position(|upload| upload.id == id)
            .map(|at| self.uploads.remove(at))
    }
}
