//! One document or question of a request: whom it is for, and where it stands.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{File, FileStatus, Need, Person, Request};
use crate::{
    event::Event,
    ids::{ItemId, PersonNo},
    spec::Wanted,
    text,
    violation::Violation,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub id: ItemId,
    pub wanted: Wanted,
    /// A later verdict may overrule it: see [`Request::closure_of`].
    pub(super) closure: Option<Closure>,
    #[serde(default)]
    pub(super) closed_at: Option<Timestamp>,
    pub excuse: Option<Excuse>,
    pub asked_again: Option<AskedAgain>,
    /// When a member said that what has come will do, which sets aside every correction until then.
    #[serde(default)]
    pub(super) satisfied_at: Option<Timestamp>,
    /// When a client said that its files are all there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) all_sent_at: Option<Timestamp>,
    /// Its form could not be opened to add the signature.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub signing_failed: bool,
}

/// The item was settled without a file or an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closure {
    Waived,
    ReceivedElsewhere,
    /// What had settled it was erased with the person who sent it.
    Erased,
}

/// The client's "I don't have this".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excuse {
    pub reason: String,
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "PersonNo::is_first")]
    pub by: PersonNo,
}

/// A member wants more than has come, or does not accept the excuse or the answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AskedAgain {
    pub note: Option<String>,
    pub at: Timestamp,
    /// Only format 1 has it. Each mail now says what it told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    told: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ItemStatus {
    Missing,
    Refused,
    MoreNeeded,
    /// A file waits for a verdict.
    Pending,
    /// The client says that they do not have it.
    Unavailable,
    Accepted,
    Answered,
    Waived,
    ReceivedElsewhere,
    Erased,
    /// The answer that it depends on has not been given.
    NotApplicable,
}

impl ItemStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_settled(self) -> bool {
        matches!(
            self,
            Self::Accepted | Self::Answered | Self::Waived | Self::ReceivedElsewhere | Self::Erased
        )
    }
}

impl Item {
    pub(super) fn new(id: ItemId, wanted: Wanted) -> Self {
        Self {
            id,
            wanted,
            closure: None,
            closed_at: None,
            excuse: None,
            asked_again: None,
            satisfied_at: None,
            all_sent_at: None,
            signing_failed: false,
        }
    }
}

impl AskedAgain {
    pub(super) fn new(note: Option<String>, at: Timestamp) -> Self {
        Self {
            note,
            at,
            told: None,
        }
    }
}

impl Request {
    pub fn item(&self, id: ItemId) -> Result<&Item, Violation> {
        self.items
            .iter()
            .find(|item| item.id == id)
            .ok_or(Violation::NoSuchPart)
    }

    /// Another person's own item is as one that is not there.
    pub fn item_for(&self, person: PersonNo, id: ItemId) -> Result<&Item, Violation> {
        let item = self.item(id)?;
        item.wanted
            .is_for(person)
            .then_some(item)
            .ok_or(Violation::NoSuchPart)
    }

    /// An item that takes files.
    pub fn document(&self, id: ItemId) -> Result<&Item, Violation> {
        self.documents()
            .find(|item| item.id == id)
            .ok_or(Violation::NoSuchPart)
    }

    pub fn documents(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.wanted.is_document())
    }

    /// All that a person sees: their own items and the shared ones, as far as they apply.
    pub fn shown_to(&self, person: PersonNo) -> impl Iterator<Item = &Item> {
        let is_shown = move |item: &&Item| item.wanted.is_for(person) && self.applies(item);
        self.items.iter().filter(is_shown)
    }

    /// Whose it is, where the request has others whose it is not.
    pub fn owner_of(&self, item: &Item) -> Option<&Person> {
        let no = item.wanted.person.filter(|_| self.people.are_several())?;
        self.people.get(no).ok()
    }

    /// Its title, with its owner's name where that tells it from another's. Only for the firm.
    pub fn label_of(&self, item: &Item) -> String {
        match self.owner_of(item) {
            Some(owner) => format!("{} ({})", item.wanted.title, owner.name()),
            None => item.wanted.title.clone(),
        }
    }

    pub fn status_of(&self, item: &Item) -> ItemStatus {
        if !self.applies(item) {
            return ItemStatus::NotApplicable;
        }
        let has = |status| self.files_of(item.id).any(|file| file.status() == status);
        let is_answered = self.answer_to(item.id).is_some();
        let awaits_correction = self.awaits_correction(item);
        match self.closure_of(item) {
            Some(Closure::Waived) => ItemStatus::Waived,
            Some(Closure::ReceivedElsewhere) => ItemStatus::ReceivedElsewhere,
            Some(Closure::Erased) => ItemStatus::Erased,
            None if is_answered && awaits_correction => ItemStatus::MoreNeeded,
            None if is_answered => ItemStatus::Answered,
            None if has(FileStatus::Pending) || self.is_being_filed(item.id) => ItemStatus::Pending,
            None if item.excuse.is_some() && !awaits_correction => ItemStatus::Unavailable,
            None if has(FileStatus::Accepted) && awaits_correction => ItemStatus::MoreNeeded,
            None if has(FileStatus::Accepted) => ItemStatus::Accepted,
            None if has(FileStatus::Refused) => ItemStatus::Refused,
            None => ItemStatus::Missing,
        }
    }

    /// Whether the client has something to send for it, even while another of its files waits for a verdict.
    pub fn is_owed(&self, item: &Item) -> bool {
        match self.status_of(item) {
            ItemStatus::Missing | ItemStatus::Refused | ItemStatus::MoreNeeded => true,
            ItemStatus::Pending => self.awaits_correction(item) || self.awaits_the_rest(item),
            _ => false,
        }
    }

    /// A document for a span of time takes several files, so only a person can say that the last has come.
    pub fn awaits_the_rest(&self, item: &Item) -> bool {
        if item.wanted.covers.is_none() || self.status_of(item) != ItemStatus::Pending {
            return false;
        }
        let is_last_word =
            |file: &&File| file.status() == FileStatus::Accepted && !file.terms.more_needed;
        let accepted = self
            .files_of(item.id)
            .filter(is_last_word)
            .map(File::judged_at);
        let excused = item.excuse.as_ref().map(|excuse| excuse.at);
        let closed = accepted
            .chain([item.all_sent_at, item.satisfied_at, excused])
            .max()
            .flatten();
        let corrections = self.corrections_made(item.id).into_iter();
        let opened = corrections
            .filter(|it| it.need == Need::More)
            .map(|it| it.at)
            .max();
        closed.is_none() || closed < opened
    }

    pub fn closure_of(&self, item: &Item) -> Option<Closure> {
        let closure = item.closure?;
        (!self.verdict_wants_more(item, item.closed_at)).then_some(closure)
    }

    /// Whether completion waits for it: it applies, and is required or was asked for again, or none is required.
    pub fn is_needed(&self, item: &Item) -> bool {
        let is_required = |item: &Item| item.wanted.required && self.applies(item);
        self.applies(item)
            && (item.wanted.required
                || item.asked_again.is_some()
                || self.verdict_wants_more(item, item.satisfied_at)
                || !self.items.iter().any(is_required))
    }

    pub fn needed(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| self.is_needed(item))
    }

    /// The needed items that someone has something to send for.
    pub fn owed(&self) -> impl Iterator<Item = &Item> {
        self.needed().filter(|item| self.is_owed(item))
    }

    pub fn owed_by(&self, person: PersonNo) -> impl Iterator<Item = &Item> {
        self.owed().filter(move |item| item.wanted.is_for(person))
    }

    pub fn owes_anything(&self, person: PersonNo) -> bool {
        self.owed_by(person).next().is_some()
    }

    /// The client says that they do not have it, which pauses its reminders.
    pub fn excuse(
        &mut self,
        by: PersonNo,
        id: ItemId,
        reason: String,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.item_for(by, id)?;
        let document = self.document(id)?;
        if !self.is_owed(document) && self.status_of(document) != ItemStatus::Unavailable {
            return Err(Violation::NotOwed);
        }
        let is_repeated = document
            .excuse
            .as_ref()
            .is_some_and(|given| given.reason == reason);
        if is_repeated && !self.is_owed(document) {
            return Ok(());
        }
        let at = self.next_moment(now);
        self.item_mut(id)?.excuse = Some(Excuse { reason, at, by });
        self.record(Event::DocumentUnavailable { document_id: id });
        self.client_acted(by, now);
        Ok(())
    }

    /// The client says that a document's files are all there.
    pub fn say_all_sent(
        &mut self,
        by: PersonNo,
        id: ItemId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let document = self.item_for(by, id)?;
        if !self.files_of(id).any(File::is_in_play) {
            return Err(Violation::NotOwed);
        }
        if self.awaits_the_rest(document) {
            self.item_mut(id)?.all_sent_at = Some(self.next_moment(now));
            self.record(Event::DocumentAllSent { document_id: id });
            self.client_acted(by, now);
        }
        Ok(())
    }

    /// Whether a client's word that it is all there is what keeps it from being owed.
    pub fn is_said_to_be_whole(&self, item: &Item) -> bool {
        let unsaid = Item {
            all_sent_at: None,
            ..item.clone()
        };
        !self.awaits_the_rest(item) && self.awaits_the_rest(&unsaid)
    }

    pub fn say_more_to_come(
        &mut self,
        by: PersonNo,
        id: ItemId,
        now: Timestamp,
    ) -> Result<(), Violation> {
        if self.is_said_to_be_whole(self.item_for(by, id)?) {
            self.item_mut(id)?.all_sent_at = None;
            self.record(Event::DocumentMoreToCome { document_id: id });
            self.client_acted(by, now);
        }
        Ok(())
    }

    fn verdict_wants_more(&self, document: &Item, since: Option<Timestamp>) -> bool {
        self.files_of(document.id)
            .any(|file| file.terms.more_needed && file.judged_at() > since)
    }

    pub(super) fn item_mut(&mut self, id: ItemId) -> Result<&mut Item, Violation> {
        self.ensure_not_cancelled()?;
        self.items
            .iter_mut()
            .find(|item| item.id == id)
            .ok_or(Violation::NoSuchPart)
    }
}

/// "2 documents and 1 answer", for the firm.
pub fn in_numbers<'a>(items: impl IntoIterator<Item = &'a Item>) -> String {
    let (documents, questions): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|it| it.wanted.is_document());
    let [documents_in_words, answers] = [
        text::count(documents.len(), "document"),
        text::count(questions.len(), "answer"),
    ];
    match (documents.len(), questions.len()) {
        (_, 0) => documents_in_words,
        (0, _) => answers,
        _ => format!("{documents_in_words} and {answers}"),
    }
}
