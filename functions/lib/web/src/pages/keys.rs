//! Keys: issuing one, what it may do, and how its month has gone.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use jiff::{ToSpan, civil::Date};
use serde::Deserialize;
use serde_json::json;
use sheaf_app::{
    Error, IdempotencyKey,
    members::{KeyMonth, NewKey, StandingForm, version},
};
use sheaf_domain::{
    ids::{KeyId, TemplateId},
    invalid::Invalid,
    key::{ApiKey, Controls, KeyKind, Standing},
    template::Template as RequestTemplate,
    tier::{self, Effect, Tier},
    tool::{Mode, Preset, Tool},
};

use super::{
    clash::{self, Clash, Fields},
    frame::Frame,
    words,
};
use crate::{
    Web,
    extract::{Form, Path, Query},
    html::{form_status, page},
    problem::Answer,
    routes::Routes,
};

const PRESETS: [(Preset, &str, &str); 3] = [
    (Preset::Guided, "guided", "Guided: whatever reaches a person asks you first"),
    (Preset::Interactive, "interactive", "Interactive: every call asks, downloads too"),
    (Preset::ReadOnly, "read_only", "Read-only: it can look, and change nothing"),
];
const MODES: [(Mode, &str, &str); 3] =
    [(Mode::Off, "off", "Off"), (Mode::Ask, "ask", "Ask"), (Mode::Automatic, "automatic", "Automatic")];

pub fn routes() -> Routes {
    Routes::default()
        .get("/keys", list)
        .post("/keys", issue)
        .get("/keys/review", review)
        .get("/keys/{id}", show)
        .post("/keys/{id}", change)
}

#[derive(Template)]
#[template(path = "dashboard/keys.html")]
struct List {
    frame: Frame,
    keys: Vec<ApiKey>,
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
}

async fn list(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let keys = web.app.keys(&frame.who).await?;
    Ok(page(StatusCode::OK, &List { frame, keys, typed: Typed::default(), invalid: Invalid::default() }))
}

/// Answers with the page itself, since a redirect could not carry the key.
async fn issue(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let new = NewKey {
        name: typed.name.clone(),
        kind: if typed.is_integration { KeyKind::Integration } else { KeyKind::Agent },
        controls: Controls::new(typed.preset, []),
        is_test: typed.is_test,
        last_day: typed.expires_at.clone(),
    };
    match web.app.issue_key(&frame.who, &new, &IdempotencyKey::default()).await {
        Ok(issued) => render(&web, frame, issued.key.id, issued.secret, Invalid::default()).await,
        Err(Error::Invalid(invalid)) => {
            let keys = web.app.keys(&frame.who).await?;
            Ok(page(form_status(&invalid), &List { frame, keys, typed, invalid }))
        }
        Err(error) => Err(error.into()),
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
    invalid: Invalid,
}

impl KeyPage {
    async fn load(web: &Web, frame: Frame, id: KeyId) -> Answer<Self> {
        let (key, templates) =
            futures::try_join!(web.app.key(&frame.who, id), web.app.templates(&frame.who))?;
        let version = version(&key.controls);
        Ok(Self { frame, key, version, clash: None, secret: None, templates, invalid: Invalid::default() })
    }

    fn answer(&self) -> Response {
        page(clash::status(self.clash.as_ref(), &self.invalid), self)
    }

    fn secret(&self) -> &str {
        self.secret.as_deref().unwrap_or("YOUR_KEY")
    }

    fn desktop_configuration(&self) -> String {
        let environment = json!({ "SHEAF_URL": self.frame.urls.to_string(), "SHEAF_API_KEY": self.secret() });
        format!(
            "{:#}",
            json!({ "mcpServers": { "sheaf": { "command": "sheaf", "args": ["mcp"], "env": environment } } })
        )
    }

    fn permission(&self) -> Option<&Standing> {
        self.key.permission(&self.frame.who.workspace().settings.hours, self.frame.now)
    }

    /// Those that are granted, or modest ones to start from.
    fn limits(&self) -> (u32, Date) {
        let modest = (10, self.frame.today().saturating_add(1.month()));
        self.permission().map_or(modest, |standing| (standing.per_day, standing.until))
    }

    /// The tools that a grant can cover, each with whether it starts ticked.
    fn coverable(&self) -> Vec<(Tool, bool)> {
        let usual = self.key.usual_cover();
        let on = self.key.controls.modes().filter(|&(tool, mode)| tool.can_be_held() && mode != Mode::Off);
        on.map(|(tool, _)| (tool, usual.contains(&tool))).collect()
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
    render(&web, frame, id, None, Invalid::default()).await
}

async fn render(
    web: &Web,
    frame: Frame,
    id: KeyId,
    secret: Option<String>,
    invalid: Invalid,
) -> Answer<Response> {
    Ok(KeyPage { secret, invalid, ..KeyPage::load(web, frame, id).await? }.answer())
}

fn fields_of(controls: &Controls) -> Fields {
    let label = |mode| MODES.iter().find(|(other, ..)| *other == mode).map_or("", |&(.., label)| label);
    controls.modes().map(|(tool, mode)| (tool.purpose(), label(mode).to_owned())).collect()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    version: Option<String>,
    action: String,
    preset: Preset,
    tool: Vec<Tool>,
    mode: Vec<Mode>,
    per_day: Option<u32>,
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
    let (app, who) = (&web.app, &frame.who);
    let controls = Controls::new(given.preset, given.tool.into_iter().zip(given.mode));
    let changed = match given.action.as_str() {
        "controls" => {
            app.set_controls(who, id, controls.clone(), given.version.as_deref()).await.map(|_| "saved")
        }
        "grant" => {
            let form = StandingForm {
                per_day: given.per_day.unwrap_or_default(),
                until: given.until,
                templates: given.template,
                tools: Some(given.covered),
            };
            app.set_standing(who, id, Some(form)).await.map(|_| "granted")
        }
        "withdraw" => app.set_standing(who, id, None).await.map(|_| "permission_withdrawn"),
        "revoke" => app.revoke_key(who, id).await.map(|()| "key_revoked"),
        _ => Err(Error::NotFound),
    };
    match changed {
        Ok(done) => Ok(web.redirect(format_args!("/keys/{id}?done={done}"))),
        Err(Error::Invalid(invalid)) => render(&web, frame, id, None, invalid).await,
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let mut again = KeyPage::load(&web, frame, id).await?;
            again.clash = Some(Clash::new(&why, &fields_of(&controls), Some(fields_of(&again.key.controls))));
            again.key.controls = controls;
            Ok(again.answer())
        }
        Err(error) => Err(error.into()),
    }
}

#[derive(Template)]
#[template(path = "dashboard/key_review.html")]
struct Review {
    frame: Frame,
    month: Date,
    months_back: u8,
    keys: Vec<KeyMonth>,
}

fn figures(month: &KeyMonth) -> [(&'static str, String); 7] {
    let at_least = |total: u32, overflowed| format!("{total}{}", if overflowed { "+" } else { "" });
    [
        ("Ran freely", at_least(month.ran.total, month.ran.overflowed)),
        ("Held", month.held.to_string()),
        ("Promoted", month.promoted.to_string()),
        ("Approved", month.approved.to_string()),
        ("Rejected", month.rejected.to_string()),
        ("Expired", month.expired.to_string()),
        ("Denied", at_least(month.denied.total, month.denied.overflowed)),
    ]
}

#[derive(Deserialize)]
struct When {
    #[serde(default)]
    back: u8,
}

async fn review(State(web): State<Web>, frame: Frame, Query(when): Query<When>) -> Answer<Response> {
    let month = frame.today().saturating_sub(i32::from(when.back).months());
    let keys = web.app.month_in_review(&frame.who, month).await?;
    Ok(page(StatusCode::OK, &Review { frame, month, months_back: when.back, keys }))
}
