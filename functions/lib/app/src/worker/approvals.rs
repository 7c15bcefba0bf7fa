//! What happens to proposals as time passes.

use sheaf_domain::{
    approval::{self, Action, Approval, State, Stub, Succession},
    event::Actor,
    ids::{ApprovalId, KeyId},
    key::ApiKey,
    request::Request,
    tier::{self, Concern, Effect, Reach, Tier},
    workspace::Workspace,
};

use super::Worker;
use crate::{
    App, Error, Result,
    storage::{Scope, Slot},
};

impl Worker {
    /// Sends what has been held, if the key's limits still cover it. Otherwise it waits for a yes.
    pub(super) async fn release(&self, scope: Scope, id: ApprovalId) -> Result<()> {
        let app = &self.app;
        app.retrying(|| async {
            let (workspace, (slot, mut approval)): (Workspace, _) =
                futures::try_join!(app.fetch(scope.workspace()), app.load_approval(scope, id))?;
            if !matches!(approval.state, State::Held { .. }) {
                return Ok(());
            }
            let key: Slot<ApiKey> = app.get(scope.key(approval.key)).await?;
            let concerns = self.concerns_now(&workspace, key.found()?, &approval).await?;
            if concerns.is_empty() || !key.found()?.is_live(app.now()) {
                approval.end(State::Released { at: app.now() })?;
                return app
                    .carry_out(&workspace, Actor::Key(approval.key), &slot, &key, approval)
                    .await
                    .map(drop);
            }
            let (settings, mut change) = (&workspace.settings, app.change());
            approval.promote(
                concerns,
                approval::expiry(&settings.hours, change.now, settings.approvals.life_hours),
            );
            change.save_approval(&workspace, Actor::System, &slot, &approval);
            change.commit().await
        })
        .await
    }

    /// Stores the expiry that readers already see.
    pub(super) async fn lapse(&self, scope: Scope, id: ApprovalId) -> Result<()> {
        let workspace = self.app.fetch(scope.workspace()).await?;
        self.app.edit_approval(&workspace, id, Actor::System, |_, _| Ok(())).await.map(drop)
    }

    /// The words were screened when they were frozen. What can have changed is the key and the client.
    async fn concerns_now(
        &self,
        workspace: &Workspace,
        key: &ApiKey,
        approval: &Approval,
    ) -> Result<Vec<Concern>> {
        let (scope, hours) = (Scope(workspace.id), &workspace.settings.hours);
        let mut reach = Reach { is_known_client: true, cites_evidence: true, ..Reach::default() };
        match &approval.action {
            Action::SendRequest { ask, .. } => {
                let address = self.app.address(scope, &ask.recipient.email).await?;
                let recent = self.app.recent_requests(scope, &address, &ask.recipient).await?;
                reach.is_known_client = address.record().knows(&ask.recipient);
                reach.client_wants_quiet = recent.iter().any(Request::wants_quiet);
                reach.follows = Some(approval.follows);
                if ask.deadline < hours.date_at(self.app.now()) {
                    return Ok(vec![Concern::HeldTooLong]);
                }
            }
            Action::SendMessage { request, .. } => {
                reach.client_wants_quiet = self.app.read_request(scope, *request).await?.wants_quiet();
            }
            _ => {}
        }
        let allowance = key.allowance(approval.held_as.unwrap_or(u32::MAX), hours.date_at(self.app.now()));
        Ok(match tier::tier(&Effect::Mails(reach), key.controls.mode(approval.tool), allowance) {
            Tier::Held => Vec::new(),
            Tier::Ask(concerns) => concerns,
            Tier::Free | Tier::Never => vec![Concern::ToolAsks],
        })
    }
}

impl App {
    pub(crate) async fn end_proposals_of(
        &self,
        workspace: &Workspace,
        actor: Actor,
        key: KeyId,
    ) -> Result<()> {
        for stub in self
            .all::<Stub>(Scope(workspace.id).open_approvals())
            .await?
            .iter()
            .filter(|stub| stub.key == key)
        {
            let end = |approval: &mut Approval, _| Ok(approval.end(State::Superseded(Succession::KeyEnded))?);
            match self.edit_approval(workspace, stub.id, actor, end).await {
                Ok(_) | Err(Error::Objection(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
