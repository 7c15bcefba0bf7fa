use axum::extract::State;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sheaf_app::auth::SignedIn;
use sheaf_domain::{
    erasure::FirstErasure,
    workspace::{Settings, SettingsForm},
};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Router, input::NewCadence};
use crate::{Web, callers::SessionCaller, extract::Json, problem::Answer};

pub fn routes() -> Router {
    Router::new().routes(routes!(get_settings, change_settings))
}

/// Every field is present in an answer. In a change, one that is left out stays as it is.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Settings)]
#[serde(deny_unknown_fields)]
struct SettingsView {
    name: Option<String>,
    phone: Option<String>,
    /// An IANA name, such as Europe/London.
    time_zone: Option<String>,
    /// The hour at which the working day starts, and reminders go.
    opens: Option<i8>,
    closes: Option<i8>,
    /// Monday is 1.
    working_days: Option<Vec<i8>>,
    cadence: Option<NewCadence>,
    check_files: Option<bool>,
    /// Of buttons on clients' pages and mail, like `#14624a`.
    colour: Option<String>,
    /// A client must enter a mailed code before their page opens.
    require_code: Option<bool>,
    /// Requests are erased this long after they end. 0 keeps them. A shorter period applies from tomorrow night.
    retention_days: Option<u16>,
    /// What a document's PDF is called, from `{reference}`, `{client}`, `{document}`, `{period}` and `{request}`.
    pdf_name: Option<String>,
    /// A PDF is made smaller to fit this, as far as it stays legible. 0 sets no cap.
    pdf_max_megabytes: Option<u16>,
    /// What a shorter period will erase when it applies, and null once it has. A change ignores it.
    first_erasure: Option<FirstErasureView>,
    /// `en`, `fr`, `de` or `es`, for clients who have none of their own.
    language: Option<String>,
    /// How long a proposal waits for a decision, counting working days only.
    approval_hours: Option<u16>,
    /// The firm's own wording for `request_human_approval`. Empty for Sheaf's.
    checkpoint_description: Option<String>,
    checkpoint_approved: Option<String>,
    checkpoint_rejected: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = FirstErasure)]
struct FirstErasureView {
    after: Timestamp,
    requests: usize,
}

impl SettingsView {
    async fn of(web: &Web, who: &SignedIn, settings: &Settings) -> Answer<Json<Self>> {
        let form = SettingsForm::from(settings);
        let coming = web.app.coming_erasure(who).await?;
        Ok(Json(Self {
            name: Some(form.name),
            phone: Some(form.phone),
            time_zone: Some(form.time_zone),
            opens: Some(form.opens),
            closes: Some(form.closes),
            working_days: Some(form.working_days),
            cadence: Some(NewCadence::Both((&settings.cadence).into())),
            check_files: Some(form.check_files),
            colour: Some(form.colour),
            require_code: Some(form.require_code),
            retention_days: Some(form.retention_days),
            pdf_name: Some(form.pdf_name),
            pdf_max_megabytes: Some(form.pdf_max_megabytes),
            first_erasure: coming
                .map(|FirstErasure { after, requests }| FirstErasureView { after, requests }),
            language: Some(form.language),
            approval_hours: Some(form.approval_hours),
            checkpoint_description: Some(form.checkpoint_description),
            checkpoint_approved: Some(form.checkpoint_approved),
            checkpoint_rejected: Some(form.checkpoint_rejected),
        }))
    }
}

/// Read the workspace's settings
#[utoipa::path(get, path = "/v1/settings", tag = "workspace", responses((status = 200, body = SettingsView)))]
async fn get_settings(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
) -> Answer<Json<SettingsView>> {
    SettingsView::of(&web, &who, &who.workspace().settings).await
}

/// Change the workspace's settings (owners only). Requests already sent keep theirs
#[utoipa::path(put, path = "/v1/settings", tag = "workspace", request_body = SettingsView, responses((status = 200, body = SettingsView)))]
async fn change_settings(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Json(new): Json<SettingsView>,
) -> Answer<Json<SettingsView>> {
    let old = SettingsForm::from(&who.workspace().settings);
    let form = SettingsForm {
        name: new.name.unwrap_or(old.name),
        phone: new.phone.unwrap_or(old.phone),
        time_zone: new.time_zone.unwrap_or(old.time_zone),
        opens: new.opens.unwrap_or(old.opens),
        closes: new.closes.unwrap_or(old.closes),
        working_days: new.working_days.unwrap_or(old.working_days),
        cadence: new.cadence.map_or(old.cadence, Into::into),
        check_files: new.check_files.unwrap_or(old.check_files),
        colour: new.colour.unwrap_or(old.colour),
        require_code: new.require_code.unwrap_or(old.require_code),
        retention_days: new.retention_days.unwrap_or(old.retention_days),
        pdf_name: new.pdf_name.unwrap_or(old.pdf_name),
        pdf_max_megabytes: new.pdf_max_megabytes.unwrap_or(old.pdf_max_megabytes),
        language: new.language.unwrap_or(old.language),
        approval_hours: new.approval_hours.unwrap_or(old.approval_hours),
        checkpoint_description: new
            .checkpoint_description
            .unwrap_or(old.checkpoint_description),
        checkpoint_approved: new.checkpoint_approved.unwrap_or(old.checkpoint_approved),
        checkpoint_rejected: new.checkpoint_rejected.unwrap_or(old.checkpoint_rejected),
    };
    let settings = web.app.change_settings(&who, &form, None).await?;
    SettingsView::of(&web, &who, &settings).await
}
