//! What happens to proposals as time passes.

use sheaf_domain::{
    approval::{self, Action, Approval, State, Succession},
    event::Actor,
    ids::{ApprovalId, KeyId},
    key::ApiKey,
    spec::{RequestForm, RequestSpec},
    tier::{self, Concern, Effect, Reach, Tier},
    violation::Violation,
    workspace::{Member, Workspace},
};

use super::cautions::Outlook;
use crate::{
    App, Error, Result,
    jobs::Worker,
    store::{Scope, Slot},
};

impl Worker {
    /// Sends what has been held, if the key's limits still cover it. Otherwise it waits for a yes.
    pub(crate) async fn release(&self, scope: Scope, id: ApprovalId) -> Result<()> {
        let app = &self.app;
        app.records
            .retrying(|| async {
                let workspace: Workspace = app.records.fetch(scope.workspace()).await?;
                let (slot, mut approval) = app.load_current(&workspace, id).await?;
                if matches!(approval.state, State::Held { .. }) {
                    let key: Slot<ApiKey> = app.records.get(scope.key(approval.key)).await?;
                    let outlook = app.outlook(scope, &approval.action).await?;
                    let concerns = self
                        .concerns_now(&workspace, key.found()?, &approval, &outlook)
                        .await?;
                    if concerns.is_empty() {
                        approval.end(State::Released { at: app.now() })?;
                        let actor = Actor::Key(approval.key);
                        return app
                            .carry_out(&workspace, actor, &slot, &key, approval, outlook)
                            .await
                            .map(drop);
                    }
                    let settings = &workspace.settings;
                    approval.promote(
                        concerns,
                        approval::expiry(&settings.hours, app.now(), settings.approvals.life_hours),
                    );
                    approval.cautions = outlook.cautions;
                }
                // Reading it may have promoted it too.
                let mut change = app.records.change();
                change.save_approval(&workspace, Actor::System, &slot, &approval);
                change.commit().await
            })
            .await
    }

    /// Stores the expiry that readers already see.
    pub(crate) async fn lapse(&self, scope: Scope, id: ApprovalId) -> Result<()> {
        let workspace = self.app.records.fetch(scope.workspace()).await?;
        self.app
            .edit_approval(&workspace, id, Actor::System, |_, _| Ok(()))
            .await
            .map(drop)
    }

    /// The key, the client and the template may all have changed while it was held.
    async fn concerns_now(
        &self,
        workspace: &Workspace,
        key: &ApiKey,
        approval: &Approval,
        outlook: &Outlook,
    ) -> Result<Vec<Concern>> {
        if let Action::SendRequest { spec, .. } = &approval.action
            && let Some(concern) = self
                .concern_about_template(workspace, approval, spec)
                .await?
        {
            return Ok(vec![concern]);
        }
        let hours = &workspace.settings.hours;
        let reach = Reach {
            cites_evidence: true,
            ..outlook.reach(&approval.action, approval.follows)
        };
        let allowance = key.allowance(
            approval.held_as.unwrap_or(u32::MAX),
            hours.date_at(self.app.now()),
        );
        Ok(
            match tier::tier(
                &Effect::Mails(reach),
                key.controls.mode(approval.tool),
                allowance,
            ) {
                Tier::Held => Vec::new(),
                Tier::Ask(concerns) => concerns,
                Tier::Free | Tier::Never => vec![Concern::ToolAsks],
            },
        )
    }

    /// Makes the request from its template again, to see whether that still gives what was frozen.
    async fn concern_about_template(
        &self,
        workspace: &Workspace,
        approval: &Approval,
        spec: &RequestSpec,
    ) -> Result<Option<Concern>> {
        let member: Option<Member> = self
            .app
            .records
            .get(Scope(workspace.id).member(approval.member))
            .await?
            .value;
        let Some(member) = member else {
            return Ok(Some(Concern::NoStandingPermission));
        };
        let bare = RequestForm {
            email: spec.recipient.email.to_string(),
            name: spec.recipient.name.clone().unwrap_or_default(),
            deadline: spec.deadline.to_string(),
            template: approval.follows,
            ..RequestForm::default()
        };
        let words =
            |spec: &RequestSpec| (spec.title.clone(), spec.message.clone(), spec.items.clone());
        match self.app.resolve(workspace, &member, &bare).await {
            Ok(now) if words(&now.spec) == words(spec) => Ok(None),
            Ok(_) | Err(Error::Invalid(_)) => Ok(Some(Concern::TemplateChanged)),
            Err(Error::Violation(Violation::RequestLimit)) => Ok(Some(Concern::NoRoomInPlan)),
            Err(error) => Err(error),
        }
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
            .records
            .all(Scope(workspace.id).open_approvals())
            .await?
            .iter()
            .filter(|stub| stub.key == key)
        {
            let end = |approval: &mut Approval, _| {
                Ok(approval.end(State::Superseded(Succession::KeyEnded))?)
            };
            match self.edit_approval(workspace, stub.id, actor, end).await {
                Ok(_) | Err(Error::Violation(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
