//! What the audit trail records. Events hold ids and digests, never what people wrote or sent.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    approval::Succession,
    ids::{
        ApprovalId, AttachmentId, BulkId, ClientId, EventId, FileId, InvitationId, ItemId, KeyId,
        MailNo, MemberId, NoteId, PasskeyId, PersonNo, RecurrenceId, RequestId, TemplateId,
        WebhookId,
    },
    passkey::Deed,
    request::Undeliverable,
    tool::Tool,
    workspace::Role,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditEvent {
    pub id: EventId,
    pub at: Timestamp,
    pub actor: Actor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<RequestId>,
    #[serde(flatten)]
    pub event: Event,
    /// Words that go with the event. They are stored apart, where they can be erased, and joined on reading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub enum Actor {
    Member(MemberId),
    Key(KeyId),
    /// Whoever holds the recipient's link.
    Client,
    /// Whoever holds the link of another of the request's people.
    Person(PersonNo),
    /// Sheaf itself, or its operator at the command line.
    System,
    /// Someone who failed to show who they are.
    Anonymous,
}

impl Actor {
    pub fn holding_link_of(person: PersonNo) -> Self {
        if person.is_first() {
            Self::Client
        } else {
            Self::Person(person)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Event {
    #[serde(rename = "workspace.created")]
    WorkspaceCreated,
    #[serde(rename = "workspace.restored")]
    Restored,
    #[serde(rename = "workspace.settings_changed")]
    SettingsChanged,
    #[serde(rename = "member.added")]
    MemberAdded { member_id: MemberId },
    #[serde(rename = "member.renamed")]
    MemberRenamed,
    #[serde(rename = "member.password_changed")]
    PasswordChanged { member_id: MemberId },
    #[serde(rename = "auth.signed_in")]
    SignedIn,
    #[serde(rename = "auth.signed_out")]
    SignedOut,
    #[serde(rename = "auth.sessions_ended")]
    SessionsEnded { member_id: MemberId },
    #[serde(rename = "auth.failure")]
    AuthFailure { code: String, attempted: String },

    #[serde(rename = "draft.saved")]
    DraftSaved,
    #[serde(rename = "draft.discarded")]
    DraftDiscarded,
    #[serde(rename = "request.sent")]
    RequestSent,
    #[serde(rename = "request.completed")]
    RequestCompleted,
    #[serde(rename = "request.reopened")]
    RequestReopened,
    #[serde(rename = "request.cancelled")]
    RequestCancelled,
    #[serde(rename = "request.deadline_moved")]
    DeadlineMoved { deadline: Date },
    #[serde(rename = "request.address_corrected")]
    AddressCorrected {
        #[serde(default, skip_serializing_if = "PersonNo::is_first")]
        person: PersonNo,
    },
    #[serde(rename = "archive.downloaded")]
    ArchiveDownloaded { files: usize },

    #[serde(rename = "link.opened")]
    LinkOpened,
    #[serde(rename = "link.replaced")]
    LinkReplaced {
        #[serde(default, skip_serializing_if = "PersonNo::is_first")]
        person: PersonNo,
    },
    #[serde(rename = "link.copied")]
    LinkCopied { person: PersonNo },
    #[serde(rename = "link.renewed")]
    LinkRenewed,

    #[serde(rename = "upload.started")]
    UploadStarted {
        file_id: FileId,
        document_id: Option<ItemId>,
    },
    #[serde(rename = "upload.discarded")]
    UploadDiscarded { file_id: FileId, code: String },
    #[serde(rename = "file.received")]
    FileReceived {
        file_id: FileId,
        document_id: Option<ItemId>,
        sha256: String,
    },
    #[serde(rename = "file.checked")]
    FileChecked { file_id: FileId, flags: usize },
    #[serde(rename = "file.kept")]
    FileKept { file_id: FileId },
    #[serde(rename = "file.withdrawn")]
    FileWithdrawn { file_id: FileId },
    #[serde(rename = "file.put_back")]
    FilePutBack { file_id: FileId },
    #[serde(rename = "file.destroyed")]
    FileDestroyed { file_id: FileId },
    #[serde(rename = "file.moved")]
    FileMoved {
        file_id: FileId,
        document_id: ItemId,
    },
    /// Pages of the source are to become a file of their own.
    #[serde(rename = "file.sorted")]
    PagesSorted {
        file_id: FileId,
        source_id: FileId,
        document_id: Option<ItemId>,
        pages: Vec<u32>,
    },
    #[serde(rename = "file.set_aside")]
    FileSetAside { file_id: FileId },
    /// The hash is that of the form as it was shown. That of the result is in `file.received`.
    #[serde(rename = "document.signed")]
    FormSigned {
        document_id: ItemId,
        file_id: FileId,
        attachment_id: AttachmentId,
        sha256: String,
    },
    #[serde(rename = "document.arranged")]
    PagesArranged { document_id: ItemId },
    #[serde(rename = "document.downloaded")]
    DocumentDownloaded { document_id: ItemId },
    #[serde(rename = "file.accepted")]
    FileAccepted { file_id: FileId, sha256: String },
    #[serde(rename = "file.refused")]
    FileRefused { file_id: FileId, sha256: String },
    #[serde(rename = "file.verdict_undone")]
    VerdictUndone {
        file_id: FileId,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        client_was_told: bool,
    },
    #[serde(rename = "file.downloaded")]
    FileDownloaded { file_id: FileId },

    #[serde(rename = "document.unavailable")]
    DocumentUnavailable { document_id: ItemId },
    #[serde(rename = "document.waived")]
    DocumentWaived { document_id: ItemId },
    #[serde(rename = "document.received_elsewhere")]
    DocumentReceivedElsewhere { document_id: ItemId },
    #[serde(rename = "document.asked_again")]
    DocumentsAskedAgain { document_ids: Vec<ItemId> },
    #[serde(rename = "document.reset")]
    DocumentReset { document_id: ItemId },

    #[serde(rename = "document.all_sent")]
    DocumentAllSent { document_id: ItemId },
    #[serde(rename = "document.more_to_come")]
    DocumentMoreToCome { document_id: ItemId },
    #[serde(rename = "request.reordered")]
    ItemsReordered,
    #[serde(rename = "question.answered")]
    QuestionAnswered { question_id: ItemId },
    #[serde(rename = "question.cleared")]
    AnswerCleared { question_id: ItemId },
    #[serde(rename = "message.received")]
    MessageReceived { item_id: ItemId },
    #[serde(rename = "message.written")]
    MessageWritten { item_id: ItemId, person: PersonNo },
    #[serde(rename = "message.dismissed")]
    MessageDismissed { item_id: ItemId, person: PersonNo },
    #[serde(rename = "note.added")]
    NoteAdded { note_id: NoteId },
    #[serde(rename = "note.deleted")]
    NoteDeleted { note_id: NoteId },
    #[serde(rename = "request.person_erased")]
    PersonErased { person: PersonNo },

    #[serde(rename = "reminders.stopped")]
    RemindersStopped {
        #[serde(default, skip_serializing_if = "PersonNo::is_first")]
        person: PersonNo,
    },
    #[serde(rename = "reminders.resumed")]
    RemindersResumed {
        #[serde(default, skip_serializing_if = "PersonNo::is_first")]
        person: PersonNo,
    },
    #[serde(rename = "reminders.restarted")]
    RemindersRestarted {
        #[serde(default, skip_serializing_if = "PersonNo::is_first")]
        person: PersonNo,
    },
    #[serde(rename = "reminders.cadence_changed")]
    CadenceChanged,
    #[serde(rename = "reminders.ran_out")]
    RemindersRanOut {
        #[serde(default, skip_serializing_if = "PersonNo::is_first")]
        person: PersonNo,
    },
    #[serde(rename = "reminders.dealt_with")]
    RemindersDealtWith,

    #[serde(rename = "mail.queued")]
    MailQueued { mail: MailNo },
    #[serde(rename = "mail.attempted")]
    MailAttempted { mail: MailNo },
    #[serde(rename = "mail.sent")]
    MailSent {
        mail: MailNo,
        provider_id: Option<String>,
        approval_id: Option<ApprovalId>,
    },
    #[serde(rename = "mail.kept")]
    MailKept { mail: MailNo },
    #[serde(rename = "mail.held")]
    MailHeld { mail: MailNo, until: Timestamp },
    #[serde(rename = "mail.dropped")]
    MailDropped { mail: MailNo },
    #[serde(rename = "mail.failed")]
    MailFailed { mail: MailNo },
    #[serde(rename = "mail.unknown")]
    MailUnknown { mail: MailNo },
    #[serde(rename = "mail.undeliverable")]
    MailUndeliverable { mail: MailNo, cause: Undeliverable },
    #[serde(rename = "mail.dismissed")]
    MailDismissed { mail: MailNo },

    #[serde(rename = "mail.notice")]
    NoticeMailed { went: bool },

    #[serde(rename = "key.issued")]
    KeyIssued { key_id: KeyId },
    #[serde(rename = "key.activated")]
    KeyActivated { key_id: KeyId },
    #[serde(rename = "key.changed")]
    KeyChanged { key_id: KeyId },
    #[serde(rename = "key.revoked")]
    KeyRevoked { key_id: KeyId },
    #[serde(rename = "key.standing_granted")]
    StandingGranted {
        key_id: KeyId,
        per_day: u32,
        until: Date,
    },
    #[serde(rename = "key.standing_withdrawn")]
    StandingWithdrawn { key_id: KeyId },
    #[serde(rename = "key.used")]
    ToolUsed {
        tool: Tool,
        /// The request that the call named, which need not exist.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        about: Option<RequestId>,
    },
    #[serde(rename = "request.replacement_requested")]
    ReplacementRequested {
        restarted: bool,
        remark: Option<String>,
    },

    #[serde(rename = "approval.proposed")]
    Proposed {
        approval_id: ApprovalId,
        digest: String,
        tool: Tool,
    },
    #[serde(rename = "approval.held")]
    Held {
        approval_id: ApprovalId,
        digest: String,
        tool: Tool,
    },
    #[serde(rename = "approval.promoted")]
    Promoted { approval_id: ApprovalId },
    #[serde(rename = "approval.released")]
    Released {
        approval_id: ApprovalId,
        digest: String,
    },
    #[serde(rename = "approval.approved")]
    Approved {
        approval_id: ApprovalId,
        digest: String,
        attachments: Vec<(AttachmentId, String)>,
    },
    #[serde(rename = "approval.rejected")]
    Rejected { approval_id: ApprovalId },
    #[serde(rename = "approval.expired")]
    ApprovalExpired { approval_id: ApprovalId },
    #[serde(rename = "approval.reopened")]
    ApprovalReopened { approval_id: ApprovalId },
    #[serde(rename = "approval.superseded")]
    Superseded {
        approval_id: ApprovalId,
        by: Succession,
    },

    #[serde(rename = "attachment.added")]
    AttachmentAdded {
        attachment_id: AttachmentId,
        sha256: String,
    },
    #[serde(rename = "client.saved")]
    ClientSaved { client_id: ClientId },
    #[serde(rename = "client.merged")]
    ClientsMerged {
        client_id: ClientId,
        merged_id: ClientId,
    },
    #[serde(rename = "template.saved")]
    TemplateSaved { template_id: TemplateId },
    #[serde(rename = "template.deleted")]
    TemplateDeleted { template_id: TemplateId },
    #[serde(rename = "bulk.begun")]
    BulkBegun { bulk_id: BulkId, requests: usize },
    #[serde(rename = "member.devices_changed")]
    DevicesChanged,
    #[serde(rename = "document.added")]
    DocumentAdded { document_id: ItemId },
    #[serde(rename = "document.edited")]
    DocumentEdited { document_id: ItemId },
    #[serde(rename = "document.removed")]
    DocumentRemoved { document_id: ItemId },

    #[serde(rename = "link.code_accepted")]
    CodeAccepted,
    #[serde(rename = "request.assigned")]
    RequestAssigned { member_id: MemberId },
    #[serde(rename = "request.erased")]
    RequestErased,
    #[serde(rename = "client.erased")]
    ClientErased { client_id: ClientId },
    #[serde(rename = "client.import_begun")]
    ImportBegun { bulk_id: BulkId, clients: usize },
    #[serde(rename = "bulk.stopped")]
    BulkStopped { bulk_id: BulkId },
    #[serde(rename = "recurrence.saved")]
    RecurrenceSaved { recurrence_id: RecurrenceId },
    #[serde(rename = "recurrence.ended")]
    RecurrenceEnded { recurrence_id: RecurrenceId },

    #[serde(rename = "member.invited")]
    MemberInvited { invitation_id: InvitationId },
    #[serde(rename = "member.invitation_withdrawn")]
    InvitationWithdrawn { invitation_id: InvitationId },
    #[serde(rename = "member.role_changed")]
    RoleChanged { member_id: MemberId, role: Role },
    #[serde(rename = "member.removed")]
    MemberRemoved { member_id: MemberId },
    #[serde(rename = "member.reset_requested")]
    ResetRequested { member_id: MemberId },
    #[serde(rename = "member.session_ended")]
    SessionEnded,
    #[serde(rename = "member.authenticator_added")]
    AuthenticatorAdded,

    #[serde(rename = "passkey.added")]
    PasskeyAdded { passkey_id: PasskeyId },
    #[serde(rename = "passkey.removed")]
    PasskeyRemoved { passkey_id: PasskeyId },
    #[serde(rename = "passkey.used")]
    PasskeyUsed {
        passkey_id: PasskeyId,
        action: Deed,
        /// The approval, key, request, client or member that it was for.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        subject_id: Option<Uuid>,
    },
    #[serde(rename = "passkey.recovery_code_used")]
    RecoveryCodeUsed { action: Deed },
    #[serde(rename = "passkey.recovery_codes_replaced")]
    RecoveryCodesReplaced,
    #[serde(rename = "passkey.reset")]
    PasskeysReset { member_id: MemberId },
    #[serde(rename = "passkey.rule_changed")]
    PasskeyRuleChanged { required: bool },

    #[serde(rename = "workspace.exported")]
    Exported,
    #[serde(rename = "webhook.added")]
    WebhookAdded { webhook_id: WebhookId },
    #[serde(rename = "webhook.removed")]
    WebhookRemoved { webhook_id: WebhookId },

    #[serde(rename = "audit.overflowed")]
    TooManyToRecord { until: Timestamp },
    #[serde(rename = "job.failed")]
    JobFailed { job: String },
}

impl Event {
    /// Uploads, answers, messages, verdicts, completion, bounces and approvals.
    pub fn goes_to_webhooks(&self) -> bool {
        let is_of_a_request = matches!(
            self,
            Self::FileReceived { .. }
                | Self::FileAccepted { .. }
                | Self::FileRefused { .. }
                | Self::QuestionAnswered { .. }
                | Self::MessageReceived { .. }
                | Self::RequestCompleted
                | Self::MailUndeliverable { .. }
        );
        is_of_a_request || self.approval().is_some()
    }

    pub fn approval(&self) -> Option<ApprovalId> {
        match *self {
            Self::Proposed { approval_id, .. }
            | Self::Held { approval_id, .. }
            | Self::Promoted { approval_id }
            | Self::Released { approval_id, .. }
            | Self::Approved { approval_id, .. }
            | Self::Rejected { approval_id }
            | Self::ApprovalExpired { approval_id }
            | Self::ApprovalReopened { approval_id }
            | Self::Superseded { approval_id, .. } => Some(approval_id),
            _ => None,
        }
    }
}
