//! Saves an approval, with the list rows, audit event and jobs that follow from its state.

use std::{collections::BTreeMap, mem::discriminant};

use jiff::Timestamp;
use sheaf_domain::{
    approval::{self, Approval, State, Stub},
    event::Actor,
    ids::{ApprovalId, MemberId},
    workspace::Workspace,
};

use crate::{
    App, Result,
    jobs::{Job, Notice},
    store::{Change, RecordKey, Scope, Slot},
};

impl App {
    /// The stored record, and the approval as it stands now, which may have expired since.
    pub(crate) async fn load_approval(
        &self,
        scope: Scope,
        id: ApprovalId,
    ) -> Result<(Slot<Approval>, Approval)> {
        let slot: Slot<Approval> = self.records.get(scope.approval(id)).await?;
        let mut approval = slot.found()?.clone();
        approval.lapse(self.now());
        Ok((slot, approval))
    }

    pub(crate) async fn edit_approval(
        &self,
        workspace: &Workspace,
        id: ApprovalId,
        actor: Actor,
        decide: impl Fn(&mut Approval, Timestamp) -> Result<()>,
    ) -> Result<Approval> {
        self.records
            .retrying(|| async {
                let (slot, mut approval) = self.load_approval(Scope(workspace.id), id).await?;
                let mut change = self.records.change();
                decide(&mut approval, change.now)?;
                change.save_approval(workspace, actor, &slot, &approval);
                change.commit().await.map(|()| approval)
            })
            .await
    }
}

impl Change<'_> {
    pub fn save_approval(
        &mut self,
        workspace: &Workspace,
        actor: Actor,
        slot: &Slot<Approval>,
        approval: &Approval,
    ) {
        let scope = Scope(workspace.id);
        let before = slot.value.as_ref();
        if before == Some(approval) {
            return;
        }
        self.write(slot, approval);
        if let (None, Some(request)) = (before, approval.action.request()) {
            self.put(scope.approval_of(request, approval.id), &approval.id);
        }
        self.reconcile(
            &before
                .map(|before| list_rows(scope, before))
                .unwrap_or_default(),
            &list_rows(scope, approval),
        );

        // An approval that is reopened may have expired without that ever being stored.
        let is_reopened = before.is_some_and(|before| before.warned && !approval.warned);
        // By kind alone, since erasing a decision's note is no new decision.
        if is_reopened
            || before
                .is_none_or(|before| discriminant(&before.state) != discriminant(&approval.state))
        {
            let event = approval.event(before.map(|before| &before.state));
            self.audit(scope, actor, approval.action.request(), vec![event]);
        } else if before.is_some_and(|before| before.warned == approval.warned) {
            return;
        }
        match approval.state {
            State::Held { until } => self.enqueue(
                scope,
                Job::Release {
                    approval: approval.id,
                },
                until,
            ),
            State::Pending if approval.warned => self.enqueue(
                scope,
                Job::Lapse {
                    approval: approval.id,
                },
                approval.expires_at,
            ),
            State::Pending => self.plan_digest(workspace, approval.member),
            _ => {}
        }
    }

    pub fn plan_digest(&mut self, workspace: &Workspace, member: MemberId) {
        let due = approval::next_digest(&workspace.settings.hours, self.now);
        self.enqueue_once(
            Scope(workspace.id),
            Job::Notify {
                member,
                notice: Notice::Digest,
            },
            due,
        );
    }
}

fn list_rows(scope: Scope, approval: &Approval) -> BTreeMap<RecordKey<Stub>, Stub> {
    let stub = approval.stub();
    let open = stub.status.is_open().then(|| scope.open_approval(&stub));
    open.into_iter()
        .chain([scope.approval_stub(stub.id)])
        .map(|key| (key, stub.clone()))
        .collect()
}
