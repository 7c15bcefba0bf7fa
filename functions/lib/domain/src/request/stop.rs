//! Stopping reminders, by either side, and taking them up again.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Person, Purpose, Request};
use crate::{event::Event, ids::PersonNo, violation::Violation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoppedBy {
    Member,
    Client,
}

/// What becomes of a member's own reminder to a client who has stopped them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfStopped {
    Refuse,
    SendAnyway,
}

impl Request {
    pub fn stop_reminders(
        &mut self,
        whom: Option<PersonNo>,
        by: StoppedBy,
        now: Timestamp,
    ) -> Result<(), Violation> {
        for no in self.people.chosen(whom)? {
            self.stop_reminders_to(no, by, now);
        }
        Ok(())
    }

    fn stop_reminders_to(&mut self, no: PersonNo, by: StoppedBy, now: Timestamp) {
        let reminders = &mut self.people[no].reminders;
        if reminders.stopped == Some(by) || reminders.is_stopped_by_both {
            return;
        }
        reminders.is_stopped_by_both = reminders.stopped.is_some();
        reminders.stopped.get_or_insert(by);
        self.record(Event::RemindersStopped { person: no });
        if by == StoppedBy::Client {
            // The client's stop is recorded over a member's, so that it is seen before anyone resumes.
            let reminders = &mut self.people[no].reminders;
            reminders.stopped = Some(by);
            reminders.is_dealt_with = false;
            self.drop_queued(no, |purpose| matches!(purpose, Purpose::Reminder { .. }));
            self.client_acted(no, now);
        }
    }

    /// A member lifts either side's stop.
    pub fn resume_reminders(&mut self, whom: Option<PersonNo>) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        for no in self.people.chosen(whom)? {
            let reminders = &mut self.people[no].reminders;
            reminders.is_stopped_by_both = false;
            if reminders.stopped.take().is_some() {
                self.record(Event::RemindersResumed { person: no });
            }
        }
        Ok(())
    }

    pub fn lift_clients_stop(&mut self, no: PersonNo) {
        if self.people[no].has_stopped_reminders() {
            let reminders = &mut self.people[no].reminders;
            let is_still_stopped = std::mem::take(&mut reminders.is_stopped_by_both);
            reminders.stopped = is_still_stopped.then_some(StoppedBy::Member);
            self.record(Event::RemindersResumed { person: no });
        }
    }

    /// Whether a person who owes something will get no more reminders, and no member has seen to that.
    pub fn is_stalled(&self, person: &Person) -> bool {
        let has_run_out = person.reminders.ran_out && !self.is_notice_coming(person);
        (person.has_stopped_reminders() || has_run_out)
            && !person.reminders.is_dealt_with
            && self.owes_anything(person.no)
    }

    /// Takes a stop, or a cadence that has run out, off the list of what needs a member.
    pub fn mark_dealt_with(&mut self, whom: Option<PersonNo>) -> Result<(), Violation> {
        let mut is_change = false;
        for no in self.people.chosen(whom)? {
            let person = &mut self.people[no];
            if person.has_stopped_reminders() || person.reminders.ran_out {
                is_change |= !std::mem::replace(&mut person.reminders.is_dealt_with, true);
            }
        }
        if is_change {
            self.record(Event::RemindersDealtWith);
        }
        Ok(())
    }
}

impl Person {
    pub fn has_stopped_reminders(&self) -> bool {
        self.reminders.stopped == Some(StoppedBy::Client)
    }

    pub(super) fn ensure_allows_reminders(&self) -> Result<(), Violation> {
        if self.has_stopped_reminders() {
            Err(Violation::RemindersStopped)
        } else {
            Ok(())
        }
    }
}
