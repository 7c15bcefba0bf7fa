//! Where a proposal stands now: whether it can still go, and what became of its mail.

use sheaf_domain::{
    approval::{Action, Approval, ApprovalStatus, MailOutcome, Obstacle, State, Succession},
    event::Actor,
    ids::{ApprovalId, RequestId},
    workspace::Workspace,
};

use super::{
    lookups::{if_there, in_turn},
    reminders::obstacle,
};
use crate::{
    App, Error, Result,
    bulk::Bulk,
    ports::PortError,
    store::{Scope, Slot},
};

impl App {
    /// Ends it first if it can no longer go. That is stored, so that what was told as over stays over.
    pub(crate) async fn load_current(
        &self,
        workspace: &Workspace,
        id: ApprovalId,
    ) -> Result<(Slot<Approval>, Approval)> {
        let scope = Scope(workspace.id);
        self.records
            .retrying(|| async {
                let (slot, mut approval) = self.load_approval(scope, id).await?;
                let Some(end) = dead_end(self, workspace, &approval).await? else {
                    return Ok((slot, approval));
                };
                approval.end(State::Superseded(end))?;
                let mut change = self.records.change();
                change.save_approval(workspace, Actor::System, &slot, &approval);
                match change.commit().await {
                    Ok(()) => self.load_approval(scope, id).await,
                    // A full disk stops nobody from reading.
                    Err(Error::PortError(PortError::StorageFull)) => Ok((slot, approval)),
                    Err(error) => Err(error),
                }
            })
            .await
    }

    pub(crate) async fn current_approval(
        &self,
        workspace: &Workspace,
        id: ApprovalId,
    ) -> Result<Approval> {
        Ok(self.load_current(workspace, id).await?.1)
    }

    /// For a list, where a lookup for each row of each batch would be too many.
    pub(crate) async fn listed_approval(
        &self,
        workspace: &Workspace,
        id: ApprovalId,
    ) -> Result<Approval> {
        let approval = self.current_approval(workspace, id).await?;
        if approval.action.has_rows() {
            Ok(approval)
        } else {
            self.with_outcomes(Scope(workspace.id), approval).await
        }
    }

    pub(crate) async fn with_outcomes(&self, scope: Scope, approval: Approval) -> Result<Approval> {
        if approval.status() != ApprovalStatus::Approved {
            return Ok(approval);
        }
        // Before the requests, so that a row that goes meanwhile is not taken for one that never will.
        let bulk = match approval.action {
            Action::SendBatch(_) => {
                self.records
                    .get(scope.bulk(approval.id.0.into()))
                    .await?
                    .value
            }
            _ => None,
        };
        let requests = approval.action.mailed();
        let lookups = requests
            .iter()
            .map(|&id| outcome(self, scope, &approval, bulk.as_ref(), id))
            .collect();
        let outcomes = in_turn(lookups).await?;
        Ok(Approval {
            outcomes: requests.into_iter().zip(outcomes).collect(),
            ..approval
        })
    }
}

async fn outcome(
    app: &App,
    scope: Scope,
    approval: &Approval,
    bulk: Option<&Bulk>,
    id: RequestId,
) -> Result<MailOutcome> {
    if approval.left_out().contains(&id) {
        return Ok(MailOutcome::LeftOut);
    }
    if let Some(&(_, Some(obstacle))) = approval.reminded.iter().find(|(request, _)| *request == id)
    {
        return Ok(MailOutcome::NotReminded(obstacle));
    }
    Ok(match if_there(app.read_request(scope, id).await)? {
        Some(request) => request
            .mail_caused_by(approval.id)
            .map_or(MailOutcome::AwaitsItsTurn, |mail| {
                MailOutcome::Mail(mail.state.clone())
            }),
        None if bulk.is_some_and(Bulk::is_running) => MailOutcome::AwaitsItsTurn,
        None => MailOutcome::NoRequest,
    })
}

async fn dead_end(
    app: &App,
    workspace: &Workspace,
    approval: &Approval,
) -> Result<Option<Succession>> {
    if !approval.status().is_open() {
        return Ok(None);
    }
    let scope = Scope(workspace.id);
    if !app
        .records
        .fetch(scope.key(approval.key))
        .await?
        .is_live(app.now())
    {
        return Ok(Some(Succession::KeyEnded));
    }
    let today = workspace.settings.hours.date_at(app.now());
    Ok(match &approval.action {
        Action::SendRequest { spec, .. } if spec.deadline < today => Some(Succession::TooLate),
        // A member may have sent their own version of the rejected proposal that this one revises.
        Action::SendRequest { request, .. } => app
            .records
            .get(scope.summary(*request))
            .await?
            .value
            .map(|_| Succession::Corrected(*request)),
        Action::SendBatch(batch) => batch
            .specs()
            .all(|spec| spec.deadline < today)
            .then_some(Succession::TooLate),
        Action::SendMessage { request, message } => {
            let request = if_there(app.read_request(scope, *request).await)?;
            request
                .is_none_or(|request| !request.still_suits(message))
                .then_some(Succession::Overtaken)
        }
        Action::SendReminders { requests, .. } => {
            for &id in requests {
                if matches!(
                    obstacle(app, scope, id).await?,
                    None | Some(Obstacle::OneADay)
                ) {
                    return Ok(None);
                }
            }
            Some(Succession::Overtaken)
        }
        Action::Call { .. } | Action::Checkpoint { .. } | Action::Erased => None,
    })
}
