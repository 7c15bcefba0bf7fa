//! Deciding what keys have proposed. It takes a [`SignedIn`], which no key can get.

use sheaf_domain::{
    approval::{self, Action, Approval, ApprovalStatus, Decision, State},
    event::Event,
    ids::{ApprovalId, RequestId},
    invalid::InField,
    passkey::Deed,
    spec::RequestForm,
    text,
    violation::Violation,
    workspace::Member,
};

use super::{cautions::Outlook, read::correction_of};
use crate::{
    App, Error, Result,
    auth::{Intent, SignedIn},
    requests::Draft,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct ApproveInput<'a> {
    /// Of the action as it was shown.
    pub digest: &'a str,
    /// [`Approval::seen`] as it was shown, if the caller names it.
    pub seen: Option<&'a str>,
    pub note: &'a str,
    /// Rows of a batch that are not to go.
    pub left_out: &'a [RequestId],
}

impl App {
    /// A second yes to the same thing changes nothing. One that differs is told who got there first.
    pub async fn approve(
        &self,
        who: &SignedIn,
        id: ApprovalId,
        yes: ApproveInput<'_>,
    ) -> Result<Approval> {
        let note = text::paragraphs(yes.note, text::MAX_REASON).in_field("note")?;
        let decided = self.records.retrying(|| async {
            let (slot, mut approval) = self.load_current(who.workspace(), id).await?;
            if approval.digest != yes.digest {
                return Err(Error::Stale);
            }
            let mut left_out = if approval.action.has_rows() {
                approval.action.mailed()
            } else {
                Vec::new()
            };
            left_out.retain(|row| yes.left_out.contains(row));
            let decision = Decision {
                by: who.member().id,
                at: self.now(),
                note: note.clone(),
                left_out,
            };
            let particulars = (yes.digest, yes.seen, &note, &decision.left_out);
            let intent = Intent::new(
                Deed::Approve,
                format!("Approve: {}", approval.summary()),
                &particulars,
            )
            .about(id.0);
            if repeats(&approval, &decision, yes) {
                return Ok(approval);
            }
            decide(self, who, &mut approval, State::Approved(decision)).await?;
            if correction_of(self, who, &approval).await?.is_some() {
                return Err(Violation::BeingCorrected.into());
            }
            let outlook = outlook_as_seen(self, who, &mut approval, yes.seen).await?;
            self.confirm(who, intent).await?;
            let key = self.records.get(who.scope().key(approval.key)).await?;
            self.carry_out(who.workspace(), who.actor(), &slot, &key, approval, outlook)
                .await
        });
        match decided.await? {
            Approval {
                state: State::Superseded(_),
                ..
            } => Err(Violation::ApprovalSuperseded.into()),
            approval => self.with_outcomes(who.scope(), approval).await,
        }
    }

    /// Also how a held send is cancelled. The agent is given the reason.
    pub async fn reject(&self, who: &SignedIn, id: ApprovalId, reason: &str) -> Result<Approval> {
        let note = text::paragraphs(reason, text::MAX_REASON).in_field("reason")?;
        self.records
            .retrying(|| async {
                let (slot, mut approval) = self.load_approval(who.scope(), id).await?;
                let decision = Decision {
                    by: who.member().id,
                    at: self.now(),
                    note: note.clone(),
                    left_out: Vec::new(),
                };
                decide(self, who, &mut approval, State::Rejected(decision)).await?;
                let mut change = self.records.change();
                change.save_approval(who.workspace(), who.actor(), &slot, &approval);
                change.commit().await.map(|()| approval)
            })
            .await
    }

    /// Gives an expired proposal a fresh look, unless its source has since led to another.
    pub async fn reopen_approval(&self, who: &SignedIn, id: ApprovalId) -> Result<Approval> {
        let scope = who.scope();
        let settings = &who.workspace().settings;
        self.records
            .retrying(|| async {
                let (slot, mut approval) = self.load_approval(scope, id).await?;
                let guard = match &approval.claim.source_ref {
                    Some(source) => self.source_slot(scope, source).await?,
                    None => {
                        self.records
                            .get(self.repeat_key(scope, approval.key, &approval.action))
                            .await?
                    }
                };
                if guard.value.is_some_and(|latest| latest != id) {
                    return Err(Violation::ApprovalSuperseded.into());
                }
                let mut change = self.records.change();
                approval.reopen(approval::expiry(
                    &settings.hours,
                    change.now,
                    settings.approvals.life_hours,
                ))?;
                // Written, not just checked, so that a proposal that read it as released must look again.
                change.write(&guard, &id);
                change.save_approval(who.workspace(), who.actor(), &slot, &approval);
                change.commit().await.map(|()| approval)
            })
            .await
    }

    /// Makes a proposal into a draft of the member's own, once. It cannot be approved while that draft is there, and ends when it is sent.
    pub async fn correct_proposal(&self, who: &SignedIn, id: ApprovalId) -> Result<Draft> {
        let scope = who.scope();
        let settings = &who.workspace().settings;
        self.records
            .retrying(|| async {
                let (slot, mut approval) = self.load_approval(scope, id).await?;
                let mut change = self.records.change();
                let Action::SendRequest { request, spec } = approval.action.clone() else {
                    return Err(Error::NotFound);
                };
                if let Some(begun) = correction_of(self, who, &approval).await? {
                    return Ok(begun);
                }
                approval.set_aside(approval::expiry(
                    &settings.hours,
                    change.now,
                    settings.approvals.life_hours,
                ))?;
                // Written even when unchanged, so that a yes or a correction that is under way must look again.
                if slot.value.as_ref() == Some(&approval) {
                    change.write(&slot, &approval);
                }
                change.save_approval(who.workspace(), who.actor(), &slot, &approval);
                let draft = Draft {
                    id: request,
                    form: RequestForm::of(&spec, who.workspace().settings.language),
                    saved_at: change.now,
                    corrects: Some(id),
                };
                change.put(scope.draft(request), &draft);
                change.audit(scope, who.actor(), Some(request), vec![Event::DraftSaved]);
                change.commit().await.map(|()| draft)
            })
            .await
    }
}

/// Turns back a yes that was given to other warnings than the card now has.
async fn outlook_as_seen(
    app: &App,
    who: &SignedIn,
    approval: &mut Approval,
    seen: Option<&str>,
) -> Result<Outlook> {
    let Some(seen) = seen else {
        return Ok(Outlook::default());
    };
    let outlook = app.outlook(who.scope(), &approval.action).await?;
    approval.cautions.clone_from(&outlook.cautions);
    if approval.seen() == seen {
        Ok(outlook)
    } else {
        Err(Violation::WarningsChanged.into())
    }
}

/// Ends an open approval, or says who did what to it first.
async fn decide(app: &App, who: &SignedIn, approval: &mut Approval, state: State) -> Result<()> {
    let first = match approval.end(state) {
        Err(Violation::AlreadyDecided) => approval.decision(),
        ended => return Ok(ended?),
    };
    let what = match first {
        None => "Its hold had already ended, and Sheaf went ahead".to_owned(),
        Some(first) => {
            let member = app.records.get(who.scope().member(first.by)).await?.value;
            let name = member
                .as_ref()
                .map_or("A former member", Member::display_name);
            let verb = if approval.status() == ApprovalStatus::Approved {
                "approved"
            } else {
                "rejected"
            };
            format!(
                "{name} already {verb} {}",
                approval.share().as_deref().unwrap_or("this")
            )
        }
    };
    let detail = format!("{what}. Your answer changed nothing.");
    Err(Error::Explained {
        violation: Violation::AlreadyDecided,
        detail,
    })
}

/// A caller that names what it saw is deciding on an open card, so only its own retry is no news to it.
fn repeats(approval: &Approval, again: &Decision, yes: ApproveInput<'_>) -> bool {
    let is_own = approval
        .decision()
        .is_some_and(|first| first.by == again.by && first.note == again.note);
    approval.status() == ApprovalStatus::Approved
        && approval.left_out() == again.left_out
        && (is_own || yes.seen.is_none())
}
