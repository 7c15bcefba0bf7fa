//! Looks up what should be pointed out to the member who decides, as things stand now.

use futures::future::try_join_all;
use sheaf_domain::{
    approval::{Action, Caution},
    batch::Batch,
    client::Recipient,
    ids::{ClientId, RequestId, TemplateId},
    request::{Request, Status},
    search,
    spec::RequestSpec,
    tier::Reach,
};

use super::{
    lookups::{if_there, in_turn},
    reminders::obstacle,
};
use crate::{App, Result, store::Scope, stored::Addresses};

const CANDIDATES: usize = 200;
const LATEST_REQUESTS: usize = 100;

/// How things stand for a proposal's clients.
#[derive(Default)]
pub(crate) struct Outlook {
    pub cautions: Vec<(RequestId, Caution)>,
    /// Of a single new request. They were read first, and every new request rewrites them, so a commit that expects
    /// them fails if the cautions have missed one.
    pub addresses: Option<Addresses>,
}

impl Outlook {
    /// What bears on a standing permission, but for the evidence and the cadence, which cannot change.
    pub fn reach(&self, action: &Action, follows: Option<TemplateId>) -> Reach {
        let has = |is: fn(&Caution) -> bool| self.cautions.iter().any(|(_, caution)| is(caution));
        let reach = Reach {
            is_known_client: true,
            is_batch: matches!(action, Action::SendBatch(_)),
            has_own_words: matches!(action, Action::SendMessage { .. }),
            has_copies: action.spec().is_some_and(|spec| !spec.copies().is_empty()),
            has_attachments: !action.attachments().is_empty(),
            has_similar_open: has(|caution| matches!(caution, Caution::SimilarOpen(_))),
            client_wants_quiet: has(|caution| *caution == Caution::RemindersStopped),
            ..Reach::default()
        };
        let (Action::SendRequest { spec, .. }, Some(addresses)) = (action, &self.addresses) else {
            return reach;
        };
        // The greeting holds the name, so it too must be as the firm wrote it.
        let has_firms_name =
            |to: &Recipient| addresses.client(to).is_some_and(|it| it.recipient == *to);
        Reach {
            is_known_client: spec
                .recipients()
                .all(|to| addresses.record(&to.email).knows(to)),
            has_own_words: follows.is_none() || !spec.recipients().all(has_firms_name),
            follows: Some(follows),
            ..reach
        }
    }
}

impl App {
    pub(crate) async fn outlook(&self, scope: Scope, action: &Action) -> Result<Outlook> {
        let cautions = match action {
            Action::SendRequest { request, spec } => {
                return spec_outlook(self, scope, *request, spec).await;
            }
            Action::SendBatch(batch) => batch_cautions(self, scope, batch).await?,
            Action::SendMessage { request, message } => {
                let is_stopped =
                    if_there(self.read_request(scope, *request).await)?.is_some_and(|it| {
                        it.people
                            .get(message.person)
                            .is_ok_and(|to| it.wants_quiet(to.client))
                    });
                Vec::from_iter(is_stopped.then_some((*request, Caution::RemindersStopped)))
            }
            Action::SendReminders { requests, .. } => {
                let obstacles = in_turn(
                    requests
                        .iter()
                        .map(|&id| obstacle(self, scope, id))
                        .collect(),
                )
                .await?;
                let rows = requests.iter().zip(obstacles);
                rows.filter_map(|(&id, obstacle)| Some((id, Caution::NotReminded(obstacle?))))
                    .collect()
            }
            Action::Call { .. } | Action::Checkpoint { .. } | Action::Erased => Vec::new(),
        };
        Ok(Outlook {
            cautions,
            addresses: None,
        })
    }
}

pub(super) async fn open_requests_of(
    app: &App,
    scope: Scope,
    client: ClientId,
) -> Result<Vec<Request>> {
    let latest = scope.client_requests(client).limit(LATEST_REQUESTS);
    let ids = app.records.page(latest).await?.items;
    let open = in_turn(
        ids.into_iter()
            .map(|id| request_if_open(app, scope, id))
            .collect(),
    )
    .await?;
    Ok(open.into_iter().flatten().collect())
}

async fn request_if_open(app: &App, scope: Scope, id: RequestId) -> Result<Option<Request>> {
    match app.records.get(scope.summary(id)).await?.value {
        Some(summary) if summary.status == Status::Open => {
            if_there(app.read_request(scope, id).await)
        }
        _ => Ok(None),
    }
}

async fn spec_outlook(
    app: &App,
    scope: Scope,
    request: RequestId,
    spec: &RequestSpec,
) -> Result<Outlook> {
    let addresses = app.addresses_in(scope, spec).await?;
    let mut cautions = Vec::new();
    for to in spec.recipients() {
        let record = addresses.record(&to.email);
        let mut own = Vec::new();
        if !record.written_to {
            own.extend(near_match(app, scope, to).await?);
            own.push(Caution::NewAddress(to.email.clone()));
        }
        own.extend(
            record
                .suppressed
                .map(|_| Caution::Undeliverable(to.email.clone())),
        );
        if let Some(client) = record.client(to) {
            let open = open_requests_of(app, scope, client.id).await?;
            own.extend(
                open.iter()
                    .find_map(|other| Caution::similar_open(spec, other)),
            );
            let wants_quiet = open.iter().any(|other| other.wants_quiet(client.id));
            own.extend(wants_quiet.then_some(Caution::RemindersStopped));
        }
        own.retain(|caution| !cautions.contains(caution));
        cautions.extend(own);
    }
    for copied in spec.cc.iter().chain(&spec.bcc) {
        if !app.address(scope, copied).await?.record().written_to {
            cautions.push(Caution::NewAddress(copied.clone()));
        }
    }
    let cautions = cautions
        .into_iter()
        .map(|caution| (request, caution))
        .collect();
    Ok(Outlook {
        cautions,
        addresses: Some(addresses),
    })
}

async fn batch_cautions(
    app: &App,
    scope: Scope,
    batch: &Batch,
) -> Result<Vec<(RequestId, Caution)>> {
    let specs: Vec<_> = batch.specs().collect();
    let lookups = batch
        .rows
        .iter()
        .zip(&specs)
        .map(|(row, spec)| spec_outlook(app, scope, row.request, spec));
    let lookups = lookups.collect();
    let mut cautions: Vec<_> = in_turn(lookups)
        .await?
        .into_iter()
        .flat_map(|row| row.cautions)
        .collect();
    for row in &batch.rows {
        if batch
            .rows
            .iter()
            .filter(|other| other.recipient == row.recipient)
            .count()
            > 1
        {
            cautions.push((row.request, Caution::Repeated));
        }
    }
    Ok(cautions)
}

/// A slip spoils one word, so the client who was meant is found by another, or by a word's start.
async fn near_match(app: &App, scope: Scope, new: &Recipient) -> Result<Option<Caution>> {
    let mut starts = search::words(&format!(
        "{} {}",
        new.name.as_deref().unwrap_or_default(),
        new.email
    ));
    starts.pop();
    starts.iter_mut().for_each(|word| word.truncate(3));
    starts.sort();
    starts.dedup();
    let look_up = |start: &String| {
        app.records
            .page(scope.client_search(start).limit(CANDIDATES))
    };
    let pages = try_join_all(starts.iter().take(6).map(look_up)).await?;
    Ok(Caution::near_match(
        new,
        pages
            .iter()
            .flat_map(|page| &page.items)
            .map(|client| &client.recipient),
    ))
}
