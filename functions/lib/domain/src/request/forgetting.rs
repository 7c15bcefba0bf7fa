//! Erasing one of several people, so that the request goes on for the others.

use jiff::Timestamp;

use super::{Closure, LinkNonce, Request, Undeliverable, Uploader};
use crate::{
    event::Event,
    ids::{FileId, ItemId, PersonNo},
    spec::AnswerKind,
};

/// With the job that each file needs, so many stored parts fit one commit.
const AT_ONCE: usize = 15;

pub struct Forgotten {
    /// Their bytes are the caller's to destroy.
    pub files: Vec<FileId>,
    pub is_done: bool,
}

impl Request {
    /// Takes away some of what is theirs and, once nothing is left, the person. Their link and mail end at once.
    ///
    /// Theirs is all that belongs to their own items, and the files and words that they gave for shared ones.
    /// A shared yes, choice, number or date stays, since what the others are asked may depend on it.
    pub fn forget_person(&mut self, no: PersonNo, nonce: LinkNonce, now: Timestamp) -> Forgotten {
        let person = &mut self.people[no];
        person.link.nonce = nonce;
        person.undeliverable = Some(Undeliverable::Bounce);
        person.news = None;
        // Until a scan is in parts, another person's pages are only in it.
        if self.is_making_files() {
            return Forgotten {
                files: Vec::new(),
                is_done: false,
            };
        }
        let settled = self.settled_items();
        let files = self.forget_files(no);
        let words = if files.is_empty() {
            self.forget_words(no)
        } else {
            0
        };
        // The others are not chased again for what the firm had, or had done without.
        let still_settled = self.settled_items();
        let at = self.next_moment(now);
        let is_done = files.is_empty() && words == 0;
        for item in &mut self.items {
            if settled.contains(&item.id) && !still_settled.contains(&item.id) {
                (item.closure, item.closed_at) = (Some(Closure::Erased), Some(at));
            }
            item.excuse.take_if(|excuse| is_done && excuse.by == no);
        }
        if is_done {
            self.items.retain(|item| item.wanted.person != Some(no));
            let items = &self.items;
            self.arrangements
                .retain(|it| items.iter().any(|item| item.id == it.document));
            self.people.remove(no);
            self.record(Event::PersonErased { person: no });
        }
        Forgotten { files, is_done }
    }

    /// Whether their page shows something that they sent or wrote.
    pub fn holds_anything_of(&self, no: PersonNo) -> bool {
        let files = self
            .files
            .iter()
            .chain(&self.removed)
            .map(|file| file.uploader);
        let mut senders = files.chain(self.uploads.iter().map(|upload| upload.uploader));
        let mut excuses = self.items.iter().filter_map(|item| item.excuse.as_ref());
        senders.any(|sender| sender == Uploader::Client(no))
            || excuses.any(|excuse| excuse.by == no)
            || self.answers.iter().any(|answer| answer.by == no)
            || self.messages.iter().any(|message| message.person == no)
    }

    fn settled_items(&self) -> Vec<ItemId> {
        let settled = self
            .items
            .iter()
            .filter(|item| self.status_of(item).is_settled());
        settled.map(|item| item.id).collect()
    }

    /// What a member has moved to another person's own document is that person's paper, whoever sent it.
    fn is_theirs(&self, no: PersonNo, document: Option<ItemId>, uploader: Uploader) -> bool {
        match document.and_then(|id| self.item(id).ok()?.wanted.person) {
            Some(owner) => owner == no,
            None => uploader == Uploader::Client(no),
        }
    }

    /// A scan that holds one of their pages goes too. What was cut from it for others has bytes of its own.
    ///
    /// Sources come first, since only their parts lead to them.
    fn files_to_forget(&self, no: PersonNo) -> Vec<FileId> {
        let held = self.files.iter().chain(&self.removed);
        let theirs = held.filter(|it| self.is_theirs(no, it.document, it.uploader));
        let mut ids: Vec<_> = theirs
            .flat_map(|file| self.with_sources(file))
            .map(|it| it.id)
            .collect();
        let uploads = self.uploads.iter();
        ids.extend(
            uploads
                .filter(|it| self.is_theirs(no, it.document, it.uploader))
                .map(|it| it.id),
        );
        ids.sort();
        ids.dedup();
        ids
    }

    fn forget_files(&mut self, no: PersonNo) -> Vec<FileId> {
        let mut ids = self.files_to_forget(no);
        ids.truncate(AT_ONCE);
        self.uploads.retain(|upload| !ids.contains(&upload.id));
        self.files.retain(|file| !ids.contains(&file.id));
        self.removed.retain(|file| !ids.contains(&file.id));
        ids
    }

    fn forget_words(&mut self, no: PersonNo) -> usize {
        let items = &self.items;
        let is_theirs = |question: ItemId, by: PersonNo| {
            let mut wanted = items
                .iter()
                .filter(|it| it.id == question)
                .map(|it| &it.wanted);
            wanted.any(|wanted| {
                let is_text = wanted
                    .question
                    .as_ref()
                    .is_some_and(|it| it.kind == AnswerKind::Text);
                wanted.person == Some(no) || by == no && is_text
            })
        };
        self.last_erased_mail = self
            .last_erased_mail
            .max(self.mails.last().map(|mail| mail.no));
        let mails = self.mails.extract_if(.., |mail| mail.person == no);
        let messages = self.messages.extract_if(.., |message| message.person == no);
        let answers = self
            .answers
            .extract_if(.., |it| is_theirs(it.question, it.by));
        mails.take(AT_ONCE).count() + messages.take(AT_ONCE).count() + answers.take(AT_ONCE).count()
    }
}
