//! What a client has sent without choosing a document.

use jiff::Timestamp;
use sheaf_domain::{
    language::Language,
    request::{File, Person, Request, Stage, Uploader},
};

use crate::heap::{Grouping, Heap};

pub struct Unsorted<'a> {
    pub files: Vec<&'a File>,
    pub removed: Vec<&'a File>,
    /// Empty until the check has been through all of them, so that the form does not change under a finger.
    pub heap: Heap<'a>,
    pub is_busy: bool,
    /// One of them was put under a single document.
    pub has_an_offer: bool,
    pub is_on_offer: bool,
    language: Language,
    firm: &'a str,
}

impl<'a> Unsorted<'a> {
    pub fn of(request: &'a Request, reader: &Person, grouping: Grouping, now: Timestamp) -> Self {
        let sender = Uploader::Client(reader.no);
        let own = || request.files.iter().filter(move |it| it.uploader == sender);
        let files: Vec<_> = own().filter(|it| it.document.is_none()).collect();
        let is_coming = request
            .uploads
            .iter()
            .any(|it| it.uploader == sender && it.origin.is_some());
        let is_busy = is_coming || files.iter().any(|it| it.is_being_sorted());
        let has_a_choice = |file: &File| request.proposal_for(file, Some(reader.no)).len() > 1;
        let is_seen = |file: &File| {
            request
                .shown_to(reader.no)
                .any(|it| Some(it.id) == file.document)
        };
        let waits = |file: &&File| match file.document {
            Some(_) => file.holds_others() && is_seen(file) && has_a_choice(file),
            None if !file.is_unsorted() || !file.can_be_sorted() => false,
            None => grouping == Grouping::PageByPage || file.stage() == Some(Stage::Proposed),
        };
        let waiting: Vec<_> = own().filter(waits).filter(|_| !is_busy).collect();
        let removed = request
            .restorable(now)
            .filter(|it| it.uploader == sender && it.document.is_none());
        // A scan that went with one of its parts comes back with that part.
        let removed = removed.filter(|it| {
            request
                .files
                .iter()
                .all(|part| part.source() != Some(it.id))
        });
        let owed = request
            .places_for(Some(reader.no))
            .filter(|item| request.is_owed(item));
        Self {
            has_an_offer: waiting.iter().any(|it| it.document.is_some()),
            heap: Heap::of(request, &waiting, Some(reader.no), grouping),
            removed: removed.collect(),
            is_on_offer: owed.count() > 1,
            language: reader.language,
            firm: &request.sender.firm,
            files,
            is_busy,
        }
    }

    pub fn is_left_to_firm(&self) -> bool {
        self.files
            .iter()
            .any(|it| it.is_unsorted() && it.can_be_sorted() && it.stage() == Some(Stage::Left))
    }

    pub fn state_of(&self, file: &File) -> String {
        let key = match file.stage() {
            _ if file.is_being_sorted() => "heap.sorting",
            Some(Stage::TakenApart) => "heap.sorted",
            _ => "heap.not_sorted",
        };
        format!(
            "{} · {}",
            self.language.say(key),
            self.language.file_size(file.content.size)
        )
    }

    /// What could not be opened or taken, and why.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for (file, sorting) in self
            .files
            .iter()
            .filter_map(|it| Some((it, it.sorting.as_ref()?)))
        {
            let skipped = sorting.skipped.join(", ");
            let words = [
                ("name", file.name.as_str()),
                ("firm", self.firm),
                ("files", &skipped),
            ];
            let obstacle = sorting.obstacle.map(|it| format!("heap.{}", it.name()));
            let keys = obstacle
                .into_iter()
                .chain((!skipped.is_empty()).then(|| "heap.skipped".to_owned()));
            problems.extend(keys.map(|key| self.language.fill(&key, &words)));
        }
        problems
    }
}
