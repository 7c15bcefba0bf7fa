//! Work for later. A job is a row, committed with the change that causes it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use sheaf_domain::{
    archive::RefusedFiles,
    event::AuditEvent,
    ids::{
        ApprovalId, AttachmentId, BulkId, ClientId, EventId, FileId, InvitationId, ItemId, JobId,
        KeyId, MailNo, MemberId, RecurrenceId, RequestId, WebhookId, WorkspaceId,
    },
    passkey::PasskeyNews,
};

use uuid::Uuid;

use super::{
    payloads::{ClientMove, Reindex, Remains, Topic},
    tables,
};
use crate::{
    ports::ObjectKey,
    store::{Change, Scope},
};

pub(crate) const LONGEST_LEASE: SignedDuration = SignedDuration::from_mins(16);

/// Each one re-reads its subject before acting, so running it late or twice is harmless.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    #[serde(rename = "tend")]
    Advance {
        request: RequestId,
    },
    SendMail {
        request: RequestId,
        mail: MailNo,
        /// It is one of many that fall due together, and nobody is waiting for it.
        #[serde(default)]
        in_bulk: bool,
    },
    /// Lets go the mail that waited for a pause to end.
    ResumeMail {},
    /// Takes a notice about one request of a bulk send into the mail about them all.
    Gather {
        request: RequestId,
        mail: MailNo,
    },
    EndGathering {
        bulk: BulkId,
        topic: Topic,
    },
    MailGathered {
        topic: Topic,
        requests: BTreeSet<RequestId>,
    },
    ReceiveUpload {
        request: RequestId,
        file: FileId,
    },
    AwaitFindings {
        request: RequestId,
        file: FileId,
    },
    DestroyRemoved {
        request: RequestId,
        file: FileId,
    },
    /// Makes the bytes of a file that has an origin.
    Derive {
        request: RequestId,
        file: FileId,
    },
    Unpack {
        request: RequestId,
        file: FileId,
    },
    CheckSorted {
        request: RequestId,
        file: FileId,
    },
    OrderPdf {
        request: RequestId,
        document: ItemId,
    },
    DropPdf {
        request: RequestId,
        pdf: FileId,
    },
    /// Puts a file among the archives, which are all that an agent's link can reach.
    CopyFile {
        request: RequestId,
        file: FileId,
    },
    BuildPack {
        request: RequestId,
    },
    /// Lists the clients that a request to several people has added.
    IndexClients {
        clients: BTreeSet<ClientId>,
    },
    BuildArchives {
        requests: BTreeSet<RequestId>,
    },
    BuildArchive {
        request: RequestId,
        #[serde(rename = "with_refused")]
        refused: RefusedFiles,
    },
    DropObject {
        key: ObjectKey,
    },
    BuildExport {
        key: ObjectKey,
    },
    BuildTrail {
        through: u64,
    },
    ContinueBulk {
        bulk: BulkId,
    },
    Recur {
        recurrence: RecurrenceId,
        round: Date,
    },
    Destroy(Remains),
    DropAttachment {
        attachment: AttachmentId,
    },
    EraseClient {
        client: ClientId,
    },
    FollowClient(ClientMove),
    ApplyRetention {},
    FoldUsage {},
    Reindex(Reindex),
    HandOver {
        from: MemberId,
        to: MemberId,
    },
    MailInvitation {
        invitation: InvitationId,
    },
    MailReset {
        member: MemberId,
    },
    MailPasskeyNews {
        member: MemberId,
        news: PasskeyNews,
    },
    MailMissedRound {
        recurrence: RecurrenceId,
    },
    /// Tells the workspace's webhooks, if it has any.
    Announce(Box<AuditEvent>),
    Deliver {
        webhook: WebhookId,
        event: EventId,
    },
    Release {
        approval: ApprovalId,
    },
    /// Queues the reminders that an approval covers.
    Remind {
        approval: ApprovalId,
    },
    Lapse {
        approval: ApprovalId,
    },
    Notify {
        member: MemberId,
        notice: Notice,
    },
    Push {
        member: MemberId,
        approval: ApprovalId,
    },
    RegisterKey {
        key: KeyId,
        /// Unused. 0.1.0 derived the key itself from it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        nonce: Option<Uuid>,
    },
    RetireKey {
        key: KeyId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Urgent(ApprovalId),
    Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobRecord {
    pub id: JobId,
    pub workspace: WorkspaceId,
    pub job: Job,
    /// Claiming a job moves this to the end of the lease, so a dead worker's job simply falls due again.
    pub due: Timestamp,
    pub attempts: u32,
}

impl Job {
    pub fn name(&self) -> String {
        let tagged = serde_json::to_value(self).unwrap_or_default();
        tagged
            .as_object()
            .and_then(|variant| variant.keys().next().cloned())
            .unwrap_or_default()
    }

    pub fn request(&self) -> Option<RequestId> {
        match *self {
            Self::Advance { request }
            | Self::SendMail { request, .. }
            | Self::Gather { request, .. }
            | Self::ReceiveUpload { request, .. }
            | Self::AwaitFindings { request, .. }
            | Self::DestroyRemoved { request, .. }
            | Self::Derive { request, .. }
            | Self::Unpack { request, .. }
            | Self::CheckSorted { request, .. }
            | Self::OrderPdf { request, .. }
            | Self::CopyFile { request, .. }
            | Self::BuildPack { request }
            | Self::BuildArchive { request, .. } => Some(request),
            _ => None,
        }
    }

    pub fn lease(&self) -> SignedDuration {
        match self {
            Self::BuildArchive { .. }
            | Self::BuildArchives { .. }
            | Self::BuildPack { .. }
            | Self::BuildExport { .. }
            | Self::BuildTrail { .. }
            | Self::EraseClient { .. } => LONGEST_LEASE,
            // It is also how long a PDF gets before a waiting caller orders it again.
            Self::OrderPdf { .. } => SignedDuration::from_mins(6),
            _ => SignedDuration::from_mins(2),
        }
    }
}

impl Change<'_> {
    pub(crate) fn enqueue(&mut self, scope: Scope, job: Job, due: Timestamp) {
        self.put_job(self.records.new_id(), scope, job, due);
    }

    /// The same job for the same time is one row, however many commits ask for it.
    pub(crate) fn enqueue_once(&mut self, scope: Scope, job: Job, due: Timestamp) {
        self.put_job(
            self.records.derived_id(&(scope.0, &job, due)),
            scope,
            job,
            due,
        );
    }

    fn put_job(&mut self, id: JobId, scope: Scope, job: Job, due: Timestamp) {
        self.put(
            tables::job(id, due),
            &JobRecord {
                id,
                workspace: scope.0,
                job,
                due,
                attempts: 0,
            },
        );
    }
}
