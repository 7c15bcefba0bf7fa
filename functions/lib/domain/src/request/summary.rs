//! A request in one row, and the lists that it belongs on.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{FileStatus, Hold, ItemStatus, MailState, Person, Request, Status};
use crate::{
    client::{self, Recipient},
    ids::{ClientId, MemberId, RequestId},
    search::Terms,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub id: RequestId,
    pub client: ClientId,
    pub recipient: Recipient,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Recipient>,
    pub heading: String,
    pub status: Status,
    pub deadline: Date,
    pub sent_at: Timestamp,
    /// When it was completed or cancelled.
    pub ended_at: Option<Timestamp>,
    pub member: MemberId,
    pub link_opened: bool,
    /// Items that completion waits for, and how many of them are settled or owed.
    pub needed: usize,
    pub settled: usize,
    pub owed: usize,
    pub files: usize,
    pub files_to_review: usize,
    pub files_flagged: usize,
    pub attention: Option<Attention>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_answers: bool,
}

/// Something other than a file that waits for a member, most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attention {
    Undeliverable,
    MailInDoubt,
    ClientQuestion,
    FilesToSort,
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

    pub fn recipients(&self) -> impl Iterator<Item = &Recipient> {
        [&self.recipient].into_iter().chain(&self.others)
    }

    pub fn names(&self) -> String {
        client::names(self.recipients())
    }

    pub fn terms(&self) -> Terms {
        let names = self.recipients().filter_map(|it| it.name.as_deref());
        let others = self.others.iter().map(|it| it.email.as_str());
        let texts = names
            .chain([self.recipient.email.as_str(), &self.heading])
            .chain(others);
        Terms::of(&texts.collect::<Vec<_>>())
    }
}

impl Request {
    pub fn summary(&self) -> Summary {
        let mut files: Vec<_> = self
            .items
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
            client: self.people.first().client,
            recipient: self.people.first().recipient.clone(),
            others: self
                .people
                .others()
                .iter()
                .map(|it| it.recipient.clone())
                .collect(),
            has_answers: !self.answers.is_empty(),
            heading: self.heading(),
            status: self.status(),
            deadline: self.deadline,
            sent_at: self.sent_at,
            ended_at: self.cancelled_at.or(self.completed_at),
            member: self.sender.member,
            link_opened: self.people.iter().any(|it| it.link.opened_at.is_some()),
            needed: self.needed().count(),
            settled: self
                .needed()
                .filter(|document| self.status_of(document).is_settled())
                .count(),
            owed: self.owed().count(),
            files: files.len() + self.unsorted().count(),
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
        let anyone = |is: &dyn Fn(&Person) -> bool| self.people.iter().any(is);
        let is_asked = self.unanswered().next().is_some();
        let has_unsorted = self.unsorted().next().is_some();
        let concerns = [
            (
                Attention::Undeliverable,
                anyone(&|it| it.undeliverable.is_some()),
            ),
            (
                Attention::MailInDoubt,
                self.mails.iter().any(|mail| mail.needs_decision()),
            ),
            (Attention::ClientQuestion, is_asked),
            (Attention::FilesToSort, has_unsorted),
            (
                Attention::MailWaiting,
                self.mails.iter().any(|mail| is_held(&mail.state)),
            ),
            (
                Attention::ClientNotTold,
                anyone(&|it| it.notice_due.is_none() && self.has_untold(it.no)),
            ),
            (
                Attention::DocumentUnavailable,
                self.needed()
                    .any(|d| self.status_of(d) == ItemStatus::Unavailable),
            ),
            (
                Attention::StoppedByClient,
                anyone(&|it| self.is_stalled(it) && it.has_stopped_reminders()),
            ),
            (
                Attention::RemindersRanOut,
                anyone(&|it| self.is_stalled(it)),
            ),
        ];
        let first = concerns
            .into_iter()
            .find_map(|(attention, applies)| applies.then_some(attention));
        match self.status() {
            Status::Open => first,
            Status::Complete if is_asked => Some(Attention::ClientQuestion),
            Status::Complete => has_unsorted.then_some(Attention::FilesToSort),
            Status::Cancelled => None,
        }
    }
}
