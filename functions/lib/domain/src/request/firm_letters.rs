//! What a request's mails to its member say.

use jiff::Timestamp;

use super::{DocumentStatus, FileStatus, MailState, Request, StoppedBy, Undeliverable, Uploader};
use crate::{
    letter::{Block, Entry, Letter},
    text,
};

impl Request {
    pub(super) fn news(&self, is_new: impl Fn(Timestamp) -> bool) -> Option<Letter> {
        let mut entries = Vec::new();
        let mut total = 0;
        for document in &self.documents {
            let mut files = self.advised_files_of(document.id);
            files.retain(|(file, _)| {
                file.uploader == Uploader::Client
                    && file.status() == FileStatus::Pending
                    && is_new(file.received_at)
            });
            let flags = files
                .iter()
                .flat_map(|(_, advice)| advice)
                .flat_map(|advice| &advice.flags);
            let mut lines: Vec<_> = flags.map(|flag| flag.message.clone()).collect();
            if !files.is_empty() {
                lines.insert(0, text::count(files.len(), "new file"));
                lines.extend(self.shortfall_of(document, crate::language::Language::English));
            }
            if self.status_of(document) == DocumentStatus::Unavailable {
                let excuse = document.excuse.iter().filter(|excuse| is_new(excuse.at));
                lines.extend(excuse.map(|excuse| {
                    format!("They do not have this. They wrote: \"{}\"", excuse.reason)
                }));
            }
            if !lines.is_empty() {
                entries.push(Entry {
                    title: document.wanted.title.clone(),
                    detail: Some(lines.join("\n")),
                });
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
        let mut body = vec![Block::Paragraph(format!(
            "There is news from {client} on \"{}\".",
            self.heading()
        ))];
        body.extend((!entries.is_empty()).then_some(Block::List(entries)));
        body.extend(
            has_stopped.then(|| Block::Paragraph("They have stopped the reminders.".to_owned())),
        );
        body.push(Block::Paragraph(format!(
            "Still owed: {}.",
            text::count(self.owed().count(), "document")
        )));
        Some(Letter::to_member(&self.sender, subject, body))
    }

    pub(super) fn ran_out(&self) -> Option<Letter> {
        self.chasing().ok()?;
        let client = self.recipient.display_name();
        let owed = self.owed().map(|document| Entry {
            title: document.wanted.title.clone(),
            detail: None,
        });
        let heading = self.heading();
        let last = self
            .mails
            .iter()
            .rfind(|mail| mail.purpose.lists_what_to_do() && mail.state != MailState::Dropped);
        let what = match last.map(|mail| &mail.state) {
            Some(MailState::Failed { .. }) => {
                format!("The last mail for \"{heading}\" could not be delivered")
            }
            Some(MailState::Unknown) => {
                format!("The last mail for \"{heading}\" may not have gone")
            }
            _ if self.sent_reminders().next().is_none() => {
                format!("The reminder days for \"{heading}\" have passed")
            }
            _ => format!("The last reminder for \"{heading}\" has gone"),
        };
        let body = vec![
            Block::Paragraph(format!("{what}, and {client} still owes:")),
            Block::List(owed.collect()),
            Block::Paragraph(
                "No more will go by themselves. It may be time for a call.".to_owned(),
            ),
        ];
        Some(Letter::to_member(
            &self.sender,
            format!("Reminders to {client} have run out"),
            body,
        ))
    }

    pub(super) fn mail_stopped(&self, cause: Undeliverable) -> Letter {
        let client = self.recipient.display_name();
        let email = &self.recipient.email;
        let what = match cause {
            Undeliverable::Bounce => format!("Mail to {email} bounced"),
            Undeliverable::Complaint => format!("{email} marked a mail from you as spam"),
        };
        let body = format!(
            "{what}, so nothing more goes there. You can correct the address on the request's page."
        );
        Letter::to_member(
            &self.sender,
            format!("Mail to {client} has stopped"),
            vec![Block::Paragraph(body)],
        )
    }
}
