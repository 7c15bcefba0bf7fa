//! Templates: the firm's own, and the starters that every workspace has.

use sheaf_domain::{
    event::Event, ids::TemplateId, spec::RequestForm, starter, template::Template,
    violation::Violation,
};

use crate::{
    App, IdempotencyKey, Result,
    audit::Edited,
    auth::{Reader, SignedIn},
    bulk::Recurrence,
    store::Slot,
};

const MAX_TEMPLATES: usize = 200;

impl App {
    /// The firm's own by name, and then the starters.
    pub async fn templates(&self, reader: &Reader) -> Result<Vec<Template>> {
        let mut own: Vec<Template> = self.records.all(reader.scope().templates()).await?;
        own.sort_by_key(|template| template.name.to_lowercase());
        Ok(own
            .into_iter()
            .chain(starter::all(reader.workspace().settings.language))
            .collect())
    }

    pub async fn template(&self, reader: &Reader, id: TemplateId) -> Result<Template> {
        self.find_template(reader.workspace(), id).await
    }

    pub async fn create_template(
        &self,
        who: &SignedIn,
        name: &str,
        form: &RequestForm,
        key: &IdempotencyKey,
    ) -> Result<Template> {
        let template = Template::parse(self.records.new_id(), name, form)?;
        let (_, existing) = futures::try_join!(
            async {
                self.attachments(who.scope(), &form.attachments_and_forms())
                    .await
            },
            self.templates(who)
        )?;
        if existing.len() >= MAX_TEMPLATES {
            return Err(Violation::TooManyTemplates.into());
        }
        self.records
            .retrying(|| async {
                let once = self
                    .records
                    .once(who.scope(), who.actor(), key, (name, form))
                    .await?;
                if let Some(id) = once.created_before() {
                    return self.template(who, id).await;
                }
                let mut change = self.records.change();
                change.remember(&once, template.id.0);
                change.put(who.scope().template(template.id), &template);
                change.audit(
                    who.scope(),
                    who.actor(),
                    None,
                    vec![Event::TemplateSaved {
                        template_id: template.id,
                    }],
                );
                change.commit().await.map(|()| template.clone())
            })
            .await
    }

    pub async fn update_template(
        &self,
        who: &SignedIn,
        id: TemplateId,
        name: &str,
        form: &RequestForm,
        seen: Option<&str>,
    ) -> Result<Template> {
        let template = Template::parse(id, name, form)?;
        self.attachments(who.scope(), &form.attachments_and_forms())
            .await?;
        replace_template(self, who, id, Some(&template), seen)
            .await
            .map(|()| template)
    }

    pub async fn delete_template(
        &self,
        who: &SignedIn,
        id: TemplateId,
        seen: Option<&str>,
    ) -> Result<()> {
        let recurrences: Vec<Recurrence> = self.records.all(who.scope().recurrences()).await?;
        if recurrences
            .iter()
            .any(|recurrence| recurrence.template == id)
        {
            return Err(Violation::TemplateInUse.into());
        }
        replace_template(self, who, id, None, seen).await
    }
}

async fn replace_template(
    app: &App,
    who: &SignedIn,
    template_id: TemplateId,
    new: Option<&Template>,
    seen: Option<&str>,
) -> Result<()> {
    app.records
        .retrying(|| async {
            let slot: Slot<Template> = app.records.get(who.scope().template(template_id)).await?;
            // The same save, sent twice, overwrites nothing.
            if new.is_some() && new == slot.value.as_ref() {
                return Ok(());
            }
            app.ensure_seen(
                who,
                Edited::Template(template_id),
                slot.value.as_ref(),
                seen,
            )
            .await?;
            let mut change = app.records.change();
            match new {
                Some(template) => change.write(&slot, template),
                None => change.remove(&slot),
            }
            let event = if new.is_some() {
                Event::TemplateSaved { template_id }
            } else {
                Event::TemplateDeleted { template_id }
            };
            change.audit(who.scope(), who.actor(), None, vec![event]);
            change.commit().await
        })
        .await
}
