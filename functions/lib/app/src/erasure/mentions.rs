//! What names a client outside their requests: proposals, drafts, unsent rows, and the attachments of those.

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{Approval, Status, Stub},
    attachment::MAX_ATTACHMENTS,
    client::Recipient,
    erasure::Erased,
    event::Actor,
    ids::{ApprovalId, AttachmentId},
    template::Template,
    workspace::Workspace,
};

use crate::{
    App, Bulk, Error, Result,
    members::Draft,
    objects,
    ports::Range,
    storage::{Change, Scope, Slot},
    worker::job::Job,
};

impl App {
    pub(super) async fn forget_mentions(&self, workspace: &Workspace, erased: &Erased) -> Result<()> {
        let scope = Scope(workspace.id);
        for stub in self.all::<Stub>(scope.approvals()).await? {
            self.redact(workspace, stub.id, |approval| approval.erase_client(erased)).await?;
        }
        for row in self.all_items(scope.drafts()).await? {
            let (slot, mut change) = (Slot::<Draft>::of(&row)?, self.change());
            let form = &slot.found()?.form;
            let to = form.email.parse().map(|email| Recipient { email, name: Some(form.name.clone()) });
            if to.is_ok_and(|to| erased.is(&to)) || erased.is_named_in(&row.body) {
                change.remove(&slot);
                change.let_go_of(scope, form.attachments.iter().copied());
            }
            change.commit().await?;
        }
        self.forget_in_bulks(scope, erased).await?;
        // They are simulations that last an hour, so none is worth keeping.
        self.delete_all(&self.all_items(scope.rehearsals()).await?).await
    }

    pub(super) async fn redact(
        &self,
        workspace: &Workspace,
        id: ApprovalId,
        erase: impl Fn(&mut Approval),
    ) -> Result<()> {
        let scope = Scope(workspace.id);
        self.retrying(|| async {
            let ((slot, mut approval), mut change) = (self.load_approval(scope, id).await?, self.change());
            erase(&mut approval);
            change.save_approval(workspace, Actor::System, &slot, &approval);
            if approval.action.attachments().is_empty() {
                change.let_go_of(scope, slot.found()?.action.attachments().iter().map(|file| file.id));
            }
            change.commit().await
        })
        .await
    }

    pub(crate) async fn drop_if_unused(&self, scope: Scope, id: AttachmentId) -> Result<()> {
        let (workspace, users, templates, stubs, bulks, drafts) = futures::try_join!(
            self.fetch::<Workspace>(scope.workspace()),
            self.items(Range { limit: 1, ..scope.attachment_uses(id) }),
            self.all::<Template>(scope.templates()),
            self.all::<Stub>(scope.approvals()),
            self.all::<Bulk>(scope.bulks()),
            self.all::<Draft>(scope.drafts()),
        )?;
        let may_yet_go = stubs.iter().filter(|stub| stub.status.is_open() || stub.status == Status::Expired);
        let proposals =
            try_join_all(may_yet_go.map(|stub| self.fetch::<Approval>(scope.approval(stub.id)))).await?;
        let is_used = !users.items.is_empty()
            || templates.iter().any(|template| template.attachments.contains(&id))
            || proposals.iter().flat_map(|approval| approval.action.attachments()).any(|file| file.id == id)
            || drafts.iter().any(|draft| draft.form.attachments.contains(&id))
            || workspace.settings.brand.logo == Some(self.logo_token(scope, id));
        match (is_used, bulks.iter().any(Bulk::is_running)) {
            (true, _) => Ok(()),
            // A row that is still to go may need it, so the job tries again later.
            (false, true) => Err(Error::Conflict),
            (false, false) => {
                let mut change = self.change();
                change.delete(scope.attachment(id));
                change.commit().await?;
                Ok(self.files.erase(&objects::attachment(scope.0, id)).await?)
            }
        }
    }
}

impl Change<'_> {
    /// In the commit that forgets them, since nothing leads to them afterwards.
    fn let_go_of(&mut self, scope: Scope, attachments: impl Iterator<Item = AttachmentId>) {
        for attachment in attachments.take(MAX_ATTACHMENTS) {
            self.enqueue(scope, Job::DropAttachment { attachment }, self.now);
        }
    }
}
