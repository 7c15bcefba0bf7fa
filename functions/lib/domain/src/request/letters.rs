//! What each mail to a client says. It is worded as it goes, so a delayed mail is never out of date.

use std::borrow::Cow;

use jiff::{Timestamp, civil::Date};

use super::{Correction, FollowUp, Item, Need, Person, Purpose, Request, Status};
use crate::{
    email::Address,
    ids::PersonNo,
    language::Language,
    letter::{Block, Entry, Letter},
    spec::RequestSpec,
    starter,
};

/// Writes to one person, of nothing but what they may see.
struct Writer<'a> {
    request: &'a Request,
    person: PersonNo,
    /// Addressed to them.
    spec: RequestSpec,
    language: Language,
    today: Date,
}

impl Request {
    /// For showing, never for storing. A request is kept in the recipient's language.
    pub fn as_read_by(&self, person: &Person) -> Cow<'_, Self> {
        if person.language == self.people.first().language {
            return Cow::Borrowed(self);
        }
        let mut read = self.clone();
        let items = read.items.iter_mut().map(|item| &mut item.wanted);
        starter::reword_for([&mut read.title, &mut read.message], items, person.language);
        Cow::Owned(read)
    }

    /// `None` when the mail has nothing left to say, or may no longer go.
    pub fn letter(&self, no: PersonNo, purpose: &Purpose, now: Timestamp) -> Option<Letter> {
        let person = self.people.get(no).ok()?;
        if self.cancelled_at.is_some()
            || (purpose.is_for_client() && person.undeliverable.is_some())
        {
            return None;
        }
        let read = self.as_read_by(person);
        let writer = Writer::new(&read, person, now);
        match purpose {
            Purpose::Invitation => writer.invitation(),
            Purpose::Reminder { scheduled: true } => {
                self.chasing(person).ok().and_then(|()| writer.reminder())
            }
            Purpose::Reminder { scheduled: false } => writer.reminder(),
            Purpose::Note { text } => Some(writer.note(text, writer.still_owed())),
            Purpose::Reply { item, text } => {
                Some(writer.reply(&read.item(*item).ok()?.wanted.title, text))
            }
            Purpose::ActionNeeded { .. } => writer.action_needed(),
            Purpose::NewLink => Some(writer.new_link()),
            Purpose::SignedCopy { file } => {
                Some(writer.signed_copy(read.document_of(read.file(*file).ok()?)?))
            }
            Purpose::FollowUp { message, .. } => {
                // A reply is in the conversation already, whatever has been said since.
                let is_reply = message.about.is_some() && message.to == person.recipient;
                (is_reply || self.still_suits(message)).then(|| self.as_proposed(message, now))?
            }
            Purpose::Code => person
                .link
                .code_issued_at(now)
                .map(|_| Letter::code(&writer.spec)),
            Purpose::Copy { to } => writer.copy(to),
            Purpose::News { since, until } => {
                self.news(person, |at| (*since..*until).contains(&at))
            }
            Purpose::RanOut => self.ran_out(person),
            Purpose::Undeliverable => person
                .undeliverable
                .map(|cause| self.mail_stopped(person, cause)),
        }
    }

    /// A follow-up as it was frozen, whatever has become of the request since.
    pub fn as_proposed(&self, message: &FollowUp, now: Timestamp) -> Option<Letter> {
        let person = self.people.get(message.person).ok()?;
        let read = self.as_read_by(person);
        let mut writer = Writer::new(&read, person, now);
        writer.spec.sender = message.from.clone();
        writer.spec.recipient = message.to.clone();
        writer.spec.deadline = message.deadline;
        let owed: Vec<_> = read
            .items
            .iter()
            .filter(|it| message.owed.contains(&it.id))
            .collect();
        Some(match &message.about {
            Some(about) => writer.reply(&about.title, &message.text),
            None if owed.is_empty() => writer.note(&message.text, Vec::new()),
            None => writer.note(&message.text, writer.list_of(&owed)),
        })
    }
}

impl<'a> Writer<'a> {
    fn new(request: &'a Request, person: &Person, now: Timestamp) -> Self {
        Self {
            request,
            person: person.no,
            spec: RequestSpec {
                attachments: request.downloads().cloned().collect(),
                ..request.spec().addressed_to(person.no, person.spec())
            },
            language: person.language,
            today: person.hours.date_at(now),
        }
    }

    /// While nothing has happened to the request, this is the mail that was previewed.
    fn invitation(&self) -> Option<Letter> {
        let spec = self.ask_for_the_rest()?;
        Some(Letter::invitation_with(
            &spec,
            self.what_to_do(self.opening()),
        ))
    }

    /// What members said about the client's files is not for those in Cc.
    fn copy(&self, to: &Address) -> Option<Letter> {
        let spec = self.ask_for_the_rest()?;
        (spec.deadline >= self.today).then(|| Letter::copy(&spec, to))
    }

    fn ask_for_the_rest(&self) -> Option<RequestSpec> {
        self.has_anything_to_do().then(|| RequestSpec {
            items: self
                .to_send()
                .iter()
                .map(|item| item.wanted.clone())
                .collect(),
            ..self.spec.clone()
        })
    }

    /// Someone who is asked only for optional things is asked all the same, though never chased.
    fn has_anything_to_do(&self) -> bool {
        let request = self.request;
        let is_all_optional = !request
            .shown_to(self.person)
            .any(|item| request.is_needed(item));
        request.owes_anything(self.person)
            || is_all_optional && request.status() == Status::Open && !self.to_send().is_empty()
    }

    /// All that they could send, whether it is needed or not.
    fn to_send(&self) -> Vec<&'a Item> {
        let shown = self.request.shown_to(self.person);
        shown.filter(|item| self.request.is_owed(item)).collect()
    }

    /// The list for a person who has not been asked before.
    fn opening(&self) -> Vec<Block> {
        if self.spec.deadline < self.today {
            return [
                self.listed("mail.please_send_late", &self.to_send()),
                vec![self.due()],
            ]
            .concat();
        }
        let by = self.language.date(self.spec.deadline);
        vec![
            Block::Paragraph(self.language.with("mail.please_send", &by)),
            self.entries(&self.to_send()),
        ]
    }

    fn reminder(&self) -> Option<Letter> {
        let request = self.request;
        if !request.has_been_asked(self.person) || !request.owes_anything(self.person) {
            return None;
        }
        let owed = request.owed_by(self.person).map(|item| &item.wanted);
        let subject = self
            .language
            .counting("mail.reminder", &self.spec.sender.firm, owed);
        Some(self.letter(subject, self.still_owed()))
    }

    fn note(&self, text: &str, rest: Vec<Block>) -> Letter {
        let body = [Block::Paragraph(text.to_owned())].into_iter().chain(rest);
        self.letter(self.firms("mail.note"), body.collect())
    }

    /// It does not quote the question: whoever holds the link chose those words, and this mail is in the firm's name.
    fn reply(&self, title: &str, text: &str) -> Letter {
        self.note(
            &self.language.with("mail.about", title),
            vec![Block::Paragraph(text.to_owned())],
        )
    }

    fn signed_copy(&self, item: &Item) -> Letter {
        let words = self
            .language
            .with("mail.signed_copy_intro", &item.wanted.title);
        self.letter(
            self.firms("mail.signed_copy"),
            vec![Block::Paragraph(words)],
        )
    }

    fn new_link(&self) -> Letter {
        let intro = Block::Paragraph(self.language.say("mail.new_link_intro").to_owned());
        let body = [intro].into_iter().chain(self.still_owed()).collect();
        self.letter(self.firms("mail.new_link"), body)
    }

    fn action_needed(&self) -> Option<Letter> {
        let request = self.request;
        let concerned = self.items_of(&request.due_for_notice(self.person));
        let (owed, others): (Vec<_>, Vec<_>) = concerned
            .into_iter()
            .partition(|item| request.is_needed(item) && request.is_owed(item));
        let mut body = Vec::new();
        let subject = if !owed.is_empty() {
            body.extend(self.listed("mail.action_intro", &owed));
            body.push(self.due());
            let wanted = owed.iter().map(|item| &item.wanted);
            self.language
                .counting("mail.action", &self.spec.sender.firm, wanted)
        } else if !others.is_empty() {
            self.firms("mail.refused")
        } else {
            return None;
        };
        body.extend(self.listed("mail.action_optional", &others));
        Some(self.letter(subject, body))
    }

    fn still_owed(&self) -> Vec<Block> {
        self.what_to_do(if self.request.has_been_asked(self.person) {
            self.list_of(&self.to_send())
        } else {
            self.opening()
        })
    }

    /// The list if anything is owed, and then any refusal outside it that the person has not heard of.
    fn what_to_do(&self, list: Vec<Block>) -> Vec<Block> {
        let mut others = self.items_of(&self.request.untold(self.person));
        if !self.has_anything_to_do() {
            return self.listed("mail.action_optional", &others);
        }
        others.retain(|item| !self.request.is_owed(item));
        [list, self.listed("mail.action_optional", &others)].concat()
    }

    fn items_of(&self, corrections: &[Correction]) -> Vec<&'a Item> {
        let is_concerned = |item: &&Item| corrections.iter().any(|it| it.document == item.id);
        self.request.items.iter().filter(is_concerned).collect()
    }

    fn listed(&self, intro: &str, items: &[&Item]) -> Vec<Block> {
        if items.is_empty() {
            return Vec::new();
        }
        vec![
            Block::Paragraph(self.language.say(intro).to_owned()),
            self.entries(items),
        ]
    }

    fn list_of(&self, owed: &[&Item]) -> Vec<Block> {
        [self.listed("mail.still_need", owed), vec![self.due()]].concat()
    }

    fn due(&self) -> Block {
        Block::Paragraph(self.language.due(self.spec.deadline, self.today))
    }

    fn entries(&self, items: &[&Item]) -> Block {
        Block::List(items.iter().map(|item| self.entry(item)).collect())
    }

    /// An item with what to put right, or else with its description.
    fn entry(&self, item: &Item) -> Entry {
        let request = self.request;
        // File names stay out: whoever holds the link chooses them, and this mail is in the firm's name.
        let corrections = request.corrections(item);
        let is_theirs_to_read = |it: &&Correction| {
            let file = it.file.and_then(|id| request.file(id).ok());
            file.is_none_or(|file| request.may_read_words_on(self.person, file))
        };
        let readable = corrections.iter().filter(is_theirs_to_read);
        let mut remarks: Vec<_> = readable.filter_map(|it| it.words).collect();
        remarks.dedup();
        let is_for_more = |it: &Correction| it.need == Need::More && it.words.is_none();
        let in_play = request.files_of(item.id).filter(|file| file.is_in_play());
        let latest_file = in_play.map(|file| file.filed_at).max();
        let has_come_since =
            |it: &Correction| it.need != Need::Nothing && latest_file > Some(it.at);
        if latest_file.is_some()
            && corrections
                .iter()
                .any(|it| is_for_more(it) || has_come_since(it))
        {
            remarks.push(self.language.say("mail.more_needed"));
        }
        if remarks.is_empty() && request.answer_to(item.id).is_some() {
            remarks.push(self.language.say("mail.answer_again"));
        }
        if remarks.is_empty() && request.awaits_the_rest(item) {
            remarks.push(self.language.say("mail.the_rest"));
        }
        let entry = Entry::within(&self.spec, &item.wanted);
        Entry {
            detail: Some(remarks.join("\n"))
                .filter(|it| !it.is_empty())
                .or(entry.detail),
            ..entry
        }
    }

    fn firms(&self, key: &str) -> String {
        self.language.with(key, &self.spec.sender.firm)
    }

    fn letter(&self, subject: String, body: Vec<Block>) -> Letter {
        let subject = match &self.spec.title {
            Some(title) => format!("{subject} ({title})"),
            None => subject,
        };
        Letter::to_client(&self.spec, subject, body)
    }
}
