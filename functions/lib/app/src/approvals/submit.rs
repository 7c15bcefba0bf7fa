//! Turns a proposal into an approval, unless it has one already.

use futures::future::OptionFuture;
use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    approval::{self, Action, Approval, Caution, Claim, Difference, HOLD, State},
    ids::{ApprovalId, RequestId},
    key::ApiKey,
    tier::{self, Concern, Effect, Tier},
    tool::Tool,
    violation::Violation,
};

use crate::{
    App, Denial, Error, IdempotencyKey, Result,
    auth::{Agent, Limit},
    jobs::{Job, Notice},
    store::Slot,
};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

const URGENCY: Limit = Limit { name: "urgent", attempts: 3, window: HOUR };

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

    fn existing_request(&self) -> Option<RequestId> {
        match self.action {
            Action::SendRequest { .. } => None,
            _ => self.action.request(),
        }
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
        self.retrying(|| self.submit_once(agent, submission)).await
    }

    async fn submit_once(&self, agent: &Agent, submission: &Submission) -> Result<Proposed> {
        let scope = agent.scope();
        let today = agent.workspace.settings.hours.date_at(self.now());
        let is_simulated = submission.dry_run || agent.key.is_test;
        let replaced = match submission.replaces {
            Some(_) if is_simulated => None,
            Some(id) => Some(self.own_approval(agent, id).await?),
            None => None,
        };
        let old = replaced.as_ref().map(|(_, old)| old);
        // A revision answers the same source, whether or not it says so again.
        let source_ref = submission.claim.source_ref.clone().or_else(|| old?.claim.source_ref.clone());
        let repeat_key = self.repeat_key(agent.scope(), agent.key.id, &submission.action);
        let subject = if is_simulated { None } else { submission.existing_request() };
        let (key, held_today, urgency, once, guards, subject) = futures::try_join!(
            self.get::<ApiKey>(scope.key(agent.key.id)),
            self.get::<u32>(scope.held_count(agent.key.id, today)),
            self.window(URGENCY, agent.member.id),
            self.once(scope, agent.actor(), &submission.key, &repeat_key),
            self.guards(scope, repeat_key.clone(), source_ref.as_deref()),
            async { OptionFuture::from(subject.map(|id| self.head(scope, id))).await.transpose() },
        )?;
        let live = key.value.as_ref().filter(|key| key.is_live(self.now())).ok_or(Error::InvalidKey)?;
        let further_mails = submission.action.mailed().len().saturating_sub(1) as u32;
        let last_place = held_today.value.unwrap_or_default() + further_mails;
        let tier = tier::tier(
            &submission.effect,
            live.controls.mode(submission.tool),
            live.allowance(last_place, today),
        );
        if tier == Tier::Never {
            return Err(self.turn_away(agent, Denial::ToolOff, submission.tool.name()).await);
        }
        if let Some(approval) =
            self.earlier(&agent.workspace, submission, once.created_before(), &guards).await?
        {
            if !is_simulated {
                self.link_source(&guards, &approval).await?;
            }
            let is_reworded = !self.is_same(&approval.action, &submission.action);
            let approval = self.with_outcomes(scope, approval).await?;
            return Ok(Proposed { approval, is_repeat: true, is_reworded, is_simulated });
        }
        ensure_somebody_to_remind(&submission.action)?;

        let mut change = self.change();
        let mut approval = self.freeze(agent, submission, old, tier, change.now);
        approval.claim.source_ref = source_ref;
        let new = |approval| Proposed { approval, is_repeat: false, is_reworded: false, is_simulated };
        if is_simulated {
            return self.record_dry_run(scope, approval).await.map(new);
        }
        if let Some((slot, mut old)) = replaced {
            old.revise(approval.id)?;
            change.save_approval(&agent.workspace, agent.actor(), &slot, &old);
        }
        if matches!(approval.state, State::Held { .. }) {
            approval.held_as = Some(last_place);
            change.write_until(&held_today, &(last_place + 1), change.now + HOUR * 48);
        } else if submission.claim.urgent && change.spend(URGENCY, &urgency).is_ok() {
            // Past the limit on urgency, a proposal simply waits for the digest.
            let member = agent.member.id;
            let approval = approval.id;
            change.enqueue(scope, Job::Notify { member, notice: Notice::Urgent(approval) }, change.now);
            change.enqueue(scope, Job::Push { member, approval }, change.now);
        }
        change.rely_on(&key);
        // A proposal copies the client's details, so it must not land after its request is erased.
        if let Some(head) = &subject {
            change.rely_on(head);
        }
        change.remember(&once, approval.id.0);
        change.point_at(scope, &guards, &approval);
        change.save_approval(
            &agent.workspace,
            agent.actor(),
            &Slot::vacant(scope.approval(approval.id)),
            &approval,
        );
        change.commit().await.map(|()| new(approval))
    }

    fn freeze(
        &self,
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
        let tier = if revises_rejection.is_some() { tier.and(Concern::RevisesRejection) } else { tier };
        let (state, concerns) = match tier {
            Tier::Ask(concerns) => (State::Pending, concerns),
            _ => (State::Held { until: now + HOLD }, Vec::new()),
        };
        Approval {
            id: self.new_id(),
            key: agent.key.id,
            key_name: agent.key.name.clone(),
            member: agent.member.id,
            tool: submission.tool,
            digest: self.secret.digest(&action),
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
        &self,
        agent: &Agent,
        id: ApprovalId,
    ) -> Result<(Slot<Approval>, Approval)> {
        let (slot, approval) = self.load_current(&agent.workspace, id).await?;
        if approval.key == agent.key.id {
            Ok((slot, approval))
        } else {
            Err(Violation::NotYourProposal.into())
        }
    }
}

fn ensure_somebody_to_remind(action: &Action) -> Result<()> {
    match action {
        Action::SendReminders { requests, passed_over } if requests.is_empty() => {
            let violation = Violation::NobodyToRemind;
            let reasons = passed_over.iter().map(|(id, obstacle)| format!("\n{id}: {}", obstacle.in_words()));
            let detail = [violation.to_string()].into_iter().chain(reasons).collect();
            Err(Error::Explained { violation, detail })
        }
        _ => Ok(()),
    }
}
