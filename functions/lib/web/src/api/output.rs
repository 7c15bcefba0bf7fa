//! A request as the API shows it. It never includes the client's link.

use jiff::{Timestamp, civil::Date};
use serde::Serialize;
use sheaf_domain::{
    client::Recipient,
    request::{
        Attention, Category, Mail, NoReminders, Person, Request, Status, Summary, Undeliverable,
    },
};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    attachments::AttachmentView,
    input::CadenceDays,
    items::{DocumentView, QuestionView},
    sorting::UnsortedView,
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
    /// Everyone, from the recipient on.
    people: Vec<PersonView>,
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
    questions: Vec<QuestionView>,
    /// Files that wait for a person to say which documents they belong to.
    unsorted: Vec<UnsortedView>,
    cc: Vec<String>,
    bcc: Vec<String>,
    attachments: Vec<AttachmentView>,
    /// The approval that it was sent under, if a key proposed it.
    approval_id: Option<Uuid>,
    /// Everyone's together.
    reminders: RemindersView,
    mails: Vec<MailView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Person)]
struct PersonView {
    /// The number that items and calls name them by.
    person: u8,
    client_id: Uuid,
    #[serde(flatten)]
    recipient: RecipientView,
    role: Option<String>,
    language: &'static str,
    /// How many items they have something to send for.
    owed: usize,
    link_opened_at: Option<Timestamp>,
    #[schema(value_type = Option<String>)]
    undeliverable: Option<Undeliverable>,
    reminders: RemindersView,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Recipient)]
pub struct RecipientView {
    email: String,
    name: Option<String>,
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
    /// Whom it goes to, or is about.
    person: u8,
    /// `invitation`, `reminder`, `note`, `reply`, `follow_up`, `action_needed`, `new_link`, `code`, `signed_copy` or `copy`; or to the member: `news`, `ran_out` or `undeliverable`.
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
    /// Those after the recipient.
    others: Vec<RecipientView>,
    title: String,
    deadline: Date,
    late: bool,
    sent_at: Timestamp,
    link_opened: bool,
    documents_needed: usize,
    documents_settled: usize,
    documents_owed: usize,
    files: usize,
    files_to_review: usize,
    files_flagged: usize,
    /// `undeliverable`, `mail_in_doubt`, `client_question`, `files_to_sort`, `mail_waiting`, `client_not_told`, `document_unavailable`,
    /// `stopped_by_client` or `reminders_ran_out`.
    #[schema(value_type = Option<String>)]
    attention: Option<Attention>,
}

impl RequestView {
    pub fn new(request: &Request, now: Timestamp) -> Self {
        let first = request.people.first();
        let person = |person: &Person| PersonView {
            person: person.no.0,
            client_id: person.client.0,
            recipient: person.recipient.clone().into(),
            role: person.role.clone(),
            language: person.language.code(),
            owed: request.owed_by(person.no).count(),
            link_opened_at: person.link.opened_at,
            undeliverable: person.undeliverable,
            reminders: RemindersView::of(
                request,
                request.coming_reminders(person, now),
                request.sent_reminders(person.no).count(),
            ),
        };
        Self {
            id: request.id.0,
            client_id: first.client.0,
            member_id: request.sender.member.0,
            status: request.status(),
            recipient: first.recipient.clone().into(),
            people: request.people.iter().map(person).collect(),
            title: request.heading(),
            message: request.message.clone(),
            deadline: request.deadline,
            late: request
                .summary()
                .is_on(Category::Late, request.hours().date_at(now)),
            sent_at: request.sent_at,
            completed_at: request.completed_at,
            link_opened_at: first.link.opened_at,
            undeliverable: first.undeliverable,
            documents: request
                .documents()
                .map(|document| DocumentView::new(request, document))
                .collect(),
            questions: request
                .items
                .iter()
                .filter_map(|item| QuestionView::of(request, item))
                .collect(),
            unsorted: UnsortedView::each_of(request),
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
        let sent = request
            .people
            .iter()
            .flat_map(|it| request.sent_reminders(it.no));
        Self::of(request, request.all_coming_reminders(now), sent.count())
    }

    fn of(request: &Request, coming: Result<Vec<Timestamp>, NoReminders>, sent: usize) -> Self {
        Self {
            next_at: coming.iter().flatten().next().copied(),
            sent,
            none_because: coming.as_ref().err().copied(),
            coming: coming.unwrap_or_default(),
            cadence: request.cadence().into(),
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
            others: summary.others.into_iter().map(Into::into).collect(),
            title: summary.heading,
            deadline: summary.deadline,
            sent_at: summary.sent_at,
            link_opened: summary.link_opened,
            documents_needed: summary.needed,
            documents_settled: summary.settled,
            documents_owed: summary.owed,
            files: summary.files,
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
            person: mail.person.0,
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
