//! What a request does by itself as time passes.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::reminders::ReminderCause;
use super::{MailState, Purpose, Request};
use crate::event::Event;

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
        let is_due = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
        if is_due(self.notice_due) {
            self.queue_notice(now);
        }
        if is_due(self.next_reminder(now)) {
            self.queue_reminder(ReminderCause::Cadence, now);
        }
        if is_due(self.runs_out_at(now)) {
            self.reminders.ran_out = true;
            self.reminders.is_dealt_with = false;
            self.note(Event::RemindersRanOut);
            self.queue(Purpose::RanOut, now);
        }
        if let Some(news) = self.news.take_if(|news| news.due <= now) {
            self.queue(
                Purpose::News {
                    since: news.since,
                    until: self.after_last_moment(now),
                },
                now,
            );
        }
    }

    /// After a clock that was ahead has come back: takes up again what it had passed over or put off.
    pub fn forget_the_future(&mut self, now: Timestamp) {
        self.reminders.start = self.reminders.start.min(self.hours.date_at(now));
        self.forget_missed_reminders(now);
        self.link.mailed_at = self.link.mailed_at.min(now);
        self.notice_due = self.notice_due.map(|due| due.min(now));
        self.news = self.news.map(|news| News {
            due: news.due.min(now + QUIET),
            ..news
        });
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
        let schedule = [
            self.notice_due,
            self.next_reminder(now),
            self.runs_out_at(now),
            self.news.map(|news| news.due),
        ];
        schedule.into_iter().flatten().min()
    }

    pub(super) fn client_acted(&mut self, now: Timestamp) {
        self.link.active_at = now;
        self.news = Some(News {
            since: self.news.map_or(now, |news| news.since),
            due: now + QUIET,
        });
    }
}
