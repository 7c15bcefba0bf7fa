//! Keys: issuing one, and what it may do.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, response::Response};
use jiff::ToSpan;
use serde::Deserialize;
use serde_json::json;
use sheaf_app::{
    Error, IdempotencyKey,
    api_keys::{Issued, NewKey, StandingForm},
    audit::version,
};
use sheaf_domain::{
    ids::{KeyId, TemplateId},
    invalid::{InField, Invalid},
    key::{ApiKey, Controls, KeyKind, Standing},
    template::Template as RequestTemplate,
    tier::{self, Effect, Tier},
    tool::{Mode, Preset, Tool},
};

use super::{
    clash::{self, Clash, Fields},
    frame::Frame,
    labels, numbers,
    security::Offer,
};
use crate::{
    Web,
    extract::{Form, Path},
    html::{beside, form_status, page},
    problem::Answer,
    routes::Routes,
};

pub(super) const PRESETS: [(Preset, &str, &str); 3] = [
    (
        Preset::Guided,
        "guided",
        "whatever reaches a person asks you first",
    ),
    (
        Preset::Interactive,
        "interactive",
        "every call asks, downloads too",
    ),
    (
        Preset::ReadOnly,
        "read_only",
        "it can look, and change nothing",
    ),
];
const MODES: [(Mode, &str, &str); 3] = [
    (Mode::Off, "off", "Off"),
    (Mode::Ask, "ask", "Ask"),
    (Mode::Automatic, "automatic", "Automatic"),
];

pub fn routes() -> Routes {
    Routes::default()
        .get("/keys", list)
        .post("/keys", issue)
        .get("/keys/{id}", show)
        .post("/keys/{id}", change)
}

#[derive(Template)]
#[template(path = "dashboard/keys.html")]
struct List {
    frame: Frame,
    keys: Vec<ApiKey>,
    offer: Option<Offer>,
    typed: Typed,
    invalid: Invalid,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    name: String,
    is_integration: bool,
    is_test: bool,
    preset: Preset,
    expires_at: String,
    once: Option<String>,
}

async fn list(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    list_with(&web, frame, Typed::default(), Invalid::default()).await
}

async fn list_with(web: &Web, frame: Frame, typed: Typed, invalid: Invalid) -> Answer<Response> {
    let keys = web.app.keys(&frame.who).await?;
    let offer = Offer::to(web, &frame, "/keys").await?;
    Ok(page(
        form_status(&invalid),
        &List {
            frame,
            keys,
            offer,
            typed,
            invalid,
        },
    ))
}

/// Answers with the page itself, since a redirect could not carry the key.
async fn issue(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let new = NewKey {
        name: typed.name.clone(),
        kind: if typed.is_integration {
            KeyKind::Integration
        } else {
            KeyKind::Agent
        },
        controls: Controls::new(typed.preset, []),
        is_test: typed.is_test,
        last_day: typed.expires_at.clone(),
    };
    let once = IdempotencyKey(typed.once.as_ref().map(|once| format!("{once} {new:?}")));
    match web.app.issue_key(&frame.who, &new, &once).await {
        Ok(Issued { key, secret: None }) => {
            Ok(web.redirect(format_args!("/keys/{}?done=issued_before", key.id)))
        }
        Ok(Issued { key, secret }) => {
            let mut frame = frame.at(&format!("/keys/{}", key.id));
            frame.is_done = true;
            Ok(KeyPage {
                secret,
                ..KeyPage::load(&web, frame, key.id).await?
            }
            .answer())
        }
        Err(error) => list_with(&web, frame, typed, beside("name", error)?).await,
    }
}

#[derive(Template)]
#[template(path = "dashboard/key.html")]
struct KeyPage {
    frame: Frame,
    key: ApiKey,
    /// Of the controls as they are saved.
    version: String,
    clash: Option<Clash>,
    secret: Option<String>,
    templates: Vec<RequestTemplate>,
    limits: Limits,
    invalid: Invalid,
}

/// The standing permission's form.
#[derive(Clone)]
struct Limits {
    per_day: String,
    until: String,
    templates: BTreeSet<TemplateId>,
    covered: BTreeSet<Tool>,
}

impl Limits {
    /// Those that are granted, or modest ones to start from.
    fn of(key: &ApiKey, frame: &Frame) -> Self {
        let granted = key.permission(&frame.who.workspace().settings.hours, frame.now);
        Self {
            per_day: granted.map_or(10, |standing| standing.per_day).to_string(),
            until: granted
                .map_or(frame.today().saturating_add(1.month()), |standing| {
                    standing.until
                })
                .to_string(),
            templates: key
                .standing
                .iter()
                .flat_map(|standing| standing.templates.clone())
                .collect(),
            covered: key.usual_cover(),
        }
    }

    fn parse(self) -> Result<StandingForm, Error> {
        let per_day = numbers::whole(&self.per_day, "mail").in_field("per_day")?;
        Ok(StandingForm {
            per_day,
            until: self.until,
            templates: self.templates,
            tools: Some(self.covered),
        })
    }
}

impl KeyPage {
    async fn load(web: &Web, frame: Frame, id: KeyId) -> Answer<Self> {
        let (key, templates) =
            futures::try_join!(web.app.key(&frame.who, id), web.app.templates(&frame.who))?;
        let version = version(&key.controls);
        let limits = Limits::of(&key, &frame);
        Ok(Self {
            frame,
            key,
            version,
            clash: None,
            secret: None,
            templates,
            limits,
            invalid: Invalid::default(),
        })
    }

    fn answer(&self) -> Response {
        page(clash::status(self.clash.as_ref(), &self.invalid), self)
    }

    fn follows(&self, preset: &Preset) -> bool {
        self.key.controls.preset == *preset
            && self
                .key
                .controls
                .modes()
                .eq(Controls::new(*preset, []).modes())
    }

    fn secret(&self) -> &str {
        self.secret.as_deref().unwrap_or("YOUR_KEY")
    }

    fn desktop_configuration(&self) -> String {
        let environment =
            json!({ "SHEAF_URL": self.frame.urls.to_string(), "SHEAF_API_KEY": self.secret() });
        format!(
            "{:#}",
            json!({ "mcpServers": { "sheaf": { "command": "sheaf", "args": ["mcp"], "env": environment } } })
        )
    }

    fn permission(&self) -> Option<&Standing> {
        self.key
            .permission(&self.frame.who.workspace().settings.hours, self.frame.now)
    }

    /// The tools that a grant can cover.
    fn coverable(&self) -> Vec<Tool> {
        let on = self
            .key
            .controls
            .modes()
            .filter(|&(tool, mode)| tool.can_be_held() && mode != Mode::Off);
        on.map(|(tool, _)| tool).collect()
    }

    fn best_tier(&self, tool: &Tool) -> Tier {
        tier::tier(
            &Effect::at_best(*tool),
            self.key.controls.mode(*tool),
            self.key.allowance(0, self.frame.today()),
        )
    }
}

async fn show(State(web): State<Web>, frame: Frame, Path(id): Path<KeyId>) -> Answer<Response> {
    Ok(KeyPage::load(&web, frame, id).await?.answer())
}

fn fields_of(controls: &Controls) -> Fields {
    let label = |mode| {
        MODES
            .iter()
            .find(|(other, ..)| *other == mode)
            .map_or("", |&(.., label)| label)
    };
    controls
        .modes()
        .map(|(tool, mode)| (tool.purpose(), label(mode).to_owned()))
        .collect()
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum KeyAction {
    Controls,
    Grant,
    Withdraw,
    Revoke,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    version: Option<String>,
    action: Option<KeyAction>,
    preset: Preset,
    tool: Vec<Tool>,
    mode: Vec<Mode>,
    per_day: String,
    until: String,
    template: BTreeSet<TemplateId>,
    covered: BTreeSet<Tool>,
}

async fn change(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<KeyId>,
    Form(given): Form<Change>,
) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let controls = Controls::new(given.preset, given.tool.into_iter().zip(given.mode));
    let limits = Limits {
        per_day: given.per_day,
        until: given.until,
        templates: given.template,
        covered: given.covered,
    };
    let changed = match given.action {
        Some(KeyAction::Controls) => app
            .set_controls(who, id, controls.clone(), given.version.as_deref())
            .await
            .map(|_| "tools_saved"),
        Some(KeyAction::Grant) => match limits.clone().parse() {
            Ok(form) => app
                .set_standing(who, id, Some(form))
                .await
                .map(|_| "granted"),
            Err(error) => Err(error),
        },
        Some(KeyAction::Withdraw) => app
            .set_standing(who, id, None)
            .await
            .map(|_| "permission_withdrawn"),
        Some(KeyAction::Revoke) => app.revoke_key(who, id).await.map(|()| "key_revoked"),
        None => Err(Error::NotFound),
    };
    match changed {
        Ok(done) => Ok(web.redirect(format_args!("/keys/{id}?done={done}"))),
        Err(Error::Invalid(invalid)) => Ok(KeyPage {
            limits,
            invalid,
            ..KeyPage::load(&web, frame, id).await?
        }
        .answer()),
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let mut again = KeyPage::load(&web, frame, id).await?;
            again.clash = Some(Clash::new(
                &why,
                &fields_of(&controls),
                Some(fields_of(&again.key.controls)),
            ));
            again.key.controls = controls;
            Ok(again.answer())
        }
        Err(error) => Err(error.into()),
    }
}
