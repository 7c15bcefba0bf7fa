//! A spreadsheet or a text file that a client sent, as a table.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use sheaf_app::Error;
use sheaf_domain::{
    findings::Sheet,
    ids::{FileId, RequestId},
};

use super::frame::Frame;
use crate::{Web, extract::Path, html::page, problem::Answer, routes::Routes};

pub fn routes() -> Routes {
    Routes::default().get("/requests/{id}/files/{file}/table", show)
}

#[derive(Template)]
#[template(path = "dashboard/table.html")]
struct Table {
    frame: Frame,
    id: RequestId,
    name: String,
    original: String,
    sheets: Vec<Sheet>,
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Path((id, file)): Path<(RequestId, FileId)>,
) -> Answer<Response> {
    let (request, sheets) = futures::try_join!(
        web.app.request(&frame.who, id),
        web.app.preview_table(&frame.who, id, file)
    )?;
    let name = request.file(file).map_err(Error::from)?.name.clone();
    let original = web
        .app
        .url()
        .to(format_args!("/v1/requests/{id}/files/{file}"));
    Ok(page(
        StatusCode::OK,
        &Table {
            frame,
            id,
            name,
            original,
            sheets,
        },
    ))
}
