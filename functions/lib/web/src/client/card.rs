//! One document or question on a client's page.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    ids::PersonNo,
    language::Language,
    request::{Author, File, FileStatus, Item, ItemMessage, ItemStatus, Person, Request, Uploader},
};

use super::file_row::FileRow;
use crate::{html::Tag, icon::Icon, months::Months};

/// A phone may load the page afresh after each photo, and the next page of the same paper is still to come.
const STILL_AT_IT: SignedDuration = SignedDuration::from_mins(10);
/// How long the firm's answer keeps its item unfolded.
const NEWS: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct ItemCard<'a> {
    pub item: &'a Item,
    /// That of its section, if it is the first there.
    pub heading: Option<&'a str>,
    pub status: ItemStatus,
    pub tag: Tag,
    pub is_owed: bool,
    pub is_shared: bool,
    pub awaits_the_rest: bool,
    pub is_next: bool,
    /// It has just been worked on, or has news.
    pub is_fresh: bool,
    pub notes: Vec<&'a str>,
    pub months: Option<Months>,
    /// The corrections on the card. A file picked beside them can answer them.
    pub shown: Vec<Timestamp>,
    pub files: Vec<FileRow<'a>>,
    pub removed: Vec<&'a File>,
    pub excuse: Option<String>,
    /// As it is stored, and in words.
    pub answer: Option<(&'a str, String)>,
    pub answered_by_other: Option<String>,
    pub conversation: Vec<&'a ItemMessage>,
    pub awaits_reply: bool,
}

impl<'a> ItemCard<'a> {
    pub fn new(request: &'a Request, reader: &Person, item: &'a Item, now: Timestamp) -> Self {
        let Person { no, language, .. } = *reader;
        let is_owed = request.is_owed(item);
        // For the client, what they still owe matters more than what the firm has to review.
        let status = match request.status_of(item) {
            ItemStatus::Pending if request.awaits_correction(item) => ItemStatus::MoreNeeded,
            status => status,
        };
        let files = request.advised_files_for(Some(no), item.id).into_iter();
        let files = files.filter(|(file, _)| file.status() != FileStatus::Withdrawn);
        let files: Vec<_> = files
            .map(|(file, advice)| FileRow::new(request, reader, file, advice))
            .collect();
        let conversation: Vec<_> = request.conversation(item.id, no).collect();
        let has_reply = conversation
            .last()
            .is_some_and(|it| it.author != Author::Client && now < it.at + NEWS);
        let is_recent = |row: &FileRow| row.is_own && now < row.file.filed_at + STILL_AT_IT;
        let is_removed =
            |file: &&File| file.document == Some(item.id) && file.uploader == Uploader::Client(no);
        let excuse = item
            .excuse
            .as_ref()
            .filter(|_| status == ItemStatus::Unavailable);
        let answer = request.answer_to(item.id);
        let by_other = answer.filter(|answer| answer.by != no);
        let mut card = Self {
            item,
            heading: None,
            status,
            tag: Tag::new("", "plain"),
            is_owed,
            is_shared: request.people.are_several() && item.wanted.person.is_none(),
            awaits_the_rest: request.awaits_the_rest(item),
            is_next: false,
            is_fresh: has_reply || files.iter().any(is_recent),
            notes: request.notes_for(Some(no), item),
            // Once a member has settled it, no month is theirs to worry about.
            months: Months::of(request, item, language).filter(|_| !status.is_settled()),
            shown: request.corrections(item).iter().map(|it| it.at).collect(),
            files,
            removed: request.restorable(now).filter(is_removed).collect(),
            excuse: excuse.map(|excuse| match excuse.by {
                by if by == no => language.with("page.lack_said", &excuse.reason),
                by => language.with("page.lack_other", name_of(request, by, language)),
            }),
            answer: answer
                .map(|it| it.value.as_str())
                .zip(request.answer_in_words(item, language)),
            answered_by_other: by_other
                .map(|it| language.with("answer.by_other", name_of(request, it.by, language))),
            conversation,
            awaits_reply: request
                .unanswered()
                .any(|it| it.item == item.id && it.person == no),
        };
        let (name, tone) = card.state();
        card.tag = Tag::new(language.say(&format!("status.{name}")), tone);
        card
    }

    pub fn has_advice(&self) -> bool {
        self.files.iter().any(|row| row.advice.is_some())
    }

    pub fn shortfall(&self) -> Option<&str> {
        self.months.as_ref()?.shortfall.as_deref()
    }

    /// Whether there is something on it that they must not miss.
    pub fn has_trouble(&self) -> bool {
        let is_refused = self
            .files
            .iter()
            .any(|row| row.refusal.is_some() && row.refusal_stands);
        self.has_advice()
            || self.shortfall().is_some()
            || is_refused
            || !self.notes.is_empty()
            || self.awaits_the_rest
    }

    /// What the page's script and styles go by.
    pub fn stage(&self) -> &'static str {
        match self {
            _ if self.is_next => "next",
            _ if self.has_trouble() => "trouble",
            _ if self.is_owed => "later",
            _ => "done",
        }
    }

    pub fn is_unfolded(&self) -> bool {
        self.is_next || self.is_fresh || self.has_trouble() || !self.removed.is_empty()
    }

    pub fn icon(&self) -> Icon {
        match self {
            _ if self.has_trouble() => Icon::Warning,
            _ if !self.is_owed => Icon::Check,
            _ if self.item.wanted.is_document() => Icon::Document,
            _ => Icon::Question,
        }
    }

    pub fn is_answer(&self, option: &str) -> bool {
        self.answer
            .as_ref()
            .is_some_and(|(stored, _)| *stored == option)
    }

    pub fn answer_in_words(&self) -> &str {
        self.answer.as_ref().map_or("", |(_, words)| words)
    }

    /// The name of its message, and its tone.
    fn state(&self) -> (&'static str, &'static str) {
        let (status, is_document) = (self.status, self.item.wanted.is_document());
        match status {
            ItemStatus::Missing if !self.item.wanted.required => ("optional", "plain"),
            ItemStatus::Missing if self.item.wanted.to_sign.is_some() => ("to_sign", "plain"),
            ItemStatus::Missing if is_document => ("missing", "plain"),
            ItemStatus::Missing => ("to_answer", "plain"),
            ItemStatus::MoreNeeded if !is_document => ("answer_again", "bad"),
            ItemStatus::Refused | ItemStatus::MoreNeeded => (status.name(), "bad"),
            ItemStatus::Pending if self.shortfall().is_some() => ("short", "warn"),
            ItemStatus::Pending if self.awaits_the_rest => ("the_rest", "warn"),
            ItemStatus::Pending => (status.name(), "info"),
            ItemStatus::Unavailable | ItemStatus::Waived | ItemStatus::Erased => {
                (status.name(), "plain")
            }
            ItemStatus::NotApplicable => ("waived", "plain"),
            ItemStatus::Accepted | ItemStatus::Answered | ItemStatus::ReceivedElsewhere => {
                (status.name(), "good")
            }
        }
    }
}

/// Another person's address is not for the reader, so one without a name stays nameless.
pub fn name_of(request: &Request, person: PersonNo, language: Language) -> &str {
    let name = request
        .people
        .get(person)
        .ok()
        .and_then(|it| it.recipient.name.as_deref());
    name.unwrap_or_else(|| language.say("page.someone"))
}
