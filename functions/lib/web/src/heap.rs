//! Files that are to be sorted, as a form shows them to a client or a member, and as it comes back.

use std::collections::BTreeMap;

use sheaf_app::{Error, uploads::FileSorting};
use sheaf_domain::{
    ids::{FileId, ItemId, PersonNo},
    language::Language,
    request::{File, Part, Request},
    text,
};

const FIELD: &str = "part";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    AsProposed,
    PageByPage,
}

pub struct Heap<'a> {
    pub groups: Vec<Group<'a>>,
    /// The documents that can be chosen, with their names.
    pub places: Vec<(ItemId, String)>,
    pub grouping: Grouping,
    language: Language,
    /// Who may have sent a file, where a member needs telling.
    senders: Vec<(PersonNo, String)>,
}

/// Pages that one choice is made for.
pub struct Group<'a> {
    pub document: Option<ItemId>,
    parts: Vec<(&'a File, Part)>,
}

impl<'a> Heap<'a> {
    /// `sorter` is `None` for a member.
    pub fn of(
        request: &Request,
        files: &[&'a File],
        sorter: Option<PersonNo>,
        grouping: Grouping,
    ) -> Self {
        let mut groups: Vec<Group<'a>> = Vec::new();
        for &file in files {
            for part in request.proposal_for(file, sorter) {
                let document = part.document;
                let group = |part| Group {
                    document,
                    parts: vec![(file, part)],
                };
                let is_alike = |it: &&mut Group| {
                    document.is_some()
                        && it.document == document
                        && it.parts[0].0.uploader == file.uploader
                };
                match groups.iter_mut().find(is_alike) {
                    _ if grouping == Grouping::PageByPage => {
                        groups.extend((part.from..=part.to).map(|page| {
                            group(Part {
                                from: page,
                                to: page,
                                document,
                            })
                        }));
                    }
                    Some(alike) => alike.parts.push((file, part)),
                    None => groups.push(group(part)),
                }
            }
        }
        let label = |item| match sorter {
            Some(_) => Some(request.item(item).ok()?.wanted.title.clone()),
            None => Some(request.label_of(request.item(item).ok()?)),
        };
        let mut places: Vec<_> = request.places_for(sorter).map(|item| item.id).collect();
        // A file may lie under a document that no longer applies, and must be able to stay there.
        for current in files.iter().filter_map(|file| file.document) {
            places.extend((!places.contains(&current)).then_some(current));
        }
        let reader = sorter.and_then(|no| request.people.get(no).ok());
        Self {
            groups,
            places: places
                .into_iter()
                .filter_map(|id| Some((id, label(id)?)))
                .collect(),
            grouping,
            senders: if sorter.is_none() && request.people.are_several() {
                request
                    .people
                    .iter()
                    .map(|it| (it.no, it.name().to_owned()))
                    .collect()
            } else {
                Vec::new()
            },
            language: reader.map_or(Language::English, |it| it.language),
        }
    }

    /// Whether a choice for each page would be more than there is.
    pub fn can_go_by_page(&self) -> bool {
        self.grouping == Grouping::AsProposed && self.groups.iter().any(|it| it.pages().len() > 1)
    }

    pub fn sender(&self, group: &Group<'_>) -> Option<&str> {
        let sender = group.parts[0].0.uploader.person()?;
        let (_, name) = self.senders.iter().find(|(no, _)| *no == sender)?;
        Some(name)
    }

    /// "scan.pdf, pages 4-6", or "14 files".
    pub fn caption(&self, group: &Group<'_>) -> String {
        let file = group.parts[0].0;
        let pages: Vec<_> = group.pages().iter().map(|&(_, page)| page as u32).collect();
        let files = group.parts.chunk_by(|a, b| a.0.id == b.0.id).count();
        let key = match pages.len() {
            _ if files > 1 => return self.language.with("heap.files", &files.to_string()),
            all if all == file.page_count().unwrap_or(1) as usize => return file.name.clone(),
            1 => "heap.page",
            _ => "heap.pages",
        };
        self.language.fill(
            key,
            &[("name", &file.name), ("pages", &text::ranges(&pages))],
        )
    }
}

impl<'a> Group<'a> {
    pub fn pages(&self) -> Vec<(&'a File, usize)> {
        let each = |&(file, part): &(&'a File, Part)| {
            (part.from..=part.to).map(move |page| (file, page as usize))
        };
        self.parts.iter().flat_map(each).collect()
    }

    /// Its field's name says which pages of which version of which files the choice is for.
    pub fn field(&self) -> String {
        let named = |(file, part): &(&File, Part)| {
            format!(" {}:{}:{}:{}", file.id, file.version(), part.from, part.to)
        };
        self.parts
            .iter()
            .map(named)
            .fold(FIELD.to_owned(), |name, part| name + &part)
    }

    /// What has been put under a document is under some document.
    pub fn can_stay_unsorted(&self) -> bool {
        self.parts.iter().all(|(file, _)| file.document.is_none())
    }
}

/// Reads the fields that [`Group::field`] named.
pub fn choices(fields: &BTreeMap<String, String>) -> Result<Vec<FileSorting>, Error> {
    let mut files: BTreeMap<FileId, FileSorting> = BTreeMap::new();
    for (name, value) in fields {
        for named in name
            .strip_prefix(FIELD)
            .unwrap_or_default()
            .split_whitespace()
        {
            let read = || {
                let [file, seen, from, to] = named.split(':').collect::<Vec<_>>()[..] else {
                    return None;
                };
                let part = Part {
                    from: from.parse().ok()?,
                    to: to.parse().ok()?,
                    document: if value.is_empty() {
                        None
                    } else {
                        Some(value.parse().ok()?)
                    },
                };
                Some((file.parse().ok()?, seen, part))
            };
            let (file, seen, part) = read().ok_or(Error::NotFound)?;
            let sorting = files.entry(file).or_insert_with(|| FileSorting {
                file,
                seen: Some(seen.to_owned()),
                parts: Vec::new(),
            });
            sorting.parts.push(part);
        }
    }
    Ok(files.into_values().collect())
}
