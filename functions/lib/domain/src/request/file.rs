//! A received file, and the check's advice on it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Origin, Request, Sorting, Stage, VerdictTerms};
use crate::{
    event::Event,
    findings::{Findings, FlagCode, Framing, Sorted},
    ids::{FileId, ItemId, MemberId, PersonNo},
    media::Media,
    violation::Violation,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub id: FileId,
    /// `None` until it is sorted, and once it has been taken apart.
    pub document: Option<ItemId>,
    pub name: String,
    pub uploader: Uploader,
    pub received_at: Timestamp,
    /// When it came under its present document: on receipt, or when it was moved there.
    pub filed_at: Timestamp,
    pub content: Content,
    /// The corrections that its sender knew of. Format 1 did not record them.
    #[serde(default)]
    pub(super) known: Option<BTreeSet<Timestamp>>,
    pub review: Review,
    #[serde(default)]
    pub terms: VerdictTerms,
    /// Even one that was undone. Format 1 left that to the timeline.
    #[serde(default)]
    pub has_had_verdict: Option<bool>,
    pub check: Check,
    /// Another document of the request that the check thinks this file is.
    pub fits: Option<ItemId>,
    /// How many it has, where the check has counted them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    pub previews: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_thumbnail: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_table: bool,
    /// The client has seen the check's advice, and wants the file to stay.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_kept: bool,
    #[serde(default, skip_serializing_if = "Framing::is_empty")]
    pub framing: Framing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sorting: Option<Sorting>,
    /// When it was sorted whole, and so came to be checked against a document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sorted_at: Option<Timestamp>,
}

/// The check's answer, and what it has left in file storage for people to look at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inspection {
    pub findings: Findings,
    /// How many pages have one.
    pub previews: usize,
    #[serde(default)]
    pub has_thumbnail: bool,
    #[serde(default)]
    pub has_table: bool,
    #[serde(default)]
    pub framing: Framing,
    /// Always there for a file that came without a document.
    #[serde(default)]
    pub sorted: Option<Sorted>,
}

impl Inspection {
    pub fn failed(reason: &str) -> Self {
        Self {
            findings: Findings::not_checked(reason),
            ..Self::default()
        }
    }
}

/// Exactly which bytes a file is. Nothing changes this after receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub size: u64,
    pub sha256: String,
    /// The storage's own version of the bytes, where it keeps versions.
    pub version: Option<String>,
    pub media: Media,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredUploader", into = "StoredUploader")]
pub enum Uploader {
    Client(PersonNo),
    Member(MemberId),
}

/// Format 1 had one client to a request, and so gave them no number.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredUploader {
    Client,
    Person(PersonNo),
    Member(MemberId),
}

impl From<StoredUploader> for Uploader {
    fn from(stored: StoredUploader) -> Self {
        match stored {
            StoredUploader::Client => Self::Client(PersonNo::FIRST),
            StoredUploader::Person(no) => Self::Client(no),
            StoredUploader::Member(id) => Self::Member(id),
        }
    }
}

impl From<Uploader> for StoredUploader {
    fn from(uploader: Uploader) -> Self {
        match uploader {
            Uploader::Client(PersonNo::FIRST) => Self::Client,
            Uploader::Client(no) => Self::Person(no),
            Uploader::Member(id) => Self::Member(id),
        }
    }
}

impl Uploader {
    pub fn person(self) -> Option<PersonNo> {
        match self {
            Self::Client(no) => Some(no),
            Self::Member(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Review {
    Pending,
    Accepted {
        by: MemberId,
        at: Timestamp,
    },
    Refused {
        by: MemberId,
        at: Timestamp,
        reason: String,
    },
    /// Removed by its uploader.
    Withdrawn {
        at: Timestamp,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileStatus {
    Pending,
    Accepted,
    Refused,
    Withdrawn,
}

impl FileStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Accepted => "accepted",
            Self::Refused => "refused",
            Self::Withdrawn => "withdrawn",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The workspace had the check switched off.
    Off,
    Waiting,
    Done(Box<Findings>),
}

impl File {
    pub fn status(&self) -> FileStatus {
        match self.review {
            Review::Pending => FileStatus::Pending,
            Review::Accepted { .. } => FileStatus::Accepted,
            Review::Refused { .. } => FileStatus::Refused,
            Review::Withdrawn { .. } => FileStatus::Withdrawn,
        }
    }

    /// It counts towards its document, or may yet.
    pub fn is_in_play(&self) -> bool {
        matches!(self.review, Review::Pending | Review::Accepted { .. })
    }

    pub fn judged_at(&self) -> Option<Timestamp> {
        match self.review {
            Review::Accepted { at, .. } | Review::Refused { at, .. } => Some(at),
            Review::Pending | Review::Withdrawn { .. } => None,
        }
    }

    pub fn refusal_reason(&self) -> Option<&str> {
        match &self.review {
            Review::Refused { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub(crate) fn findings(&self) -> Option<&Findings> {
        match &self.check {
            Check::Done(findings) => Some(findings),
            Check::Off | Check::Waiting => None,
        }
    }
}

impl Request {
    pub fn file(&self, id: FileId) -> Result<&File, Violation> {
        self.files
            .iter()
            .find(|file| file.id == id)
            .ok_or(Violation::NoSuchPart)
    }

    pub fn document_of(&self, file: &File) -> Option<&super::Item> {
        self.item(file.document?).ok()
    }

    pub fn files_of(&self, document: ItemId) -> impl Iterator<Item = &File> {
        self.files
            .iter()
            .filter(move |file| file.document == Some(document))
    }

    /// The documents that a file could belong to instead, in the order that the check is told them.
    ///
    /// Its advice names them, so none is another person's own.
    pub fn documents_besides(
        &self,
        id: ItemId,
        uploader: Uploader,
    ) -> impl Iterator<Item = &super::Item> {
        let reader = uploader
            .person()
            .or_else(|| self.item(id).ok()?.wanted.person);
        self.documents()
            .filter(move |other| other.id != id && reader.is_none_or(|no| other.wanted.is_for(no)))
    }

    /// A file that this person sent. Another person's is as one that is not there.
    pub fn own_file(&self, person: PersonNo, id: FileId) -> Result<&File, Violation> {
        let file = self.held_file(id)?;
        match file.uploader {
            Uploader::Client(no) if no == person => Ok(file),
            Uploader::Client(_) => Err(Violation::NoSuchPart),
            Uploader::Member(_) => self
                .item_for(person, file.document.ok_or(Violation::NoSuchPart)?)
                .and(Err(Violation::NotYourFile)),
        }
    }

    /// Records what the check made of a file. It is advice, and changes no status.
    pub fn record_check(&mut self, id: FileId, inspection: Inspection) -> Result<(), Violation> {
        let Inspection {
            findings,
            previews,
            has_thumbnail,
            has_table,
            framing,
            sorted,
        } = inspection;
        let file = self.held_file(id)?;
        let fits = findings
            .fits_other
            .zip(file.document)
            .and_then(|(at, document)| self.documents_besides(document, file.uploader).nth(at))
            .map(|other| other.id);
        // A proposal that comes late must not undo what a person has decided.
        let is_open =
            file.sorted_at.is_none() && file.stage().is_none_or(|it| it == Stage::Proposed);
        let sorted = sorted.or_else(|| file.document.is_none().then(Sorted::default));
        let sorting = sorted
            .filter(|_| is_open)
            .and_then(|it| self.sorting_from(file, it, findings.pages));
        let flags = findings.flags.len();
        let file = self.file_mut(id)?;
        let before = file.clone();
        file.pages = findings.pages;
        file.previews = previews;
        file.has_thumbnail = has_thumbnail;
        file.has_table = has_table;
        file.framing = framing;
        file.sorting = sorting.or(file.sorting.take());
        // Advice about the document that a file was uploaded for is void once the file has moved.
        let has_moved = file.filed_at != file.sorted_at.unwrap_or(file.received_at);
        if file.check != Check::Off {
            file.check = Check::Done(Box::new(findings));
            file.fits = fits;
            if has_moved {
                file.forget_match();
            }
        }
        if *file != before {
            self.record(Event::FileChecked { file_id: id, flags });
        }
        Ok(())
    }

    pub fn keep_despite_advice(&mut self, by: PersonNo, id: FileId) -> Result<(), Violation> {
        self.own_file(by, id)?;
        let file = self.file_mut(id)?;
        if !std::mem::replace(&mut file.is_kept, true) {
            self.record(Event::FileKept { file_id: id });
        }
        Ok(())
    }

    pub fn move_file(
        &mut self,
        id: FileId,
        to: ItemId,
        by: Uploader,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.document(to)?;
        if let Uploader::Client(person) = by {
            self.own_file(person, id)?;
            self.item_for(person, to)?;
        }
        let file = self.held_file(id)?;
        match file.review {
            _ if file.document == Some(to) => return Ok(()),
            Review::Pending if file.is_being_sorted() => return Err(Violation::StillSorting),
            Review::Pending if file.content.media.is_zip() => return Err(Violation::Bundle),
            Review::Pending if file.stage() == Some(Stage::TakenApart) || file.is_a_signature() => {
                return Err(Violation::AlreadySorted);
            }
            Review::Pending => {}
            Review::Withdrawn { .. } => return Err(Violation::FileWithdrawn),
            Review::Accepted { .. } | Review::Refused { .. } => {
                return Err(Violation::AlreadyReviewed);
            }
        }
        let known = self.known_to(by, to, &BTreeSet::new());
        let filed_at = self.next_moment(now);
        let file = self.file_mut(id)?;
        if file.document.replace(to).is_none() {
            file.sorted_at = Some(filed_at);
            if file.check != Check::Off {
                file.check = Check::Waiting;
            }
        }
        file.sorting = None;
        file.filed_at = filed_at;
        file.known = Some(known);
        file.forget_match();
        self.item_mut(to)?.excuse = None;
        self.record(Event::FileMoved {
            file_id: id,
            document_id: to,
        });
        Ok(())
    }

    pub(super) fn file_mut(&mut self, id: FileId) -> Result<&mut File, Violation> {
        self.files
            .iter_mut()
            .chain(&mut self.removed)
            .find(|file| file.id == id)
            .ok_or(Violation::NoSuchPart)
    }
}

impl File {
    pub(super) fn forget_match(&mut self) {
        self.fits = None;
        if let Check::Done(findings) = &mut self.check {
            findings.fits_other = None;
            findings.flags.retain(|flag| {
                !matches!(
                    flag.code,
                    FlagCode::WrongDocument | FlagCode::WrongPeriod | FlagCode::WrongPerson
                )
            });
        }
    }
}
