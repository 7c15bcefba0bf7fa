//! Previewing a request, and sending it.

use jiff::Timestamp;
use sheaf_domain::{
    client::Recipient,
    ids::RequestId,
    letter::Letter,
    passkey::Deed,
    request::Request,
    spec::{RequestForm, RequestSpec},
};

use super::{
    Draft,
    sending::{Dispatch, Resolved},
};
use crate::{
    App, Error, IdempotencyKey, Result,
    audit::Edited,
    auth::{Intent, SignedIn},
    store::Slot,
};

/// What sending a draft would do.
pub struct Preview {
    pub spec: RequestSpec,
    /// One for each person.
    pub letters: Vec<Letter>,
    pub reminders: Vec<Timestamp>,
    /// Those to whom mail has stopped.
    pub suppressed: Vec<Recipient>,
    /// The clients at these addresses, where sending would add another beside them.
    pub housemates: Vec<Recipient>,
    /// A template's roles that nobody was named for, whose items are left out.
    pub unfilled_roles: Vec<String>,
    /// Sending takes this back, and so sends nothing but what was shown.
    pub digest: String,
}

impl App {
    pub async fn send_request(
        &self,
        who: &SignedIn,
        form: &RequestForm,
        key: &IdempotencyKey,
    ) -> Result<Request> {
        let scope = who.scope();
        let actor = who.actor();
        self.records
            .retrying(|| async {
                let (once, resolved) = futures::join!(
                    self.records.once(scope, actor, key, form),
                    self.resolve(who.workspace(), who.member(), form)
                );
                let once = once?;
                // Before the form's faults: a repeat made after the deadline has passed is still a repeat.
                if let Some(id) = once.created_before() {
                    return self.read_request(scope, id).await;
                }
                let Resolved {
                    spec, addresses, ..
                } = resolved?;
                let (id, mut change): (RequestId, _) =
                    (self.records.new_id(), self.records.change());
                change.remember(&once, id.0);
                let request = change.send(
                    scope,
                    Dispatch {
                        id,
                        spec,
                        addresses: &addresses,
                        actor,
                        approval: None,
                        firms_language: Some(who.workspace().settings.language),
                    },
                );
                change.commit().await.map(|()| request)
            })
            .await
    }

    pub async fn preview_draft(&self, who: &SignedIn, id: RequestId) -> Result<Preview> {
        let form = self.draft(who, id).await?.form;
        let Resolved {
            spec,
            addresses,
            unfilled_roles,
            ..
        } = self.resolve(who.workspace(), who.member(), &form).await?;
        let new = spec
            .recipients()
            .filter(|to| addresses.client(to).is_none());
        let mut housemates: Vec<_> = new
            .flat_map(|to| addresses.record(&to.email).recipients())
            .collect();
        housemates.retain(|other| other.name.is_some() && spec.recipients().all(|to| to != other));
        let suppressed = spec
            .recipients()
            .filter(|to| addresses.record(&to.email).suppressed.is_some());
        Ok(Preview {
            housemates,
            unfilled_roles,
            letters: Letter::invitations(&spec),
            reminders: spec.reminders(self.now()),
            suppressed: suppressed.cloned().collect(),
            digest: self.secret.digest(&spec),
            spec,
        })
    }

    /// The request takes the draft's id, so a second press finds it sent.
    pub async fn send_draft(
        &self,
        who: &SignedIn,
        id: RequestId,
        previewed: &str,
    ) -> Result<Request> {
        let scope = who.scope();
        let actor = who.actor();
        self.records
            .retrying(|| async {
                let slot: Slot<Draft> = self.records.get(scope.draft(id)).await?;
                let Some(draft) = &slot.value else {
                    return already_sent(self, who, id).await;
                };
                let Resolved {
                    spec, addresses, ..
                } = self
                    .resolve(who.workspace(), who.member(), &draft.form)
                    .await?;
                if self.secret.digest(&spec) != previewed {
                    return Err(self
                        .overtaken(who, Edited::Draft(id))
                        .await?
                        .unwrap_or(Error::Stale));
                }
                // The agent may have revised it since, and then it is the latest that this takes the place of.
                let corrected = match draft.corrects {
                    Some(_) => Some(
                        self.load_approval(
                            scope,
                            self.records.fetch(scope.proposed_request(id)).await?,
                        )
                        .await?,
                    ),
                    None => None,
                };
                if let Some((_, proposal)) = &corrected {
                    let words = format!("Send your version of: {}", proposal.summary());
                    self.confirm(
                        who,
                        Intent::new(Deed::SendCorrection, words, &previewed).about(proposal.id.0),
                    )
                    .await?;
                }
                let mut change = self.records.change();
                if let Some((stored, mut proposal)) = corrected {
                    proposal.give_way_to(id)?;
                    change.save_approval(who.workspace(), actor, &stored, &proposal);
                }
                change.remove(&slot);
                let request = change.send(
                    scope,
                    Dispatch {
                        id,
                        spec,
                        addresses: &addresses,
                        actor,
                        approval: None,
                        firms_language: Some(who.workspace().settings.language),
                    },
                );
                change.commit().await.map(|()| request)
            })
            .await
    }
}

/// What a colleague has sent is not what this member previewed.
async fn already_sent(app: &App, who: &SignedIn, id: RequestId) -> Result<Request> {
    match app.read_request(who.scope(), id).await {
        Ok(request) if request.sender.member == who.member().id => Ok(request),
        Ok(_) => Err(app
            .overtaken(who, Edited::Draft(id))
            .await?
            .unwrap_or(Error::Stale)),
        Err(Error::NotFound) => Err(app
            .overtaken(who, Edited::Draft(id))
            .await?
            .unwrap_or(Error::NotFound)),
        Err(error) => Err(error),
    }
}
