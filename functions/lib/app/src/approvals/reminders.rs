//! Sheaf's fixed reminder for many requests: one proposal, and then a job that can resume at any of them.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{Action, Approval, Obstacle},
    event::Actor,
    ids::{ApprovalId, ClientId, RequestId},
    invalid::Invalid,
    request::Request,
    tool::Tool,
    workspace::Workspace,
};

use super::{
    cautions::{Outlook, open_requests_of},
    dry_run::is_simulated,
    lookups::{if_there, in_turn},
    propose::{MAX_BATCH, ProposalTerms, ensure_on, submission},
    submit::Proposed,
};
use crate::{
    App, Result,
    auth::Agent,
    requests::sending,
    store::{Change, Scope},
};

const REMINDERS_A_TURN: usize = 25;

impl App {
    /// Those that cannot be reminded are passed over, and the agent is told why.
    pub async fn propose_reminders(
        &self,
        agent: &Agent,
        ids: &BTreeSet<RequestId>,
        terms: ProposalTerms,
    ) -> Result<Proposed> {
        ensure_on(self, agent, Tool::SendReminders).await?;
        if !(1..=MAX_BATCH).contains(&ids.len()) {
            return Err(
                Invalid::field("request_ids", format!("Name 1 to {MAX_BATCH} requests.")).into(),
            );
        }
        let rows = in_turn(
            ids.iter()
                .map(|&id| named_row(self, agent.scope(), id))
                .collect(),
        )
        .await?;
        let mut clients = BTreeSet::new();
        let mut requests = Vec::new();
        let mut passed_over = Vec::new();
        for (&id, (client, obstacle)) in ids.iter().zip(rows) {
            match obstacle {
                Some(obstacle) => passed_over.push((id, obstacle)),
                None if clients.insert(client) => requests.push(id),
                None => passed_over.push((id, Obstacle::OneADay)),
            }
        }
        let action = Action::SendReminders {
            requests,
            passed_over,
        };
        let reach = Outlook::default().reach(&action, None);
        let dry_run = terms.dry_run || ids.iter().any(|id| is_simulated(id.0));
        self.submit(
            agent,
            &submission(
                Tool::SendReminders,
                action,
                reach,
                ProposalTerms { dry_run, ..terms },
            )?,
        )
        .await
    }

    /// Queues the next few, and says whether any may be left.
    pub(crate) async fn continue_reminding(&self, scope: Scope, id: ApprovalId) -> Result<bool> {
        let workspace: Workspace = self.records.fetch(scope.workspace()).await?;
        for _ in 0..REMINDERS_A_TURN {
            if !self
                .records
                .retrying(|| remind_next(self, &workspace, id))
                .await?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub(super) async fn obstacle(app: &App, scope: Scope, id: RequestId) -> Result<Option<Obstacle>> {
    let Some(request) = if_there(app.read_request(scope, id).await)? else {
        return Ok(Some(Obstacle::Ended));
    };
    let open = open_requests_beside(app, scope, &request).await?;
    Ok(request.to_remind(&open, app.now()).err())
}

/// Those of each of its people.
async fn open_requests_beside(app: &App, scope: Scope, request: &Request) -> Result<Vec<Request>> {
    let people = request.people.iter();
    Ok(
        try_join_all(people.map(|it| open_requests_of(app, scope, it.client)))
            .await?
            .concat(),
    )
}

async fn named_row(app: &App, scope: Scope, id: RequestId) -> Result<(ClientId, Option<Obstacle>)> {
    let found = app.request_or_dry_run(scope, id).await;
    let request = sending::named(found, "request_ids", &format!("There is no request {id}."))?;
    let obstacle = if is_simulated(id.0) {
        None
    } else {
        obstacle(app, scope, id).await?
    };
    Ok((request.people.first().client, obstacle))
}

/// The mail and the record of its turn commit together, so none is skipped or sent twice.
async fn remind_next(app: &App, workspace: &Workspace, id: ApprovalId) -> Result<bool> {
    let scope = Scope(workspace.id);
    let (slot, mut approval) = app.load_approval(scope, id).await?;
    let Some(&request) = approval.ticked().get(approval.reminded.len()) else {
        return Ok(false);
    };
    let (mut change, obstacle) = remind(app, scope, &approval, request).await?;
    approval.reminded.push((request, obstacle));
    change.save_approval(workspace, Actor::System, &slot, &approval);
    change.commit().await.map(|()| true)
}

async fn remind<'a>(
    app: &'a App,
    scope: Scope,
    approval: &Approval,
    id: RequestId,
) -> Result<(Change<'a>, Option<Obstacle>)> {
    let Some(loaded) = if_there(app.load(scope, id).await)? else {
        return Ok((app.records.change(), Some(Obstacle::Ended)));
    };
    let mut request = loaded.request.clone();
    let emails = request
        .people
        .iter()
        .map(|it| it.recipient.email.clone())
        .collect();
    let addresses = app.addresses(scope, emails).await?;
    let open = open_requests_beside(app, scope, &request).await?;
    let mut change = app.records.change();
    let people = match request.to_remind(&open, change.now) {
        Ok(people) => people,
        Err(obstacle) => return Ok((change, Some(obstacle))),
    };
    for person in people {
        request.remind_under(approval.id, person, change.now);
    }
    change.save(scope, Actor::Key(approval.key), Some(&loaded), &mut request);
    // Rewritten, so that of two reminders for one client's different requests, one must look again.
    for (_, address) in addresses.iter() {
        change.save_address(scope, address, &address.record());
    }
    // Erasing the request then finds what the agent wrote about it.
    change.put(scope.approval_of(id, approval.id), &approval.id);
    Ok((change, None))
}
