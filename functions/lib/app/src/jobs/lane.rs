//! What a job may have to wait for. Each lane runs beside the others.

use sheaf_domain::ids::{MemberId, WebhookId};

use super::job::Job;

/// What a job may have to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    /// Only the store.
    Quick,
    /// Mail that someone may be waiting for.
    Mail,
    /// Mail that falls due by the hundred.
    BulkMail,
    Webhook(WebhookId),
    Push(MemberId),
    Gateway,
    Files,
    Build,
    Erasure,
    Batch,
}

impl Lane {
    /// How many of its jobs one process runs at once.
    pub fn width(self) -> usize {
        match self {
            Self::Quick => 8,
            Self::Mail | Self::Files | Self::Build | Self::Erasure | Self::Batch => 4,
            Self::BulkMail | Self::Webhook(_) | Self::Push(_) | Self::Gateway => 2,
        }
    }

    pub fn is_slow(self) -> bool {
        self != Self::Quick
    }

    pub(crate) fn is_for_mail(self) -> bool {
        matches!(self, Self::Mail | Self::BulkMail)
    }
}

impl Job {
    pub fn lane(&self) -> Lane {
        match *self {
            Self::SendMail { in_bulk: true, .. } => Lane::BulkMail,
            Self::SendMail { .. }
            | Self::Notify { .. }
            | Self::MailInvitation { .. }
            | Self::MailMissedRound { .. }
            | Self::MailPasskeyNews { .. }
            | Self::MailReset { .. }
            | Self::MailGathered { .. } => Lane::Mail,
            Self::Deliver { webhook, .. } => Lane::Webhook(webhook),
            Self::Push { member, .. } => Lane::Push(member),
            Self::RegisterKey { .. } | Self::RetireKey { .. } => Lane::Gateway,
            Self::ReceiveUpload { .. } | Self::AwaitFindings { .. } | Self::Derive { .. } => {
                Lane::Files
            }
            Self::BuildArchive { .. }
            | Self::BuildArchives { .. }
            | Self::BuildPack { .. }
            | Self::CopyFile { .. }
            | Self::BuildExport { .. }
            | Self::BuildTrail { .. } => Lane::Build,
            Self::Destroy(_)
            | Self::DestroyRemoved { .. }
            | Self::EraseClient { .. }
            | Self::DropObject { .. }
            | Self::DropPdf { .. }
            | Self::DropAttachment { .. } => Lane::Erasure,
            Self::ContinueBulk { .. }
            | Self::Remind { .. }
            | Self::Recur { .. }
            | Self::HandOver { .. }
            | Self::Reindex(_)
            | Self::ApplyRetention {} => Lane::Batch,
            _ => Lane::Quick,
        }
    }
}
