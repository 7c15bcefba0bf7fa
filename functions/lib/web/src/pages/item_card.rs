//! One document or question as a member sees it.

use sheaf_domain::{
    ids::FileId,
    language::Language,
    request::{File, FileStatus, Item, ItemMessage, ItemStatus, Person, Request},
};

use super::file_card::FileCard;
use crate::months::Months;

pub(super) struct ItemCard<'a> {
    pub item: &'a Item,
    /// That of its section, if it is the first there.
    pub heading: Option<&'a str>,
    pub status: ItemStatus,
    /// Whose it is, whether it is optional, and what it depends on.
    pub terms: Vec<String>,
    /// Some of it has come, and the client owes more.
    pub is_short: bool,
    pub is_removable: bool,
    /// What members have asked for beyond a refusal's reason, and not had.
    pub notes: Vec<&'a str>,
    pub months: Option<Months>,
    pub files: Vec<FileCard<'a>>,
    pub removed: Vec<&'a File>,
    /// Of its files that are in play.
    pub pages: usize,
    pub has_pdf: bool,
    /// One for each person who sees the item, even if nothing has been said.
    pub conversations: Vec<Conversation<'a>>,
}

pub(super) struct Conversation<'a> {
    pub person: &'a Person,
    /// What its forms name it by.
    pub target: String,
    pub messages: Vec<&'a ItemMessage>,
    pub awaits_reply: bool,
}

impl<'a> ItemCard<'a> {
    pub fn each_of(request: &'a Request) -> Vec<Self> {
        let mut above = None;
        let card = |item: &'a Item| {
            let section = item.wanted.section.as_deref();
            let heading = section.filter(|_| section != above);
            above = section;
            Self::new(request, item, heading)
        };
        request.items.iter().map(card).collect()
    }

    fn new(request: &'a Request, item: &'a Item, heading: Option<&'a str>) -> Self {
        let mut advised = request.advised_files_of(item.id);
        let order = request.files_in_order(item.id);
        advised.sort_by_cached_key(|(file, _)| order.iter().position(|it| it.id == file.id));
        let advised = advised.into_iter();
        let is_packed = |file: &File| {
            file.status() == FileStatus::Accepted
                && (file.page_count().is_some() || file.content.media.is_pdf())
        };
        let (removed, files): (Vec<_>, Vec<_>) =
            advised.partition(|(file, _)| file.status() == FileStatus::Withdrawn);
        let whose = request.owner_of(item).map_or("Shared", Person::name);
        let terms = [
            request.people.are_several().then(|| whose.to_owned()),
            (!item.wanted.required).then(|| "Optional".to_owned()),
            item.wanted
                .only_if
                .as_ref()
                .map(|it| it.in_words(request.items.iter().map(|it| &it.wanted))),
        ];
        let conversation = |person: &'a Person| Conversation {
            person,
            target: format!("{}.{}", item.id, person.no),
            messages: request.conversation(item.id, person.no).collect(),
            awaits_reply: request
                .unanswered()
                .any(|it| it.item == item.id && it.person == person.no),
        };
        let readers = request
            .people
            .iter()
            .filter(|person| item.wanted.is_for(person.no));
        let has_files = request.files_of(item.id).any(File::is_in_play);
        Self {
            item,
            heading,
            status: request.status_of(item),
            terms: terms.into_iter().flatten().collect(),
            is_short: request.is_owed(item) && has_files,
            is_removable: request.can_remove(item.id).is_ok(),
            notes: request.notes_on(item),
            months: Months::of(request, item, Language::English).filter(|_| has_files),
            files: files
                .into_iter()
                .map(|(file, advice)| FileCard::new(request, file, advice))
                .collect(),
            removed: removed.into_iter().map(|(file, _)| file).collect(),
            pages: request.pages_of(item.id).len(),
            has_pdf: request.files_of(item.id).any(is_packed),
            conversations: readers.map(conversation).collect(),
        }
    }

    /// The file that is shown under the strip at first: one that waits for a verdict, or else the last judged.
    pub fn is_chosen(&self, id: &FileId, turned_back: Option<FileId>) -> bool {
        let files = || self.files.iter().map(|card| card.file);
        let named = files().find(|file| Some(file.id) == turned_back);
        let waiting = files().find(|file| file.status() == FileStatus::Pending);
        let chosen = named
            .or(waiting)
            .or_else(|| files().max_by_key(|file| file.judged_at()));
        chosen.is_some_and(|file| file.id == *id)
    }

    pub fn has_waiting(&self) -> bool {
        self.waiting() > 0
    }

    pub fn is_for_one_verdict(&self) -> bool {
        self.waiting() > 1
    }

    fn waiting(&self) -> usize {
        self.files
            .iter()
            .filter(|it| it.file.status() == FileStatus::Pending)
            .count()
    }

    pub fn noun(&self) -> &'static str {
        if self.item.wanted.is_document() {
            "document"
        } else {
            "question"
        }
    }
}
