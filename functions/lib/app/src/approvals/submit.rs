//! Turns a proposal into an approval, unless it has one already.

use futures::future::OptionFuture;
use jiff::{SignedDuration, Timestamp, civil::Date};
use sheaf_domain::{
    approval::{self, Action, Approval, Caution, Claim, Difference, HOLD, State},
    ids::{ApprovalId, RequestId},
    key::ApiKey,
    tier::{self, Concern, Effect, Tier},
    tool::Tool,
    violation::Violation,
};

use super::{
    dry_run::record_dry_run,
    ledger::{Guards, earlier, guards, is_same, link_source},
};
use crate::{
    App, Denial, Error, IdempotencyKey, Result,
    auth::{Agent, Limit, Window},
    jobs::{Job, Notice},
    store::{Change, Once, Slot},
    stored::Head,
};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

const URGENCY: Limit = Limit {
    name: "urgent",
    attempts: 3,
    window: HOUR,
};

pub(crate) struct Submission {
    pub tool: Tool,
    pub action: Action,
    pub effect: Effect,
    pub claim: Claim,
    pub cautions: Vec<(RequestId, Caution)>,
    pub replaces: Option<ApprovalId>,
    pub dry_run: bool,
    pub key: IdempotencyKey,
}

impl Submission {
    pub fn new(tool: Tool, action: Action, effect: Effect, claim: Claim) -> Self {
        Self {
            tool,
            action,
            effect,
            claim,
            cautions: Vec::new(),
            replaces: None,
            dry_run: false,
            key: Default::default(),
        }
    }

    fn is_simulated(&self, agent: &Agent) -> bool {
        self.dry_run || agent.key.is_test
    }

    fn existing_request(&self) -> Option<RequestId> {
        match self.action {
            Action::SendRequest { .. } => None,
            _ => self.action.request(),
        }
    }
}

/// The stored records that a submission is judged on.
struct Basis {
    today: Date,
    replaced: Option<(Slot<Approval>, Approval)>,
    source_ref: Option<String>,
    key: Slot<ApiKey>,
    /// How many mails the key's standing permission has covered today.
    held_today: Slot<u32>,
    urgency: Slot<Window>,
    once: Once,
    guards: Guards,
    /// The request that it is about, if that exists already.
    request: Option<Slot<Head>>,
}

impl Basis {
    /// Where the last of this action's mails would come among today's, counting from 0.
    fn last_place(&self, action: &Action) -> u32 {
        let further_mails = action.mailed().len().saturating_sub(1) as u32;
        self.held_today.value.unwrap_or_default() + further_mails
    }
}

pub struct Proposed {
    pub approval: Approval,
    /// It had been proposed before, and this is that approval.
    pub is_repeat: bool,
    /// That approval shares only its source and its client, and says something else.
    pub is_reworded: bool,
    /// Nothing was stored that a member will see, and nothing will be sent.
    pub is_simulated: bool,
}

impl App {
    pub(crate) async fn submit(&self, agent: &Agent, submission: &Submission) -> Result<Proposed> {
        self.records
            .retrying(|| submit_once(self, agent, submission))
            .await
    }
}

async fn submit_once(app: &App, agent: &Agent, submission: &Submission) -> Result<Proposed> {
    let basis = read_basis(app, agent, submission).await?;
    let key = basis
        .key
        .value
        .as_ref()
        .filter(|key| key.is_live(app.now()))
        .ok_or(Error::InvalidKey)?;
    let mode = key.controls.mode(submission.tool);
    let allowance = key.allowance(basis.last_place(&submission.action), basis.today);
    let tier = tier::tier(&submission.effect, mode, allowance);
    if tier == Tier::Never {
        return Err(app
            .turn_away(agent, Denial::ToolOff, submission.tool.name())
            .await);
    }
    if let Some(repeat) = as_repeat(app, agent, submission, &basis).await? {
        return Ok(repeat);
    }
    ensure_somebody_to_remind(&submission.action)?;

    let is_simulated = submission.is_simulated(agent);
    let mut change = app.records.change();
    let replaced = basis.replaced.as_ref().map(|(_, old)| old);
    let mut approval = freeze(app, agent, submission, replaced, tier, change.now);
    approval.claim.source_ref.clone_from(&basis.source_ref);
    if is_simulated {
        approval = record_dry_run(app, agent.scope(), approval).await?;
    } else {
        add_proposal(&mut change, agent, basis, &mut approval)?;
        change.commit().await?;
    }
    Ok(Proposed {
        approval,
        is_repeat: false,
        is_reworded: false,
        is_simulated,
    })
}

async fn read_basis(app: &App, agent: &Agent, submission: &Submission) -> Result<Basis> {
    let scope = agent.scope();
    let today = agent.workspace.settings.hours.date_at(app.now());
    let is_simulated = submission.is_simulated(agent);
    let replaced = match submission.replaces {
        Some(id) if !is_simulated => Some(own_approval(app, agent, id).await?),
        _ => None,
    };
    // A revision answers the same source, whether or not it says so again.
    let replaced_source = replaced
        .as_ref()
        .and_then(|(_, old)| old.claim.source_ref.clone());
    let source_ref = submission.claim.source_ref.clone().or(replaced_source);
    let repeat_key = app.repeat_key(scope, agent.key.id, &submission.action);
    let request = if is_simulated {
        None
    } else {
        submission.existing_request()
    };
    let (key, held_today, urgency, once, guards, request) = futures::try_join!(
        app.records.get(scope.key(agent.key.id)),
        app.records.get(scope.held_count(agent.key.id, today)),
        app.window(URGENCY, agent.member.id),
        app.records
            .once(scope, agent.actor(), &submission.key, &*repeat_key),
        guards(app, scope, repeat_key.clone(), source_ref.as_deref()),
        async {
            OptionFuture::from(request.map(|id| app.head(scope, id)))
                .await
                .transpose()
        },
    )?;
    Ok(Basis {
        today,
        replaced,
        source_ref,
        key,
        held_today,
        urgency,
        once,
        guards,
        request,
    })
}

/// The earlier approval, if this has been proposed before.
async fn as_repeat(
    app: &App,
    agent: &Agent,
    submission: &Submission,
    basis: &Basis,
) -> Result<Option<Proposed>> {
    let earlier = earlier(
        app,
        &agent.workspace,
        submission,
        basis.once.created_before(),
        &basis.guards,
    );
    let Some(approval) = earlier.await? else {
        return Ok(None);
    };
    let is_simulated = submission.is_simulated(agent);
    if !is_simulated {
        link_source(app, &basis.guards, &approval).await?;
    }
    let is_reworded = !is_same(app, &approval.action, &submission.action);
    let approval = app.with_outcomes(agent.scope(), approval).await?;
    Ok(Some(Proposed {
        approval,
        is_repeat: true,
        is_reworded,
        is_simulated,
    }))
}

fn freeze(
    app: &App,
    agent: &Agent,
    submission: &Submission,
    old: Option<&Approval>,
    tier: Tier,
    now: Timestamp,
) -> Approval {
    let settings = &agent.workspace.settings;
    let mut action = submission.action.clone();
    let mut cautions = submission.cautions.clone();
    // A revision is still the same request, under the id that the agent already has.
    if let (Action::SendRequest { request, .. }, Some(Action::SendRequest { request: same, .. })) =
        (&mut action, old.map(|old| &old.action))
    {
        *request = *same;
        cautions.iter_mut().for_each(|(about, _)| *about = *same);
    }
    let changes = old.map(|old| Difference::of_revision(&old.action, &action));
    let revises_rejection = old.and_then(Approval::rejection);
    let tier = if revises_rejection.is_some() {
        tier.and(Concern::RevisesRejection)
    } else {
        tier
    };
    let (state, concerns) = match tier {
        Tier::Ask(concerns) => (State::Pending, concerns),
        _ => (State::Held { until: now + HOLD }, Vec::new()),
    };
    Approval {
        id: app.records.new_id(),
        key: agent.key.id,
        key_name: agent.key.name.clone(),
        member: agent.member.id,
        tool: submission.tool,
        digest: app.secret.digest(&action),
        action,
        claim: submission.claim.clone(),
        concerns,
        cautions,
        changes: changes.unwrap_or_default(),
        state,
        created_at: now,
        expires_at: approval::expiry(&settings.hours, now, settings.approvals.life_hours),
        announced: false,
        warned: false,
        held_as: None,
        follows: if let Effect::Mails(reach) = &submission.effect {
            reach.follows.flatten()
        } else {
            None
        },
        revises_rejection,
        revised_as: None,
        reminded: Vec::new(),
        outcomes: Vec::new(),
        is_being_corrected: false,
        subject: None,
    }
}

pub(super) async fn own_approval(
    app: &App,
    agent: &Agent,
    id: ApprovalId,
) -> Result<(Slot<Approval>, Approval)> {
    let (slot, approval) = app.load_current(&agent.workspace, id).await?;
    if approval.key == agent.key.id {
        Ok((slot, approval))
    } else {
        Err(Violation::NotYourProposal.into())
    }
}

/// Writes a new approval, with all that makes it count: against limits, as a revision, and as a repeat.
fn add_proposal(
    change: &mut Change<'_>,
    agent: &Agent,
    basis: Basis,
    approval: &mut Approval,
) -> Result<()> {
    let scope = agent.scope();
    let last_place = basis.last_place(&approval.action);
    if let Some((slot, mut old)) = basis.replaced {
        old.revise(approval.id)?;
        change.save_approval(&agent.workspace, agent.actor(), &slot, &old);
    }
    if matches!(approval.state, State::Held { .. }) {
        approval.held_as = Some(last_place);
        change.write_until(&basis.held_today, &(last_place + 1), change.now + HOUR * 48);
    } else if approval.claim.urgent && change.spend(URGENCY, &basis.urgency).is_ok() {
        // Past the limit on urgency, a proposal simply waits for the digest.
        let member = agent.member.id;
        let approval = approval.id;
        change.enqueue(
            scope,
            Job::Notify {
                member,
                notice: Notice::Urgent(approval),
            },
            change.now,
        );
        change.enqueue(scope, Job::Push { member, approval }, change.now);
    }
    change.rely_on(&basis.key);
    // A proposal copies the client's details, so it must not land after its request is erased.
    if let Some(head) = &basis.request {
        change.rely_on(head);
    }
    change.remember(&basis.once, approval.id.0);
    change.point_at(scope, &basis.guards, approval);
    let slot = Slot::vacant(scope.approval(approval.id));
    change.save_approval(&agent.workspace, agent.actor(), &slot, approval);
    Ok(())
}

fn ensure_somebody_to_remind(action: &Action) -> Result<()> {
    match action {
        Action::SendReminders {
            requests,
            passed_over,
        } if requests.is_empty() => {
            let violation = Violation::NobodyToRemind;
            let reasons = passed_over
                .iter()
                .map(|(id, obstacle)| format!("\n{id}: {}", obstacle.in_words()));
            let detail = [violation.to_string()].into_iter().chain(reasons).collect();
            Err(Error::Explained { violation, detail })
        }
        _ => Ok(()),
    }
}
