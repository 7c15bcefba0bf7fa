//! A request in one row, and the lists that it belongs on.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{DocumentStatus, FileStatus, Hold, MailState, Request, Status};
use crate::{
    client::Recipient,
    ids::{ClientId, MemberId, RequestId},
    search::Terms,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub id: RequestId,
    pub client: ClientId,
    pub recipient: Recipient,
    pub heading: String,
    pub status: Status,
    pub deadline: Date,
    pub sent_at: Timestamp,
    /// When it was completed or cancelled.
    pub ended_at: Option<Timestamp>,
    pub member: MemberId,
    pub link_opened: bool,
    /// Documents that completion waits for, and how many of them are settled or owed.
    pub needed: usize,
    pub settled: usize,
    pub owed: usize,
    pub files: usize,
    pub files_to_review: usize,
    pub files_flagged: usize,
    pub attention: Option<Attention>,
}

/// Something other than a file that waits for a member, most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    Undeliverable,
    MailInDoubt,
    MailWaiting,
    ClientNotTold,
    DocumentUnavailable,
    StoppedByClient,
    RemindersRanOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    All,
    Open,
    Review,
    Attention,
    /// The client owes something.
    Waiting,
    /// Waiting, past the deadline.
    Late,
    /// Waiting, and the link has never been used.
    Unopened,
    Bounced,
    Complete,
    Cancelled,
}

impl Category {
    pub const ALL: [Self; 10] = [
        Self::All,
        Self::Open,
        Self::Review,
        Self::Attention,
        Self::Waiting,
        Self::Late,
        Self::Unopened,
        Self::Bounced,
        Self::Complete,
        Self::Cancelled,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Open => "open",
            Self::Review => "review",
            Self::Attention => "attention",
            Self::Waiting => "waiting",
            Self::Late => "late",
            Self::Unopened => "unopened",
            Self::Bounced => "bounced",
            Self::Complete => "complete",
            Self::Cancelled => "cancelled",
        }
    }
}

impl Summary {
    pub fn is_on(&self, category: Category, today: Date) -> bool {
        match category {
            Category::All => true,
            Category::Open => self.status == Status::Open,
            Category::Review => self.status != Status::Cancelled && self.files_to_review > 0,
            Category::Attention => self.attention.is_some(),
            Category::Waiting => self.status == Status::Open && self.owed > 0,
            Category::Late => self.is_on(Category::Waiting, today) && self.deadline < today,
            Category::Unopened => {
                self.is_on(Category::Waiting, today) && !self.link_opened && self.files == 0
            }
            Category::Bounced => self.attention == Some(Attention::Undeliverable),
            Category::Complete => self.status == Status::Complete,
            Category::Cancelled => self.status == Status::Cancelled,
        }
    }

    /// It needs a member only because reminders were stopped or ran out, which nothing in Sheaf settles.
    pub fn is_stalled(&self) -> bool {
        matches!(
            self.attention,
            Some(Attention::StoppedByClient | Attention::RemindersRanOut)
        )
    }

    pub fn terms(&self) -> Terms {
        Terms::of(&[
            self.recipient.name.as_deref().unwrap_or_default(),
            self.recipient.email.as_str(),
            &self.heading,
        ])
    }
}

impl Request {
    pub fn summary(&self) -> Summary {
        let mut files: Vec<_> = self
            .documents
            .iter()
            .flat_map(|document| self.advised_files_of(document.id))
            .collect();
        files.retain(|(file, _)| file.status() != FileStatus::Withdrawn);
        let pending = || {
            files
                .iter()
                .filter(|(file, _)| file.status() == FileStatus::Pending)
        };
        Summary {
            id: self.id,
            client: self.client,
            recipient: self.recipient.clone(),
            heading: self.heading(),
            status: self.status(),
            deadline: self.deadline,
            sent_at: self.sent_at,
            ended_at: self.cancelled_at.or(self.completed_at),
            member: self.sender.member,
            link_opened: self.link.opened_at.is_some(),
            needed: self.needed().count(),
            settled: self
                .needed()
                .filter(|document| self.status_of(document).is_settled())
                .count(),
            owed: self.owed().count(),
            files: files.len(),
            files_to_review: pending().count(),
            files_flagged: pending()
                .flat_map(|(_, advice)| advice)
                .filter(|advice| !advice.flags.is_empty())
                .count(),
            attention: self.attention(),
        }
    }

    fn attention(&self) -> Option<Attention> {
        let is_held = |state: &MailState| {
            matches!(
                state,
                MailState::Queued {
                    hold: Some(Hold::Provider | Hold::DailyLimit),
                    ..
                }
            )
        };
        let is_stalled = self.owed().next().is_some() && !self.reminders.is_dealt_with;
        let concerns = [
            (Attention::Undeliverable, self.undeliverable.is_some()),
            (
                Attention::MailInDoubt,
                self.mails.iter().any(|mail| mail.needs_decision()),
            ),
            (
                Attention::MailWaiting,
                self.mails.iter().any(|mail| is_held(&mail.state)),
            ),
            (
                Attention::ClientNotTold,
                self.notice_due.is_none() && self.has_untold(),
            ),
            (
                Attention::DocumentUnavailable,
                self.needed()
                    .any(|d| self.status_of(d) == DocumentStatus::Unavailable),
            ),
            (
                Attention::StoppedByClient,
                is_stalled && self.is_stopped_by_client(),
            ),
            (
                Attention::RemindersRanOut,
                is_stalled && self.reminders.ran_out && !self.is_notice_coming(),
            ),
        ];
        let first = concerns
            .into_iter()
            .find_map(|(attention, applies)| applies.then_some(attention));
        if self.status() == Status::Open {
            first
        } else {
            None
        }
    }
}
