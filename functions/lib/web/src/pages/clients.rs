//! The list of clients, one client's page, and importing a list.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{Count, Error, Page, audit::version};
use sheaf_domain::{
    client::{Client, ClientForm},
    client_list::ImportEffect,
    ids::ClientId,
    invalid::Invalid,
    language::Language,
    request::Summary,
    workspace::Member,
};

use super::{
    clash::{self, Clash, Fields},
    count::Counting,
    frame::Frame,
    labels,
    settings::zone_names,
};
use crate::{
    Web,
    api::{Paging, clients::ClientSearch},
    extract::{Form, Path, Query},
    html::{beside, form_status, page, query},
    problem::{Answer, DeadEnd, Problem},
    routes::Routes,
};

pub(super) const GONE: &DeadEnd = &DeadEnd {
    heading: "This client is not here",
    detail: "They may have been erased, or merged into another client.",
    onward: ("Go to the clients", "/clients"),
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/clients", list)
        .get("/clients/new", async |frame| {
            new_client(
                frame,
                ClientForm::default(),
                Invalid::default(),
                ImportEffect::New,
            )
        })
        .post("/clients/new", add)
        .get("/clients/import", import)
        .get("/clients/{id}", show)
        .post("/clients/{id}", change)
}

#[derive(Template)]
#[template(path = "dashboard/clients.html")]
struct List {
    frame: Frame,
    search: String,
    clients: Page<Client>,
    /// Of all clients, on the first page.
    total: Option<Count>,
}

async fn list(
    State(web): State<Web>,
    frame: Frame,
    Query(wanted): Query<ClientSearch>,
    Query(counting): Query<Counting>,
) -> Answer<Response> {
    let search = wanted.search.unwrap_or_default();
    let clients = web
        .app
        .clients(&frame.who, &search, wanted.cursor.as_deref())
        .await?;
    let is_start = search.is_empty() && wanted.cursor.is_none();
    let total = if is_start {
        Some(web.app.count_clients(&frame.who, counting.limit()).await?)
    } else {
        None
    };
    Ok(page(
        StatusCode::OK,
        &List {
            frame,
            search,
            clients,
            total,
        },
    ))
}

impl List {
    fn next_page(&self) -> Option<String> {
        Some(query(&[
            ("search", &self.search),
            ("cursor", self.clients.next_cursor.as_deref()?),
        ]))
    }
}

#[derive(Template)]
#[template(path = "dashboard/import.html")]
struct Import {
    frame: Frame,
}

async fn import(frame: Frame) -> Response {
    page(StatusCode::OK, &Import { frame })
}

#[derive(Template)]
#[template(path = "dashboard/client_new.html")]
struct NewClient {
    frame: Frame,
    form: ClientForm,
    invalid: Invalid,
    known: ImportEffect,
    zones: Vec<String>,
}

fn new_client(frame: Frame, form: ClientForm, invalid: Invalid, known: ImportEffect) -> Response {
    let status = if known == ImportEffect::New {
        form_status(&invalid)
    } else {
        StatusCode::CONFLICT
    };
    page(
        status,
        &NewClient {
            frame,
            form,
            invalid,
            known,
            zones: zone_names(),
        },
    )
}

async fn add(State(web): State<Web>, frame: Frame, Form(given): Form<Change>) -> Answer<Response> {
    let form = given.form();
    match web.app.look_for_client(&frame.who, &form).await {
        Ok(ImportEffect::LikelyDouble(_)) if given.is_another => {}
        Ok(ImportEffect::New | ImportEffect::Unchanged) => {}
        Ok(known) => return Ok(new_client(frame, form, Invalid::default(), known)),
        Err(error) => {
            return Ok(new_client(
                frame,
                form,
                beside("email", error)?,
                ImportEffect::New,
            ));
        }
    }
    let client = web.app.add_client(&frame.who, &form).await?;
    Ok(web.redirect(format_args!("/clients/{}?done=client_added", client.id)))
}

#[derive(Template)]
#[template(path = "dashboard/client.html")]
struct ClientPage {
    frame: Frame,
    client: Client,
    rows: Vec<Summary>,
    members: Vec<Member>,
    next_cursor: Option<String>,
    zones: Vec<String>,
    editing: Editing,
}

/// The state of the page's form.
struct Editing {
    form: ClientForm,
    version: String,
    invalid: Invalid,
    clash: Option<Clash>,
}

impl Editing {
    fn of(client: &Client) -> Self {
        let form = ClientForm {
            email: client.recipient.email.to_string(),
            name: client.recipient.name.clone().unwrap_or_default(),
            language: client
                .language
                .map(Language::code)
                .unwrap_or_default()
                .to_owned(),
            time_zone: client.zone_name().unwrap_or_default().to_owned(),
            reference: client.reference.clone(),
        };
        Self {
            form,
            version: version(client),
            invalid: Invalid::default(),
            clash: None,
        }
    }
}

fn fields_of(form: &ClientForm) -> Fields {
    vec![
        ("Name", form.name.clone()),
        ("Email address", form.email.clone()),
        (
            "Language",
            form.language
                .parse()
                .map(Language::name)
                .unwrap_or_default()
                .to_owned(),
        ),
        ("Time zone", form.time_zone.clone()),
        ("Reference", form.reference.clone().unwrap_or_default()),
    ]
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<ClientId>,
    Query(at): Query<Paging>,
) -> Answer<Response> {
    render(&web, frame, id, at.cursor.as_deref(), None).await
}

async fn render(
    web: &Web,
    frame: Frame,
    id: ClientId,
    cursor: Option<&str>,
    typed: Option<Editing>,
) -> Answer<Response> {
    let (client, history, members) = futures::try_join!(
        web.app.client(&frame.who, id),
        web.app.client_history(&frame.who, id, cursor),
        web.app.members(&frame.who)
    )
    .map_err(|error| Problem::or_gone(error, GONE))?;
    let rows = history.items;
    let next_cursor = history.next_cursor;
    let editing = typed.unwrap_or_else(|| Editing::of(&client));
    Ok(page(
        clash::status(editing.clash.as_ref(), &editing.invalid),
        &ClientPage {
            frame,
            client,
            rows,
            members,
            next_cursor,
            zones: zone_names(),
            editing,
        },
    ))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    erase: bool,
    /// The member has seen whom they resemble.
    is_another: bool,
    version: Option<String>,
    email: String,
    name: String,
    language: String,
    time_zone: String,
    reference: String,
}

impl Change {
    fn form(&self) -> ClientForm {
        ClientForm {
            email: self.email.clone(),
            name: self.name.clone(),
            language: self.language.clone(),
            time_zone: self.time_zone.clone(),
            reference: Some(self.reference.clone()),
        }
    }
}

async fn change(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<ClientId>,
    Form(given): Form<Change>,
) -> Answer<Response> {
    if given.erase {
        return match web.app.erase_client(&frame.who, id).await {
            Ok(()) => Ok(web.redirect("/clients?done=client_erased")),
            Err(error) => Err(Problem::or_gone(error, GONE)),
        };
    }
    let form = given.form();
    let before = web.app.client(&frame.who, id).await?.recipient.email;
    let editing = match web
        .app
        .edit_client(&frame.who, id, &form, given.version.as_deref())
        .await
    {
        Ok(client) => {
            let done = if client.recipient.email == before {
                "client_saved"
            } else {
                "client_moved"
            };
            return Ok(web.redirect(format_args!("/clients/{id}?done={done}")));
        }
        Err(Error::Invalid(invalid)) => Editing {
            form,
            version: given.version.unwrap_or_default(),
            invalid,
            clash: None,
        },
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let saved = Editing::of(&web.app.client(&frame.who, id).await?);
            let clash = Clash::new(&why, &fields_of(&form), Some(fields_of(&saved.form)));
            Editing {
                form,
                clash: Some(clash),
                ..saved
            }
        }
        Err(error) => return Err(error.into()),
    };
    render(&web, frame, id, None, Some(editing)).await
}
