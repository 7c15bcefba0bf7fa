//! Telling a member that proposals wait for them.

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{Approval, State, Stub},
    event::Actor,
    ids::{ApprovalId, JobId, MemberId},
    letter::Letter,
    member_letters::Occasion,
    workspace::{Member, Workspace},
};

use crate::{
    Result,
    jobs::{Notice, Worker},
    store::Scope,
};

impl Worker {
    pub(crate) async fn notify(
        &self,
        scope: Scope,
        job: JobId,
        member: MemberId,
        notice: Notice,
    ) -> Result<()> {
        let app = &self.app;
        let (workspace, member): (Workspace, Member) = futures::try_join!(
            app.records.fetch(scope.workspace()),
            app.records.fetch(scope.member(member))
        )?;
        let hours = &workspace.settings.hours;
        let (occasion, pending, page) = match notice {
            Notice::Urgent(id) => (
                Occasion::Urgent,
                self.pending(&workspace, vec![id]).await?,
                format!("/approvals/{id}"),
            ),
            Notice::Digest => {
                let open = app.records.all::<Stub>(scope.open_approvals()).await?;
                let own = open
                    .iter()
                    .filter(|stub| stub.member == member.id)
                    .map(|stub| stub.id);
                (
                    Occasion::Digest,
                    self.pending(&workspace, own.collect()).await?,
                    "/approvals".to_owned(),
                )
            }
        };
        let now = app.now();
        if pending.iter().any(|approval| approval.is_news(hours, now)) {
            let letter = Letter::about_approvals(&member, &pending, occasion, hours, now);
            self.send_once(scope, job, letter, &page).await?;
        }
        let mut needs_another = false;
        for approval in &pending {
            let announce = |approval: &mut Approval, _| {
                approval.mark_announced(hours, now);
                Ok(())
            };
            needs_another |= !app
                .edit_approval(&workspace, approval.id, Actor::System, announce)
                .await?
                .warned;
        }
        let mut change = app.records.change();
        if needs_another {
            change.plan_digest(&workspace, member.id);
        }
        change.commit().await
    }

    async fn pending(&self, workspace: &Workspace, ids: Vec<ApprovalId>) -> Result<Vec<Approval>> {
        let loaded = try_join_all(
            ids.into_iter()
                .map(|id| self.app.current_approval(workspace, id)),
        )
        .await?;
        Ok(loaded
            .into_iter()
            .filter(|approval| approval.state == State::Pending)
            .collect())
    }
}
