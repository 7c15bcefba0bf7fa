//! The one way to a tool that reaches nobody: it runs, asks first, or is refused.

use jiff::SignedDuration;
use serde::Serialize;
use sheaf_domain::{
    approval::{Action, Claim, State},
    event::Event,
    ids::{ApprovalId, RequestId},
    tier::{self, Effect, Tier},
    tool::Tool,
};

use super::Submission;
use crate::{
    App, Denial, Error, Result,
    auth::{Agent, Counted, Limit, Reader},
    ports::PortError,
    store::{RecordKey, Slot},
};

const LONGER_THAN_A_YES: SignedDuration = SignedDuration::from_hours(24);

pub(crate) struct Spent {
    pub repeat: RecordKey<ApprovalId>,
    pub approval: ApprovalId,
}

impl App {
    /// Gives the right to read only once the key's controls allow this very call.
    pub async fn permit(
        &self,
        agent: &Agent,
        tool: Tool,
        request: Option<RequestId>,
        arguments: impl Serialize,
    ) -> Result<Reader> {
        pass_gate(self, agent, tool, request, arguments)
            .await
            .map(|_| agent.reader())
    }
}

/// Gives the yes that the call has used up, if it needed one.
pub(crate) async fn pass_gate(
    app: &App,
    agent: &Agent,
    tool: Tool,
    request: Option<RequestId>,
    arguments: impl Serialize,
) -> Result<Option<Spent>> {
    pass_gate_for(app, 1, agent, tool, request, arguments).await
}

/// The same, where a yes covers so many calls.
pub(crate) async fn pass_gate_for(
    app: &App,
    calls: u32,
    agent: &Agent,
    tool: Tool,
    request: Option<RequestId>,
    arguments: impl Serialize,
) -> Result<Option<Spent>> {
    let spent = match tier::tier(&Effect::StaysInside, agent.key.controls.mode(tool), None) {
        Tier::Free => None,
        Tier::Never => return Err(app.turn_away(agent, Denial::ToolOff, tool.name()).await),
        Tier::Ask(_) | Tier::Held => {
            let arguments = serde_json::to_string(&arguments).map_err(PortError::other)?;
            spend_approval(
                app,
                calls,
                agent,
                tool,
                Action::Call {
                    tool,
                    arguments,
                    request,
                },
            )
            .await?
        }
    };
    // Waiting for a decision would otherwise fill the trail.
    if tool != Tool::GetApproval {
        app.tally(
            agent.scope(),
            agent.actor(),
            Counted::Calls,
            None,
            Event::ToolUsed {
                tool,
                about: request,
            },
        )
        .await?;
    }
    Ok(spent)
}

/// Asks for this call, or uses up the yes that it has been given.
async fn spend_approval(
    app: &App,
    calls: u32,
    agent: &Agent,
    tool: Tool,
    action: Action,
) -> Result<Option<Spent>> {
    // A test key's yes is simulated, and must not open real data.
    if agent.key.is_test && tool.only_reads() {
        return Err(app.turn_away(agent, Denial::ToolOff, tool.name()).await);
    }
    let submission = Submission::new(tool, action, Effect::StaysInside, Claim::default());
    app.records
        .retrying(|| async {
            let asked = app.submit(agent, &submission).await?;
            if asked.is_simulated {
                return Ok(None);
            }
            let repeat: Slot<ApprovalId> = app
                .records
                .get(app.repeat_key(agent.scope(), agent.key.id, &submission.action))
                .await?;
            match asked.approval.state {
                State::Approved(_) if repeat.value == Some(asked.approval.id) => {
                    let covered = Limit {
                        name: "calls on a yes",
                        attempts: calls,
                        window: LONGER_THAN_A_YES,
                    };
                    let made = app.window(covered, asked.approval.id).await?;
                    let mut change = app.records.change();
                    if covered.left_in(&made) > 1 {
                        change.spend(covered, &made)?;
                        change.rely_on(&repeat);
                    } else {
                        change.remove(&repeat);
                    }
                    change.commit().await.map(|()| {
                        Some(Spent {
                            repeat: repeat.key,
                            approval: asked.approval.id,
                        })
                    })
                }
                State::Approved(_) => Err(Error::Conflict),
                _ => {
                    let review_url = app.url.to(format_args!("/approvals/{}", asked.approval.id));
                    let next_step = asked
                        .approval
                        .next_step(&review_url, &agent.workspace.settings.approvals);
                    Err(Error::AwaitsApproval {
                        approval: asked.approval.id,
                        next_step,
                    })
                }
            }
        })
        .await
}
