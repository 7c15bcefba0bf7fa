//! Attachments are shared, so each goes only with the last thing that uses it.

use futures::future::try_join_all;
use sheaf_domain::{approval::ApprovalStatus, attachment::MAX_ATTACHMENTS, ids::AttachmentId};

use crate::{
    App, Error, Result,
    bulk::Bulk,
    files::objects,
    jobs::Job,
    store::{Change, Scope},
};

impl App {
    pub(crate) async fn drop_if_unused(&self, scope: Scope, id: AttachmentId) -> Result<()> {
        let (workspace, users, templates, stubs, bulks, drafts) = futures::try_join!(
            self.records.fetch(scope.workspace()),
            self.records.items(scope.attachment_uses(id).limit(1)),
            self.records.all(scope.templates()),
            self.records.all(scope.approvals()),
            self.records.all(scope.bulks()),
            self.records.all(scope.drafts()),
        )?;
        let may_yet_go = stubs
            .iter()
            .filter(|stub| stub.status.is_open() || stub.status == ApprovalStatus::Expired);
        let proposals =
            try_join_all(may_yet_go.map(|stub| self.records.get(scope.approval(stub.id)))).await?;
        let is_used = !users.items.is_empty()
            || templates
                .iter()
                .any(|template| template.attachments_and_forms().contains(&id))
            || proposals
                .iter()
                .flat_map(|slot| &slot.value)
                .flat_map(|approval| approval.action.attachments())
                .any(|file| file.id == id)
            || drafts
                .iter()
                .any(|draft| draft.form.attachments_and_forms().contains(&id))
            || workspace.settings.brand.logo == Some(self.logo_token(scope, id));
        match (is_used, bulks.iter().any(Bulk::is_running)) {
            (true, _) => Ok(()),
            // A row that is still to go may need it, so the job tries again later.
            (false, true) => Err(Error::Conflict),
            (false, false) => {
                let mut change = self.records.change();
                change.delete(scope.attachment(id));
                change.commit().await?;
                Ok(self.files.erase(&objects::attachment(scope.0, id)).await?)
            }
        }
    }
}

impl Change<'_> {
    /// In the commit that forgets them, since nothing leads to them afterwards.
    pub(super) fn let_go_of(
        &mut self,
        scope: Scope,
        attachments: impl Iterator<Item = AttachmentId>,
    ) {
        for attachment in attachments.take(MAX_ATTACHMENTS) {
            self.enqueue(scope, Job::DropAttachment { attachment }, self.now);
        }
    }
}
