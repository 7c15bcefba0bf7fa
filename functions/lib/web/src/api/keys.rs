use std::collections::{BTreeMap, BTreeSet};

use axum::{extract::State, http::StatusCode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_app::{
    api_keys::{NewKey, StandingForm},
    auth::SignedIn,
};
use sheaf_domain::{
    ids::{KeyId, TemplateId},
    key::{ApiKey, Controls, KeyKind, KeyStatus},
    tool::{Mode, Preset, Tool},
};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::{List, Router};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Idempotent, Json, Path},
    problem::Answer,
};

pub fn routes() -> Router {
    Router::new()
        .routes(routes!(issue_key, list_keys))
        .routes(routes!(revoke_key))
        .routes(routes!(set_controls))
        .routes(routes!(grant_standing, withdraw_standing))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Key)]
struct KeyView {
    id: Uuid,
    name: String,
    /// `agent` or `integration`.
    #[schema(value_type = String)]
    kind: KeyKind,
    /// Only in the answer that first issues it.
    key: Option<String>,
    /// `activating`, `active`, `expired` or `revoked`.
    #[schema(value_type = String)]
    status: KeyStatus,
    is_test: bool,
    created_at: Timestamp,
    expires_at: Option<Timestamp>,
    last_used_at: Option<Timestamp>,
    /// `off`, `ask` or `automatic`, by tool.
    #[schema(value_type = BTreeMap<String, String>)]
    tools: BTreeMap<Tool, Mode>,
    /// Null once it has ended.
    standing_permission: Option<String>,
}

impl KeyView {
    fn new(key: ApiKey, who: &SignedIn, now: Timestamp) -> Self {
        Self {
            id: key.id.0,
            kind: key.kind,
            key: None,
            status: key.status(now),
            is_test: key.is_test,
            created_at: key.created_at,
            expires_at: key.expires_at,
            last_used_at: key.last_used_at,
            tools: key.controls.modes().collect(),
            standing_permission: key
                .permission(&who.workspace().settings.hours, now)
                .map(|standing| standing.in_words()),
            name: key.name,
        }
    }
}

#[derive(Deserialize, ToSchema)]
struct ControlsChange {
    /// `guided` (the default), `interactive` or `read_only`.
    #[serde(default)]
    #[schema(value_type = String)]
    preset: Preset,
    /// `off`, `ask` or `automatic`, for tools that differ from the preset.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    tools: BTreeMap<Tool, Mode>,
}

#[derive(Deserialize, ToSchema)]
struct Issue {
    name: String,
    /// `agent` (the default) or `integration`.
    #[schema(value_type = Option<String>)]
    kind: Option<KeyKind>,
    /// An instant, or the last day on which it works.
    expires_at: Option<String>,
    /// All that a test key would change is only simulated.
    #[serde(default)]
    is_test: bool,
    #[serde(flatten)]
    controls: ControlsChange,
}

/// Issue a key. It is shown this once
#[utoipa::path(post, path = "/v1/keys", tag = "keys", request_body = Issue, responses((status = 201, body = KeyView)))]
async fn issue_key(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Idempotent(once): Idempotent,
    Json(given): Json<Issue>,
) -> Answer<(StatusCode, Json<KeyView>)> {
    let new = NewKey {
        name: given.name,
        kind: given.kind.unwrap_or(KeyKind::Agent),
        controls: Controls::new(given.controls.preset, given.controls.tools),
        is_test: given.is_test,
        last_day: given.expires_at.unwrap_or_default(),
    };
    let issued = web.app.issue_key(&who, &new, &once).await?;
    Ok((
        StatusCode::CREATED,
        Json(KeyView {
            key: issued.secret,
            ..KeyView::new(issued.key, &who, web.app.now())
        }),
    ))
}

/// List keys
#[utoipa::path(get, path = "/v1/keys", tag = "keys", responses((status = 200, body = List<KeyView>)))]
async fn list_keys(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Json<List<KeyView>>> {
    Ok(List::whole(
        web.app
            .keys(&who)
            .await?
            .into_iter()
            .map(|key| KeyView::new(key, &who, web.app.now())),
    ))
}

/// Revoke a key, and cancel what it has pending
#[utoipa::path(delete, path = "/v1/keys/{id}", tag = "keys", responses((status = 204)))]
async fn revoke_key(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<KeyId>,
) -> Answer<StatusCode> {
    web.app.revoke_key(&who, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set which tools a key may use
#[utoipa::path(put, path = "/v1/keys/{id}/controls", tag = "keys", request_body = ControlsChange, responses((status = 200, body = KeyView)))]
async fn set_controls(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<KeyId>,
    Json(new): Json<ControlsChange>,
) -> Answer<Json<KeyView>> {
    Ok(Json(KeyView::new(
        web.app
            .set_controls(&who, id, Controls::new(new.preset, new.tools), None)
            .await?,
        &who,
        web.app.now(),
    )))
}

#[derive(Deserialize, ToSchema)]
struct Grant {
    per_day: u32,
    /// The last day on which it applies.
    #[schema(format = Date)]
    until: String,
    /// If any are named, new requests must follow one of them unchanged.
    #[serde(default)]
    #[schema(value_type = Vec<Uuid>)]
    template_ids: BTreeSet<TemplateId>,
    /// Which of `create_request` and `send_reminders` stop asking within these limits. If left out, a guided key's
    /// first grant covers both, and any other grant changes no tool.
    #[schema(value_type = Option<Vec<String>>)]
    tools: Option<BTreeSet<Tool>>,
}

#[derive(Serialize, ToSchema)]
struct Granted {
    #[serde(flatten)]
    key: KeyView,
    /// The tools that asked until this grant.
    made_automatic: Vec<&'static str>,
}

/// Grant a standing permission (owners only). The tools that it covers become automatic
#[utoipa::path(put, path = "/v1/keys/{id}/standing", tag = "keys", request_body = Grant, responses((status = 200, body = Granted)))]
async fn grant_standing(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<KeyId>,
    Json(grant): Json<Grant>,
) -> Answer<Json<Granted>> {
    let form = StandingForm {
        per_day: grant.per_day,
        until: grant.until,
        templates: grant.template_ids,
        tools: grant.tools,
    };
    let before = web.app.key(&who, id).await?.controls;
    let key = web.app.set_standing(&who, id, Some(form)).await?;
    let opened = key
        .controls
        .modes()
        .filter(|&(tool, mode)| mode == Mode::Automatic && before.mode(tool) != mode);
    let made_automatic = opened.map(|(tool, _)| tool.name()).collect();
    Ok(Json(Granted {
        key: KeyView::new(key, &who, web.app.now()),
        made_automatic,
    }))
}

/// Withdraw a standing permission (owners only). What it holds then waits for a yes
#[utoipa::path(delete, path = "/v1/keys/{id}/standing", tag = "keys", responses((status = 200, body = KeyView)))]
async fn withdraw_standing(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<KeyId>,
) -> Answer<Json<KeyView>> {
    Ok(Json(KeyView::new(
        web.app.set_standing(&who, id, None).await?,
        &who,
        web.app.now(),
    )))
}
