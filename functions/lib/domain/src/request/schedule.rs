//! What a request does by itself as time passes.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::reminders::ReminderCause;
use super::{MailState, Person, Purpose, Request};
use crate::{event::Event, ids::PersonNo};

/// How long the client must be quiet before the professional hears what they did.
const QUIET: SignedDuration = SignedDuration::from_mins(10);

/// A spell of the client's activity that the professional has not heard about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct News {
    since: Timestamp,
    due: Timestamp,
}

impl Request {
    /// Queues whatever has fallen due. Calling it early or twice does nothing.
    pub fn advance(&mut self, now: Timestamp) {
        for no in self.people.numbers() {
            self.advance_for(no, now);
        }
    }

    fn advance_for(&mut self, no: PersonNo, now: Timestamp) {
        let is_due = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
        if is_due(self.people[no].notice_due) {
            self.queue_notice(no, now);
        }
        if is_due(self.next_reminder(&self.people[no], now)) {
            self.queue_reminder(no, ReminderCause::Cadence, now);
        }
        if is_due(self.runs_out_at(&self.people[no], now)) {
            let reminders = &mut self.people[no].reminders;
            reminders.ran_out = true;
            reminders.is_dealt_with = false;
            self.record(Event::RemindersRanOut { person: no });
            self.queue(no, Purpose::RanOut, now);
        }
        if let Some(News { since, .. }) = self.people[no].news.take_if(|news| news.due <= now) {
            let until = self.after_last_moment(now);
            self.queue(no, Purpose::News { since, until }, now);
        }
    }

    /// After a clock that was ahead has come back: takes up again what it had passed over or put off.
    pub fn forget_the_future(&mut self, now: Timestamp) {
        for no in self.people.numbers() {
            let person = &mut self.people[no];
            person.reminders.start = person.reminders.start.min(person.hours.date_at(now));
            person.link.mailed_at = person.link.mailed_at.min(now);
            person.notice_due = person.notice_due.map(|due| due.min(now));
            person.news = person.news.map(|news| News {
                due: news.due.min(now + QUIET),
                ..news
            });
            self.forget_missed_reminders(no, now);
        }
        for mail in self
            .mails
            .clone()
            .into_iter()
            .filter(|mail| mail.due() > Some(now))
        {
            let is_early = matches!(
                mail.purpose,
                Purpose::Reminder { scheduled: true } | Purpose::RanOut
            );
            self.enter(
                mail.no,
                if is_early {
                    MailState::Dropped
                } else {
                    MailState::Queued {
                        due: now,
                        hold: None,
                    }
                },
            );
        }
    }

    pub(super) fn next_due(&self, now: Timestamp) -> Option<Timestamp> {
        let schedule = |person: &Person| {
            [
                person.notice_due,
                self.next_reminder(person, now),
                self.runs_out_at(person, now),
                person.news.map(|news| news.due),
            ]
        };
        self.people.iter().flat_map(schedule).flatten().min()
    }

    /// A file may still arrive from someone who has since been erased.
    pub(super) fn client_acted(&mut self, no: PersonNo, now: Timestamp) {
        for person in self.people.iter_mut().filter(|person| person.no == no) {
            person.link.active_at = now;
            person.news = Some(News {
                since: person.news.map_or(now, |news| news.since),
                due: now + QUIET,
            });
        }
    }
}
