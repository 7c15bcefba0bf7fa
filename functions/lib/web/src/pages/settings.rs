//! The firm's settings, and the member's own.

use askama::Template;
use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use jiff::SignedDuration;
use serde::Deserialize;
use sheaf_app::Error;
use sheaf_domain::{
    cadence::CadenceForm, date, erasure::FirstErasure, ids::AttachmentId, invalid::Invalid,
    language::Language, text, workspace::SettingsForm,
};

use super::{frame::Frame, request::download};
use crate::{
    Web,
    callers::Member,
    cookies,
    extract::Form,
    html::{form_status, page},
    problem::Answer,
    routes::Routes,
};

const WEEKDAYS: [(i8, &str); 7] =
    [(1, "Mon"), (2, "Tue"), (3, "Wed"), (4, "Thu"), (5, "Fri"), (6, "Sat"), (7, "Sun")];

pub fn routes() -> Routes {
    Routes::default()
        .get("/settings", show)
        .post("/settings", save)
        .post("/settings/logo", set_logo)
        .get("/settings/export", export)
        .post("/settings/name", rename)
        .post("/settings/password", change_password)
}

pub(super) fn zone_names() -> Vec<String> {
    let is_listed = |name: &String| name == "UTC" || (name.contains('/') && !name.starts_with("Etc/"));
    let mut names: Vec<_> =
        jiff::tz::db().available().map(|name| name.to_string()).filter(is_listed).collect();
    names.sort();
    names
}

#[derive(Template)]
#[template(path = "dashboard/settings.html")]
struct SettingsPage {
    frame: Frame,
    form: SettingsForm,
    invalid: Invalid,
    zones: Vec<String>,
    has_password: bool,
    /// What a shorter period, already saved, is about to erase.
    coming: Option<FirstErasure>,
    /// What the period that was typed would erase, once it is confirmed.
    to_confirm: Option<FirstErasure>,
}

impl SettingsPage {
    fn new(web: &Web, frame: Frame, typed: Option<SettingsForm>, invalid: Invalid) -> Self {
        let form = typed.unwrap_or_else(|| (&frame.who.workspace().settings).into());
        let has_password = web.passwords().is_ok();
        Self { frame, form, invalid, zones: zone_names(), has_password, coming: None, to_confirm: None }
    }

    fn answer(&self) -> Response {
        page(form_status(&self.invalid), self)
    }

    fn night_of(&self, erasure: &FirstErasure) -> String {
        let evening = erasure.after - SignedDuration::from_hours(1);
        date::in_words(self.frame.who.workspace().settings.hours.date_at(evening))
    }

    fn requests_in(&self, erasure: &FirstErasure) -> String {
        text::count(erasure.requests, "request")
    }
}

/// Shows the page again if a field was wrong.
fn or_again(
    web: &Web,
    frame: Frame,
    typed: Option<SettingsForm>,
    outcome: Result<Response, Error>,
) -> Answer<Response> {
    match outcome {
        Err(Error::Invalid(invalid)) => Ok(SettingsPage::new(web, frame, typed, invalid).answer()),
        outcome => Ok(outcome?),
    }
}

async fn show(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let coming = web.app.coming_erasure(&frame.who).await?.filter(|erasure| erasure.requests > 0);
    Ok(SettingsPage { coming, ..SettingsPage::new(&web, frame, None, Invalid::default()) }.answer())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    name: String,
    phone: String,
    time_zone: String,
    opens: i8,
    closes: i8,
    working_days: Vec<i8>,
    after_sending: String,
    before_deadline: String,
    check_files: bool,
    colour: String,
    require_code: bool,
    retention_days: u16,
    /// How many requests the owner has agreed to erase.
    erases: Option<usize>,
    language: String,
    approval_hours: u16,
    checkpoint_description: String,
    checkpoint_approved: String,
    checkpoint_rejected: String,
}

async fn save(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let form = SettingsForm {
        name: typed.name,
        phone: typed.phone,
        time_zone: typed.time_zone,
        opens: typed.opens,
        closes: typed.closes,
        working_days: typed.working_days,
        check_files: typed.check_files,
        colour: typed.colour,
        require_code: typed.require_code,
        retention_days: typed.retention_days,
        language: typed.language,
        approval_hours: typed.approval_hours,
        checkpoint_description: typed.checkpoint_description,
        checkpoint_approved: typed.checkpoint_approved,
        checkpoint_rejected: typed.checkpoint_rejected,
        cadence: CadenceForm { after_sending: typed.after_sending, before_deadline: typed.before_deadline },
    };
    let saved = match web.app.preview_retention(&frame.who, &form).await {
        Ok(Some(erasure)) if erasure.requests > 0 && typed.erases != Some(erasure.requests) => {
            let unconfirmed = Invalid::field(
                "retention_days",
                "Nothing is saved yet. Confirm below, or keep requests for longer.",
            );
            let again = SettingsPage::new(&web, frame, Some(form), unconfirmed);
            return Ok(SettingsPage { to_confirm: Some(erasure), ..again }.answer());
        }
        Ok(_) => web.app.change_settings(&frame.who, &form).await,
        Err(error) => Err(error),
    };
    or_again(&web, frame, Some(form), saved.map(|_| web.redirect("/settings?done=saved")))
}

#[derive(Deserialize)]
struct Logo {
    attachment: Option<AttachmentId>,
}

async fn set_logo(State(web): State<Web>, frame: Frame, Form(given): Form<Logo>) -> Answer<Response> {
    let saved = web.app.set_logo(&frame.who, given.attachment).await;
    or_again(&web, frame, None, saved.map(|_| web.redirect("/settings?done=saved")))
}

#[derive(Deserialize)]
struct Name {
    member_name: String,
}

async fn rename(State(web): State<Web>, frame: Frame, Form(typed): Form<Name>) -> Answer<Response> {
    let saved = web.app.rename_self(&frame.who, &typed.member_name).await;
    or_again(&web, frame, None, saved.map(|()| web.redirect("/settings?done=saved")))
}

#[derive(Deserialize)]
struct Passwords {
    current_password: String,
    new_password: String,
}

async fn change_password(
    State(web): State<Web>,
    frame: Frame,
    Form(typed): Form<Passwords>,
) -> Answer<Response> {
    let changed = web
        .app
        .change_password(&frame.who, web.passwords()?, &typed.current_password, &typed.new_password)
        .await;
    let onward = |token| {
        (cookies::of_session(web.app.url(), token), web.redirect("/settings?done=password")).into_response()
    };
    or_again(&web, frame, None, changed.map(onward))
}

async fn export(State(web): State<Web>, Member(who): Member) -> Answer<Response> {
    Ok(download(&web, web.app.export(&who).await?, "/settings"))
}
