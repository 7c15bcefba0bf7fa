//! From a form to a sent request: the steps that members, agents and batches share.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;
use sheaf_domain::{
    attachment::{Attachment, MAX_ATTACHMENTS},
    event::Actor,
    ids::{ApprovalId, AttachmentId, BulkId, RequestId, TemplateId},
    invalid::Invalid,
    language::Language,
    request::{ApprovalRef, Enrolment, Request},
    spec::{MAX_PEOPLE, PersonSpec, RequestForm, RequestSpec},
    workspace::{Member, Workspace},
};

use crate::{
    App, Error, Result,
    store::{Change, Scope},
    stored::{AddressRecord, Addresses},
};

pub struct Resolved {
    pub spec: RequestSpec,
    pub addresses: Addresses,
    pub unfilled_roles: Vec<String>,
    /// The template that the form follows to the letter.
    pub follows: Option<TemplateId>,
}

impl App {
    /// Validates a form, and looks up all that it refers to.
    pub(crate) async fn resolve(
        &self,
        workspace: &Workspace,
        member: &Member,
        form: &RequestForm,
    ) -> Result<Resolved> {
        let scope = Scope(workspace.id);
        let settings = &workspace.settings;
        let (form, follows) = match form.template {
            Some(id) => {
                let template = named(
                    self.find_template(workspace, id).await,
                    "template_id",
                    "There is no such template.",
                )?;
                (
                    template.fill(form.clone()),
                    template.is_followed_by(form).then_some(id),
                )
            }
            None => (form.clone(), None),
        };
        let people = form.everyone().into_iter().take(MAX_PEOPLE);
        let emails = people
            .filter_map(|person| person.email.parse().ok())
            .collect();
        let attachment_ids = form.attachments_and_forms();
        let (addresses, attachments, room) = futures::join!(
            self.addresses(scope, emails),
            self.attachments(scope, &attachment_ids),
            self.ensure_room_for_requests(scope, 1)
        );
        let addresses = addresses?;
        let today = settings.hours.date_at(self.now());
        let mut spec = form.parse(member, settings, &|to| addresses.client(to), today)?;
        spec.attach(attachments?, &form.items)?;
        room?;
        Ok(Resolved {
            spec,
            addresses,
            unfilled_roles: form.unfilled_roles(),
            follows,
        })
    }

    pub(crate) async fn attachments(
        &self,
        scope: Scope,
        ids: &[AttachmentId],
    ) -> Result<Vec<Attachment>> {
        let ids: BTreeSet<_> = ids.iter().collect();
        if ids.len() > MAX_ATTACHMENTS {
            return Err(Invalid::field(
                "attachment_ids",
                format!("Attach at most {MAX_ATTACHMENTS} files."),
            )
            .into());
        }
        let found = try_join_all(
            ids.into_iter()
                .map(|&id| self.records.fetch(scope.attachment(id))),
        )
        .await;
        named(
            found,
            "attachment_ids",
            "There is no such attachment. Upload it first.",
        )
    }
}

/// Something that a form refers to and that does not exist is that field's problem.
pub fn named<T>(found: Result<T>, field: &str, message: &str) -> Result<T> {
    found.map_err(|error| {
        if matches!(error, Error::NotFound) {
            Invalid::field(field, message).into()
        } else {
            error
        }
    })
}

/// A request about to be sent, and on whose word.
pub struct Dispatch<'a> {
    pub id: RequestId,
    pub spec: RequestSpec,
    pub addresses: &'a Addresses,
    pub actor: Actor,
    pub approval: Option<ApprovalId>,
    /// A client who is new keeps any other language than this. With `None`, none is kept.
    pub firms_language: Option<Language>,
}

impl Change<'_> {
    pub(crate) fn send(&mut self, scope: Scope, dispatch: Dispatch) -> Request {
        self.send_in(scope, None, dispatch)
    }

    pub(crate) fn send_in(
        &mut self,
        scope: Scope,
        bulk: Option<BulkId>,
        Dispatch {
            id,
            spec,
            addresses,
            actor,
            approval,
            firms_language,
        }: Dispatch,
    ) -> Request {
        let approval_ref = approval.map(|approval| ApprovalRef {
            approval,
            spec_digest: Some(self.records.secret.digest(&spec)),
        });
        let mut records = BTreeMap::new();
        let enrol = |person: &PersonSpec| {
            let recipient = &person.recipient;
            let record = records
                .entry(recipient.email.clone())
                .or_insert_with(|| AddressRecord {
                    written_to: true,
                    ..addresses.record(&recipient.email)
                });
            let known = record.clients.len();
            let client = self.enrol(record, recipient);
            if let Some(new) = record.clients.get_mut(known) {
                new.language = firms_language
                    .filter(|&it| it != person.language)
                    .and(Some(person.language));
            }
            Enrolment {
                client,
                nonce: self.records.random_number(),
            }
        };
        let mut request = Request::send(id, spec, enrol, || self.records.new_id(), self.now);
        let edits = addresses
            .iter()
            .filter_map(|(email, slot)| Some((slot, records.get(email)?)));
        match edits.collect::<Vec<_>>()[..] {
            [(slot, record)] if !request.people.are_several() => {
                self.save_address(scope, slot, record)
            }
            ref several => self.save_addresses(scope, several),
        }
        request.approval_ref = approval_ref;
        request.bulk = bulk;
        self.save(scope, actor, None, &mut request);
        request
    }
}
