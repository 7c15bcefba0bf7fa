//! The audit trail in sentences: the workspace's, one key's or one request's.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_domain::{
    approval::Approval,
    event::{AuditEvent, Event},
    ids::{KeyId, RequestId},
    key::ApiKey,
    request::{Request, Summary},
};

use super::{frame::Frame, history::Narrator, labels};
use crate::{Web, extract::Query, html::page, problem::Answer, routes::Routes};

pub fn routes() -> Routes {
    Routes::default().get("/activity", show)
}

#[derive(Template)]
#[template(path = "dashboard/activity.html")]
struct Activity {
    frame: Frame,
    key: Option<KeyId>,
    request: Option<Request>,
    keys: Vec<ApiKey>,
    rows: Vec<(String, AuditEvent)>,
    requests: Vec<Summary>,
    proposals: Vec<Approval>,
    next_cursor: Option<String>,
}

impl Activity {
    fn subject(&self, audited: &AuditEvent) -> Option<&Summary> {
        self.requests
            .iter()
            .find(|request| Some(request.id) == request_of(audited))
    }

    fn proposal(&self, audited: &AuditEvent) -> Option<&Approval> {
        self.proposals
            .iter()
            .find(|approval| Some(approval.id) == audited.event.approval())
    }
}

fn is_proposing(audited: &AuditEvent) -> bool {
    matches!(audited.event, Event::Proposed { .. } | Event::Held { .. })
}

fn request_of(audited: &AuditEvent) -> Option<RequestId> {
    if let Event::ToolUsed { about, .. } = audited.event {
        about
    } else {
        audited.request_id
    }
}

#[derive(Deserialize)]
struct Which {
    key: Option<KeyId>,
    request: Option<RequestId>,
    cursor: Option<String>,
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Query(which): Query<Which>,
) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let cursor = which.cursor.as_deref();
    let (events, request) = match (which.key, which.request) {
        (Some(key), _) => (app.key_activity(who, key, cursor).await?, None),
        (None, Some(id)) => (
            app.timeline(who, id, cursor).await?,
            Some(app.request(who, id).await?),
        ),
        (None, None) => (app.audit(who, cursor).await?, None),
    };
    let about: BTreeSet<_> = events.items.iter().filter_map(request_of).collect();
    let proposed: BTreeSet<_> = events
        .items
        .iter()
        .filter_map(|audited| audited.event.approval())
        .collect();
    let (members, keys, requests, proposals) = futures::try_join!(
        app.members(who),
        app.keys(who),
        app.summaries(who, about),
        app.approvals_by_id(who, proposed)
    )?;
    let narrator = Narrator {
        members: &members,
        keys: &keys,
        request: request.as_ref(),
    };
    let notable = events
        .items
        .into_iter()
        .filter(|audited| !Narrator::is_routine(&audited.event));
    let rows = notable
        .map(|audited| (narrator.tell(&audited), audited))
        .collect();
    let next_cursor = events.next_cursor;
    Ok(page(
        StatusCode::OK,
        &Activity {
            frame,
            key: which.key,
            request,
            keys,
            rows,
            requests,
            proposals,
            next_cursor,
        },
    ))
}
