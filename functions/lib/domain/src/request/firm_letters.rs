//! What a request's mails to its member say.

use jiff::Timestamp;

use super::{
    Author, File, FileStatus, Item, ItemStatus, MailState, Person, Request, Undeliverable,
    Uploader, in_numbers,
};
use crate::{
    language::Language,
    letter::{Block, Entry, Letter},
    text,
};

/// What a person has done about one item, or about all of them.
#[derive(Default)]
struct Activity {
    files: usize,
    answers: usize,
    messages: usize,
    lines: Vec<String>,
}

impl Request {
    pub(super) fn news(
        &self,
        person: &Person,
        is_new: impl Fn(Timestamp) -> bool,
    ) -> Option<Letter> {
        let mut entries = Vec::new();
        let mut all = Activity::default();
        for item in &self.items {
            let own = self.activity(person, item, &is_new);
            all.files += own.files;
            all.answers += own.answers;
            all.messages += own.messages;
            entries.extend((!own.lines.is_empty()).then(|| Entry {
                title: item.wanted.title.clone(),
                detail: Some(own.lines.join("\n")),
            }));
        }

        let is_theirs =
            |file: &&File| file.uploader == Uploader::Client(person.no) && is_new(file.received_at);
        let unsorted = self.unsorted().filter(is_theirs).count();
        all.files += unsorted;
        entries.extend((unsorted > 0).then(|| Entry {
            title: "Not sorted yet".to_owned(),
            detail: Some(text::count(unsorted, "new file")),
        }));

        let client = person.name();
        let has_stopped = person.has_stopped_reminders();
        let subject = match all {
            Activity { messages: 1.., .. } => format!("{client} has a question"),
            Activity { files: 1.., .. } => {
                format!("{client} sent {}", text::count(all.files, "file"))
            }
            Activity { answers: 1.., .. } => {
                format!("{client} answered {}", text::count(all.answers, "question"))
            }
            _ if !entries.is_empty() => format!("{client} cannot send everything"),
            _ if has_stopped => format!("{client} has stopped the reminders"),
            _ => return None,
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
            in_numbers(self.owed())
        )));
        Some(Letter::to_member(&self.sender, subject, body))
    }

    /// An answer stays out, as a file does: it may be an income or a date of birth, and mail is no place for it.
    fn activity(
        &self,
        person: &Person,
        item: &Item,
        is_new: impl Fn(Timestamp) -> bool,
    ) -> Activity {
        let mut files = self.advised_files_of(item.id);
        files.retain(|(file, _)| {
            file.uploader == Uploader::Client(person.no)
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
            lines.extend(self.shortfall_of(item, Language::English));
        }
        if self.status_of(item) == ItemStatus::Unavailable {
            let excuse = item
                .excuse
                .iter()
                .filter(|it| it.by == person.no && is_new(it.at));
            lines.extend(
                excuse.map(|excuse| {
                    format!("They do not have this. They wrote: \"{}\"", excuse.reason)
                }),
            );
        }
        let answer = self
            .answer_to(item.id)
            .filter(|it| it.by == person.no && is_new(it.at));
        lines.extend(answer.map(|_| "Answered".to_owned()));
        let since_reply = self.conversation(item.id, person.no).rev();
        let waiting = since_reply.take_while(|it| it.author == Author::Client && !it.is_dismissed);
        let messages: Vec<_> = waiting.filter(|message| is_new(message.at)).collect();
        lines.extend(
            messages
                .iter()
                .rev()
                .map(|it| format!("They ask: \"{}\"", it.text)),
        );
        Activity {
            files: files.len(),
            answers: answer.iter().count(),
            messages: messages.len(),
            lines,
        }
    }

    pub(super) fn ran_out(&self, person: &Person) -> Option<Letter> {
        self.chasing(person).ok()?;
        let client = person.name();
        let owed = self.owed_by(person.no).map(|item| Entry {
            title: item.wanted.title.clone(),
            detail: None,
        });
        let heading = self.heading();
        let last = self
            .mails_of(person.no)
            .rfind(|mail| mail.purpose.lists_what_to_do() && mail.state != MailState::Dropped);
        let what = match last.map(|mail| &mail.state) {
            Some(MailState::Failed { .. }) => {
                format!("The last mail for \"{heading}\" could not be delivered")
            }
            Some(MailState::Unknown) => {
                format!("The last mail for \"{heading}\" may not have gone")
            }
            _ if self.sent_reminders(person.no).next().is_none() => {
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

    pub(super) fn mail_stopped(&self, person: &Person, cause: Undeliverable) -> Letter {
        let client = person.name();
        let email = &person.recipient.email;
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
