//! A member says where the pages of unsorted files belong, or takes one file apart.

use std::collections::BTreeMap;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::Error;
use sheaf_domain::{
    ids::{FileId, RequestId},
    language::Language,
    request::{File, Request},
};

use super::{frame::Frame, request::ERASED};
use crate::{
    Web,
    extract::{Form, Path, Query},
    heap::{self, Grouping, Heap},
    html::page,
    problem::{Answer, Problem},
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests/{id}/sort", show)
        .post("/requests/{id}/sort", sort)
}

#[derive(Default, Deserialize)]
struct Which {
    /// Without it, all that is unsorted.
    file: Option<FileId>,
    pages: Option<String>,
}

#[derive(Template)]
#[template(path = "dashboard/sort.html")]
struct SortPage<'a> {
    frame: Frame,
    request: &'a Request,
    heap: Heap<'a>,
    file: Option<FileId>,
    language: Language,
    problem: Option<String>,
}

impl SortPage<'_> {
    fn picture(&self, file: &File, page: usize) -> Option<String> {
        let address = format!(
            "/v1/requests/{}/files/{}/pages/{page}",
            self.request.id, file.id
        );
        (page <= file.previews).then(|| self.frame.urls.0.to(address))
    }
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    Query(which): Query<Which>,
) -> Answer<Response> {
    render(&web, frame, id, which, None).await
}

async fn render(
    web: &Web,
    frame: Frame,
    id: RequestId,
    which: Which,
    problem: Option<Problem>,
) -> Answer<Response> {
    let request = web
        .app
        .request(&frame.who, id)
        .await
        .map_err(|it| Problem::or_gone(it, ERASED))?;
    let is_meant = |file: &&File| which.file.map_or(file.is_unsorted(), |id| id == file.id);
    let files: Vec<_> = request
        .files
        .iter()
        .filter(is_meant)
        .filter(|it| it.can_be_sorted())
        .collect();
    let grouping = if which.pages.is_some() {
        Grouping::PageByPage
    } else {
        Grouping::AsProposed
    };
    let status = problem.as_ref().map_or(StatusCode::OK, Problem::status);
    let words = problem.map(Problem::in_words);
    let view = SortPage {
        frame,
        heap: Heap::of(&request, &files, None, grouping),
        request: &request,
        file: which.file,
        language: Language::English,
        problem: words,
    };
    Ok(page(status, &view))
}

async fn sort(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    Form(fields): Form<BTreeMap<String, String>>,
) -> Answer<Response> {
    let choices = heap::choices(&fields)?;
    match web.app.sort_files(&frame.who, id, &choices).await {
        Ok(_) => {
            let is_filed = choices
                .iter()
                .flat_map(|it| &it.parts)
                .any(|it| it.document.is_some());
            let done = if is_filed { "sorted" } else { "" };
            Ok(web.redirect(format_args!("/requests/{id}?done={done}")))
        }
        Err(error @ (Error::Stale | Error::Violation(_))) => {
            render(&web, frame, id, Which::default(), Some(error.into())).await
        }
        Err(error) => Err(error.into()),
    }
}
