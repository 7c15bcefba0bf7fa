//! Taking a file away again. What a client takes back is hidden from the firm at once, and destroyed after a day.

use jiff::{SignedDuration, Timestamp};

use super::{File, MAX_PARTS, Request, Review};
use crate::{
    event::Event,
    ids::{FileId, PersonNo},
    violation::Violation,
};

const TIME_TO_UNDO: SignedDuration = SignedDuration::from_hours(24);

impl File {
    /// For a file in [`Request::removed`].
    pub fn destroyed_at(&self) -> Option<Timestamp> {
        match self.review {
            Review::Withdrawn { at } => Some(at + TIME_TO_UNDO),
            _ => None,
        }
    }
}

impl Request {
    /// A verdict is on exact bytes, so an upload stays once any page of it has had one. So does a signature.
    pub fn can_take_back(&self, file: &File) -> bool {
        let stays = |it: &File| it.judged_at().is_some() || it.has_had_verdict == Some(true);
        file.uploader.person().is_some()
            && file.review == Review::Pending
            && !file.is_a_signature()
            && !self.family_of(file).any(stays)
    }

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

    /// Its sources go with it, since they hold it too. What was made from it goes as well.
    pub fn take_back(&mut self, by: PersonNo, id: FileId, now: Timestamp) -> Result<(), Violation> {
        let file = self.own_file(by, id)?;
        match file.review {
            Review::Withdrawn { .. } => return Ok(()),
            _ if self.can_take_back(file) => {}
            _ => return Err(Violation::AlreadyReviewed),
        }
        if self.family_of(file).any(|it| self.is_being_taken_apart(it)) {
            return Err(Violation::StillSorting);
        }
        let going = self.going_with(file);
        if going.len() > MAX_PARTS {
            return Err(Violation::TooManyParts);
        }
        for id in going {
            self.hide(id, now)?;
        }
        Ok(())
    }

    fn going_with(&self, file: &File) -> Vec<FileId> {
        let holds = |outer: &File, inner| self.with_sources(inner).any(|it| it.id == outer.id);
        let going = self
            .family_of(file)
            .filter(|&other| holds(other, file) || holds(file, other));
        going.map(|it| it.id).collect()
    }

    fn hide(&mut self, id: FileId, now: Timestamp) -> Result<(), Violation> {
        let Some(file) = self.files.extract_if(.., |file| file.id == id).next() else {
            return Ok(());
        };
        if let Some(document) = file.document {
            // "That is all" was said of files that are no longer all there, unless this one has been replaced.
            let is_replaced = |said| self.files_of(document).any(|other| other.filed_at > said);
            let said = self.item(document)?.all_sent_at;
            if said.is_some_and(|said| file.filed_at < said && !is_replaced(said)) {
                self.item_mut(document)?.all_sent_at = None;
            }
        }
        self.removed.push(File {
            review: Review::Withdrawn { at: now },
            ..file
        });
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
        let file = self.restorable(now).find(|file| file.id == id);
        let file = file.ok_or(Violation::NoSuchPart)?;
        let mut coming = self.going_with(file);
        // A source stays away while it holds something else that was taken back.
        for source in self.with_sources(file).skip(1) {
            let is_hidden_in_it =
                |it: &File| it.source() == Some(source.id) && !coming.contains(&it.id);
            let left_earlier = source.destroyed_at() < file.destroyed_at();
            if left_earlier || self.removed.iter().any(is_hidden_in_it) {
                coming.retain(|&id| id != source.id);
            }
        }
        let coming: Vec<_> = self
            .restorable(now)
            .filter(|it| coming.contains(&it.id))
            .cloned()
            .collect();
        coming.into_iter().try_for_each(|file| self.restore(file))
    }

    fn restore(&mut self, file: File) -> Result<(), Violation> {
        let id = file.id;
        self.removed.retain(|file| file.id != id);
        self.ensure_room_for(file.content.size)?;
        if let Some(document) = file.document {
            self.item_mut(document)?.excuse = None;
        }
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
