//! What each mail says. It is worded as it goes, so a delayed mail is never out of date.

use jiff::Timestamp;

use super::{
    Correction, Document, DocumentStatus, FileStatus, FollowUp, Need, Purpose, Request, StoppedBy,
    Undeliverable, Uploader,
};
use crate::{
    letter::{Block, Entry, Letter},
    text,
};

impl Request {
    /// `None` when the mail has nothing left to say, or may no longer go.
    pub fn letter(&self, purpose: &Purpose, now: Timestamp) -> Option<Letter> {
        if self.cancelled_at.is_some() || (purpose.is_for_client() && self.undeliverable.is_some()) {
            return None;
        }
        match purpose {
            Purpose::Invitation => Some(Letter::invitation(&self.ask())),
            Purpose::Reminder { scheduled: true } => self.chasing().ok().and_then(|()| self.reminder(now)),
            Purpose::Reminder { scheduled: false } => self.reminder(now),
            Purpose::Note { text } => Some(self.note_to_client(text, now)),
            Purpose::ActionNeeded { .. } => self.action_needed(now),
            Purpose::NewLink => Some(self.new_link(now)),
            Purpose::FollowUp { message, .. } => {
                self.still_suits(message).then(|| self.as_proposed(message, now))
            }
            Purpose::Code => self.link.code_issued_at(now).map(|_| Letter::code(&self.ask())),
            Purpose::Copy { to } => Some(Letter::copy(&self.ask(), to)),
            Purpose::News { since, until } => self.news(|at| (*since..*until).contains(&at)),
            Purpose::RanOut => self.ran_out(),
            Purpose::Undeliverable => self.undeliverable.map(|cause| self.mail_stopped(cause)),
        }
    }

    fn reminder(&self, now: Timestamp) -> Option<Letter> {
        let owed = Some(self.owed().count()).filter(|&owed| owed > 0)?;
        let subject = self.language.counting("mail.reminder", &self.sender.firm, owed);
        Some(self.to_client(subject, self.still_owed(now)))
    }

    fn note_to_client(&self, text: &str, now: Timestamp) -> Letter {
        let body = [Block::Paragraph(text.to_owned())].into_iter().chain(self.still_owed(now)).collect();
        self.to_client(self.language.with("mail.note", &self.sender.firm), body)
    }

    /// A follow-up as it was frozen, whatever has become of the request since.
    pub fn as_proposed(&self, message: &FollowUp, now: Timestamp) -> Letter {
        let FollowUp { text, from, to, owed, deadline } = message.clone();
        let then = Self { sender: from, recipient: to, deadline, ..self.clone() };
        let list = then
            .list_of(|document| owed.contains(&document.id), now)
            .into_iter()
            .filter(|_| !owed.is_empty());
        let body = [Block::Paragraph(text)].into_iter().chain(list).collect();
        then.to_client(then.language.with("mail.note", &then.sender.firm), body)
    }

    fn new_link(&self, now: Timestamp) -> Letter {
        let intro = Block::Paragraph(self.language.say("mail.new_link_intro").to_owned());
        let body = [intro].into_iter().chain(self.still_owed(now)).collect();
        self.to_client(self.language.with("mail.new_link", &self.sender.firm), body)
    }

    fn action_needed(&self, now: Timestamp) -> Option<Letter> {
        let concerned = self.documents_of(&self.due_for_notice());
        let (owed, others): (Vec<_>, Vec<_>) =
            concerned.into_iter().partition(|document| self.is_needed(document) && self.is_owed(document));
        let mut body = Vec::new();
        let subject = if !owed.is_empty() {
            body.extend(self.listed("mail.action_intro", &owed));
            body.push(Block::Paragraph(self.language.due(self.deadline, self.hours.date_at(now))));
            self.language.counting("mail.action", &self.sender.firm, owed.len())
        } else if !others.is_empty() {
            self.language.with("mail.refused", &self.sender.firm)
        } else {
            return None;
        };
        body.extend(self.listed("mail.action_optional", &others));
        Some(self.to_client(subject, body))
    }

    /// What is owed, and then any refusal that leaves nothing owed and that the client has not heard of.
    fn still_owed(&self, now: Timestamp) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut others = self.documents_of(&self.untold());
        if self.owed().next().is_some() {
            blocks = self.list_of(|document| self.is_owed(document), now);
            others.retain(|document| !self.is_owed(document));
        }
        blocks.extend(self.listed("mail.action_optional", &others));
        blocks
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
            Block::List(documents.iter().map(|document| self.owed_entry(document)).collect()),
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
        let mut remarks: Vec<_> = corrections.iter().filter_map(|correction| correction.words).collect();
        remarks.dedup();
        let is_for_more = |it: &Correction| it.need == Need::More && it.words.is_none();
        let has_some = self.files_of(document.id).any(|file| file.is_in_play());
        if has_some && corrections.iter().any(is_for_more) {
            remarks.push(self.language.say("mail.more_needed"));
        }
        let entry = Entry::of(&document.wanted, self.language);
        if remarks.is_empty() { entry } else { Entry { detail: Some(remarks.join("\n")), ..entry } }
    }

    fn news(&self, is_new: impl Fn(Timestamp) -> bool) -> Option<Letter> {
        let (mut entries, mut total) = (Vec::new(), 0);
        for document in &self.documents {
            let mut files = self.advised_files_of(document.id);
            files.retain(|(file, _)| {
                file.uploader == Uploader::Client
                    && file.status() == FileStatus::Pending
                    && is_new(file.received_at)
            });
            let flags = files.iter().flat_map(|(_, advice)| advice).flat_map(|advice| &advice.flags);
            let mut lines: Vec<_> = flags.map(|flag| flag.message.clone()).collect();
            if !files.is_empty() {
                lines.insert(0, text::count(files.len(), "new file"));
            }
            if self.status_of(document) == DocumentStatus::Unavailable {
                let excuse = document.excuse.iter().filter(|excuse| is_new(excuse.at));
                lines.extend(
                    excuse.map(|excuse| format!("They do not have this. They wrote: \"{}\"", excuse.reason)),
                );
            }
            if !lines.is_empty() {
                entries.push(Entry { title: document.wanted.title.clone(), detail: Some(lines.join("\n")) });
            }
            total += files.len();
        }

        let client = self.recipient.display_name();
        let has_stopped = self.reminders.stopped == Some(StoppedBy::Client);
        let subject = match (total, entries.is_empty(), has_stopped) {
            (0, true, false) => return None,
            (0, true, true) => format!("{client} has stopped the reminders"),
            (0, false, _) => format!("{client} cannot send everything"),
            _ => format!("{client} sent {}", text::count(total, "file")),
        };
        let mut body =
            vec![Block::Paragraph(format!("There is news from {client} on \"{}\".", self.heading()))];
        body.extend((!entries.is_empty()).then_some(Block::List(entries)));
        body.extend(has_stopped.then(|| Block::Paragraph("They have stopped the reminders.".to_owned())));
        body.push(Block::Paragraph(format!("Still owed: {}.", text::count(self.owed().count(), "document"))));
        Some(Letter::to_member(&self.sender, subject, body))
    }

    fn ran_out(&self) -> Option<Letter> {
        self.chasing().ok()?;
        let client = self.recipient.display_name();
        let owed = self.owed().map(|document| Entry { title: document.wanted.title.clone(), detail: None });
        let body = vec![
            Block::Paragraph(format!(
                "The last reminder for \"{}\" has gone, and {client} still owes:",
                self.heading()
            )),
            Block::List(owed.collect()),
            Block::Paragraph("No more will go by themselves. It may be time for a call.".to_owned()),
        ];
        Some(Letter::to_member(&self.sender, format!("Reminders to {client} have run out"), body))
    }

    fn mail_stopped(&self, cause: Undeliverable) -> Letter {
        let (client, email) = (self.recipient.display_name(), &self.recipient.email);
        let what = match cause {
            Undeliverable::Bounce => format!("Mail to {email} bounced"),
            Undeliverable::Complaint => format!("{email} marked a mail from you as spam"),
        };
        let body =
            format!("{what}, so nothing more goes there. You can correct the address on the request's page.");
        Letter::to_member(&self.sender, format!("Mail to {client} has stopped"), vec![Block::Paragraph(body)])
    }

    fn to_client(&self, subject: String, body: Vec<Block>) -> Letter {
        let subject =
            self.title.as_ref().map_or_else(|| subject.clone(), |title| format!("{subject} ({title})"));
        Letter::to_client(&self.ask(), subject, body)
    }
}
