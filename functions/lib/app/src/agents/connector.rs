//! What DokuTrak's connector needs beyond the tools, since it knows nothing of proposals.

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{Approval, Stub},
    ids::RequestId,
    language::Language,
    request::Category,
    search::{SearchQuery, Terms},
    spec::{self, RequestForm},
    tool::Tool,
};

use super::tools::RequestState;
use crate::{App, Result, approvals::gate::pass_gate_for, auth::Agent, requests::ListQuery};

pub struct Matches {
    pub first: Vec<RequestState>,
    /// Sheaf keeps no count, so this stops at a full page: enough to say that there are more.
    pub total: usize,
}

impl App {
    /// Open proposals come first. A model that did not find one would propose it again.
    pub async fn connector_search(
        &self,
        agent: &Agent,
        search: &str,
        limit: usize,
    ) -> Result<Matches> {
        let sent = self
            .agent_requests(
                agent,
                ListQuery {
                    search,
                    ..ListQuery::of(Category::All, usize::MAX)
                },
            )
            .await?
            .items;
        let mut proposed = proposals_matching(self, agent, search).await?;
        let total = proposed.len() + sent.len();
        proposed.truncate(limit);
        let reader = agent.reader();
        let rest = sent
            .iter()
            .take(limit - proposed.len())
            .map(|row| self.request_state(&reader, row.id));
        let rest = try_join_all(rest).await?;
        let proposed = proposed
            .into_iter()
            .map(|approval| RequestState::Proposed(Box::new(approval)));
        Ok(Matches {
            first: proposed.chain(rest).collect(),
            total,
        })
    }

    /// The connector reads a request and its files in two calls at once, so one yes covers two.
    pub async fn connector_request(&self, agent: &Agent, id: RequestId) -> Result<RequestState> {
        pass_gate_for(
            self,
            2,
            agent,
            Tool::GetRequest,
            Some(id),
            (id, "and its files"),
        )
        .await?;
        self.request_state(&agent.reader(), id).await
    }

    /// The language in which this request would go.
    pub async fn language_for(&self, agent: &Agent, form: &RequestForm) -> Result<Language> {
        Ok(self
            .resolve(&agent.workspace, &agent.member, form)
            .await?
            .spec
            .language)
    }
}

async fn proposals_matching(app: &App, agent: &Agent, search: &str) -> Result<Vec<Approval>> {
    let stubs: Vec<Stub> = app.records.all(agent.scope().open_approvals()).await?;
    let of_requests = stubs.iter().filter(|stub| stub.tool == Tool::CreateRequest);
    let loaded =
        try_join_all(of_requests.map(|stub| app.current_approval(&agent.workspace, stub.id)))
            .await?;
    let query = SearchQuery::parse(search);
    let matches = |approval: &Approval| {
        let Some(spec) = approval.action.spec() else {
            return false;
        };
        let heading = spec::heading(spec.title.as_deref(), spec.items.iter());
        let terms = Terms::of(&[
            spec.recipient.display_name(),
            spec.recipient.email.as_str(),
            &heading,
        ]);
        approval.status().is_open() && query.as_ref().is_none_or(|query| query.matches(&terms))
    };
    Ok(loaded.into_iter().filter(matches).collect())
}
