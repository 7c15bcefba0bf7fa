//! What the tools that would reach a person share: the grounds that they give, and their answer.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use sheaf_app::{
    IdempotencyKey,
    approvals::{ProposalTerms, Proposed},
    auth::Agent,
};
use sheaf_domain::approval::ClaimForm;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Web,
    api::proposals::{ApprovalBrief, PreviewView, TierView},
    extract::Json,
};

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct Grounds {
    /// Why this should be sent, in a sentence. Required. The member reads it as your claim.
    #[schema(required = true, nullable = false)]
    pub(super) reason: Option<String>,
    /// What you rely on: quote the instruction or message. Without it, a standing permission does not apply.
    pub(super) evidence: Option<Evidence>,
    /// The id of whatever prompted this, such as a mail. One source leads to one send, however often you run.
    pub(super) source_ref: Option<String>,
    /// Notifies the member at once instead of in the next digest. Use it rarely.
    pub(super) urgent: Option<bool>,
    /// Shows what would happen, and does nothing.
    pub(super) dry_run: Option<bool>,
    /// The approval id of an open, rejected or expired proposal of yours that this one revises.
    pub(super) replaces: Option<Uuid>,
}

#[derive(Clone, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected text, or a list of texts")]
pub(super) enum Evidence {
    One(String),
    Several(Vec<String>),
}

impl Grounds {
    pub(super) fn terms(self, key: IdempotencyKey) -> ProposalTerms {
        let evidence = match self.evidence {
            Some(Evidence::One(text)) => text,
            Some(Evidence::Several(texts)) => texts.join("\n"),
            None => String::new(),
        };
        let claim = ClaimForm {
            reason: Some(self.reason.unwrap_or_default()),
            evidence,
            source_ref: self.source_ref.unwrap_or_default(),
            urgent: self.urgent.unwrap_or_default(),
        };
        ProposalTerms {
            claim,
            replaces: self.replaces.map(Into::into),
            dry_run: self.dry_run.unwrap_or_default(),
            key,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Proposal)]
pub struct ProposalView {
    /// What has happened, and what to do next.
    message: String,
    /// The id that the request has, or will have once it is sent.
    request_id: Option<Uuid>,
    pub approval: ApprovalBrief,
    tier: TierView,
    preview: PreviewView,
    /// It had been proposed before, and this is that approval.
    repeated: bool,
    pub dry_run: bool,
}

impl ProposalView {
    pub(super) fn new(web: &Web, agent: &Agent, proposed: &Proposed) -> Self {
        let approval = ApprovalBrief::new(web.app.url(), agent.workspace(), &proposed.approval);
        let message = match (proposed.is_simulated, proposed.is_repeat) {
            (true, false) => "Dry run: nothing was sent, and no member will see this. For an hour, its ids give simulated results.".to_owned(),
            (_, true) if proposed.is_reworded => format!(
                "What you gave now was not proposed and will not be sent, because its source_ref already has a \
                 proposal for this client. About that one: {}",
                approval.next_step
            ),
            (_, true) => format!("This was proposed before, so no new proposal was made. {}", approval.next_step),
            (false, false) => approval.next_step.clone(),
        };
        Self {
            message,
            request_id: proposed.approval.action.request().map(|id| id.0),
            approval,
            tier: (&proposed.approval).into(),
            preview: PreviewView::new(web.app.url(), &proposed.approval.action),
            repeated: proposed.is_repeat,
            dry_run: proposed.is_simulated,
        }
    }
}

impl IntoResponse for ProposalView {
    fn into_response(self) -> Response {
        (
            if self.dry_run {
                StatusCode::OK
            } else {
                StatusCode::ACCEPTED
            },
            Json(self),
        )
            .into_response()
    }
}
