//! An approval as the API shows it, to members and keys alike.

use jiff::{Timestamp, civil::Date};
use serde::Serialize;
use sheaf_app::{
    PublicUrl,
    agents::RequestState,
    mail::{Links, rendering},
};
use sheaf_domain::{
    approval::{Action, Approval, ApprovalStatus, State},
    letter::Letter,
    spec::RequestSpec,
    tier::Tier,
    workspace::Workspace,
};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    attachments::AttachmentView,
    input::CadenceDays,
    new_item::{NewDocument, NewQuestion, split_wanted},
    output::{RecipientView, RequestView},
};
use crate::Web;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ApprovalBrief {
    id: Uuid,
    /// `pending`, `held`, `approved`, `rejected`, `expired` or `superseded`.
    #[schema(value_type = String)]
    status: ApprovalStatus,
    /// Where a signed-in member decides. Opening it approves nothing.
    review_url: String,
    expires_at: Timestamp,
    /// When a held send goes.
    sends_at: Option<Timestamp>,
    /// What the member wrote with their decision.
    note: Option<String>,
    /// For the agent: what this means, and what to say to whoever is waiting.
    pub next_step: String,
    /// What became of each mail. A list leaves out those of batches and reminders.
    outcomes: Vec<OutcomeView>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Outcome)]
struct OutcomeView {
    request_id: Uuid,
    /// Only `sent` means that it went. `waiting` may yet.
    state: &'static str,
    message: &'static str,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Approval)]
pub struct ApprovalView {
    #[serde(flatten)]
    brief: ApprovalBrief,
    /// Approving names this, and so approves nothing else.
    digest: String,
    summary: String,
    tool: &'static str,
    key_name: String,
    created_at: Timestamp,
    request_id: Option<Uuid>,
    tier: TierView,
    preview: PreviewView,
    /// The agent's own claims.
    reason: Option<String>,
    evidence: Option<String>,
    source_ref: Option<String>,
    /// The approval that revises this one.
    superseded_by: Option<Uuid>,
    /// What differs from the proposal that this one revises.
    changed: Vec<String>,
    /// Rows of a batch that the member unticked.
    left_out: Vec<Uuid>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Tier)]
pub struct TierView {
    /// `free`, `held`, `ask` or `never`.
    name: &'static str,
    reasons: Vec<&'static str>,
}

/// What a yes would do. Fields that do not apply are left out.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = Preview)]
pub struct PreviewView {
    #[serde(flatten)]
    mail: MailPreview,
    text: String,
    /// The mails to those after the recipient.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_mails: Vec<OtherMail>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rows: Vec<RowPreview>,
    /// Those that would be reminded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    request_ids: Vec<Uuid>,
}

#[derive(Default, Serialize, ToSchema)]
struct MailPreview {
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<RecipientView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deadline: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cadence: Option<CadenceDays>,
    cc: Vec<String>,
    bcc: Vec<String>,
    documents: Vec<NewDocument>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    questions: Vec<NewQuestion>,
    attachments: Vec<AttachmentView>,
}

#[derive(Serialize, ToSchema)]
pub struct OtherMail {
    to: RecipientView,
    subject: String,
    text: String,
}

impl OtherMail {
    pub fn each_of(url: &PublicUrl, letters: Vec<Letter>) -> Vec<Self> {
        let mail = |letter: Letter| Self {
            text: rendering::text(&letter, &Links::placeholders(url)),
            to: letter.to.into(),
            subject: letter.subject,
        };
        letters.into_iter().map(mail).collect()
    }
}

#[derive(Serialize, ToSchema)]
struct RowPreview {
    request_id: Uuid,
    to: RecipientView,
    /// Null where it is the batch's.
    own_text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_mails: Vec<OtherMail>,
}

/// A request, or what stands under its id until it is sent.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum RequestOrProposal {
    Sent(Box<RequestView>),
    Unsent(Box<UnsentView>),
}

#[derive(Serialize, ToSchema)]
#[schema(as = Unsent)]
pub struct UnsentView {
    id: Option<Uuid>,
    /// `proposed` while its approval is open, and `not_sent` after.
    status: &'static str,
    approval: ApprovalBrief,
    preview: PreviewView,
}

impl Web {
    pub(crate) fn request_or_proposal(
        &self,
        workspace: &Workspace,
        state: &RequestState,
    ) -> RequestOrProposal {
        match state {
            RequestState::Sent(request) => {
                RequestOrProposal::Sent(Box::new(RequestView::new(request, self.app.now())))
            }
            RequestState::Proposed(approval) => RequestOrProposal::Unsent(Box::new(UnsentView {
                id: approval.action.request().map(|id| id.0),
                status: if approval.status().is_open() {
                    "proposed"
                } else {
                    "not_sent"
                },
                approval: ApprovalBrief::new(self.app.url(), workspace, approval),
                preview: PreviewView::new(self.app.url(), &approval.action),
            })),
        }
    }
}

impl ApprovalBrief {
    pub fn new(url: &PublicUrl, workspace: &Workspace, approval: &Approval) -> Self {
        let review_url = url.to(format_args!("/approvals/{}", approval.id));
        let outcomes = approval
            .all_outcomes()
            .into_iter()
            .map(|(request, outcome)| OutcomeView {
                request_id: request.0,
                state: outcome.name(),
                message: outcome.in_words(),
            });
        Self {
            outcomes: outcomes.collect(),
            id: approval.id.0,
            status: approval.status(),
            expires_at: approval.expires_at,
            sends_at: if let State::Held { until } = approval.state {
                Some(until)
            } else {
                None
            },
            note: approval
                .decision()
                .and_then(|decision| decision.note.clone()),
            next_step: approval.next_step(&review_url, &workspace.settings.approvals),
            review_url,
        }
    }
}

impl ApprovalView {
    pub fn new(url: &PublicUrl, workspace: &Workspace, approval: &Approval) -> Self {
        Self {
            brief: ApprovalBrief::new(url, workspace, approval),
            digest: approval.digest.clone(),
            summary: approval.summary(),
            tool: approval.tool.name(),
            key_name: approval.key_name.clone(),
            created_at: approval.created_at,
            request_id: approval.action.request().map(|id| id.0),
            tier: approval.into(),
            preview: PreviewView::new(url, &approval.action),
            reason: approval.claim.reason.clone(),
            evidence: approval.claim.evidence.clone(),
            source_ref: approval.claim.source_ref.clone(),
            superseded_by: approval.revision().map(|id| id.0),
            changed: approval
                .changes
                .iter()
                .map(|difference| difference.what.clone())
                .collect(),
            left_out: approval.left_out().iter().map(|id| id.0).collect(),
        }
    }
}

impl From<&Tier> for TierView {
    fn from(tier: &Tier) -> Self {
        Self {
            name: tier.name(),
            reasons: tier.reasons(),
        }
    }
}

impl From<&Approval> for TierView {
    fn from(approval: &Approval) -> Self {
        (&approval.tier()).into()
    }
}

impl PreviewView {
    pub fn new(url: &PublicUrl, action: &Action) -> Self {
        let only = |text: &String| Self {
            text: text.clone(),
            ..Self::default()
        };
        match action {
            Action::SendRequest { spec, .. } => Self::of_spec(url, spec),
            Action::SendBatch(batch) => {
                let rows = batch.rows.iter().map(|row| {
                    let own = row
                        .has_own_wording()
                        .then(|| Self::of_spec(url, &batch.spec(row)));
                    let (own_text, other_mails) =
                        own.map(|own| (own.text, own.other_mails)).unzip();
                    RowPreview {
                        request_id: row.request.0,
                        to: row.recipient.clone().into(),
                        own_text,
                        other_mails: other_mails.unwrap_or_default(),
                    }
                });
                let shared = Self::of_spec(url, &batch.shared);
                Self {
                    mail: MailPreview {
                        to: None,
                        ..shared.mail
                    },
                    rows: rows.collect(),
                    ..shared
                }
            }
            Action::SendMessage { message, .. } => {
                let to = Some(message.to.clone().into());
                let reply_to = Some(message.from.reply_to.to_string());
                Self {
                    mail: MailPreview {
                        to,
                        reply_to,
                        ..MailPreview::default()
                    },
                    ..only(&message.text)
                }
            }
            Action::SendReminders { requests, .. } => Self {
                text: "Sheaf's own reminder of what each client still owes, in their language."
                    .to_owned(),
                request_ids: requests.iter().map(|id| id.0).collect(),
                ..Self::default()
            },
            Action::Call {
                arguments: text, ..
            }
            | Action::Checkpoint { summary: text } => only(text),
            Action::Erased => Self::default(),
        }
    }

    fn of_spec(url: &PublicUrl, spec: &RequestSpec) -> Self {
        let mut letters = Letter::invitations(spec);
        let letter = letters.remove(0);
        let (documents, questions) = split_wanted(&spec.items);
        let text = rendering::text(&letter, &Links::placeholders(url));
        let mail = MailPreview {
            to: Some(letter.to.into()),
            reply_to: Some(spec.sender.reply_to.to_string()),
            subject: Some(letter.subject),
            deadline: Some(spec.deadline),
            cadence: Some((&spec.cadence).into()),
            cc: spec.cc.iter().map(ToString::to_string).collect(),
            bcc: spec.bcc.iter().map(ToString::to_string).collect(),
            documents,
            questions,
            attachments: spec.attachments.iter().map(Into::into).collect(),
        };
        Self {
            mail,
            text,
            other_mails: OtherMail::each_of(url, letters),
            ..Self::default()
        }
    }
}
