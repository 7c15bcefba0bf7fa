//! Taking a file away again. What a client takes back is hidden from the firm at once, and destroyed after a day.

use jiff::{SignedDuration, Timestamp};

use super::{File, Request, Review};
use crate::{
    event::Event,
    ids::{FileId, PersonNo},
    violation::Violation,
};

const TIME_TO_UNDO: SignedDuration = SignedDuration::from_hours(24);

impl File {
    /// A verdict is on exact bytes, so a file that has ever had one stays.
    pub fn can_be_taken_back(&self) -> bool {
        self.uploader.person().is_some()
            && self.review == Review::Pending
            && self.has_had_verdict != Some(true)
    }

    /// For a file in [`Request::removed`].
    pub fn destroyed_at(&self) -> Option<Timestamp> {
        match self.review {
            Review::Withdrawn { at } => Some(at + TIME_TO_UNDO),
            _ => None,
        }
    }
}

impl Request {
    /// A file whose bytes are kept, even if the client has taken it back.
    pub fn held_file(&self, id: FileId) -> Result<&File, Violation> {
        self.files
            .iter()
            .chain(&self.removed)
            .find(|file| file.id == id)
            .ok_or(Violation::NoSuchPart)
    }

    /// Takes one of the firm's own uploads out of review. Its bytes stay.
    pub fn withdraw(&mut self, id: FileId, now: Timestamp) -> Result<(), Violation> {
        let file = self.file_mut(id)?;
        match file.review {
            Review::Withdrawn { .. } => return Ok(()),
            Review::Pending if file.uploader.person().is_some() => {
                return Err(Violation::NotYourFile);
            }
            Review::Pending => file.review = Review::Withdrawn { at: now },
            Review::Accepted { .. } | Review::Refused { .. } => {
                return Err(Violation::AlreadyReviewed);
            }
        }
        self.record(Event::FileWithdrawn { file_id: id });
        Ok(())
    }

    pub fn take_back(&mut self, by: PersonNo, id: FileId, now: Timestamp) -> Result<(), Violation> {
        let file = self.own_file(by, id)?;
        match file.review {
            Review::Withdrawn { .. } => return Ok(()),
            _ if file.can_be_taken_back() => {}
            _ => return Err(Violation::AlreadyReviewed),
        }
        let document = file.document;
        // "That is all" was said of files that are no longer all there, unless this one has been replaced.
        let is_replaced = |said| {
            self.files_of(document)
                .any(|other| other.id != id && other.filed_at > said)
        };
        if self
            .item(document)?
            .all_sent_at
            .is_some_and(|said| file.filed_at < said && !is_replaced(said))
        {
            self.item_mut(document)?.all_sent_at = None;
        }
        for file in self.files.extract_if(.., |file| file.id == id) {
            self.removed.push(File {
                review: Review::Withdrawn { at: now },
                ..file
            });
        }
        self.record(Event::FileWithdrawn { file_id: id });
        Ok(())
    }

    /// The removed files that the client can still put back.
    pub fn restorable(&self, now: Timestamp) -> impl Iterator<Item = &File> {
        self.removed
            .iter()
            .filter(move |file| file.destroyed_at() > Some(now))
    }

    pub fn put_back(&mut self, by: PersonNo, id: FileId, now: Timestamp) -> Result<(), Violation> {
        self.own_file(by, id)?;
        if self.file(id).is_ok() {
            return Ok(());
        }
        let file = self
            .restorable(now)
            .find(|file| file.id == id)
            .ok_or(Violation::NoSuchPart)?
            .clone();
        self.removed.retain(|file| file.id != id);
        self.ensure_room_for(file.content.size)?;
        self.item_mut(file.document)?.excuse = None;
        self.files.push(File {
            review: Review::Pending,
            ..file
        });
        self.files.sort_by_key(|file| file.id);
        self.record(Event::FilePutBack { file_id: id });
        Ok(())
    }

    /// Forgets a removed file once its day is over. Its bytes are the caller's to destroy.
    pub fn forget_removed(&mut self, id: FileId, now: Timestamp) {
        let is_due = |file: &mut File| file.id == id && file.destroyed_at() <= Some(now);
        if self.removed.extract_if(.., is_due).count() > 0 {
            self.record(Event::FileDestroyed { file_id: id });
        }
    }
}
