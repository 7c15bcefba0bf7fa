//! Carrying out an approval, in the same commit as the decision that allows it.

use sheaf_domain::{
    approval::{Action, Approval, State, Succession},
    event::Actor,
    key::ApiKey,
    violation::Violation,
    workspace::Workspace,
};

use super::cautions::Outlook;
use crate::{
    App, Result,
    bulk::Rows,
    jobs::Job,
    ports::PortError,
    requests::Dispatch,
    store::{Scope, Slot},
};

impl App {
    /// One attempt, for use within [`App::retrying`]. The approval has just been given its yes.
    ///
    /// It comes back superseded if it can no longer be done as it was frozen. The outlook is what the yes
    /// was given on.
    pub(crate) async fn carry_out(
        &self,
        workspace: &Workspace,
        actor: Actor,
        slot: &Slot<Approval>,
        key: &Slot<ApiKey>,
        mut approval: Approval,
        outlook: Outlook,
    ) -> Result<Approval> {
        if self.secret.digest(&approval.action) != approval.digest {
            return Err(PortError::other("an approval does not match its digest").into());
        }
        let scope = Scope(workspace.id);
        let today = workspace.settings.hours.date_at(self.now());
        let ticked = approval
            .action
            .without(approval.left_out())
            .ok_or(Violation::NoRowsChosen)?;
        let mut change = match ticked {
            _ if !key.found()?.is_live(self.now()) => {
                approval.state = State::Superseded(Succession::KeyEnded);
                self.records.change()
            }
            Action::SendRequest { spec, .. } if spec.deadline < today => {
                return Err(Violation::DeadlinePassed.into());
            }
            Action::SendRequest { request: id, spec } => {
                self.ensure_room_for_requests(scope, 1).await?;
                let addresses = match outlook.addresses {
                    Some(addresses) => addresses,
                    None => self.addresses_in(scope, &spec).await?,
                };
                let mut change = self.records.change();
                change.send(
                    scope,
                    Dispatch {
                        id,
                        spec: *spec,
                        addresses: &addresses,
                        actor,
                        approval: Some(approval.id),
                        firms_language: Some(workspace.settings.language),
                    },
                );
                change
            }
            Action::SendBatch(batch) => {
                if batch.specs().any(|spec| spec.deadline < today) {
                    return Err(Violation::DeadlinePassed.into());
                }
                self.ensure_room_for_requests(scope, batch.rows.len())
                    .await?;
                let mut change = self.records.change();
                change.begin_bulk(
                    scope,
                    actor,
                    approval.id.0.into(),
                    &Rows::requests(*batch),
                    Some(approval.id),
                );
                change
            }
            Action::SendMessage { request, message } => {
                let loaded = self.load(scope, request).await?;
                let mut request = loaded.request.clone();
                let mut change = self.records.change();
                if request.still_suits(&message) {
                    let digest = self.secret.digest(&message);
                    request.send_follow_up(message, approval.id, digest, change.now)?;
                    change.save(scope, actor, Some(&loaded), &mut request);
                } else {
                    approval.state = State::Superseded(Succession::Overtaken);
                }
                change
            }
            Action::SendReminders { .. } => {
                let mut change = self.records.change();
                change.enqueue(
                    scope,
                    Job::Remind {
                        approval: approval.id,
                    },
                    change.now,
                );
                change
            }
            Action::Call { .. } | Action::Checkpoint { .. } | Action::Erased => {
                self.records.change()
            }
        };
        change.rely_on(key);
        change.save_approval(workspace, actor, slot, &approval);
        change.commit().await.map(|()| approval)
    }
}
