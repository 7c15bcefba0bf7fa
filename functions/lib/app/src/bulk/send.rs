//! Sending one template to many clients.

use std::collections::BTreeSet;

use jiff::{SignedDuration, civil::Date};
use sheaf_domain::{
    batch::Batch,
    client::Client,
    client_list::MAX_CLIENTS,
    event::Event,
    ids::{BulkId, ClientId, TemplateId},
    invalid::Invalid,
    letter::Letter,
    spec::RequestForm,
    workspace::{Member, Workspace},
};

use super::{
    Bulk, Rows,
    mail::BulkMail,
    recurring::{Every, Recurrence},
};
use crate::{
    App, Error, Page, Result,
    auth::SignedIn,
    requests::sending,
    store::{Scope, Slot},
};

#[derive(Clone, Debug)]
pub struct BulkForm {
    pub template: TemplateId,
    pub clients: BTreeSet<ClientId>,
    pub deadline: String,
    pub repeat: Option<Every>,
}

pub struct BulkPreview {
    /// Sending takes this and the digest back, so it sends what was shown, and once.
    pub id: BulkId,
    pub digest: String,
    pub batch: Batch,
    /// The first client's.
    pub letter: Letter,
    /// Each client takes the first role, and the items of these are left out.
    pub unfilled_roles: Vec<String>,
}

impl App {
    pub async fn preview_bulk(&self, who: &SignedIn, form: &BulkForm) -> Result<BulkPreview> {
        let batch = batch(self, who.workspace(), who.member(), form, self.today(who)).await?;
        let digest = self
            .secret
            .digest(&(batch.specs().collect::<Vec<_>>(), form.repeat));
        let template = self.find_template(who.workspace(), form.template).await?;
        Ok(BulkPreview {
            unfilled_roles: template.fill(RequestForm::default()).unfilled_roles(),
            id: self.records.new_id(),
            digest,
            letter: Letter::invitations(&batch.spec(&batch.rows[0])).remove(0),
            batch,
        })
    }

    pub async fn send_bulk(
        &self,
        who: &SignedIn,
        form: &BulkForm,
        id: BulkId,
        previewed: &str,
    ) -> Result<Bulk> {
        self.records
            .retrying(|| async {
                if let Some(begun) = self.records.get(who.scope().bulk(id)).await?.value {
                    return Ok(begun);
                }
                let BulkPreview { batch, digest, .. } = self.preview_bulk(who, form).await?;
                if digest != previewed {
                    return Err(Error::Stale);
                }
                self.ensure_room_for_requests(who.scope(), batch.rows.len())
                    .await?;
                let mut change = self.records.change();
                if let Some(every) = form.repeat {
                    let recurrence = Recurrence::after_first(
                        id.0.into(),
                        who.member().id,
                        form,
                        every,
                        &batch,
                        self.today(who),
                    );
                    change.save_recurrence(
                        who.workspace(),
                        who.actor(),
                        &Slot::vacant(who.scope().recurrence(recurrence.id)),
                        &recurrence,
                    );
                }
                let bulk =
                    change.begin_bulk(who.scope(), who.actor(), id, &Rows::requests(batch), None);
                change.commit().await.map(|()| bulk)
            })
            .await
    }

    pub async fn bulk(&self, who: &SignedIn, id: BulkId) -> Result<Bulk> {
        self.records.fetch(who.scope().bulk(id)).await
    }

    /// What became of its mail. `None` for an import, and for a send that 0.1.0 began.
    pub async fn bulk_mail(&self, who: &SignedIn, bulk: &Bulk) -> Result<Option<BulkMail>> {
        self.mail_of_bulk(who.scope(), bulk).await
    }

    /// The latest few, newest first.
    pub async fn bulks(&self, who: &SignedIn) -> Result<Page<Bulk>> {
        self.records.page(who.scope().bulks().page(None, 20)?).await
    }

    /// A send with the same heading in the last week, which the member may be repeating by mistake.
    pub async fn recent_bulk_like(&self, who: &SignedIn, batch: &Batch) -> Result<Option<Bulk>> {
        let heading = Some(batch.heading());
        let since = self.now() - SignedDuration::from_hours(7 * 24);
        Ok(self
            .bulks(who)
            .await?
            .items
            .into_iter()
            .find(|bulk| bulk.heading == heading && bulk.began_at > since))
    }

    /// What has gone stays sent.
    pub async fn stop_bulk(&self, who: &SignedIn, id: BulkId) -> Result<Bulk> {
        self.records
            .retrying(|| async {
                let slot: Slot<Bulk> = self.records.get(who.scope().bulk(id)).await?;
                let mut bulk = slot.found()?.clone();
                let mut change = self.records.change();
                if bulk.is_running() {
                    bulk.is_stopped = true;
                    change.write(&slot, &bulk);
                    change.audit(
                        who.scope(),
                        who.actor(),
                        None,
                        vec![Event::BulkStopped { bulk_id: id }],
                    );
                }
                change.commit().await.map(|()| bulk)
            })
            .await
    }

    /// Every client, by name, for choosing among them.
    pub async fn all_clients(&self, who: &SignedIn) -> Result<Vec<Client>> {
        self.records.all(who.scope().clients_by_name()).await
    }
}

pub(super) async fn batch(
    app: &App,
    workspace: &Workspace,
    member: &Member,
    form: &BulkForm,
    period: Date,
) -> Result<Batch> {
    let scope = Scope(workspace.id);
    let wrong_number =
        || Invalid::field("client_ids", format!("Choose 1 to {MAX_CLIENTS} clients."));
    let mut clients: Vec<Client> = app.records.all(scope.clients_by_name()).await?;
    clients.retain(|client| form.clients.contains(&client.id));
    if clients.len() > MAX_CLIENTS {
        return Err(wrong_number().into());
    }
    let template = sending::named(
        app.find_template(workspace, form.template).await,
        "template_id",
        "There is no such template.",
    )?;
    let attachments = app
        .attachments(scope, &template.attachments_and_forms())
        .await?;
    app.ensure_room_for_requests(scope, 1).await?;
    let spec_of = |client: &Client| {
        let typed = template.fill(RequestForm {
            email: client.recipient.email.to_string(),
            deadline: form.deadline.clone(),
            ..RequestForm::default()
        });
        let mut spec = typed.parse(
            member,
            &workspace.settings,
            &|_| Some(client.clone()),
            period,
        )?;
        spec.attach(attachments.clone(), &typed.items)?;
        Ok(spec)
    };
    let specs = clients
        .iter()
        .map(spec_of)
        .collect::<Result<_, Invalid>>()?;
    Ok(Batch::of(specs, || app.records.new_id()).ok_or_else(wrong_number)?)
}
