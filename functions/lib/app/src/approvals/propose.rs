//! The tools that would reach a person. Each only proposes.

use sheaf_domain::{
    approval::{Action, Approval, ClaimForm, State, Succession},
    batch::Batch,
    ids::{ApprovalId, ItemId, PersonNo, RequestId},
    invalid::{InField, Invalid},
    spec::{RequestForm, RequestSpec},
    text,
    tier::{Effect, Reach},
    tool::{Mode, Tool},
};

use super::{
    dry_run::is_simulated,
    lookups::in_turn,
    submit::{Proposed, Submission, own_approval},
};
use crate::{App, Denial, Error, IdempotencyKey, Result, auth::Agent, requests::Resolved};

pub const MAX_BATCH: usize = 200;

/// What every proposal comes with.
#[derive(Clone, Debug, Default)]
pub struct ProposalTerms {
    pub claim: ClaimForm,
    /// A proposal of the same key, which has sent nothing, that this one takes the place of.
    pub replaces: Option<ApprovalId>,
    pub dry_run: bool,
    pub key: IdempotencyKey,
}

/// Whom a message is for, and the item whose conversation it answers in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Addressee {
    pub person: Option<PersonNo>,
    pub item: Option<ItemId>,
}

impl App {
    pub async fn propose_request(
        &self,
        agent: &Agent,
        form: &RequestForm,
        terms: ProposalTerms,
    ) -> Result<Proposed> {
        ensure_on(self, agent, Tool::CreateRequest).await?;
        let Resolved { spec, follows, .. } =
            self.resolve(&agent.workspace, &agent.member, form).await?;
        let is_members_cadence = form.cadence.is_none()
            || follows.is_some()
            || spec.cadence == agent.workspace.settings.cadence;
        let action = Action::SendRequest {
            request: self.records.new_id(),
            spec: Box::new(spec),
        };
        let outlook = self.outlook(agent.scope(), &action).await?;
        let reach = Reach {
            has_own_cadence: !is_members_cadence,
            ..outlook.reach(&action, follows)
        };
        let submission = submission(Tool::CreateRequest, action, reach, terms)?;
        self.submit(
            agent,
            &Submission {
                cautions: outlook.cautions,
                ..submission
            },
        )
        .await
    }

    /// The forms may differ in people, title, message, deadline and items.
    pub async fn propose_batch(
        &self,
        agent: &Agent,
        forms: &[RequestForm],
        terms: ProposalTerms,
    ) -> Result<Proposed> {
        ensure_on(self, agent, Tool::CreateRequests).await?;
        let wrong_size = || {
            Invalid::field(
                "requests",
                format!("Propose 1 to {MAX_BATCH} requests in one batch."),
            )
        };
        if forms.len() > MAX_BATCH {
            return Err(wrong_size().into());
        }
        let rows: Vec<_> = forms
            .iter()
            .enumerate()
            .map(|(position, form)| batch_row(self, agent, position, form))
            .collect();
        let batch =
            Batch::of(in_turn(rows).await?, || self.records.new_id()).ok_or_else(wrong_size)?;
        propose(
            self,
            agent,
            Tool::CreateRequests,
            Action::SendBatch(Box::new(batch)),
            terms,
        )
        .await
    }

    pub async fn propose_message(
        &self,
        agent: &Agent,
        id: RequestId,
        typed: &str,
        Addressee { person, item }: Addressee,
        terms: ProposalTerms,
    ) -> Result<Proposed> {
        ensure_on(self, agent, Tool::SendMessage).await?;
        let words = text::required(
            text::paragraphs(typed, text::MAX_MESSAGE),
            "Write the message.",
        )
        .in_field("message")?;
        let request = self.request_or_dry_run(agent.scope(), id).await?;
        let action = Action::SendMessage {
            request: id,
            message: Box::new(request.follow_up(words, person, item)?),
        };
        let dry_run = terms.dry_run || is_simulated(id.0);
        propose(
            self,
            agent,
            Tool::SendMessage,
            action,
            ProposalTerms { dry_run, ..terms },
        )
        .await
    }

    pub async fn request_human_approval(
        &self,
        agent: &Agent,
        summary: &str,
        terms: ProposalTerms,
    ) -> Result<Proposed> {
        let summary = text::paragraphs(summary, text::MAX_MESSAGE);
        let summary =
            text::required(summary, "Say what you are about to do.").in_field("summary")?;
        let asking = submission(
            Tool::RequestHumanApproval,
            Action::Checkpoint { summary },
            Reach::default(),
            terms,
        )?;
        self.submit(
            agent,
            &Submission {
                effect: Effect::Asks,
                ..asking
            },
        )
        .await
    }

    pub async fn withdraw_proposal(&self, agent: &Agent, id: ApprovalId) -> Result<Approval> {
        self.permit(agent, Tool::WithdrawProposal, None, id).await?;
        let withdrawn = State::Superseded(Succession::Withdrawn);
        if is_simulated(id.0) {
            return Ok(Approval {
                state: withdrawn,
                ..self.dry_run(agent.scope(), id.0).await?
            });
        }
        own_approval(self, agent, id).await?;
        let withdraw = |approval: &mut Approval, _| {
            if approval.state == withdrawn {
                Ok(())
            } else {
                Ok(approval.end(withdrawn.clone())?)
            }
        };
        self.edit_approval(&agent.workspace, id, agent.actor(), withdraw)
            .await
    }
}

async fn propose(
    app: &App,
    agent: &Agent,
    tool: Tool,
    action: Action,
    terms: ProposalTerms,
) -> Result<Proposed> {
    let outlook = app.outlook(agent.scope(), &action).await?;
    let reach = outlook.reach(&action, None);
    let submission = submission(tool, action, reach, terms)?;
    app.submit(
        agent,
        &Submission {
            cautions: outlook.cautions,
            ..submission
        },
    )
    .await
}

async fn batch_row(
    app: &App,
    agent: &Agent,
    position: usize,
    form: &RequestForm,
) -> Result<RequestSpec> {
    match app.resolve(&agent.workspace, &agent.member, form).await {
        Err(Error::Invalid(invalid)) => {
            Err(invalid.within(&format!("requests[{position}]")).into())
        }
        resolved => Ok(resolved?.spec),
    }
}

/// Before anything is looked up, so that a tool that is off tells the key nothing.
pub(super) async fn ensure_on(app: &App, agent: &Agent, tool: Tool) -> Result<()> {
    if agent.key.controls.mode(tool) == Mode::Off {
        Err(app.turn_away(agent, Denial::ToolOff, tool.name()).await)
    } else {
        Ok(())
    }
}

pub(super) fn submission(
    tool: Tool,
    action: Action,
    reach: Reach,
    terms: ProposalTerms,
) -> Result<Submission> {
    let claim = terms.claim.parse()?;
    let effect = Effect::Mails(Reach {
        cites_evidence: claim.evidence.is_some(),
        ..reach
    });
    Ok(Submission {
        replaces: terms.replaces,
        dry_run: terms.dry_run,
        key: terms.key,
        ..Submission::new(tool, action, effect, claim)
    })
}
