//! Files that come without a document. The check proposes where their pages belong, and a person decides.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Check, File, Item, Origin, Request, Review, Upload, Uploader};
use crate::{
    event::Event,
    findings::{Entry, Obstacle, PageNumber, Sorted},
    ids::{FileId, ItemId, PersonNo},
    media, text,
    violation::Violation,
};

/// With the job that each needs, so many new files fit one commit.
pub const MAX_PARTS: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sorting {
    proposed: Vec<Part>,
    number: Option<PageNumber>,
    /// Those of a zip or a mail, and how many of them have been taken out.
    entries: Vec<Entry>,
    unpacked: usize,
    /// The names of those that Sheaf does not take.
    pub skipped: Vec<String>,
    pub obstacle: Option<Obstacle>,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Proposed,
    /// Its sender has looked, and left it where it is.
    Left,
    /// A member has no use for it.
    SetAside,
    /// Its pages or entries are now files of their own.
    TakenApart,
}

/// Pages of a file, counted from 1, and where they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub from: u32,
    pub to: u32,
    pub document: Option<ItemId>,
}

impl File {
    pub fn stage(&self) -> Option<Stage> {
        self.sorting.as_ref().map(|sorting| sorting.stage)
    }

    /// It waits for a person to say where it belongs.
    pub fn is_unsorted(&self) -> bool {
        self.document.is_none()
            && self.review == Review::Pending
            && !matches!(self.stage(), Some(Stage::SetAside | Stage::TakenApart))
    }

    /// The check has yet to say what it holds.
    pub fn is_being_sorted(&self) -> bool {
        self.is_unsorted() && self.sorting.is_none() || self.has_entries_to_unpack()
    }

    /// It was put under one document, and plainly holds others.
    pub fn holds_others(&self) -> bool {
        self.document.is_some() && self.can_be_sorted() && self.stage() == Some(Stage::Proposed)
    }

    pub fn can_be_sorted(&self) -> bool {
        self.review == Review::Pending
            && self.has_had_verdict != Some(true)
            && self.stage() != Some(Stage::TakenApart)
            && !self.is_being_sorted()
            && !self.content.media.is_zip()
            && !self.is_a_signature()
    }

    /// Pages after the first have one only where they are to be sorted.
    pub fn has_thumbnail_of(&self, page: usize) -> bool {
        self.has_thumbnail
            && (page == 1 || self.sorting.is_some() && (1..=self.previews).contains(&page))
    }

    pub fn has_entries_to_unpack(&self) -> bool {
        let sorting = self
            .sorting
            .as_ref()
            .filter(|_| self.review == Review::Pending);
        sorting.is_some_and(|it| it.unpacked < it.entries.len())
    }
}

impl Request {
    pub fn unsorted(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.is_unsorted())
    }

    /// The documents that a person can put pages under, or with `None` a member.
    pub fn places_for(&self, sorter: Option<PersonNo>) -> impl Iterator<Item = &Item> {
        let places = self.places_for_anyone().filter(|item| self.applies(item));
        places.filter(move |item| sorter.is_none_or(|no| item.wanted.is_for(no)))
    }

    /// With those that an answer may yet bring in.
    pub fn places_for_anyone(&self) -> impl Iterator<Item = &Item> {
        self.documents()
            .filter(|item| item.wanted.to_sign.is_none())
    }

    /// All of a file's pages, with where the check would put them as far as `sorter` may.
    pub fn proposal_for(&self, file: &File, sorter: Option<PersonNo>) -> Vec<Part> {
        let whole = Part {
            from: 1,
            to: file.page_count().unwrap_or(1),
            document: self.place_of_its_other_pages(file),
        };
        let proposed = file.sorting.as_ref().map(|it| it.proposed.clone());
        let mut parts = proposed
            .filter(|it| it.iter().any(|part| part.document.is_some()) || it.len() > 1)
            .unwrap_or(vec![whole]);
        for part in &mut parts {
            let is_open = |id: &ItemId| self.places_for(sorter).any(|item| item.id == *id);
            part.document = part.document.filter(is_open).or(file.document);
        }
        parts.dedup_by(|later, earlier| {
            let is_more = later.document.is_some() && later.document == earlier.document;
            earlier.to = if is_more { later.to } else { earlier.to };
            is_more
        });
        parts
    }

    /// A photo of "page 7 of 14" says little itself. It goes where the other pages of 14 do, if they agree.
    fn place_of_its_other_pages(&self, file: &File) -> Option<ItemId> {
        let count = file.sorting.as_ref()?.number?.of;
        let others = self.unsorted().filter(|it| it.uploader == file.uploader);
        let mut places = others
            .filter_map(|other| other.sorting.as_ref())
            .filter(|it| {
                it.number
                    .is_some_and(|number| number.of == count && count > 1)
            })
            .filter_map(|it| it.proposed.first()?.document);
        let place = places.next()?;
        places.all(|other| other == place).then_some(place)
    }

    /// Files the pages as a person says. Those that they do not name stay where they are.
    pub fn sort_file(
        &mut self,
        id: FileId,
        parts: &[Part],
        by: Uploader,
        mut new_id: impl FnMut() -> FileId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        let file = match by {
            Uploader::Client(person) => self.own_file(person, id)?,
            Uploader::Member(_) => self.file(id)?,
        };
        let is_open =
            |id| Some(id) == file.document || self.places_for(by.person()).any(|it| it.id == id);
        if !parts.iter().filter_map(|part| part.document).all(is_open) {
            return Err(Violation::NoSuchPart);
        }
        if file.is_being_sorted() {
            return Err(Violation::StillSorting);
        }
        if !file.can_be_sorted() {
            return Err(Violation::AlreadySorted);
        }
        let places = pages_by_place(file, parts)?;
        if let Uploader::Client(person) = by {
            self.client_acted(person, now);
        }
        if let Some((&place, _)) = places.first_key_value().filter(|_| places.len() == 1) {
            return self.keep_whole(id, place, by, now);
        }

        let source = self.file(id)?.clone();
        self.ensure_room_for(source.content.size)?;
        for (document, pages) in places {
            let file_id = new_id();
            self.record(Event::PagesSorted {
                file_id,
                source_id: id,
                document_id: document,
                pages: pages.clone(),
            });
            let known = document.map(|it| self.known_to(by, it, &Default::default()));
            // The scan's own name may tell one person about another.
            let stem = match document.and_then(|it| self.document(it).ok()) {
                Some(item) if self.people.are_several() => &item.wanted.title,
                _ => media::split_extension(&source.name).0,
            };
            let name = name_of_part(stem, &pages);
            self.uploads.push(Upload {
                id: file_id,
                document,
                name,
                size: 0,
                uploader: source.uploader,
                announced_at: now,
                to_be_checked: source.check != Check::Off,
                known: Some(known.unwrap_or_default()),
                origin: Some(Origin::Pages { of: id, pages }),
            });
        }
        let filed_at = self.next_moment(now);
        let file = self.file_mut(id)?;
        file.document = None;
        file.filed_at = filed_at;
        file.sorting.get_or_insert_default().stage = Stage::TakenApart;
        Ok(())
    }

    /// Whether these very parts have been filed, as after a second press of the button.
    pub fn is_sorted_as(&self, id: FileId, parts: &[Part]) -> bool {
        let held = self.files.iter().map(|it| (&it.origin, it.document));
        let made: Vec<_> = held
            .chain(self.uploads.iter().map(|it| (&it.origin, it.document)))
            .collect();
        let is_made = |part: &Part| {
            made.iter().any(|(origin, document)| {
                matches!(origin, Some(Origin::Pages { of, pages }) if *of == id && pages.contains(&part.from))
                    && *document == part.document
            })
        };
        let is_moved = |part: &Part| {
            self.file(id)
                .is_ok_and(|it| it.document == part.document && it.sorting.is_none())
        };
        parts.iter().all(is_made)
            || parts
                .iter()
                .all(|part| part.document.is_some() && is_moved(part))
    }

    /// A member has no use for it. It stays among the originals, and can still be sorted.
    pub fn set_aside(&mut self, id: FileId) -> Result<(), Violation> {
        match self.file(id)? {
            file if file.stage() == Some(Stage::SetAside) => return Ok(()),
            file if file.is_being_sorted() => return Err(Violation::StillSorting),
            file if !file.is_unsorted() => return Err(Violation::AlreadySorted),
            _ => {}
        }
        self.file_mut(id)?.sorting.get_or_insert_default().stage = Stage::SetAside;
        self.record(Event::FileSetAside { file_id: id });
        Ok(())
    }

    /// Takes the next few files out of a zip or a mail. Each is then received and sorted as any other.
    pub fn unpack(
        &mut self,
        id: FileId,
        mut new_id: impl FnMut() -> FileId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let bundle = self.file(id)?.clone();
        let Some(mut sorting) = bundle.sorting else {
            return Ok(());
        };
        let entries = sorting.entries.iter().enumerate().skip(sorting.unpacked);
        for (position, Entry { name, size }) in entries.take(MAX_PARTS) {
            let name = media::file_name(name);
            sorting.unpacked += 1;
            if media::admit(&name, *size)
                .and_then(|()| self.ensure_room_for(*size))
                .is_err()
            {
                sorting.skipped.push(name);
                continue;
            }
            self.uploads.push(Upload {
                id: new_id(),
                document: None,
                name,
                size: *size,
                uploader: bundle.uploader,
                announced_at: now,
                to_be_checked: bundle.check != Check::Off,
                known: Some(Default::default()),
                origin: Some(Origin::Entry { of: id, position }),
            });
        }
        self.file_mut(id)?.sorting = Some(sorting);
        Ok(())
    }

    /// What could not be made from a file is still in it, and people must see that.
    pub(super) fn note_failed_part(&mut self, part: &Upload) {
        let source = part.origin.as_ref().and_then(Origin::source);
        let source = source.and_then(|id| self.file_mut(id).ok());
        let Some(sorting) = source.and_then(|file| file.sorting.as_mut()) else {
            return;
        };
        if matches!(part.origin, Some(Origin::Entry { .. })) {
            sorting.skipped.push(part.name.clone());
        } else {
            sorting.stage = Stage::Left;
            sorting.obstacle = Some(Obstacle::Damaged);
        }
    }

    /// What is kept of the check's proposal. It read untrusted bytes, so only what makes sense is.
    pub(super) fn sorting_from(
        &self,
        file: &File,
        sorted: Sorted,
        pages: Option<u32>,
    ) -> Option<Sorting> {
        let part = |run: &crate::findings::Run| Part {
            from: run.from,
            to: run.to,
            document: run.into.as_ref().and_then(|key| key.parse().ok()),
        };
        let mut proposed: Vec<_> = sorted.runs.iter().map(part).collect();
        let end = proposed.iter().try_fold(0_u32, |end, part| {
            (part.from.checked_sub(1) == Some(end) && part.to >= part.from).then_some(part.to)
        });
        if end != Some(pages.unwrap_or(1)) {
            proposed.clear();
        }
        if file.document.is_some() {
            let mut places: Vec<_> = proposed.iter().filter_map(|part| part.document).collect();
            places.dedup();
            return (places.len() > 1).then(|| Sorting {
                proposed,
                ..Sorting::default()
            });
        }
        let entries = if media::is_bundle(&file.name) {
            sorted.entries
        } else {
            Vec::new()
        };
        Some(Sorting {
            proposed,
            number: sorted.number,
            obstacle: sorted.obstacle,
            stage: match () {
                () if !entries.is_empty() => Stage::TakenApart,
                () if file.is_cut_from_another() => Stage::Left,
                () => Stage::Proposed,
            },
            entries,
            ..Sorting::default()
        })
    }

    fn keep_whole(
        &mut self,
        id: FileId,
        place: Option<ItemId>,
        by: Uploader,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let file = self.file_mut(id)?;
        match place {
            Some(document) if file.document != place => {
                return self.move_file(id, document, by, now);
            }
            None if file.document.is_some() => return Err(Violation::NoSuchPart),
            _ => {}
        }
        if let Some(sorting) = file
            .sorting
            .as_mut()
            .filter(|it| it.stage == Stage::Proposed)
        {
            sorting.stage = Stage::Left;
        }
        Ok(())
    }
}

fn pages_by_place(
    file: &File,
    parts: &[Part],
) -> Result<BTreeMap<Option<ItemId>, Vec<u32>>, Violation> {
    let count = file.page_count().unwrap_or(1);
    let mut named = BTreeMap::new();
    for part in parts {
        let is_within = 1 <= part.from && part.from <= part.to && part.to <= count;
        if !is_within
            || (part.from..=part.to).any(|page| named.insert(page, part.document).is_some())
        {
            return Err(Violation::NoSuchPages);
        }
    }
    let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for page in 1..=count {
        let place = named.get(&page).copied().unwrap_or(file.document);
        places.entry(place).or_default().push(page);
    }
    if places.len() > MAX_PARTS {
        return Err(Violation::TooManyParts);
    }
    Ok(places)
}

/// "scan (4-6, 9).pdf"
fn name_of_part(stem: &str, pages: &[u32]) -> String {
    let pages = text::ranges(pages);
    let pages = &pages[..pages.len().min(40)];
    media::file_name(&format!("{} ({pages}).pdf", stem.replace(['/', '\\'], "-")))
}
