//! The tools that would reach a person: their arguments, and their one answer.

use serde::{Deserialize, Serialize};
use sheaf_app::{
    IdempotencyKey,
    approvals::{ProposalTerms, Proposed},
    auth::Agent,
};
use sheaf_domain::{approval::ClaimForm, spec::RequestForm};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Web,
    api::{
        input::{NewDocument, NewRecipient, NewRequest},
        proposals::{ApprovalBrief, PreviewView, TierView},
    },
    problem::Answer,
};

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct Grounds {
    /// Why this should be sent, in a sentence. Required. The member reads it as your claim.
    #[schema(required = true, nullable = false)]
    reason: Option<String>,
    /// What you rely on: quote the instruction or message. Without it, a standing permission does not apply.
    evidence: Option<Evidence>,
    /// The id of whatever prompted this, such as a mail. One source leads to one send, however often you run.
    source_ref: Option<String>,
    /// Notifies the member at once instead of in the next digest. Use it rarely.
    urgent: Option<bool>,
    /// Shows what would happen, and does nothing.
    dry_run: Option<bool>,
    /// The approval id of an open, rejected or expired proposal of yours that this one revises.
    replaces: Option<Uuid>,
}

#[derive(Clone, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected text, or a list of texts")]
enum Evidence {
    One(String),
    Several(Vec<String>),
}

impl Grounds {
    fn terms(self, key: IdempotencyKey) -> ProposalTerms {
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

#[derive(Deserialize, ToSchema)]
pub struct CreateRequest {
    #[serde(flatten)]
    pub request: NewRequest,
    #[serde(flatten)]
    pub grounds: Grounds,
}

#[derive(Deserialize, ToSchema)]
pub struct CreateRequests {
    /// What all the requests share. It needs no recipient.
    #[serde(default)]
    shared: NewRequest,
    /// One to 200. What a row leaves out is as shared.
    requests: Vec<BatchRow>,
    #[serde(flatten)]
    grounds: Grounds,
}

#[derive(Deserialize, ToSchema)]
struct BatchRow {
    recipient: NewRecipient,
    title: Option<String>,
    message: Option<String>,
    #[schema(format = Date)]
    deadline: Option<String>,
    documents: Option<Vec<NewDocument>>,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = Message)]
pub struct MessageInput {
    /// Sheaf adds the greeting, what is still owed and the client's link.
    message: String,
    #[serde(flatten)]
    grounds: Grounds,
}

#[derive(Deserialize, ToSchema)]
pub struct SendReminders {
    /// One to 200.
    request_ids: Vec<Uuid>,
    #[serde(flatten)]
    grounds: Grounds,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = Checkpoint)]
pub struct CheckpointInput {
    /// What you are about to do, to whom, and what it cannot undo.
    summary: String,
    source_ref: Option<String>,
    urgent: Option<bool>,
    dry_run: Option<bool>,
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

impl Web {
    pub(crate) async fn create_request(
        &self,
        agent: &Agent,
        given: CreateRequest,
        key: IdempotencyKey,
    ) -> Answer<ProposalView> {
        let proposed =
            self.app.propose_request(agent, &given.request.into(), given.grounds.terms(key)).await?;
        Ok(self.proposal(agent, &proposed))
    }

    pub(super) async fn create_requests(
        &self,
        agent: &Agent,
        given: CreateRequests,
        key: IdempotencyKey,
    ) -> Answer<ProposalView> {
        let form = |row: BatchRow| {
            let shared = given.shared.clone();
            RequestForm::from(NewRequest {
                recipient: row.recipient,
                title: row.title.or(shared.title),
                message: row.message.or(shared.message),
                deadline: row.deadline.unwrap_or(shared.deadline),
                documents: row.documents.unwrap_or(shared.documents),
                ..shared
            })
        };
        let forms: Vec<_> = given.requests.into_iter().map(form).collect();
        Ok(self.proposal(agent, &self.app.propose_batch(agent, &forms, given.grounds.terms(key)).await?))
    }

    pub(super) async fn send_message(
        &self,
        agent: &Agent,
        id: Uuid,
        given: MessageInput,
        key: IdempotencyKey,
    ) -> Answer<ProposalView> {
        let proposed =
            self.app.propose_message(agent, id.into(), &given.message, given.grounds.terms(key)).await?;
        Ok(self.proposal(agent, &proposed))
    }

    pub(super) async fn send_reminders(
        &self,
        agent: &Agent,
        given: SendReminders,
        key: IdempotencyKey,
    ) -> Answer<ProposalView> {
        let ids = given.request_ids.into_iter().map(Into::into).collect();
        Ok(self.proposal(agent, &self.app.propose_reminders(agent, &ids, given.grounds.terms(key)).await?))
    }

    pub(super) async fn request_human_approval(
        &self,
        agent: &Agent,
        given: CheckpointInput,
        key: IdempotencyKey,
    ) -> Answer<ProposalView> {
        let CheckpointInput { summary, source_ref, urgent, dry_run } = given;
        let mut terms = Grounds { source_ref, urgent, dry_run, ..Grounds::default() }.terms(key);
        // The summary is its own reason.
        terms.claim.reason = None;
        Ok(self.proposal(agent, &self.app.request_human_approval(agent, &summary, terms).await?))
    }

    fn proposal(&self, agent: &Agent, proposed: &Proposed) -> ProposalView {
        let approval = ApprovalBrief::new(self.app.url(), agent.workspace(), &proposed.approval);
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
        ProposalView {
            message,
            request_id: proposed.approval.action.request().map(|id| id.0),
            approval,
            tier: (&proposed.approval).into(),
            preview: PreviewView::new(self.app.url(), &proposed.approval.action),
            repeated: proposed.is_repeat,
            dry_run: proposed.is_simulated,
        }
    }
}
