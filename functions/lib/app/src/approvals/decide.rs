//! Seeing and deciding what keys have proposed. Deciding takes a [`SignedIn`], which no key can get.

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{self, Action, Approval, ApprovalStatus, Decision, State, Stub},
    event::Event,
    ids::{ApprovalId, RequestId},
    invalid::InField,
    key::ApiKey,
    letter::Letter,
    request::{Mail, Summary},
    spec::RequestForm,
    text,
    violation::Violation,
    workspace::Member,
};

use super::{
    cautions::Outlook,
    lookups::{if_there, in_turn},
};
use crate::{App, Error, Page, Result, auth::SignedIn, ports::Range, requests::Draft};

const PAGE: usize = 30;
const COUNTED: usize = 100;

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
    /// With its warnings as they are now, or with what became of its mail.
    pub async fn approval(&self, who: &SignedIn, id: ApprovalId) -> Result<Approval> {
        let mut approval = self.current_approval(who.workspace(), id).await?;
        fill_card(self, who, &mut approval).await?;
        self.with_outcomes(who.scope(), approval).await
    }

    /// With only what was frozen and decided.
    pub async fn frozen_approval(&self, who: &SignedIn, id: ApprovalId) -> Result<Approval> {
        Ok(self.load_approval(who.scope(), id).await?.1)
    }

    /// Those that wait or are held, riskiest first.
    pub async fn open_approvals(
        &self,
        who: &SignedIn,
        cursor: Option<&str>,
    ) -> Result<Page<Approval>> {
        let mut page =
            approvals_in(self, who, who.scope().open_approvals().page(cursor, PAGE)?).await?;
        if cursor.is_none() && page.next_cursor.is_some() {
            // Held mail ranks as the least risky, and is the one thing here that goes if nobody looks.
            let mut held: Vec<Stub> = self.records.all(who.scope().open_approvals()).await?;
            held.retain(|stub| {
                stub.status == ApprovalStatus::Held
                    && page.items.iter().all(|shown| shown.id != stub.id)
            });
            page.items.extend(
                in_turn(
                    held.iter()
                        .map(|stub| self.listed_approval(who.workspace(), stub.id))
                        .collect(),
                )
                .await?,
            );
        }
        page.items.retain(|approval| approval.status().is_open());
        // A list shows no rows, and so none of their warnings.
        let singles = page
            .items
            .iter_mut()
            .filter(|approval| !approval.action.has_rows());
        in_turn(
            singles
                .map(|approval| fill_card(self, who, approval))
                .collect(),
        )
        .await?;
        Ok(page)
    }

    /// All of them, newest first.
    pub async fn approvals(&self, who: &SignedIn, cursor: Option<&str>) -> Result<Page<Approval>> {
        approvals_in(self, who, who.scope().approvals().page(cursor, PAGE)?).await
    }

    /// How many are open, counting no further than 100.
    pub async fn count_open_approvals(&self, who: &SignedIn) -> Result<usize> {
        Ok(self
            .records
            .items(Range {
                limit: COUNTED,
                ..who.scope().open_approvals()
            })
            .await?
            .items
            .len())
    }

    /// The mail that a yes would send: for a batch, that of one row, or the first.
    pub async fn approval_letter(
        &self,
        who: &SignedIn,
        approval: &Approval,
        row: Option<RequestId>,
    ) -> Result<Option<Letter>> {
        if let Action::SendMessage { request, message } = &approval.action {
            let request = self.read_request(who.scope(), *request).await?;
            return Ok(Some(
                request.as_proposed(
                    message,
                    approval
                        .decision()
                        .map_or(approval.created_at, |decision| decision.at),
                ),
            ));
        }
        if let Action::SendReminders { requests, .. } = &approval.action {
            let Some(id) = row.filter(|row| requests.contains(row)) else {
                return Ok(None);
            };
            return Ok(self
                .read_request(who.scope(), id)
                .await?
                .proposed_reminder(self.now()));
        }
        let mut specs = approval.action.new_requests().into_iter();
        Ok(specs
            .find(|(id, _)| row.is_none_or(|row| row == *id))
            .map(|(_, spec)| Letter::invitation(&spec)))
    }

    /// The requests that it would have reminders sent for, but for any that have been erased.
    pub async fn requests_to_remind(
        &self,
        who: &SignedIn,
        approval: &Approval,
    ) -> Result<Vec<Summary>> {
        let Action::SendReminders { requests, .. } = &approval.action else {
            return Ok(Vec::new());
        };
        let lookups = requests
            .iter()
            .map(|&id| self.records.get::<Summary>(who.scope().summary(id)))
            .collect();
        Ok(in_turn(lookups)
            .await?
            .into_iter()
            .filter_map(|slot| slot.value)
            .collect())
    }

    /// The mails that went, or are going, on the strength of one approval: for a batch, those of one row.
    pub async fn mails_under(
        &self,
        who: &SignedIn,
        approval: &Approval,
        row: Option<RequestId>,
    ) -> Result<Vec<Mail>> {
        let has_sent =
            approval.tool.mails_a_client() && approval.status() == ApprovalStatus::Approved;
        if !has_sent {
            return Ok(Vec::new());
        }
        let Some(id) = approval.action.request().or(row) else {
            return Ok(Vec::new());
        };
        let Some(request) = if_there(self.read_request(who.scope(), id).await)? else {
            return Ok(Vec::new());
        };
        Ok(request
            .mails
            .iter()
            .filter(|mail| request.approval_of(mail) == Some(approval.id))
            .cloned()
            .collect())
    }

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
            if repeats(&approval, &decision, yes) {
                return Ok(approval);
            }
            decide(self, who, &mut approval, State::Approved(decision)).await?;
            if correction_of(self, who, &approval).await?.is_some() {
                return Err(Violation::BeingCorrected.into());
            }
            let outlook = outlook_as_seen(self, who, &mut approval, yes.seen).await?;
            let key = self
                .records
                .get::<ApiKey>(who.scope().key(approval.key))
                .await?;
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
                    form: RequestForm::from(&*spec),
                    saved_at: change.now,
                    corrects: Some(id),
                };
                change.put(scope.draft(request), &draft);
                change.audit(scope, who.actor(), Some(request), vec![Event::DraftSaved]);
                change.commit().await.map(|()| draft)
            })
            .await
    }

    /// Those that still exist, each with what became of its mail unless it is a batch.
    pub async fn approvals_by_id(
        &self,
        who: &SignedIn,
        ids: impl IntoIterator<Item = ApprovalId>,
    ) -> Result<Vec<Approval>> {
        let look_up = async |id| if_there(self.listed_approval(who.workspace(), id).await);
        Ok(in_turn(ids.into_iter().map(look_up).collect())
            .await?
            .into_iter()
            .flatten()
            .collect())
    }
}

/// The draft that a member has made of it, or of an earlier version of it.
async fn correction_of(app: &App, who: &SignedIn, approval: &Approval) -> Result<Option<Draft>> {
    let Action::SendRequest { request, .. } = approval.action else {
        return Ok(None);
    };
    Ok(app
        .records
        .get::<Draft>(who.scope().draft(request))
        .await?
        .value)
}

async fn approvals_in(app: &App, who: &SignedIn, range: Range) -> Result<Page<Approval>> {
    let page = app.records.page::<Stub>(range).await?;
    let items = try_join_all(
        page.items
            .iter()
            .map(|stub| app.listed_approval(who.workspace(), stub.id)),
    )
    .await?;
    Ok(Page {
        items,
        next_cursor: page.next_cursor,
    })
}

async fn fill_card(app: &App, who: &SignedIn, approval: &mut Approval) -> Result<()> {
    if let Some(rejection) = &mut approval.revises_rejection {
        let rejected = app.frozen_approval(who, rejection.approval).await?;
        rejection.note = rejected
            .decision()
            .and_then(|decision| decision.note.clone());
    }
    approval.is_being_corrected = correction_of(app, who, approval).await?.is_some();
    if let Action::Call {
        request: Some(id), ..
    } = approval.action
    {
        approval.subject = app
            .records
            .get::<Summary>(who.scope().summary(id))
            .await?
            .value;
    }
    approval.cautions = if approval.status().is_open() {
        app.outlook(who.scope(), &approval.action).await?.cautions
    } else {
        Vec::new()
    };
    Ok(())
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
            let member = app
                .records
                .get::<Member>(who.scope().member(first.by))
                .await?
                .value;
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
