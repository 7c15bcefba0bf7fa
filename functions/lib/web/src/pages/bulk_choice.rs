//! Choosing a template and its clients. The clients come a page at a time, and ticks last from one to the next.

use std::collections::BTreeSet;

use askama::Template;
use axum::response::Response;
use serde::Deserialize;
use sheaf_app::{
    Error, Page,
    auth::SignedIn,
    bulk::{Every, Recurrence, Repeating},
};
use sheaf_domain::{
    client::Client,
    client_list::MAX_CLIENTS,
    ids::{BulkId, ClientId, RecurrenceId, TemplateId},
    invalid::Invalid,
    template::Template as RequestTemplate,
};

use super::frame::Frame;
use crate::{
    Web,
    html::{form_status, page},
    problem::Answer,
};

/// A page ends once it has this many.
const SHOWN: usize = 400;
pub const REPEATS: [(Option<Every>, &str, &str); 4] = [
    (None, "", "Once"),
    (Some(Every::Month), "month", "Every month"),
    (Some(Every::Quarter), "quarter", "Every quarter"),
    (Some(Every::Year), "year", "Every year"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BulkChoice {
    pub template: Option<TemplateId>,
    pub client: BTreeSet<ClientId>,
    pub deadline: String,
    pub repeat: String,
    /// `preview`, `send`, `save`, `all` or `none` of the clients, or nothing to go on choosing.
    pub then: String,
    pub id: Option<BulkId>,
    pub digest: String,
    /// The repeating send that is being changed, with the day of its next round and the version that was opened.
    pub recurrence: Option<RecurrenceId>,
    pub next: String,
    pub seen: String,
    search: String,
    /// Where the page of clients begins.
    cursor: Option<String>,
}

impl BulkChoice {
    pub fn of(recurrence: &Recurrence, seen: String) -> Self {
        let form = recurrence.form();
        let repeat = REPEATS
            .into_iter()
            .find(|(every, ..)| *every == form.repeat);
        Self {
            template: Some(form.template),
            client: form.clients,
            deadline: form.deadline,
            repeat: repeat.unwrap_or(REPEATS[0]).1.to_owned(),
            recurrence: Some(recurrence.id),
            next: recurrence.next.to_string(),
            seen,
            ..Self::default()
        }
    }

    pub fn repeat(&self) -> (Option<Every>, &'static str, &'static str) {
        REPEATS
            .into_iter()
            .find(|(_, value, _)| *value == self.repeat)
            .unwrap_or(REPEATS[0])
    }
}

#[derive(Template)]
#[template(path = "dashboard/bulk_new.html")]
struct Choosing {
    frame: Frame,
    typed: BulkChoice,
    templates: Vec<RequestTemplate>,
    clients: Page<Client>,
    others: Vec<(Repeating, usize)>,
    invalid: Invalid,
}

impl Choosing {
    fn ticked_elsewhere(&self) -> Vec<ClientId> {
        let shown: BTreeSet<_> = self.clients.items.iter().map(|client| client.id).collect();
        self.typed.client.difference(&shown).copied().collect()
    }
}

pub async fn choosing(
    web: &Web,
    frame: Frame,
    mut typed: BulkChoice,
    mut invalid: Invalid,
) -> Answer<Response> {
    match typed.then.as_str() {
        "none" => typed.client.clear(),
        "all" => {
            let all = matching(web, &frame.who, &typed.search, None, MAX_CLIENTS + 1)
                .await?
                .items;
            if all.len() > MAX_CLIENTS {
                invalid.add("client_ids", format!("One send takes at most {MAX_CLIENTS} clients. Search for fewer, or tick a page at a time."));
            } else {
                typed.client.extend(all.iter().map(|client| client.id));
            }
        }
        _ => {}
    }
    let (templates, clients) = futures::try_join!(
        web.app.templates(&frame.who),
        matching(web, &frame.who, &typed.search, typed.cursor.clone(), SHOWN)
    )?;
    let others = match typed.recurrence {
        Some(id) => {
            web.app
                .repeating_to(&frame.who, &typed.client, Some(id))
                .await?
        }
        None => Vec::new(),
    };
    Ok(page(
        form_status(&invalid),
        &Choosing {
            frame,
            typed,
            templates,
            clients,
            others,
            invalid,
        },
    ))
}

/// At least so many, unless the list ends first.
async fn matching(
    web: &Web,
    who: &SignedIn,
    search: &str,
    cursor: Option<String>,
    wanted: usize,
) -> Result<Page<Client>, Error> {
    let mut found = web.app.clients(who, search, cursor.as_deref()).await?;
    while found.items.len() < wanted && found.next_cursor.is_some() {
        let next = web
            .app
            .clients(who, search, found.next_cursor.as_deref())
            .await?;
        found.items.extend(next.items);
        found.next_cursor = next.next_cursor;
    }
    Ok(found)
}
