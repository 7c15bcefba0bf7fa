//! Saving, listing and deleting drafts.

use sheaf_domain::{
    event::{Actor, Event},
    ids::RequestId,
    spec::RequestForm,
};

use crate::{
    App, IdempotencyKey, Page, Result,
    audit::Edited,
    auth::SignedIn,
    store::{Once, Scope, Slot},
    stored::Draft,
};

const PAGE: usize = 50;
const PAGE_OF_A_DRAFT: &str = "page of a draft";

impl App {
    pub async fn create_draft(
        &self,
        who: &SignedIn,
        form: &RequestForm,
        key: &IdempotencyKey,
    ) -> Result<Draft> {
        self.store_draft(who.scope(), who.actor(), form, key).await
    }

    /// Saves the form of a page that has no draft yet. However often that page is sent, it makes one draft.
    pub async fn save_new_draft(
        &self,
        who: &SignedIn,
        form: &RequestForm,
        page: &IdempotencyKey,
    ) -> Result<Draft> {
        self.records
            .retrying(|| async {
                let once = self
                    .records
                    .once(who.scope(), who.actor(), page, PAGE_OF_A_DRAFT)
                    .await?;
                match once.created_before() {
                    // The page saw no version of it, and so overwrites none.
                    Some(id) => self.update_draft(who, id, form, Some("")).await,
                    None => commit_draft(self, who.scope(), who.actor(), form, &once).await,
                }
            })
            .await
    }

    /// The draft that a page has made, which may since have been sent or discarded.
    pub async fn draft_of_page(
        &self,
        who: &SignedIn,
        page: &IdempotencyKey,
    ) -> Result<Option<RequestId>> {
        Ok(self
            .records
            .once(who.scope(), who.actor(), page, PAGE_OF_A_DRAFT)
            .await?
            .created_before())
    }

    pub(crate) async fn store_draft(
        &self,
        scope: Scope,
        actor: Actor,
        form: &RequestForm,
        key: &IdempotencyKey,
    ) -> Result<Draft> {
        self.records
            .retrying(|| async {
                let once = self
                    .records
                    .once(scope, actor, key, ("draft", form))
                    .await?;
                if let Some(id) = once.created_before()
                    && let Some(draft) = self.records.get(scope.draft(id)).await?.value
                {
                    return Ok(draft);
                }
                commit_draft(self, scope, actor, form, &once).await
            })
            .await
    }

    pub async fn update_draft(
        &self,
        who: &SignedIn,
        id: RequestId,
        form: &RequestForm,
        seen: Option<&str>,
    ) -> Result<Draft> {
        self.records
            .retrying(|| async {
                let slot: Slot<Draft> = self.records.get(who.scope().draft(id)).await?;
                let current = slot.value.as_ref().map(|draft| &draft.form);
                // The same save, sent twice, overwrites nothing.
                if current == Some(form) {
                    return slot.found().cloned();
                }
                self.ensure_seen(who, Edited::Draft(id), current, seen)
                    .await?;
                let mut change = self.records.change();
                let draft = Draft {
                    form: form.clone(),
                    saved_at: change.now,
                    ..slot.found()?.clone()
                };
                change.write(&slot, &draft);
                change.audit(who.scope(), who.actor(), Some(id), vec![Event::DraftSaved]);
                change.commit().await.map(|()| draft)
            })
            .await
    }

    pub async fn discard_draft(
        &self,
        who: &SignedIn,
        id: RequestId,
        seen: Option<&str>,
    ) -> Result<()> {
        self.records
            .retrying(|| async {
                let slot: Slot<Draft> = self.records.get(who.scope().draft(id)).await?;
                self.ensure_seen(
                    who,
                    Edited::Draft(id),
                    slot.value.as_ref().map(|draft| &draft.form),
                    seen,
                )
                .await?;
                let mut change = self.records.change();
                change.remove(&slot);
                change.audit(
                    who.scope(),
                    who.actor(),
                    Some(id),
                    vec![Event::DraftDiscarded],
                );
                change.commit().await
            })
            .await
    }

    pub async fn draft(&self, who: &SignedIn, id: RequestId) -> Result<Draft> {
        self.records.fetch(who.scope().draft(id)).await
    }

    pub async fn drafts(&self, who: &SignedIn, cursor: Option<&str>) -> Result<Page<Draft>> {
        self.records
            .page(who.scope().drafts().page(cursor, PAGE)?)
            .await
    }
}

async fn commit_draft(
    app: &App,
    scope: Scope,
    actor: Actor,
    form: &RequestForm,
    once: &Once,
) -> Result<Draft> {
    let mut change = app.records.change();
    let draft = Draft {
        id: app.records.new_id(),
        form: form.clone(),
        saved_at: change.now,
        corrects: None,
    };
    change.remember(once, draft.id.0);
    change.put(scope.draft(draft.id), &draft);
    change.audit(scope, actor, Some(draft.id), vec![Event::DraftSaved]);
    change.commit().await.map(|()| draft)
}
