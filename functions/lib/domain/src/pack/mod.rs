//! What the firm takes away: one named PDF for each document, and beside it what cannot be merged.

mod naming;

use std::collections::HashSet;

pub use self::naming::{DEFAULT_PATTERN, PackSettings, References};
use crate::{
    archive,
    ids::ItemId,
    request::{File, FileStatus, Item, Page, Request},
};

pub struct PackedDocument<'a> {
    pub item: &'a Item,
    /// Without an ending. No other document of the request has it, even where case is ignored.
    pub name: String,
    pub pdf: Option<Pdf<'a>>,
    pub files: Vec<&'a File>,
}

pub enum Pdf<'a> {
    /// One PDF is the whole document, and keeps its bytes and any signature on them.
    AsItCame(&'a File),
    Built(Vec<Page>),
}

impl PackedDocument<'_> {
    /// Its files that have no pages, such as a spreadsheet.
    pub fn beside(&self) -> impl Iterator<Item = &File> {
        let is_the_pdf =
            |file: &File| matches!(self.pdf, Some(Pdf::AsItCame(it)) if it.id == file.id);
        let files = self.files.iter().copied();
        files.filter(move |file| file.page_count().is_none() && !is_the_pdf(file))
    }

    /// For one of its files that stays as it is. `position` counts from 1.
    pub fn name_beside(&self, file: &File, position: usize) -> String {
        let extension = &file.content.media.extension;
        match self.files.len() {
            1 => format!("{}.{extension}", self.name),
            _ => format!("{} - {position} {}", self.name, archive::saved_name(file)),
        }
    }
}

pub struct Packer<'a> {
    pub request: &'a Request,
    pub settings: &'a PackSettings,
    pub references: &'a References,
}

impl<'a> Packer<'a> {
    /// Each document that has something accepted.
    pub fn accepted(&self) -> Vec<PackedDocument<'a>> {
        let request = self.request;
        let mut taken = HashSet::new();
        let documents = request.documents().filter(|item| request.applies(item));
        let mut packed: Vec<_> = documents
            .map(|item| self.pack(item, FileStatus::Accepted))
            .collect();
        // All are numbered, so that accepting one renames no other.
        for document in &mut packed {
            let first = document.name.clone();
            for copy in 2.. {
                if taken.insert(document.name.to_lowercase()) {
                    break;
                }
                document.name = format!("{first} ({copy})");
            }
        }
        packed.retain(|it| !it.files.is_empty());
        packed
    }

    /// What is accepted of it, or until then what waits for a verdict.
    pub fn one(&self, id: ItemId) -> Option<PackedDocument<'a>> {
        let item = self.request.document(id).ok()?;
        let accepted = self.accepted().into_iter().find(|it| it.item.id == id);
        Some(accepted.unwrap_or_else(|| self.pack(item, FileStatus::Pending)))
    }

    fn pack(&self, item: &'a Item, status: FileStatus) -> PackedDocument<'a> {
        let request = self.request;
        let mut files = request.files_in_order(item.id);
        files.retain(|file| file.status() == status);
        let mut pages = request.pages_of(item.id);
        pages.retain(|page| files.iter().any(|file| file.id == page.file));
        pages.retain(|page| !page.is_left_out && !request.is_refused(page));
        files.retain(|file| {
            file.page_count().is_none() || pages.iter().any(|it| it.file == file.id)
        });

        let paged: Vec<_> = files
            .iter()
            .filter(|it| it.page_count().is_some() || it.content.media.is_pdf())
            .collect();
        let pdf = match paged[..] {
            [only] if self.is_whole(only, &pages) => Some(Pdf::AsItCame(only)),
            _ => (!pages.is_empty()).then_some(Pdf::Built(pages)),
        };
        PackedDocument {
            item,
            name: self.name_of(item, &files),
            pdf,
            files,
        }
    }

    fn is_whole(&self, file: &File, pages: &[Page]) -> bool {
        let Some(count) = file.page_count() else {
            return true;
        };
        let is_untouched = pages
            .iter()
            .map(|it| (it.number, it.turns))
            .eq((1..=count).map(|number| (number, 0)));
        let fits = self
            .settings
            .max_bytes()
            .is_none_or(|most| file.content.size <= most);
        file.content.media.is_pdf() && !file.is_cut_from_another() && is_untouched && fits
    }
}
