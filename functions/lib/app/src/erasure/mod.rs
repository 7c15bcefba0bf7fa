//! Destroying a request or a client for good. The audit trail keeps that it happened, by id alone.

mod attachments;
mod mentions;
mod person;
mod retention;
pub(crate) mod tables;

use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    client::Client,
    erasure::Erased,
    event::{Actor, Event},
    ids::{ClientId, RequestId},
    passkey::Deed,
    workspace::Workspace,
};

use self::mentions::{forget_mentions, redact};
pub(crate) use self::{mentions::ErasureProgress, retention::Watch};
use crate::{
    App, Result,
    auth::{Intent, SignedIn},
    error::IfFound,
    files::objects,
    jobs::{Job, PAUSE, Remains},
    store::{Change, Scope, Slot, decode},
    stored::{Loaded, tables::approvals::APPROVALS_OF_REQUEST},
};

const AT_ONCE: usize = 90;
const FOR_THE_CHECK: SignedDuration = SignedDuration::from_mins(3);
/// An upload, a check or a proposal that was under way can land just after the first.
const SECOND_PASS: SignedDuration = SignedDuration::from_hours(48);

impl App {
    /// It is gone from every page at once. A job then destroys its files.
    pub async fn erase_request(&self, who: &SignedIn, id: RequestId) -> Result<()> {
        self.require_owner(who, "erase a request").await?;
        let request = self.read_request(who.scope(), id).await?;
        let words = format!(
            "Erase “{}” for {}, with all of its files",
            request.heading(),
            request.summary().names()
        );
        self.confirm(who, Intent::new(Deed::Erase, words, &"request").about(id.0))
            .await?;
        begin_erasure(self, who.scope(), who.actor(), id).await
    }

    pub async fn erase_client(&self, who: &SignedIn, id: ClientId) -> Result<()> {
        self.require_owner(who, "erase a client").await?;
        let scope = who.scope();
        self.records
            .retrying(|| async {
                let (client, progress) = futures::try_join!(
                    self.records.get(scope.client(id)),
                    self.records.get(scope.erasure(id))
                )?;
                let words = format!(
                    "Erase {}, with all of their requests and files",
                    client.found()?.recipient.display_name()
                );
                self.confirm(who, Intent::new(Deed::Erase, words, &"client").about(id.0))
                    .await?;
                let mut change = self.records.change();
                if progress.value.is_none() {
                    change.rely_on(&client);
                    change.write(&progress, &ErasureProgress::default());
                    change.enqueue(scope, Job::EraseClient { client: id }, change.now);
                    change.audit(
                        scope,
                        who.actor(),
                        None,
                        vec![Event::ClientErased { client_id: id }],
                    );
                }
                change.commit().await
            })
            .await
    }

    /// Gives the time to go on at, if there is more to do. The client's record goes last, since it is what leads to the rest.
    pub(crate) async fn continue_erasing(
        &self,
        scope: Scope,
        id: ClientId,
    ) -> Result<Option<Timestamp>> {
        let soon = || Some(self.now() + PAUSE);
        let (workspace, client): (Workspace, Slot<Client>) = futures::try_join!(
            self.records.fetch(scope.workspace()),
            self.records.get(scope.client(id))
        )?;
        let Some(Client {
            recipient,
            former_addresses,
            ..
        }) = &client.value
        else {
            // An earlier attempt may have stopped just short of this.
            return self.destroy_exports(scope).await.map(|()| None);
        };
        let requests = self
            .records
            .items(scope.client_requests(id).page(None, AT_ONCE)?)
            .await?
            .items;
        for pointer in &requests {
            let request = decode(pointer)?;
            let step = || person::erase_from(self, scope, request, id);
            loop {
                match self.records.retrying(step).await.if_found()? {
                    Some(person::Progress::More) => {}
                    Some(person::Progress::Waiting) => return Ok(Some(self.now() + FOR_THE_CHECK)),
                    Some(person::Progress::Gone) => break,
                    // Someone else has erased it first.
                    None => {
                        break self
                            .records
                            .delete_all(std::slice::from_ref(pointer))
                            .await?;
                    }
                }
            }
        }
        if !requests.is_empty() {
            return Ok(soon());
        }

        let (address, members) = futures::try_join!(
            self.address(scope, &recipient.email),
            self.records.all(scope.members())
        )?;
        let mut record = address.record();
        record.take(id);
        let mut homes = vec![(recipient.email.clone(), record.recipients())];
        for former in former_addresses {
            homes.push((
                former.clone(),
                self.address(scope, former).await?.record().recipients(),
            ));
        }
        let erased = Erased::new(homes, &members);
        let progress = self
            .records
            .get(scope.erasure(id))
            .await?
            .value
            .unwrap_or_default();
        if let Some(progress) = forget_mentions(self, &workspace, &erased, progress).await? {
            let mut change = self.records.change();
            change.rely_on(&client);
            change.put(scope.erasure(id), &progress);
            return change.commit().await.map(|()| soon());
        }

        // A request sent meanwhile either shows here, or has rewritten the address and fails this commit.
        if !self
            .records
            .items(scope.client_requests(id).page(None, 1)?)
            .await?
            .items
            .is_empty()
        {
            return Ok(soon());
        }
        let mut change = self.records.change();
        change.save_address(scope, &address, &record);
        change.delete(scope.erasure(id));
        change.commit().await?;
        self.destroy_exports(scope).await.map(|()| None)
    }

    pub(crate) async fn destroy(&self, scope: Scope, remains: &Remains) -> Result<()> {
        let (workspace, rows): (Workspace, _) = futures::try_join!(
            self.records.fetch(scope.workspace()),
            self.records.all_items(scope.all_of(remains.request))
        )?;
        let pointers = rows
            .iter()
            .filter(|row| APPROVALS_OF_REQUEST.holds(&row.key))
            .map(decode);
        for id in pointers.chain(remains.approval.map(Ok)) {
            redact(self, &workspace, id?, |approval| {
                approval.erase_request(remains.request)
            })
            .await?;
        }
        let folders = objects::of_request(scope.0, remains.request);
        try_join_all(folders.iter().map(|folder| self.files.erase(folder))).await?;
        self.destroy_exports(scope).await?;
        erase_kept_mail(self, scope, remains.request).await?;
        for &attachment in &remains.attachments {
            self.drop_if_unused(scope, attachment).await?;
        }
        self.records.delete_all(&rows).await
    }
}

async fn begin_erasure(app: &App, scope: Scope, actor: Actor, id: RequestId) -> Result<()> {
    app.records
        .retrying(|| async {
            let loaded = app.load(scope, id).await?;
            let mut change = app.records.change();
            change.begin_erasure(scope, actor, &loaded);
            change.commit().await
        })
        .await
}

async fn erase_kept_mail(app: &App, scope: Scope, request: RequestId) -> Result<()> {
    if let Some(kept) = &app.kept_mail {
        kept.erase(scope.0, request, None).await?;
    }
    Ok(())
}

impl Change<'_> {
    /// Takes a request off every page, and plans the destruction of the rest.
    fn begin_erasure(&mut self, scope: Scope, actor: Actor, loaded: &Loaded) {
        let request = &loaded.request;
        let remains = Remains {
            request: request.id,
            approval: request
                .approval_ref
                .as_ref()
                .map(|approval_ref| approval_ref.approval),
            attachments: request
                .attachments
                .iter()
                .map(|attachment| attachment.id)
                .collect(),
        };
        self.unlist(scope, loaded);
        self.enqueue(scope, Job::Destroy(remains.clone()), self.now);
        self.enqueue(scope, Job::Destroy(remains), self.now + SECOND_PASS);
        self.audit(scope, actor, Some(request.id), vec![Event::RequestErased]);
    }
}
