//! Mail to members that belongs to no request. Each goes at most once.

use futures::future::try_join_all;
use jiff::SignedDuration;
use sheaf_domain::{
    approval::{Approval, State, Stub},
    event::{Actor, Event},
    ids::{ApprovalId, JobId, MemberId},
    letter::Letter,
    request::Delivery,
    workspace::{Member, Workspace},
};

use super::rendering::{self, Links};
use crate::{
    Error, Result,
    jobs::{Notice, Worker},
    ports::{MailOrigin, MailTag, PortError},
    store::{Scope, Slot},
};

const MARK_KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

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
        let (pending, page) = match notice {
            Notice::Urgent(id) => (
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
                    self.pending(&workspace, own.collect()).await?,
                    "/approvals".to_owned(),
                )
            }
        };
        let now = app.now();
        if pending.iter().any(|approval| approval.is_news(hours, now)) {
            let letter =
                Letter::about_approvals(&member, &pending, notice != Notice::Digest, hours, now);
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

    /// A mark is stored first, and lifted only if the provider certainly did not take the mail.
    pub(crate) async fn send_once(
        &self,
        scope: Scope,
        job: JobId,
        letter: Letter,
        page: &str,
    ) -> Result<()> {
        let app = &self.app;
        let key = scope.notice_mark(job);
        let mut change = app.records.change();
        change.write_until(&Slot::vacant(key.clone()), &true, change.now + MARK_KEPT);
        match change.commit().await {
            Err(Error::Conflict) if app.records.get::<bool>(key.clone()).await?.value.is_some() => {
                return Ok(());
            }
            marked => marked?,
        }
        let tag = MailTag {
            workspace: scope.0,
            origin: MailOrigin::Job(job),
        };
        let links = Links {
            own_page: app.url.to(page),
            ..Links::placeholders(&app.url)
        };
        let mail = rendering::outgoing(tag, letter, &links);
        let delivery = if self.is_restoring {
            Delivery::Unknown
        } else {
            self.post(&mail).await
        };
        let mut change = app.records.change();
        if matches!(
            delivery,
            Delivery::Paused { .. } | Delivery::Deferred { .. }
        ) {
            change.delete(key);
            change.commit().await?;
            return Err(PortError::other("the mail provider deferred a notice").into());
        }
        let went = matches!(delivery, Delivery::Accepted { .. } | Delivery::Kept);
        change.audit(
            scope,
            Actor::System,
            None,
            vec![Event::NoticeMailed { went }],
        );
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
