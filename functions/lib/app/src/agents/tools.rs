//! The tools that reach nobody. Each passes the key's controls first.

use futures::future::try_join_all;
use jiff::SignedDuration;
use serde::Serialize;
use sheaf_domain::{
    approval::Approval,
    archive::{self, RefusedFiles},
    attachment::Attachment,
    ids::{ApprovalId, ItemId, RequestId},
    invalid::InField,
    request::{Request, Summary},
    spec::RequestForm,
    text,
    tool::Tool,
};

use crate::{
    App, Error, IdempotencyKey, Page, Result,
    approvals::{gate::pass_gate, is_simulated},
    auth::{Agent, Reader},
    exports::{Archive, Reach},
    requests::{Draft, ListQuery},
};

/// Within API Gateway's 29 seconds.
const LONGEST_WAIT: u32 = 25;
const POLL: SignedDuration = SignedDuration::from_millis(500);
const PROPOSALS_PAGE: usize = 25;

pub enum RequestState {
    Sent(Box<Request>),
    /// It has an id, and has not gone.
    Proposed(Box<Approval>),
}

pub struct Replacement {
    pub request: Request,
    pub restarted: bool,
}

/// How a caller can take a zip.
#[derive(Clone, Copy)]
pub enum Handover {
    AnyWay,
    /// It is built into storage even where it could be streamed.
    Link,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Downloaded {
    Files(RefusedFiles),
    Pdf(ItemId),
}

pub struct Download {
    pub name: String,
    /// `None` in a simulation.
    pub archive: Option<Archive>,
}

impl App {
    pub async fn request_state(&self, reader: &Reader, id: RequestId) -> Result<RequestState> {
        match self.request_or_dry_run(reader.scope(), id).await {
            Err(Error::NotFound) => {
                let approval = self
                    .records
                    .fetch(reader.scope().proposed_request(id))
                    .await?;
                Ok(RequestState::Proposed(Box::new(
                    self.listed_approval(reader.workspace(), approval).await?,
                )))
            }
            sent => Ok(RequestState::Sent(Box::new(sent?))),
        }
    }

    pub async fn agent_request(&self, agent: &Agent, id: RequestId) -> Result<RequestState> {
        self.request_state(
            &self.permit(agent, Tool::GetRequest, Some(id), id).await?,
            id,
        )
        .await
    }

    pub async fn agent_requests(
        &self,
        agent: &Agent,
        query: ListQuery<'_>,
    ) -> Result<Page<Summary>> {
        let arguments = (query.category.name(), query.search, query.cursor);
        self.requests(
            &self
                .permit(agent, Tool::ListRequests, None, arguments)
                .await?,
            query,
        )
        .await
    }

    pub async fn agent_download(
        &self,
        agent: &Agent,
        id: RequestId,
        contents: Downloaded,
        handover: Handover,
    ) -> Result<Download> {
        let spent = pass_gate(
            self,
            agent,
            Tool::DownloadDocuments,
            Some(id),
            (id, contents),
        )
        .await?;
        let reader = agent.reader();
        let mut name = archive::zip_name(&self.request_or_dry_run(agent.scope(), id).await?);
        let archive = match (contents, handover) {
            _ if is_simulated(id.0) => None,
            (Downloaded::Files(refused), Handover::Link) => {
                Some(self.archive_link(&reader, id, refused).await?)
            }
            (Downloaded::Files(refused), Handover::AnyWay) => {
                Some(self.archive(&reader, id, refused).await?)
            }
            (Downloaded::Pdf(document), _) => {
                let pdf;
                (name, pdf) = self
                    .named_pdf(&reader, id, document, Reach::CopiesOnly)
                    .await?;
                Some(pdf)
            }
        };
        let is_building = matches!(archive, Some(Archive::Building));
        if is_building && let Some(spent) = spent {
            let mut change = self.records.change();
            change.give_back(spent.repeat, spent.approval);
            change.commit_if_possible().await;
        }
        Ok(Download { name, archive })
    }

    /// The message is kept beside the audit trail, where erasing the request takes it too. It is never sent.
    pub async fn request_replacement(
        &self,
        agent: &Agent,
        id: RequestId,
        message: &str,
    ) -> Result<Replacement> {
        let message = text::paragraphs(message, text::MAX_MESSAGE).in_field("message")?;
        self.permit(agent, Tool::RequestReplacement, Some(id), (id, &message))
            .await?;
        let scope = agent.scope();
        let remark = message.as_ref().map(|message| self.secret.digest(message));
        if agent.key.is_test || is_simulated(id.0) {
            let mut request = self.request_or_dry_run(scope, id).await?;
            return Ok(Replacement {
                restarted: request.request_replacement(remark, self.now())?,
                request,
            });
        }
        self.records
            .retrying(|| async {
                let loaded = self.load(scope, id).await?;
                let mut request = loaded.request.clone();
                let mut change = self.records.change();
                let restarted = request.request_replacement(remark.clone(), change.now)?;
                if let Some((digest, message)) = remark.as_ref().zip(message.as_ref()) {
                    change.put(scope.remark(id, digest), message);
                }
                change.save(scope, agent.actor(), Some(&loaded), &mut request);
                change
                    .commit()
                    .await
                    .map(|()| Replacement { request, restarted })
            })
            .await
    }

    /// The decision on a request, for a caller who knows only the request's id.
    pub async fn agent_proposal_for(&self, agent: &Agent, id: RequestId) -> Result<Approval> {
        let approval = if is_simulated(id.0) {
            id.0.into()
        } else {
            self.records
                .fetch(agent.scope().proposed_request(id))
                .await?
        };
        self.agent_approval(agent, approval, 0).await
    }

    /// Waits up to so many seconds for a decision, so that an agent can go on the moment that there is one.
    pub async fn agent_approval(
        &self,
        agent: &Agent,
        id: ApprovalId,
        wait_seconds: u32,
    ) -> Result<Approval> {
        if is_simulated(id.0) {
            return self.dry_run(agent.scope(), id.0).await;
        }
        let until = self.now() + SignedDuration::from_secs(wait_seconds.min(LONGEST_WAIT).into());
        loop {
            let approval = self.current_approval(&agent.workspace, id).await?;
            if !approval.status().is_open() || self.now() >= until {
                return self.with_outcomes(agent.scope(), approval).await;
            }
            self.records.clock.sleep(POLL).await;
        }
    }

    /// The key's own proposals, newest first, or whichever proposal of the workspace last used a `source_ref`.
    pub async fn agent_proposals(
        &self,
        agent: &Agent,
        source_ref: &str,
        cursor: Option<&str>,
    ) -> Result<Page<Approval>> {
        self.permit(agent, Tool::ListProposals, None, (source_ref, cursor))
            .await?;
        let scope = agent.scope();
        let (ids, next_cursor): (Vec<_>, _) = match text::single_spaced(source_ref) {
            none if none.is_empty() => {
                let page = self
                    .records
                    .page(scope.approvals().page(cursor, PROPOSALS_PAGE)?)
                    .await?;
                (
                    page.items
                        .iter()
                        .filter(|stub| stub.key == agent.key.id)
                        .map(|stub| stub.id)
                        .collect(),
                    page.next_cursor,
                )
            }
            source => (
                self.source_slot(scope, &source)
                    .await?
                    .value
                    .into_iter()
                    .collect(),
                None,
            ),
        };
        let items = try_join_all(
            ids.into_iter()
                .map(|id| self.listed_approval(&agent.workspace, id)),
        )
        .await?;
        Ok(Page { items, next_cursor })
    }

    /// A test key stores it too, since a dry run must be able to name it. It reaches nobody.
    pub async fn agent_attachment(
        &self,
        agent: &Agent,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<Attachment> {
        let described = self.describe_attachment(agent.scope(), name, &bytes)?;
        self.permit(
            agent,
            Tool::UploadAttachment,
            None,
            (&described.name, &described.content.sha256),
        )
        .await?;
        self.store_attachment(agent.scope(), agent.actor(), name, bytes)
            .await
    }

    pub async fn agent_draft(
        &self,
        agent: &Agent,
        form: &RequestForm,
        key: IdempotencyKey,
    ) -> Result<Draft> {
        self.permit(agent, Tool::SaveDraft, None, form).await?;
        if agent.key.is_test {
            return Ok(Draft {
                id: self.records.new_id(),
                form: form.clone(),
                saved_at: self.now(),
                corrects: None,
            });
        }
        // A broken call is made again under a new id, so the form itself is the key.
        let key = IdempotencyKey(key.0.or_else(|| Some(self.secret.digest(form))));
        self.store_draft(agent.scope(), agent.actor(), form, &key)
            .await
    }
}
