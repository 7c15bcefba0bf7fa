//! What surrounds every page of the dashboard.

use axum::{extract::FromRequestParts, http::request::Parts};
use jiff::{Timestamp, civil::Date};
use serde::Deserialize;
use sheaf_app::auth::SignedIn;
use sheaf_domain::date;
use uuid::Uuid;

use super::notices::{self, PageNotice};
use crate::{
    Web,
    callers::SessionCaller,
    extract::Query,
    html::Urls,
    icon::Icon,
    problem::{Answer, Problem},
};

/// Taking this as an argument is also what makes a page need a signed-in member.
pub struct Frame {
    pub who: SignedIn,
    pub urls: Urls,
    pub now: Timestamp,
    pub delivers_mail: bool,
    pub open_approvals: usize,
    /// Their firm requires a passkey, and they have none.
    pub lacks_required_passkey: bool,
    /// What the action before this page did.
    pub notice: Option<PageNotice>,
    /// This page answers a form, in place of a redirect.
    pub is_answer: bool,
    /// It answers a form that it did do, with something that a redirect could not carry.
    pub is_done: bool,
    /// Where a reload is to lead, if not to this page's address or, for an answer, its form's.
    pub address: Option<String>,
    /// Names this page in its forms, so that sending one twice makes one thing.
    pub once: Uuid,
    path: String,
}

impl FromRequestParts<Web> for Frame {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Answer<Self> {
        #[derive(Deserialize)]
        struct Done {
            done: Option<String>,
        }
        let SessionCaller(who) = SessionCaller::from_request_parts(parts, web).await?;
        let Query(Done { done }) = Query::from_request_parts(parts, web).await?;
        let notice = done.as_deref().and_then(notices::named);
        let open_approvals = web.app.count_open_approvals(&who).await?;
        let lacks_required_passkey = web.app.requires_passkeys(who.workspace())
            && web.app.passkeys(&who).await?.all.is_empty();
        let path = parts.uri.path().to_owned();
        Ok(Self {
            who,
            urls: web.urls(),
            now: web.app.now(),
            delivers_mail: web.app.delivers_mail(),
            notice,
            is_answer: !parts.method.is_safe(),
            is_done: false,
            address: None,
            once: Uuid::new_v4(),
            open_approvals,
            lacks_required_passkey,
            path,
        })
    }
}

impl Frame {
    pub fn sections(&self) -> &'static [(&'static str, &'static str, Icon)] {
        &[
            ("/", "Overview", Icon::Home),
            ("/requests", "Requests", Icon::List),
            ("/review", "Review", Icon::Eye),
            ("/approvals", "Approvals", Icon::Shield),
            ("/clients", "Clients", Icon::People),
            ("/templates", "Templates", Icon::Template),
            ("/keys", "Agents", Icon::Agent),
            ("/activity", "Activity", Icon::Activity),
            ("/settings", "Settings", Icon::Settings),
        ]
    }

    pub fn at(self, path: &str) -> Self {
        Self {
            address: Some(self.urls.0.to(path)),
            ..self
        }
    }

    pub fn is_at(&self, path: &str) -> bool {
        self.path == path
    }

    pub fn is_in(&self, section: &str) -> bool {
        let own = match self.path.split('/').nth(1) {
            Some("drafts" | "mail") => Some("requests"),
            Some("bulk") => Some("templates"),
            own => own,
        };
        own == section.split('/').nth(1)
    }

    pub fn firm(&self) -> &str {
        &self.who.workspace().settings.name
    }

    pub fn today(&self) -> Date {
        self.who.workspace().settings.hours.date_at(self.now)
    }

    /// "Mon 4 Jan, 09:00" by the firm's clock, with the year if it is far off.
    pub fn time(&self, at: &Timestamp) -> String {
        let local = self.who.workspace().settings.hours.zone().to_datetime(*at);
        let is_near = self.now.duration_since(*at).as_hours().abs() < 120 * 24;
        local
            .strftime(if is_near {
                "%a %-d %b, %H:%M"
            } else {
                "%-d %b %Y, %H:%M"
            })
            .to_string()
    }

    pub fn date(&self, date: &Date) -> String {
        date::in_words(*date)
    }
}
