//! Telling the client what to put right: when "Action needed" goes, and what a mail has told them.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Correction, FileStatus, Mail, MailState, Purpose, Request, Uploader};
use crate::{
    ids::{DocumentId, MailNo},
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
    /// Whether there is something to put right that no mail has told the client, or is about to.
    pub fn has_untold(&self) -> bool {
        self.queued_notice().is_none() && !self.untold().is_empty()
    }

    pub fn was_told(&self, correction: &Correction) -> bool {
        self.mails.iter().any(|mail| mail.has_told(correction))
    }

    /// Sends "Action needed" without further waiting.
    pub fn tell_now(&mut self, now: Timestamp) -> Result<(), Violation> {
        self.ensure_can_write()?;
        self.queue_notice(now);
        Ok(())
    }

    pub(super) fn is_notice_coming(&self) -> bool {
        self.notice_due.is_some() || self.queued_notice().is_some()
    }

    pub(super) fn untold(&self) -> Vec<Correction<'_>> {
        self.all_corrections()
            .into_iter()
            .filter(|correction| !self.was_told(correction))
            .collect()
    }

    /// What a notice that went now would be about. It repeats what a mail in doubt carried, so that one can be sent again.
    pub(super) fn due_for_notice(&self) -> Vec<Correction<'_>> {
        let is_told = |correction: &Correction| {
            self.mails
                .iter()
                .any(|mail| !mail.dismissed && mail.has_told(correction))
        };
        self.all_corrections()
            .into_iter()
            .filter(|correction| !is_told(correction))
            .collect()
    }

    /// Those of a document's corrections that the sender of a new file knows of, by mail or from their page.
    ///
    /// A mail in doubt does not count. If it did arrive, its link leads to the page.
    pub(super) fn known_to(
        &self,
        sender: Uploader,
        document: DocumentId,
        shown: &BTreeSet<Timestamp>,
    ) -> BTreeSet<Timestamp> {
        let is_known = |correction: &&Correction| {
            let was_mailed = self
                .mails
                .iter()
                .any(|mail| mail.sent_at().is_some() && mail.has_told(correction));
            sender != Uploader::Client || shown.contains(&correction.at) || was_mailed
        };
        self.corrections_made(document)
            .iter()
            .filter(is_known)
            .map(|correction| correction.at)
            .collect()
    }

    /// Plans the notice for whatever has come to stand, and calls it off when nothing is left to tell.
    pub(super) fn settle_notice(&mut self, before: Option<&Self>, now: Timestamp) {
        let stood: Vec<_> = before
            .iter()
            .flat_map(|before| before.all_corrections())
            .map(|it| it.at)
            .collect();
        let waits: Vec<_> = self
            .untold()
            .iter()
            .filter_map(|it| Some((it.at, it.tell.wait()?)))
            .collect();
        if let Some(wait) = waits
            .iter()
            .filter(|(at, _)| !stood.contains(at))
            .map(|&(_, wait)| wait)
            .max()
        {
            self.notice_due = Some(now + wait);
        }
        if waits.is_empty() {
            self.notice_due = None;
        } else if self
            .files
            .iter()
            .all(|file| file.status() != FileStatus::Pending)
        {
            self.notice_due = self.notice_due.map(|due| due.min(now + MOMENT));
        }
        if let Some(no) = self.queued_notice()
            && self.due_for_notice().is_empty()
        {
            self.enter(no, MailState::Dropped);
        }
    }

    pub(super) fn queue_notice(&mut self, now: Timestamp) {
        self.notice_due = None;
        if self.has_untold() {
            let untold = self.untold();
            let files = untold
                .iter()
                .filter_map(|correction| correction.file)
                .collect();
            let documents = untold
                .iter()
                .filter(|it| it.file.is_none())
                .map(|it| it.document)
                .collect();
            self.queue(Purpose::ActionNeeded { files, documents }, now);
        }
    }

    /// Kept on the mail, so that one notice about many files rewrites none of them.
    pub(super) fn record_what_it_carries(&mut self, no: MailNo) {
        let untold: Vec<_> = self
            .untold()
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

    fn queued_notice(&self) -> Option<MailNo> {
        let is_notice = |mail: &&Mail| matches!(mail.purpose, Purpose::ActionNeeded { .. });
        self.mails
            .iter()
            .filter(is_notice)
            .find(|mail| mail.due().is_some())
            .map(|mail| mail.no)
    }
}
