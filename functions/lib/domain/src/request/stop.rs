//! Stopping reminders, by either side, and taking them up again.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Purpose, Request};
use crate::{event::Event, violation::Violation};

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
    pub fn stop_reminders(&mut self, by: StoppedBy, now: Timestamp) {
        let reminders = &mut self.reminders;
        if reminders.stopped == Some(by) || reminders.is_stopped_by_both {
            return;
        }
        reminders.is_stopped_by_both = reminders.stopped.is_some();
        reminders.stopped.get_or_insert(by);
        self.note(Event::RemindersStopped);
        if by == StoppedBy::Client {
            // The client's stop is recorded over a member's, so that it is seen before anyone resumes.
            self.reminders.stopped = Some(by);
            self.reminders.is_dealt_with = false;
            self.drop_queued(|purpose| matches!(purpose, Purpose::Reminder { .. }));
            self.client_acted(now);
        }
    }

    /// A member lifts either side's stop.
    pub fn resume_reminders(&mut self) -> Result<(), Violation> {
        self.ensure_not_cancelled()?;
        self.reminders.is_stopped_by_both = false;
        if self.reminders.stopped.take().is_some() {
            self.note(Event::RemindersResumed);
        }
        Ok(())
    }

    pub fn lift_clients_stop(&mut self) {
        if self.is_stopped_by_client() {
            let is_still_stopped = std::mem::take(&mut self.reminders.is_stopped_by_both);
            self.reminders.stopped = is_still_stopped.then_some(StoppedBy::Member);
            self.note(Event::RemindersResumed);
        }
    }

    pub fn is_stopped_by_client(&self) -> bool {
        self.reminders.stopped == Some(StoppedBy::Client)
    }

    /// Takes a stop, or a cadence that has run out, off the list of what needs a member.
    pub fn mark_dealt_with(&mut self) {
        if (self.is_stopped_by_client() || self.reminders.ran_out) && !self.reminders.is_dealt_with
        {
            self.reminders.is_dealt_with = true;
            self.note(Event::RemindersDealtWith);
        }
    }

    pub(super) fn ensure_client_allows_reminders(&self) -> Result<(), Violation> {
        if self.is_stopped_by_client() {
            Err(Violation::RemindersStopped)
        } else {
            Ok(())
        }
    }
}
