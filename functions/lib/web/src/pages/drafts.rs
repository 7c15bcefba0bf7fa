//! The list of drafts, and the preview that sends one.

use askama::Template;
use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use serde::Deserialize;
use sheaf_app::{
    Error, Page,
    mail::{Links, rendering},
    requests::{Draft, Preview},
};
use sheaf_domain::{ids::RequestId, letter::Letter, request::Category};

use super::{compose, frame::Frame};
use crate::{
    Web,
    api::Paging,
    callers::SessionCaller,
    extract::{Form, Path, Query},
    html::{Message, page, query},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/drafts", list)
        .get("/drafts/{id}/preview", preview)
        .get("/drafts/{id}/mail", mail)
        .post("/drafts/{id}/send", send)
}

#[derive(Template)]
#[template(path = "dashboard/preview.html")]
struct PreviewPage {
    frame: Frame,
    id: RequestId,
    preview: Preview,
}

async fn preview(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
) -> Answer<Response> {
    match web.app.preview_draft(&frame.who, id).await {
        Ok(preview) => Ok(page(StatusCode::OK, &PreviewPage { frame, id, preview })),
        Err(Error::Invalid(invalid)) => {
            compose::reopen(&web, frame.at(&format!("/drafts/{id}")), id, invalid).await
        }
        Err(Error::NotFound) => compose::gone(&web, &frame, id).await,
        Err(error) => Err(error.into()),
    }
}

async fn mail(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Query(which): Query<WhichMail>,
) -> Answer<Response> {
    let letters = web.app.preview_draft(&who, id).await?.letters;
    Ok(framed_letter(
        &web,
        letters.get(which.mail).ok_or(Error::NotFound)?,
    ))
}

/// Its place among the mails to a request's people.
#[derive(Deserialize)]
pub(super) struct WhichMail {
    #[serde(default)]
    pub mail: usize,
}

/// The mail's own HTML, for a frame. It needs inline styles and a logo, and is allowed nothing else.
pub(super) fn framed_letter(web: &Web, letter: &Letter) -> Response {
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' {}; frame-ancestors 'self'",
        web.app.storage_origin().unwrap_or_default()
    );
    (
        [(header::CONTENT_SECURITY_POLICY, policy)],
        Html(rendering::html(letter, &Links::placeholders(web.app.url()))),
    )
        .into_response()
}

#[derive(Deserialize)]
struct Seen {
    digest: String,
}

async fn send(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Form(seen): Form<Seen>,
) -> Answer<Response> {
    let preview = format!("/drafts/{id}/preview");
    match web.app.send_draft(&who, id, &seen.digest).await {
        Ok(_) => Ok(web.redirect(format_args!("/requests/{id}?done=sent"))),
        Err(why @ Error::Overtaken(_)) => {
            let is_still_a_draft = web.app.draft(&who, id).await.is_ok();
            let onward = if is_still_a_draft {
                ("Look at it again", &*preview)
            } else {
                ("Go to the requests", "/requests")
            };
            let message = Message {
                urls: web.urls(),
                title: "Nothing was sent just now",
                text: &why.to_string(),
                onward: Some(onward),
            };
            Ok(page(StatusCode::CONFLICT, &message))
        }
        Err(Error::Stale | Error::Invalid(_)) => {
            Ok(web.redirect(format_args!("{preview}?done=stale")))
        }
        Err(error) => Err(error.into()),
    }
}

#[derive(Template)]
#[template(path = "dashboard/drafts.html")]
struct Drafts {
    frame: Frame,
    drafts: Page<Draft>,
}

impl Drafts {
    fn query(&self, category: &Category, cursor: &str) -> String {
        query(&[("status", category.name()), ("cursor", cursor)])
    }
}

async fn list(State(web): State<Web>, frame: Frame, Query(at): Query<Paging>) -> Answer<Response> {
    let drafts = web.app.drafts(&frame.who, at.cursor.as_deref()).await?;
    Ok(page(StatusCode::OK, &Drafts { frame, drafts }))
}
