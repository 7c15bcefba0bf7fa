//! Whether a person is being chased, and when next.

use std::collections::BTreeSet;

use jiff::{Timestamp, ToSpan, civil::Date};
use serde::{Deserialize, Serialize};

use super::{IfStopped, Mail, Person, Purpose, Request, Status, StoppedBy};
use crate::{
    cadence::Cadence,
    event::Event,
    ids::{MailNo, PersonNo},
    violation::Violation,
};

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
    /// It is the same for everyone, though each counts it from their own start.
    pub fn cadence(&self) -> &Cadence {
        &self.people.first().reminders.cadence
    }

    /// When each remaining reminder will go, if the person stays silent.
    pub fn coming_reminders(
        &self,
        person: &Person,
        now: Timestamp,
    ) -> Result<Vec<Timestamp>, NoReminders> {
        self.chasing(person)?;
        let hours = &person.hours;
        // A notice restarts the cadence only when it goes, so that until then there is nothing to undo.
        let dates = if self.is_notice_coming(person) {
            person
                .reminders
                .cadence
                .dates(hours.date_at(now), self.deadline, hours)
        } else {
            self.remaining_dates(person)
        };
        let soonest = hours.next_open(now);
        let mut times: Vec<_> = dates
            .into_iter()
            .map(|date| hours.opening_on(date).max(soonest))
            .collect();
        times.dedup();
        if times.is_empty() {
            Err(NoReminders::CadenceUsedUp)
        } else {
            Ok(times)
        }
    }

    pub fn next_reminder(&self, person: &Person, now: Timestamp) -> Option<Timestamp> {
        self.coming_reminders(person, now).ok()?.first().copied()
    }

    /// Everyone's together. If there are none, the reason is that of the first who owes something.
    pub fn all_coming_reminders(&self, now: Timestamp) -> Result<Vec<Timestamp>, NoReminders> {
        let each = self
            .people
            .iter()
            .filter_map(|person| self.coming_reminders(person, now).ok());
        let times: BTreeSet<_> = each.flatten().collect();
        if !times.is_empty() {
            return Ok(times.into_iter().collect());
        }
        let owing = self
            .people
            .iter()
            .find(|person| self.owes_anything(person.no));
        self.coming_reminders(owing.unwrap_or(self.people.first()), now)
    }

    pub fn sent_reminders(&self, person: PersonNo) -> impl Iterator<Item = Timestamp> {
        self.mails_of(person)
            .filter(|mail| matches!(mail.purpose, Purpose::Reminder { .. }))
            .filter_map(|mail| mail.sent_at())
    }

    pub fn change_cadence(&mut self, cadence: &Cadence, now: Timestamp) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        if self.cadence() != cadence {
            for no in self.people.numbers() {
                self.people[no].reminders.cadence = cadence.clone();
                self.forget_missed_reminders(no, now);
            }
            self.record(Event::CadenceChanged);
        }
        Ok(())
    }

    /// A member's own reminder, to one person or to all who owe something.
    ///
    /// It takes the place of today's, and a second press adds no second mail.
    pub fn remind_now(
        &mut self,
        whom: Option<PersonNo>,
        if_stopped: IfStopped,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let mut people = self.people.chosen(whom)?;
        // So that an error is about someone who would have been reminded.
        people.sort_by_key(|&no| !self.owes_anything(no));
        self.for_any_of(people, |request, no| {
            request.ensure_can_write(no)?;
            if !request.owes_anything(no) {
                return Err(Violation::NothingOwed);
            }
            if if_stopped == IfStopped::Refuse {
                request.people[no].ensure_allows_reminders()?;
            }
            if !request.has_just_sent(
                no,
                |purpose| matches!(purpose, Purpose::Reminder { .. }),
                now,
            ) {
                request.queue_reminder(no, ReminderCause::Member, now);
            }
            Ok(())
        })
    }

    pub(super) fn chasing(&self, person: &Person) -> Result<(), NoReminders> {
        match (self.status(), person.reminders.stopped) {
            (Status::Cancelled, _) => Err(NoReminders::Cancelled),
            (Status::Complete, _) => Err(NoReminders::Complete),
            _ if person.undeliverable.is_some() => Err(NoReminders::Undeliverable),
            (_, Some(StoppedBy::Member)) => Err(NoReminders::StoppedByMember),
            (_, Some(StoppedBy::Client)) => Err(NoReminders::StoppedByClient),
            _ if !self.owes_anything(person.no) => Err(NoReminders::NothingOwed),
            _ => Ok(()),
        }
    }

    /// Its time has come, though outside working hours it would wait for the morning.
    pub(super) fn has_missed_reminder(&self, person: &Person, now: Timestamp) -> bool {
        let mut dates = self.remaining_dates(person).into_iter();
        self.chasing(person).is_ok() && dates.any(|date| person.hours.opening_on(date) <= now)
    }

    pub(super) fn queue_reminder(&mut self, no: PersonNo, cause: ReminderCause, now: Timestamp) {
        let scheduled = cause == ReminderCause::Cadence;
        let person = &mut self.people[no];
        person.reminders.covered = person.hours.date_at(now);
        // A mail that is still waiting for the provider says all that this one would.
        let says_it = |mail: &Mail| match mail.purpose {
            Purpose::Reminder { scheduled: waiting } => scheduled || !waiting,
            Purpose::Invitation => true,
            _ => false,
        };
        if self
            .mails_of(no)
            .any(|mail| mail.is_on_its_way() && says_it(mail))
        {
            return;
        }
        if self.has_been_asked(no) {
            self.drop_queued(no, |purpose| matches!(purpose, Purpose::Reminder { .. }));
            self.queue(no, Purpose::Reminder { scheduled }, now);
        } else {
            self.invite_again(no, now);
        }
    }

    /// The cadence counts from the day that the person was really written to.
    pub(super) fn count_reminders_from(&mut self, mail: &Mail, now: Timestamp) {
        let no = mail.person;
        let tells_of_more = mail
            .carried
            .as_ref()
            .is_some_and(|carried| !carried.is_empty());
        match mail.purpose {
            Purpose::Invitation => drop(self.people[no].start_cadence(now)),
            Purpose::Reminder { scheduled } if scheduled || !tells_of_more => {
                self.forget_missed_reminders(no, now)
            }
            _ if tells_of_more => {
                let reminders = &mut self.people[no].reminders;
                let mut before_restarts = std::mem::take(&mut reminders.before_restarts);
                before_restarts.push(BeforeRestart {
                    mail: mail.no,
                    start: reminders.start,
                    ran_out: reminders.ran_out,
                });
                self.restart_reminders(no, now);
                self.people[no].reminders.before_restarts = before_restarts;
            }
            _ => {}
        }
    }

    pub(super) fn undo_needless_restart(&mut self, no: PersonNo, now: Timestamp) {
        while let Some(&before) = self.people[no].reminders.before_restarts.last()
            && self.told_only_what_is_undone(before.mail)
        {
            let reminders = &mut self.people[no].reminders;
            reminders.before_restarts.pop();
            reminders.start = before.start;
            reminders.ran_out = before.ran_out;
            self.forget_missed_reminders(no, now);
        }
    }

    fn told_only_what_is_undone(&self, no: MailNo) -> bool {
        let carried = self
            .mail(no)
            .ok()
            .and_then(|mail| mail.carried.as_deref())
            .unwrap_or_default();
        let mut made = self
            .items
            .iter()
            .flat_map(|item| self.corrections_made(item.id));
        !made.any(|correction| carried.contains(&correction.at))
    }

    pub(super) fn restart_reminders(&mut self, no: PersonNo, now: Timestamp) {
        self.people[no].reminders.restarted_at = Some(self.after_last_moment(now));
        if self.people[no].start_cadence(now) {
            self.record(Event::RemindersRestarted { person: no });
        }
    }

    /// Days that passed while nobody was chased must not bring a reminder the moment that chasing resumes.
    pub(super) fn forget_missed_reminders(&mut self, no: PersonNo, now: Timestamp) {
        let person = &mut self.people[no];
        person.reminders.covered = person.hours.date_at(now);
        if !self.remaining_dates(&self.people[no]).is_empty() {
            self.people[no].reminders.ran_out = false;
        }
    }

    /// When to tell the professional that the cadence has run out with something still owed.
    pub(super) fn runs_out_at(&self, person: &Person, now: Timestamp) -> Option<Timestamp> {
        let Person {
            reminders, hours, ..
        } = person;
        let is_used_up = self.coming_reminders(person, now) == Err(NoReminders::CadenceUsedUp);
        let had_any = !reminders
            .cadence
            .dates(reminders.start, self.deadline, hours)
            .is_empty();
        let day = hours.working_day_from(reminders.covered.saturating_add(DAYS_OF_GRACE.days()));
        let is_writing = self
            .mails_of(person.no)
            .any(|mail| mail.purpose.lists_what_to_do() && mail.is_on_its_way());
        (is_used_up
            && had_any
            && !is_writing
            && !self.is_notice_coming(person)
            && !reminders.ran_out)
            .then(|| hours.opening_on(day))
    }

    fn remaining_dates(&self, person: &Person) -> BTreeSet<Date> {
        let Person {
            reminders, hours, ..
        } = person;
        let dates = reminders
            .cadence
            .dates(reminders.start, self.deadline, hours);
        dates
            .into_iter()
            .filter(|&date| date > reminders.covered)
            .collect()
    }
}

impl Person {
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
}
