//! Whether the client is being chased, and when next.

use jiff::{Timestamp, ToSpan, civil::Date};
use serde::{Deserialize, Serialize};

use super::{IfStopped, Mail, Purpose, Request, Status, StoppedBy};
use crate::{cadence::Cadence, event::Event, ids::MailNo, violation::Violation};

/// How long the last reminder gets to work before the professional is told that it has not.
const DAYS_OF_GRACE: i8 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reminders {
    pub cadence: Cadence,
    /// The day that the cadence counts from.
    pub start: Date,
    /// Reminders up to this day have gone or been passed over. It is why an outage ends in one reminder.
    covered: Date,
    pub stopped: Option<StoppedBy>,
    /// A member's stop lies beneath the client's, and stays if they lift theirs.
    #[serde(default)]
    pub(super) is_stopped_by_both: bool,
    /// The professional has been told that the cadence is used up.
    pub ran_out: bool,
    /// A member has seen to the client's stop, or to the end of the cadence.
    #[serde(default)]
    pub is_dealt_with: bool,
    /// When a refusal last restarted the cadence. Each refusal does so at most once.
    pub(super) restarted_at: Option<Timestamp>,
    /// Oldest first.
    #[serde(default)]
    before_restarts: Vec<BeforeRestart>,
}

/// How things stood until a mail restarted the cadence, in case all that it told is undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct BeforeRestart {
    mail: MailNo,
    start: Date,
    ran_out: bool,
}

/// Why no reminder is coming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoReminders {
    Cancelled,
    Complete,
    Undeliverable,
    StoppedByMember,
    StoppedByClient,
    NothingOwed,
    CadenceUsedUp,
}

impl Reminders {
    pub(super) fn new(cadence: Cadence, today: Date) -> Self {
        Self {
            cadence,
            start: today,
            covered: today,
            stopped: None,
            is_stopped_by_both: false,
            ran_out: false,
            is_dealt_with: false,
            restarted_at: None,
            before_restarts: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReminderCause {
    Cadence,
    Member,
}

impl Request {
    /// When each remaining reminder will go, if the client stays silent.
    pub fn coming_reminders(&self, now: Timestamp) -> Result<Vec<Timestamp>, NoReminders> {
        self.chasing()?;
        let soonest = self.hours.next_open(now);
        // A notice restarts the cadence only when it goes, so that until then there is nothing to undo.
        let dates = if self.is_notice_coming() {
            self.reminders
                .cadence
                .dates(self.hours.date_at(now), self.deadline, &self.hours)
        } else {
            self.remaining_dates().collect()
        };
        let mut times: Vec<_> = dates
            .into_iter()
            .map(|date| self.hours.opening_on(date).max(soonest))
            .collect();
        times.dedup();
        if times.is_empty() {
            Err(NoReminders::CadenceUsedUp)
        } else {
            Ok(times)
        }
    }

    pub fn next_reminder(&self, now: Timestamp) -> Option<Timestamp> {
        self.coming_reminders(now).ok()?.first().copied()
    }

    pub fn sent_reminders(&self) -> impl Iterator<Item = Timestamp> {
        self.mails
            .iter()
            .filter(|mail| matches!(mail.purpose, Purpose::Reminder { .. }))
            .filter_map(|mail| mail.sent_at())
    }

    pub fn change_cadence(&mut self, cadence: Cadence, now: Timestamp) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.reminders.cadence != cadence {
            self.reminders.cadence = cadence;
            self.forget_missed_reminders(now);
            self.note(Event::CadenceChanged);
        }
        Ok(())
    }

    /// A member's own reminder. It takes the place of today's, and a second press adds no second mail.
    pub fn remind_now(&mut self, if_stopped: IfStopped, now: Timestamp) -> Result<(), Violation> {
        self.ensure_can_write()?;
        if self.owed().next().is_none() {
            return Err(Violation::NothingOwed);
        }
        if if_stopped == IfStopped::Refuse {
            self.ensure_client_allows_reminders()?;
        }
        if !self.has_just_sent(|purpose| matches!(purpose, Purpose::Reminder { .. }), now) {
            self.queue_reminder(ReminderCause::Member, now);
        }
        Ok(())
    }

    pub(super) fn chasing(&self) -> Result<(), NoReminders> {
        match (self.status(), self.reminders.stopped) {
            (Status::Cancelled, _) => Err(NoReminders::Cancelled),
            (Status::Complete, _) => Err(NoReminders::Complete),
            _ if self.undeliverable.is_some() => Err(NoReminders::Undeliverable),
            (_, Some(StoppedBy::Member)) => Err(NoReminders::StoppedByMember),
            (_, Some(StoppedBy::Client)) => Err(NoReminders::StoppedByClient),
            _ if self.owed().next().is_none() => Err(NoReminders::NothingOwed),
            _ => Ok(()),
        }
    }

    /// Its time has come, though outside working hours it would wait for the morning.
    pub(super) fn has_missed_reminder(&self, now: Timestamp) -> bool {
        self.chasing().is_ok()
            && self
                .remaining_dates()
                .any(|date| self.hours.opening_on(date) <= now)
    }

    pub(super) fn queue_reminder(&mut self, cause: ReminderCause, now: Timestamp) {
        let scheduled = cause == ReminderCause::Cadence;
        self.reminders.covered = self.hours.date_at(now);
        // A mail that is still waiting for the provider says all that this one would.
        let says_it = |mail: &Mail| match mail.purpose {
            Purpose::Reminder { scheduled: waiting } => scheduled || !waiting,
            Purpose::Invitation => true,
            _ => false,
        };
        if self
            .mails
            .iter()
            .any(|mail| mail.is_on_its_way() && says_it(mail))
        {
            return;
        }
        if self.has_been_asked() {
            self.drop_queued(|purpose| matches!(purpose, Purpose::Reminder { .. }));
            self.queue(Purpose::Reminder { scheduled }, now);
        } else {
            self.invite_again(now);
        }
    }

    /// The cadence counts from the day that the client was really written to.
    pub(super) fn count_reminders_from(&mut self, mail: &Mail, now: Timestamp) {
        let tells_of_more = mail
            .carried
            .as_ref()
            .is_some_and(|carried| !carried.is_empty());
        match mail.purpose {
            Purpose::Invitation => drop(self.start_cadence(now)),
            Purpose::Reminder { scheduled } if scheduled || !tells_of_more => {
                self.forget_missed_reminders(now)
            }
            _ if tells_of_more => {
                let Reminders { start, ran_out, .. } = self.reminders;
                let mut before_restarts = std::mem::take(&mut self.reminders.before_restarts);
                before_restarts.push(BeforeRestart {
                    mail: mail.no,
                    start,
                    ran_out,
                });
                self.restart_reminders(now);
                self.reminders.before_restarts = before_restarts;
            }
            _ => {}
        }
    }

    pub(super) fn undo_needless_restart(&mut self, now: Timestamp) {
        while let Some(&before) = self.reminders.before_restarts.last()
            && self.told_only_what_is_undone(before.mail)
        {
            self.reminders.before_restarts.pop();
            self.reminders.start = before.start;
            self.reminders.ran_out = before.ran_out;
            self.forget_missed_reminders(now);
        }
    }

    fn told_only_what_is_undone(&self, no: MailNo) -> bool {
        let carried = self
            .mail(no)
            .ok()
            .and_then(|mail| mail.carried.as_deref())
            .unwrap_or_default();
        let mut made = self
            .documents
            .iter()
            .flat_map(|document| self.corrections_made(document.id));
        !made.any(|correction| carried.contains(&correction.at))
    }

    pub(super) fn restart_reminders(&mut self, now: Timestamp) {
        self.reminders.restarted_at = Some(self.after_last_moment(now));
        if self.start_cadence(now) {
            self.note(Event::RemindersRestarted);
        }
    }

    /// Counts the cadence from today, and says whether that changed it.
    fn start_cadence(&mut self, now: Timestamp) -> bool {
        let today = self.hours.date_at(now);
        let is_change = self.reminders.start != today;
        self.reminders.start = today;
        self.reminders.covered = today;
        self.reminders.ran_out = false;
        self.reminders.before_restarts.clear();
        is_change
    }

    /// Days that passed while nobody was chased must not bring a reminder the moment that chasing resumes.
    pub(super) fn forget_missed_reminders(&mut self, now: Timestamp) {
        self.reminders.covered = self.hours.date_at(now);
        if self.remaining_dates().next().is_some() {
            self.reminders.ran_out = false;
        }
    }

    /// When to tell the professional that the cadence has run out with documents still owed.
    pub(super) fn runs_out_at(&self, now: Timestamp) -> Option<Timestamp> {
        let is_used_up = self.coming_reminders(now) == Err(NoReminders::CadenceUsedUp);
        let had_any = !self
            .reminders
            .cadence
            .dates(self.reminders.start, self.deadline, &self.hours)
            .is_empty();
        let day = self
            .hours
            .working_day_from(self.reminders.covered.saturating_add(DAYS_OF_GRACE.days()));
        let is_writing = self
            .mails
            .iter()
            .any(|mail| mail.purpose.lists_what_to_do() && mail.is_on_its_way());
        (is_used_up
            && had_any
            && !is_writing
            && !self.is_notice_coming()
            && !self.reminders.ran_out)
            .then(|| self.hours.opening_on(day))
    }

    fn remaining_dates(&self) -> impl Iterator<Item = Date> {
        let dates = self
            .reminders
            .cadence
            .dates(self.reminders.start, self.deadline, &self.hours);
        dates
            .into_iter()
            .filter(|&date| date > self.reminders.covered)
    }
}
