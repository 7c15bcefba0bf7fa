//! A request as one of its people sees it.

use askama::Template;
use jiff::Timestamp;
use sheaf_domain::{
    findings::STROKE_BOX,
    ids::PersonNo,
    language::Language,
    media::MAX_FILE_MEGABYTES,
    request::{Author, File, ItemStatus, Person, Request, Status},
    spec::{AnswerKind, MAX_ANSWER, Sender},
    text,
};

use super::{card::ItemCard, file_row::Remedy, unsorted::Unsorted};
use crate::{heap::Grouping, html::Urls, icon::Icon};

/// So few fit a phone's screen or two, and folding them would only add a tap.
const NEVER_FOLDED: usize = 3;

#[derive(Template)]
#[template(path = "client/upload.html")]
pub struct UploadPage<'a> {
    urls: Urls,
    link: &'a str,
    request: &'a Request,
    person: &'a Person,
    sender: &'a Sender,
    language: Language,
    headline: String,
    /// What is left to do, and by when.
    standing: String,
    done: usize,
    needed: usize,
    cards: Vec<ItemCard<'a>>,
    unsorted: Unsorted<'a>,
    is_code_out: bool,
    /// The key of a message on a form that was sent without the script.
    problem: Option<&'a str>,
}

impl<'a> UploadPage<'a> {
    pub fn new(
        urls: Urls,
        link: &'a str,
        request: &'a Request,
        no: PersonNo,
        now: Timestamp,
        grouping: Grouping,
        problem: Option<&'a str>,
    ) -> Self {
        let person = &request.people[no];
        let (sender, language) = (&request.sender, person.language);
        let cards = cards(request, person, now);
        let needed: Vec<_> = cards
            .iter()
            .filter(|card| request.is_needed(card.item))
            .collect();
        let owed: Vec<_> = request.owed_by(no).map(|item| &item.wanted).collect();
        let is_in_doubt = |card: &ItemCard| card.has_advice() || card.shortfall().is_some();
        let done = needed
            .iter()
            .filter(|card| !card.is_owed && !is_in_doubt(card))
            .count();
        let said = |key: &str| {
            (
                language.say(key).to_owned(),
                language.with(&format!("{key}_detail"), &sender.firm),
            )
        };
        let unsorted = Unsorted::of(request, person, grouping, now);
        let (headline, standing) = if !unsorted.heap.groups.is_empty() {
            said("page.to_sort")
        } else if !owed.is_empty() {
            let key = if owed.len() < needed.len() {
                "page.more"
            } else {
                "needs"
            };
            let due = language.due(request.deadline, person.hours.date_at(now));
            (language.counting(key, &sender.firm, owed), due)
        } else if !request.corrections_for(no).is_empty() {
            said("page.refused")
        } else if request.status() == Status::Complete {
            said("page.done")
        } else if cards.iter().any(ItemCard::has_advice) {
            said("page.flagged")
        } else if cards.iter().any(|card| card.shortfall().is_some()) {
            said("page.short")
        } else {
            said("page.sent")
        };
        Self {
            urls,
            link,
            request,
            person,
            sender,
            language,
            headline,
            standing,
            done,
            needed: needed.len(),
            cards,
            unsorted,
            is_code_out: person.link.code_issued_at(now).is_some(),
            problem,
        }
    }

    fn folds(&self) -> bool {
        self.cards.len() > NEVER_FOLDED
    }

    fn has_forms(&self) -> bool {
        let mut own = self
            .request
            .items
            .iter()
            .filter(|it| it.wanted.is_for(self.person.no));
        own.any(|item| item.wanted.to_sign.is_some())
    }

    fn picture(&self, file: &File, page: usize) -> Option<String> {
        let address = || format!("{}/files/{}/thumbnail?page={page}", self.link, file.id);
        file.has_thumbnail_of(page).then(address)
    }

    fn has_sections(&self) -> bool {
        self.cards.iter().any(|card| card.heading.is_some())
    }

    fn count(&self) -> String {
        let [done, all] = [self.done, self.needed].map(|number| number.to_string());
        self.language
            .fill("page.count", &[("done", &done), ("all", &all)])
    }
}

fn cards<'a>(request: &'a Request, person: &Person, now: Timestamp) -> Vec<ItemCard<'a>> {
    // What they have talked about with the firm stays, even once an answer has made it needless.
    let shown = request.items.iter().filter(|item| {
        let has_words = request.conversation(item.id, person.no).next().is_some();
        item.wanted.is_for(person.no) && (request.applies(item) || has_words)
    });
    let mut cards: Vec<_> = shown
        .map(|item| ItemCard::new(request, person, item, now))
        .collect();
    let mut above = None;
    for card in &mut cards {
        let section = card.item.wanted.section.as_deref();
        card.heading = section.filter(|_| section != above);
        above = section;
    }
    let is_due = |card: &&mut ItemCard| card.is_owed && request.is_needed(card.item);
    if let Some(next) = cards.iter_mut().find(is_due) {
        next.is_next = true;
    }
    // Where a question comes first, a first file is still one tap away.
    if request.files.is_empty()
        && let Some(first) = cards
            .iter_mut()
            .filter(is_due)
            .find(|card| card.item.wanted.is_document())
    {
        first.is_fresh = true;
    }
    cards
}
