//! A request as the API shows it. It never includes the client's link.

use jiff::{Timestamp, civil::Date};
use serde::Serialize;
use sheaf_domain::{
    client::Recipient,
    findings::Findings,
    request::{
        Attention, Category, Document, File, FileStatus, Mail, NoReminders, Request, Status,
        Summary, Undeliverable,
    },
};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    advice::{CheckView, CoverageView},
    attachments::AttachmentView,
    input::{CadenceDays, NewCovers},
};
use crate::{Web, extract::Json, problem::Answer};

#[derive(Serialize, ToSchema)]
#[schema(as = Request)]
pub struct RequestView {
    id: Uuid,
    client_id: Uuid,
    /// The member that it is assigned to.
    member_id: Uuid,
    /// `open`, `complete` or `cancelled`.
    #[schema(value_type = String)]
    status: Status,
    recipient: RecipientView,
    title: String,
    message: Option<String>,
    deadline: Date,
    /// Past its deadline, with something still owed.
    late: bool,
    sent_at: Timestamp,
    completed_at: Option<Timestamp>,
    link_opened_at: Option<Timestamp>,
    /// `bounce` or `complaint`, once mail to the recipient has stopped.
    #[schema(value_type = Option<String>)]
    undeliverable: Option<Undeliverable>,
    documents: Vec<DocumentView>,
    cc: Vec<String>,
    bcc: Vec<String>,
    attachments: Vec<AttachmentView>,
    /// The approval that it was sent under, if a key proposed it.
    approval_id: Option<Uuid>,
    reminders: RemindersView,
    mails: Vec<MailView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Recipient)]
pub struct RecipientView {
    email: String,
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Document)]
pub struct DocumentView {
    id: Uuid,
    title: String,
    description: Option<String>,
    required: bool,
    /// `missing`, `pending`, `refused`, `more_needed`, `unavailable`, `accepted`, `waived` or `received_elsewhere`.
    status: &'static str,
    /// The client has something to send for it. That can be so while it is `pending`.
    owed: bool,
    /// The client's own words on why they do not have it.
    unavailable_reason: Option<String>,
    covers: Option<NewCovers>,
    /// Advice on the span in `covers`, or on one that the wording implies. Null where there is none.
    coverage: Option<CoverageView>,
    files: Vec<FileView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = File)]
pub struct FileView {
    id: Uuid,
    /// Chosen by whoever uploaded it.
    name: String,
    size: u64,
    media_type: String,
    sha256: String,
    /// `pending`, `accepted` or `refused`.
    status: &'static str,
    /// It changes with each verdict or move. A verdict may name it as `seen`.
    version: String,
    /// Why it was refused.
    reason: Option<String>,
    received_at: Timestamp,
    /// How many pages have a preview.
    previews: usize,
    /// Null until the check has run, and where it is switched off.
    check: Option<CheckView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Reminders)]
pub struct RemindersView {
    next_at: Option<Timestamp>,
    /// How many have gone.
    sent: usize,
    coming: Vec<Timestamp>,
    /// `cancelled`, `complete`, `undeliverable`, `stopped_by_member`, `stopped_by_client`, `nothing_owed` or `cadence_used_up`.
    #[schema(value_type = Option<String>)]
    none_because: Option<NoReminders>,
    cadence: CadenceDays,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Mail)]
pub struct MailView {
    number: u32,
    /// `invitation`, `reminder`, `note`, `follow_up`, `action_needed`, `new_link`, `code` or `copy`; or to the member: `news`, `ran_out` or `undeliverable`.
    purpose: &'static str,
    /// `queued`, `sending`, `sent`, `kept`, `unknown`, `failed`, `undeliverable` or `dropped`.
    state: &'static str,
    sent_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = RequestSummary)]
pub struct SummaryView {
    id: Uuid,
    #[schema(value_type = String)]
    status: Status,
    recipient: RecipientView,
    title: String,
    deadline: Date,
    late: bool,
    sent_at: Timestamp,
    link_opened: bool,
    documents_needed: usize,
    documents_settled: usize,
    documents_owed: usize,
    files_to_review: usize,
    files_flagged: usize,
    /// `undeliverable`, `mail_in_doubt`, `mail_waiting`, `client_not_told`, `document_unavailable`,
    /// `stopped_by_client` or `reminders_ran_out`.
    #[schema(value_type = Option<String>)]
    attention: Option<Attention>,
}

impl RequestView {
    pub fn new(request: &Request, now: Timestamp) -> Self {
        Self {
            id: request.id.0,
            client_id: request.client.0,
            member_id: request.sender.member.0,
            status: request.status(),
            recipient: request.recipient.clone().into(),
            title: request.heading(),
            message: request.message.clone(),
            deadline: request.deadline,
            late: request
                .summary()
                .is_on(Category::Late, request.hours.date_at(now)),
            sent_at: request.sent_at,
            completed_at: request.completed_at,
            link_opened_at: request.link.opened_at,
            undeliverable: request.undeliverable,
            documents: request
                .documents
                .iter()
                .map(|document| DocumentView::new(request, document))
                .collect(),
            cc: request.cc.iter().map(ToString::to_string).collect(),
            bcc: request.bcc.iter().map(ToString::to_string).collect(),
            attachments: request.attachments.iter().map(Into::into).collect(),
            approval_id: request
                .approval_ref
                .as_ref()
                .map(|approval_ref| approval_ref.approval.0),
            reminders: RemindersView::new(request, now),
            mails: request.mails.iter().map(MailView::from).collect(),
        }
    }
}

impl RemindersView {
    pub fn new(request: &Request, now: Timestamp) -> Self {
        let coming = request.coming_reminders(now);
        Self {
            next_at: request.next_reminder(now),
            sent: request.sent_reminders().count(),
            none_because: coming.as_ref().err().copied(),
            coming: coming.unwrap_or_default(),
            cadence: (&request.reminders.cadence).into(),
        }
    }
}

impl DocumentView {
    fn new(request: &Request, document: &Document) -> Self {
        let files = request.advised_files_of(document.id).into_iter();
        let files = files.filter(|(file, _)| file.status() != FileStatus::Withdrawn);
        Self {
            id: document.id.0,
            title: document.wanted.title.clone(),
            description: document.wanted.description.clone(),
            required: document.wanted.required,
            status: request.status_of(document).name(),
            owed: request.is_owed(document),
            covers: document.wanted.covers.map(Into::into),
            coverage: request.coverage_of(document).as_ref().map(Into::into),
            unavailable_reason: document.excuse.as_ref().map(|excuse| excuse.reason.clone()),
            files: files
                .map(|(file, advice)| FileView::new(file, advice))
                .collect(),
        }
    }
}

impl FileView {
    pub fn of(request: &Request, file: &File) -> Self {
        let advised = request
            .advised_files_of(file.document)
            .into_iter()
            .find(|(other, _)| other.id == file.id);
        Self::new(file, advised.and_then(|(_, advice)| advice))
    }

    fn new(file: &File, advice: Option<Findings>) -> Self {
        Self {
            id: file.id.0,
            name: file.name.clone(),
            size: file.content.size,
            media_type: file.content.media.media_type.clone(),
            sha256: file.content.sha256.clone(),
            status: file.status().name(),
            version: file.version(),
            reason: file.refusal_reason().map(str::to_owned),
            received_at: file.received_at,
            previews: file.previews,
            check: advice.map(|advice| CheckView::new(file, advice)),
        }
    }
}

impl SummaryView {
    pub fn new(summary: Summary, today: Date) -> Self {
        Self {
            id: summary.id.0,
            status: summary.status,
            late: summary.is_on(Category::Late, today),
            recipient: summary.recipient.into(),
            title: summary.heading,
            deadline: summary.deadline,
            sent_at: summary.sent_at,
            link_opened: summary.link_opened,
            documents_needed: summary.needed,
            documents_settled: summary.settled,
            documents_owed: summary.owed,
            files_to_review: summary.files_to_review,
            files_flagged: summary.files_flagged,
            attention: summary.attention,
        }
    }
}

impl From<Recipient> for RecipientView {
    fn from(recipient: Recipient) -> Self {
        Self {
            email: recipient.email.to_string(),
            name: recipient.name,
        }
    }
}

impl From<&Mail> for MailView {
    fn from(mail: &Mail) -> Self {
        Self {
            number: mail.no,
            purpose: mail.purpose.name(),
            state: mail.state.name(),
            sent_at: mail.sent_at(),
        }
    }
}

impl Web {
    /// Most calls answer with the request as it now stands.
    pub(super) fn show(&self, request: sheaf_app::Result<Request>) -> Shown {
        Ok(Json(RequestView::new(&request?, self.app.now())))
    }
}

pub type Shown = Answer<Json<RequestView>>;
