//! Telling the client what to put right: when "Action needed" goes, and what a mail has told them.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Correction, FileStatus, Mail, MailState, Person, Purpose, Request, Uploader};
use crate::{
    ids::{ItemId, MailNo, PersonNo},
    violation::Violation,
};

/// Long enough to gather a program's calls, or to undo a slip.
const MOMENT: SignedDuration = SignedDuration::from_secs(10);
/// Long enough for a person to look at the next file.
const REVIEWING: SignedDuration = SignedDuration::from_mins(5);

/// When the client hears that something must be put right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tell {
    #[default]
    InAMoment,
    /// When no file is left to review, or the member has paused.
    AfterReview,
    /// It causes no mail and leaves the cadence as it is, until someone asks for either.
    Later,
}

impl Tell {
    fn wait(self) -> Option<SignedDuration> {
        match self {
            Self::InAMoment => Some(MOMENT),
            Self::AfterReview => Some(REVIEWING),
            Self::Later => None,
        }
    }
}

impl Mail {
    fn has_told(&self, correction: &Correction) -> bool {
        let carried = match (&self.carried, &self.purpose) {
            (Some(carried), _) => carried.contains(&correction.at),
            // Format 1 kept only what a notice was queued for.
            (None, Purpose::ActionNeeded { files, documents }) => {
                let is_named = correction
                    .file
                    .map_or(documents.contains(&correction.document), |file| {
                        files.contains(&file)
                    });
                is_named && self.queued_at >= correction.at
            }
            (None, _) => false,
        };
        carried && self.may_have_arrived()
    }
}

impl Request {
    /// Whether there is something to put right that no mail has told the person, or is about to.
    pub fn has_untold(&self, person: PersonNo) -> bool {
        self.queued_notice(person).is_none() && !self.untold(person).is_empty()
    }

    /// Whether a mail has told anyone.
    pub fn was_told(&self, correction: &Correction) -> bool {
        self.mails.iter().any(|mail| mail.has_told(correction))
    }

    /// Sends "Action needed" without further waiting.
    pub fn tell_now(&mut self, now: Timestamp) -> Result<(), Violation> {
        self.for_any_of(self.people.numbers(), |request, no| {
            request.ensure_can_write(no)?;
            request.queue_notice(no, now);
            Ok(())
        })
    }

    pub(super) fn is_notice_coming(&self, person: &Person) -> bool {
        person.notice_due.is_some() || self.queued_notice(person.no).is_some()
    }

    pub(super) fn untold(&self, person: PersonNo) -> Vec<Correction<'_>> {
        let mut corrections = self.corrections_for(person);
        corrections.retain(|it| !self.mails_of(person).any(|mail| mail.has_told(it)));
        corrections
    }

    /// What a notice that went now would be about. It repeats what a mail in doubt carried, so that one can be sent again.
    pub(super) fn due_for_notice(&self, person: PersonNo) -> Vec<Correction<'_>> {
        let mut corrections = self.corrections_for(person);
        corrections.retain(|it| {
            !self
                .mails_of(person)
                .any(|mail| !mail.dismissed && mail.has_told(it))
        });
        corrections
    }

    /// Those of a document's corrections that the sender of a new file knows of, by mail or from their page.
    ///
    /// A mail in doubt does not count. If it did arrive, its link leads to the page.
    pub(super) fn known_to(
        &self,
        sender: Uploader,
        document: ItemId,
        shown: &BTreeSet<Timestamp>,
    ) -> BTreeSet<Timestamp> {
        let is_known = |correction: &&Correction| {
            let Uploader::Client(person) = sender else {
                return true;
            };
            let has_told = |mail: &Mail| mail.sent_at().is_some() && mail.has_told(correction);
            shown.contains(&correction.at) || self.mails_of(person).any(has_told)
        };
        self.corrections_made(document)
            .iter()
            .filter(is_known)
            .map(|correction| correction.at)
            .collect()
    }

    /// Plans the notice for whatever has come to stand, and calls it off when nothing is left to tell.
    pub(super) fn settle_notice(
        &mut self,
        person: PersonNo,
        before: Option<&Self>,
        now: Timestamp,
    ) {
        let stood: Vec<_> = before
            .iter()
            .flat_map(|before| before.corrections_for(person))
            .map(|it| it.at)
            .collect();
        let waits: Vec<_> = self
            .untold(person)
            .iter()
            .filter_map(|it| Some((it.at, it.tell.wait()?)))
            .collect();
        let is_reviewed = self
            .files
            .iter()
            .all(|file| file.status() != FileStatus::Pending);
        let new = waits.iter().filter(|(at, _)| !stood.contains(at));
        let due = &mut self.people[person].notice_due;
        if let Some(wait) = new.map(|&(_, wait)| wait).max() {
            *due = Some(now + wait);
        }
        if waits.is_empty() {
            *due = None;
        } else if is_reviewed {
            *due = due.map(|due| due.min(now + MOMENT));
        }
        if let Some(no) = self.queued_notice(person)
            && self.due_for_notice(person).is_empty()
        {
            self.enter(no, MailState::Dropped);
        }
    }

    pub(super) fn queue_notice(&mut self, person: PersonNo, now: Timestamp) {
        self.people[person].notice_due = None;
        if self.has_untold(person) {
            let untold = self.untold(person);
            let files = untold
                .iter()
                .filter_map(|correction| correction.file)
                .collect();
            let documents = untold
                .iter()
                .filter(|it| it.file.is_none())
                .map(|it| it.document)
                .collect();
            self.queue(person, Purpose::ActionNeeded { files, documents }, now);
        }
    }

    /// Kept on the mail, so that one notice about many files rewrites none of them.
    pub(super) fn record_what_it_carries(&mut self, person: PersonNo, no: MailNo) {
        let untold: Vec<_> = self
            .untold(person)
            .iter()
            .map(|correction| correction.at)
            .collect();
        if let Some(mail) = self
            .mails
            .iter_mut()
            .find(|mail| mail.no == no && mail.purpose.lists_what_to_do())
        {
            mail.carried = Some(untold);
        }
    }

    /// For a mail that a member holds not to have arrived. What it carried is still to be told.
    pub(super) fn forget_what_it_carried(&mut self, no: MailNo) {
        if let Some(mail) = self.mails.iter_mut().find(|mail| mail.no == no) {
            mail.carried = Some(Vec::new());
        }
    }

    fn queued_notice(&self, person: PersonNo) -> Option<MailNo> {
        let is_notice = |mail: &&Mail| matches!(mail.purpose, Purpose::ActionNeeded { .. });
        self.mails_of(person)
            .filter(is_notice)
            .find(|mail| mail.due().is_some())
            .map(|mail| mail.no)
    }
}
