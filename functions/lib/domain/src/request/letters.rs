//! What each mail to a client says. It is worded as it goes, so a delayed mail is never out of date.

use jiff::Timestamp;

use super::{Correction, Document, FollowUp, Need, Purpose, Request};
use crate::{
    email::Address,
    letter::{Block, Entry, Letter},
    spec::RequestSpec,
};

impl Request {
    /// `None` when the mail has nothing left to say, or may no longer go.
    pub fn letter(&self, purpose: &Purpose, now: Timestamp) -> Option<Letter> {
        if self.cancelled_at.is_some() || (purpose.is_for_client() && self.undeliverable.is_some())
        {
            return None;
        }
        match purpose {
            Purpose::Invitation => self.invitation(now),
            Purpose::Reminder { scheduled: true } => {
                self.chasing().ok().and_then(|()| self.reminder(now))
            }
            Purpose::Reminder { scheduled: false } => self.reminder(now),
            Purpose::Note { text } => Some(self.note_to_client(text, now)),
            Purpose::ActionNeeded { .. } => self.action_needed(now),
            Purpose::NewLink => Some(self.new_link(now)),
            Purpose::FollowUp { message, .. } => self
                .still_suits(message)
                .then(|| self.as_proposed(message, now)),
            Purpose::Code => self
                .link
                .code_issued_at(now)
                .map(|_| Letter::code(&self.spec())),
            Purpose::Copy { to } => self.copy(to, now),
            Purpose::News { since, until } => self.news(|at| (*since..*until).contains(&at)),
            Purpose::RanOut => self.ran_out(),
            Purpose::Undeliverable => self.undeliverable.map(|cause| self.mail_stopped(cause)),
        }
    }

    /// While nothing has happened to the request, this is the mail that was previewed.
    fn invitation(&self, now: Timestamp) -> Option<Letter> {
        let spec = self.ask_for_the_rest()?;
        Some(Letter::invitation_with(
            &spec,
            self.what_to_do(self.opening(now)),
        ))
    }

    /// What members said about the client's files is not for those in Cc.
    fn copy(&self, to: &Address, now: Timestamp) -> Option<Letter> {
        let spec = self.ask_for_the_rest()?;
        (self.deadline >= self.hours.date_at(now)).then(|| Letter::copy(&spec, to))
    }

    fn ask_for_the_rest(&self) -> Option<RequestSpec> {
        self.owed().next()?;
        let owed = self
            .documents
            .iter()
            .filter(|document| self.is_owed(document));
        Some(RequestSpec {
            documents: owed.map(|document| document.wanted.clone()).collect(),
            ..self.spec()
        })
    }

    /// The list for a client who has not been asked before.
    fn opening(&self, now: Timestamp) -> Vec<Block> {
        let owed: Vec<_> = self
            .documents
            .iter()
            .filter(|document| self.is_owed(document))
            .collect();
        let today = self.hours.date_at(now);
        if self.deadline < today {
            let due = Block::Paragraph(self.language.due(self.deadline, today));
            return [self.listed("mail.please_send_late", &owed), vec![due]].concat();
        }
        vec![
            Block::Paragraph(
                self.language
                    .with("mail.please_send", &self.language.date(self.deadline)),
            ),
            Block::List(
                owed.iter()
                    .map(|document| self.owed_entry(document))
                    .collect(),
            ),
        ]
    }

    fn reminder(&self, now: Timestamp) -> Option<Letter> {
        if !self.has_been_asked() {
            return None;
        }
        let owed = Some(self.owed().count()).filter(|&owed| owed > 0)?;
        let subject = self
            .language
            .counting("mail.reminder", &self.sender.firm, owed);
        Some(self.to_client(subject, self.still_owed(now)))
    }

    fn note_to_client(&self, text: &str, now: Timestamp) -> Letter {
        let body = [Block::Paragraph(text.to_owned())]
            .into_iter()
            .chain(self.still_owed(now))
            .collect();
        self.to_client(self.language.with("mail.note", &self.sender.firm), body)
    }

    /// A follow-up as it was frozen, whatever has become of the request since.
    pub fn as_proposed(&self, message: &FollowUp, now: Timestamp) -> Letter {
        let FollowUp {
            text,
            from,
            to,
            owed,
            deadline,
        } = message.clone();
        let then = Self {
            sender: from,
            recipient: to,
            deadline,
            ..self.clone()
        };
        let mut body = vec![Block::Paragraph(text)];
        if !owed.is_empty() {
            body.extend(then.list_of(|document| owed.contains(&document.id), now));
        }
        then.to_client(then.language.with("mail.note", &then.sender.firm), body)
    }

    fn new_link(&self, now: Timestamp) -> Letter {
        let intro = Block::Paragraph(self.language.say("mail.new_link_intro").to_owned());
        let body = [intro].into_iter().chain(self.still_owed(now)).collect();
        self.to_client(self.language.with("mail.new_link", &self.sender.firm), body)
    }

    fn action_needed(&self, now: Timestamp) -> Option<Letter> {
        let concerned = self.documents_of(&self.due_for_notice());
        let (owed, others): (Vec<_>, Vec<_>) = concerned
            .into_iter()
            .partition(|document| self.is_needed(document) && self.is_owed(document));
        let mut body = Vec::new();
        let subject = if !owed.is_empty() {
            body.extend(self.listed("mail.action_intro", &owed));
            body.push(Block::Paragraph(
                self.language.due(self.deadline, self.hours.date_at(now)),
            ));
            self.language
                .counting("mail.action", &self.sender.firm, owed.len())
        } else if !others.is_empty() {
            self.language.with("mail.refused", &self.sender.firm)
        } else {
            return None;
        };
        body.extend(self.listed("mail.action_optional", &others));
        Some(self.to_client(subject, body))
    }

    fn still_owed(&self, now: Timestamp) -> Vec<Block> {
        let list = if self.has_been_asked() {
            self.list_of(|document| self.is_owed(document), now)
        } else {
            self.opening(now)
        };
        self.what_to_do(list)
    }

    /// The list if anything is owed, and then any refusal outside it that the client has not heard of.
    fn what_to_do(&self, list: Vec<Block>) -> Vec<Block> {
        let mut others = self.documents_of(&self.untold());
        if self.owed().next().is_none() {
            return self.listed("mail.action_optional", &others);
        }
        others.retain(|document| !self.is_owed(document));
        [list, self.listed("mail.action_optional", &others)].concat()
    }

    fn documents_of(&self, corrections: &[Correction]) -> Vec<&Document> {
        self.documents
            .iter()
            .filter(|document| corrections.iter().any(|it| it.document == document.id))
            .collect()
    }

    fn listed(&self, intro: &str, documents: &[&Document]) -> Vec<Block> {
        if documents.is_empty() {
            return Vec::new();
        }
        vec![
            Block::Paragraph(self.language.say(intro).to_owned()),
            Block::List(
                documents
                    .iter()
                    .map(|document| self.owed_entry(document))
                    .collect(),
            ),
        ]
    }

    fn list_of(&self, is_owed: impl Fn(&Document) -> bool, now: Timestamp) -> Vec<Block> {
        let owed = self.documents.iter().filter(|document| is_owed(document));
        vec![
            Block::Paragraph(self.language.say("mail.still_need").to_owned()),
            Block::List(owed.map(|document| self.owed_entry(document)).collect()),
            Block::Paragraph(self.language.due(self.deadline, self.hours.date_at(now))),
        ]
    }

    /// A document with what to put right, or else with its description.
    fn owed_entry(&self, document: &Document) -> Entry {
        // File names stay out: whoever holds the link chooses them, and this mail is in the firm's name.
        let corrections = self.corrections(document);
        let mut remarks: Vec<_> = corrections
            .iter()
            .filter_map(|correction| correction.words)
            .collect();
        remarks.dedup();
        let is_for_more = |it: &Correction| it.need == Need::More && it.words.is_none();
        let latest_file = self
            .files_of(document.id)
            .filter(|file| file.is_in_play())
            .map(|file| file.filed_at)
            .max();
        let has_come_since =
            |it: &Correction| it.need != Need::Nothing && latest_file > Some(it.at);
        if latest_file.is_some()
            && corrections
                .iter()
                .any(|it| is_for_more(it) || has_come_since(it))
        {
            remarks.push(self.language.say("mail.more_needed"));
        }
        let entry = Entry::of(&document.wanted, self.language);
        if remarks.is_empty() {
            entry
        } else {
            Entry {
                detail: Some(remarks.join("\n")),
                ..entry
            }
        }
    }

    fn to_client(&self, subject: String, body: Vec<Block>) -> Letter {
        let subject = self
            .title
            .as_ref()
            .map_or_else(|| subject.clone(), |title| format!("{subject} ({title})"));
        Letter::to_client(&self.spec(), subject, body)
    }
}
