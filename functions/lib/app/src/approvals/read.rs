//! What a member is shown of proposals: lists, cards and the mail that each would send.

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{Action, Approval, ApprovalStatus, Stub},
    ids::{ApprovalId, RequestId},
    letter::Letter,
    request::{Mail, Summary},
};

use super::lookups::{if_there, in_turn};
use crate::{App, Page, Result, auth::SignedIn, requests::Draft, store::RecordRange};

const PAGE: usize = 30;
const COUNTED: usize = 100;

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
            .items(who.scope().open_approvals().limit(COUNTED))
            .await?
            .items
            .len())
    }

    /// The mails that a yes would send, one for each person: for a batch, those of one row, or the first.
    pub async fn approval_letters(
        &self,
        who: &SignedIn,
        approval: &Approval,
        row: Option<RequestId>,
    ) -> Result<Vec<Letter>> {
        if let Action::SendMessage { request, message } = &approval.action {
            let request = self.read_request(who.scope(), *request).await?;
            let at = approval
                .decision()
                .map_or(approval.created_at, |decision| decision.at);
            return Ok(Vec::from_iter(request.as_proposed(message, at)));
        }
        if let Action::SendReminders { requests, .. } = &approval.action {
            let Some(id) = row.filter(|row| requests.contains(row)) else {
                return Ok(Vec::new());
            };
            return Ok(self
                .read_request(who.scope(), id)
                .await?
                .proposed_reminders(self.now()));
        }
        let mut specs = approval.action.new_requests().into_iter();
        let spec = specs.find(|(id, _)| row.is_none_or(|row| row == *id));
        Ok(spec
            .map(|(_, spec)| Letter::invitations(&spec))
            .unwrap_or_default())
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
            .map(|&id| self.records.get(who.scope().summary(id)))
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
pub(super) async fn correction_of(
    app: &App,
    who: &SignedIn,
    approval: &Approval,
) -> Result<Option<Draft>> {
    let Action::SendRequest { request, .. } = approval.action else {
        return Ok(None);
    };
    Ok(app.records.get(who.scope().draft(request)).await?.value)
}

async fn approvals_in(
    app: &App,
    who: &SignedIn,
    range: RecordRange<Stub>,
) -> Result<Page<Approval>> {
    let page = app.records.page(range).await?;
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
        approval.subject = app.records.get(who.scope().summary(id)).await?.value;
    }
    approval.cautions = if approval.status().is_open() {
        app.outlook(who.scope(), &approval.action).await?.cautions
    } else {
        Vec::new()
    };
    Ok(())
}
