//! Merging two records of one client: finding the other, and confirming which stays.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{Error, Page};
use sheaf_domain::{client::Client, ids::ClientId};

use super::{clients::GONE, frame::Frame};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Form, Path, Query},
    html::page,
    problem::{Answer, Problem},
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/clients/{id}/merge", show)
        .post("/clients/{id}/merge", merge)
}

#[derive(Template)]
#[template(path = "dashboard/merge.html")]
struct Merge {
    frame: Frame,
    /// The record that goes.
    client: Client,
    into: Option<Client>,
    search: String,
    candidates: Page<Client>,
}

#[derive(Deserialize)]
struct Choice {
    search: Option<String>,
    into: Option<ClientId>,
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<ClientId>,
    Query(choice): Query<Choice>,
) -> Answer<Response> {
    let find = async |id| {
        web.app
            .client(&frame.who, id)
            .await
            .map_err(|error| Problem::or_gone(error, GONE))
    };
    let client = find(id).await?;
    let into = match choice.into.filter(|&into| into != id) {
        Some(into) => Some(find(into).await?),
        None => None,
    };
    let surname = client
        .recipient
        .display_name()
        .rsplit(' ')
        .next()
        .unwrap_or_default();
    let search = choice.search.unwrap_or_else(|| surname.to_owned());
    let mut candidates = web.app.clients(&frame.who, &search, None).await?;
    candidates.items.retain(|other| other.id != id);
    Ok(page(
        StatusCode::OK,
        &Merge {
            frame,
            client,
            into,
            search,
            candidates,
        },
    ))
}

async fn merge(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<ClientId>,
    Form(choice): Form<Choice>,
) -> Answer<Response> {
    let into = choice.into.ok_or(Error::NotFound)?;
    match web.app.merge_clients(&who, id, into).await {
        Ok(_) => Ok(web.redirect(format_args!("/clients/{into}?done=merged"))),
        Err(Error::NotFound) if web.app.client(&who, into).await.is_ok() => {
            Ok(web.redirect(format_args!("/clients/{into}?done=merged_before")))
        }
        Err(error) => Err(Problem::or_gone(error, GONE)),
    }
}
