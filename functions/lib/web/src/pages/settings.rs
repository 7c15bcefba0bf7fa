//! The firm's settings, and the member's own.

use askama::Template;
use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use jiff::SignedDuration;
use serde::Deserialize;
use sheaf_app::{Error, audit::version};
use sheaf_domain::{
    cadence::CadenceForm, date, erasure::FirstErasure, ids::AttachmentId, invalid::Invalid,
    language::Language, text, workspace::SettingsForm,
};

use super::{
    clash::{self, Clash, Fields},
    frame::Frame,
    numbers,
    request::download,
};
use crate::{
    Web, callers::SessionCaller, cookies, extract::Form, html::page, problem::Answer,
    routes::Routes,
};

const WEEKDAYS: [(i8, &str); 7] = [
    (1, "Mon"),
    (2, "Tue"),
    (3, "Wed"),
    (4, "Thu"),
    (5, "Fri"),
    (6, "Sat"),
    (7, "Sun"),
];

pub fn routes() -> Routes {
    Routes::default()
        .get("/settings", show)
        .post("/settings", save)
        .post("/settings/logo", set_logo)
        .get("/settings/export", export)
        // Where a passkey's answer is sent.
        .post("/settings/export", export)
        .post("/settings/name", rename)
        .post("/settings/password", change_password)
}

pub(super) fn zone_names() -> Vec<String> {
    let is_listed =
        |name: &String| name == "UTC" || (name.contains('/') && !name.starts_with("Etc/"));
    let mut names: Vec<_> = jiff::tz::db()
        .available()
        .map(|name| name.to_string())
        .filter(is_listed)
        .collect();
    names.sort();
    names
}

#[derive(Template)]
#[template(path = "dashboard/settings.html")]
struct SettingsPage {
    frame: Frame,
    form: SettingsForm,
    numbers: Numbers,
    /// Of the settings that the form began from.
    version: String,
    clash: Option<Clash>,
    invalid: Invalid,
    zones: Vec<String>,
    member_name: String,
    has_password: bool,
    /// What a shorter period, already saved, is about to erase.
    coming: Option<FirstErasure>,
    /// What the period that was typed would erase, once it is confirmed.
    to_confirm: Option<FirstErasure>,
}

/// As they were typed, which may be no number at all.
struct Numbers {
    opens: String,
    closes: String,
    retention_days: String,
    pdf_max_megabytes: String,
    approval_hours: String,
}

impl Numbers {
    fn of(form: &SettingsForm) -> Self {
        Self {
            opens: form.opens.to_string(),
            closes: form.closes.to_string(),
            retention_days: form.retention_days.to_string(),
            pdf_max_megabytes: form.pdf_max_megabytes.to_string(),
            approval_hours: form.approval_hours.to_string(),
        }
    }
}

impl SettingsPage {
    fn new(web: &Web, frame: Frame, typed: Option<SettingsForm>, invalid: Invalid) -> Self {
        let saved = SettingsForm::from(&frame.who.workspace().settings);
        let version = version(&saved);
        let form = typed.unwrap_or(saved);
        let has_password = web.passwords().is_ok();
        Self {
            member_name: frame.who.member().name.clone().unwrap_or_default(),
            frame,
            numbers: Numbers::of(&form),
            form,
            version,
            clash: None,
            invalid,
            zones: zone_names(),
            has_password,
            coming: None,
            to_confirm: None,
        }
    }

    fn answer(&self) -> Response {
        page(clash::status(self.clash.as_ref(), &self.invalid), self)
    }

    fn has_checkpoint_problem(&self) -> bool {
        self.invalid
            .0
            .iter()
            .any(|problem| problem.field.starts_with("checkpoint"))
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
fn or_again(web: &Web, frame: Frame, outcome: Result<Response, Error>) -> Answer<Response> {
    match outcome {
        Err(Error::Invalid(invalid)) => Ok(SettingsPage::new(web, frame, None, invalid).answer()),
        outcome => Ok(outcome?),
    }
}

async fn show(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let coming = web
        .app
        .coming_erasure(&frame.who)
        .await?
        .filter(|erasure| erasure.requests > 0);
    Ok(SettingsPage {
        coming,
        ..SettingsPage::new(&web, frame, None, Invalid::default())
    }
    .answer())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    version: Option<String>,
    name: String,
    phone: String,
    time_zone: String,
    opens: String,
    closes: String,
    working_days: Vec<i8>,
    after_sending: String,
    before_deadline: String,
    check_files: bool,
    colour: String,
    require_code: bool,
    pdf_name: String,
    retention_days: String,
    pdf_max_megabytes: String,
    /// How many requests the owner has agreed to erase.
    erases: Option<usize>,
    language: String,
    approval_hours: String,
    checkpoint_description: String,
    checkpoint_approved: String,
    checkpoint_rejected: String,
}

async fn save(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let numbers = Numbers {
        opens: typed.opens,
        closes: typed.closes,
        retention_days: typed.retention_days,
        pdf_max_megabytes: typed.pdf_max_megabytes,
        approval_hours: typed.approval_hours,
    };
    // What is no number gets a harmless value, so that the other fields can still be checked.
    let saved = SettingsForm::from(&frame.who.workspace().settings);
    let mut unread = Invalid::default();
    let megabytes = Some(numbers.pdf_max_megabytes.trim()).filter(|it| !it.is_empty());
    let days = if numbers.retention_days.trim().is_empty() {
        "0"
    } else {
        &numbers.retention_days
    };
    let form = SettingsForm {
        name: typed.name,
        phone: typed.phone,
        time_zone: typed.time_zone,
        opens: unread
            .take("opens", numbers::hour(&numbers.opens))
            .unwrap_or(0),
        closes: unread
            .take("closes", numbers::hour(&numbers.closes))
            .unwrap_or(24),
        working_days: typed.working_days,
        check_files: typed.check_files,
        colour: typed.colour,
        require_code: typed.require_code,
        pdf_name: typed.pdf_name,
        pdf_max_megabytes: unread
            .take(
                "pdf_max_megabytes",
                numbers::whole(megabytes.unwrap_or("0"), "mb")
                    .map_err(|_| "Enter a whole number of megabytes, like 10.".to_owned()),
            )
            .unwrap_or(saved.pdf_max_megabytes),
        retention_days: unread
            .take("retention_days", numbers::whole(days, "day"))
            .unwrap_or(saved.retention_days),
        language: typed.language,
        approval_hours: unread
            .take(
                "approval_hours",
                numbers::whole(&numbers.approval_hours, "hour"),
            )
            .unwrap_or(saved.approval_hours),
        checkpoint_description: typed.checkpoint_description,
        checkpoint_approved: typed.checkpoint_approved,
        checkpoint_rejected: typed.checkpoint_rejected,
        cadence: CadenceForm {
            after_sending: typed.after_sending,
            before_deadline: typed.before_deadline,
        },
    };
    let mut to_confirm = None;
    let saved = match web.app.preview_retention(&frame.who, &form).await {
        _ if !unread.is_empty() => {
            unread.absorb(form.parse(None));
            Err(unread.into())
        }
        Ok(Some(erasure)) if erasure.requests > 0 && typed.erases != Some(erasure.requests) => {
            to_confirm = Some(erasure);
            Err(Invalid::field(
                "retention_days",
                "Nothing is saved yet. Confirm below, or keep requests for longer.",
            )
            .into())
        }
        Ok(_) => {
            web.app
                .change_settings(&frame.who, &form, typed.version.as_deref())
                .await
        }
        Err(error) => Err(error),
    };
    let again = match saved {
        Ok(_) => return Ok(web.redirect("/settings?done=settings_saved")),
        Err(Error::Invalid(invalid)) => {
            let again = SettingsPage::new(&web, frame, Some(form), invalid);
            SettingsPage {
                to_confirm,
                numbers,
                version: typed.version.unwrap_or(again.version),
                ..again
            }
        }
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let saved = fields_of(&(&frame.who.workspace().settings).into());
            let clash = Some(Clash::new(&why, &fields_of(&form), Some(saved)));
            SettingsPage {
                clash,
                ..SettingsPage::new(&web, frame, Some(form), Invalid::default())
            }
        }
        Err(error) => return Err(error.into()),
    };
    Ok(again.answer())
}

fn fields_of(form: &SettingsForm) -> Fields {
    let days = WEEKDAYS
        .iter()
        .filter(|(day, _)| form.working_days.contains(day))
        .map(|&(_, name)| name);
    vec![
        ("Name", form.name.clone()),
        ("Phone", form.phone.clone()),
        (
            "Clients' language",
            form.language.parse().map_or("", Language::name).to_owned(),
        ),
        ("Colour", form.colour.clone()),
        ("Days after sending", form.cadence.after_sending.clone()),
        (
            "Days before the deadline",
            form.cadence.before_deadline.clone(),
        ),
        ("Time zone", form.time_zone.clone()),
        (
            "Working hours",
            format!("{} to {}", form.opens, form.closes),
        ),
        ("Working days", days.collect::<Vec<_>>().join(", ")),
        (
            "The check",
            if form.check_files { "On" } else { "Off" }.to_owned(),
        ),
        (
            "A code for each client",
            if form.require_code { "On" } else { "Off" }.to_owned(),
        ),
        ("Name of each PDF", form.pdf_name.clone()),
        ("Largest PDF, in MB", form.pdf_max_megabytes.to_string()),
        (
            "Days until requests are erased",
            form.retention_days.to_string(),
        ),
        (
            "Hours until a proposal expires",
            form.approval_hours.to_string(),
        ),
        (
            "The checkpoint's description",
            form.checkpoint_description.clone(),
        ),
        ("Its words on a yes", form.checkpoint_approved.clone()),
        ("Its words on a no", form.checkpoint_rejected.clone()),
    ]
}

#[derive(Deserialize)]
struct Logo {
    attachment: Option<AttachmentId>,
}

async fn set_logo(
    State(web): State<Web>,
    frame: Frame,
    Form(given): Form<Logo>,
) -> Answer<Response> {
    let saved = web.app.set_logo(&frame.who, given.attachment).await;
    let done = if given.attachment.is_some() {
        "logo_saved"
    } else {
        "logo_removed"
    };
    or_again(
        &web,
        frame,
        saved.map(|_| web.redirect(format_args!("/settings?done={done}"))),
    )
}

#[derive(Deserialize)]
struct Name {
    member_name: String,
}

async fn rename(State(web): State<Web>, frame: Frame, Form(typed): Form<Name>) -> Answer<Response> {
    match web.app.rename_self(&frame.who, &typed.member_name).await {
        Ok(()) => Ok(web.redirect("/settings?done=name_saved")),
        Err(Error::Invalid(invalid)) => Ok(SettingsPage {
            member_name: typed.member_name,
            ..SettingsPage::new(&web, frame, None, invalid)
        }
        .answer()),
        Err(error) => Err(error.into()),
    }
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
        .change_password(
            &frame.who,
            web.passwords()?,
            &typed.current_password,
            &typed.new_password,
        )
        .await;
    let onward = |token| {
        (
            cookies::of_session(web.app.url(), token),
            web.redirect("/settings?done=password"),
        )
            .into_response()
    };
    or_again(&web, frame, changed.map(onward))
}

async fn export(State(web): State<Web>, SessionCaller(who): SessionCaller) -> Answer<Response> {
    Ok(download(&web, web.app.export(&who).await?, "/settings"))
}
