//! The review queue: one waiting file after another, across all requests.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{Count, Error, requests::NextFile};
use sheaf_domain::{
    findings::Sheet,
    ids::{FileId, RequestId},
    language::Language,
    request::{Check, File, FileStatus, Item, Request, RequestPart},
};

use super::{
    actions::{PostedAction, RequestAction, TurnedBack},
    file_card::FileCard,
    frame::Frame,
    request,
};
use crate::{
    Web,
    extract::{Form, Path, Query},
    html::{file_size, page},
    months::Months,
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/review", show)
        .post("/review/{id}", judge)
}

/// Where the queue stands: just past a file, or on it again.
#[derive(Deserialize)]
struct Place {
    request: Option<RequestId>,
    file: Option<FileId>,
    /// `accept` or `refuse` after a verdict, `undo` to see the file again.
    #[serde(default)]
    did: RequestAction,
    /// The file's version after that verdict.
    #[serde(default)]
    version: String,
}

#[derive(Template)]
#[template(path = "dashboard/review.html")]
struct Queue<'a> {
    frame: Frame,
    current: Option<(&'a Request, &'a Item, FileCard<'a>)>,
    /// The verdict that can still be taken back.
    last: Option<(RequestId, FileId, &'static str)>,
    last_version: String,
    next: &'a NextFile,
    sheets: Vec<Sheet>,
    /// With this one.
    left: Count,
}

impl Queue<'_> {
    fn months(&self) -> Option<Months> {
        let (request, document, _) = self.current.as_ref()?;
        Months::of(request, document, Language::English)
    }

    fn address_of(&self, request: &Request, file: &File) -> String {
        self.frame.urls.0.to(format_args!(
            "/v1/requests/{}/files/{}",
            request.id, file.id
        ))
    }
}

async fn show(
    State(web): State<Web>,
    frame: Frame,
    Query(place): Query<Place>,
) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let past = place.request.zip(place.file);
    let next = match past {
        Some((id, file)) if place.did == RequestAction::Undo => {
            NextFile::Waiting(Box::new(app.request(who, id).await?), file)
        }
        _ => app.next_to_review(who, past).await?,
    };
    let waiting = if let NextFile::Waiting(request, id) = &next {
        Some((request.as_ref(), id))
    } else {
        None
    };
    let current = waiting.and_then(|(request, id)| {
        let document = request.item(request.file(*id).ok()?.document).ok()?;
        let (file, advice) = request
            .advised_files_of(document.id)
            .into_iter()
            .find(|(file, _)| file.id == *id)?;
        Some((request, document, FileCard::new(request, file, advice)))
    });
    let sheets = match &current {
        Some((request, _, card)) if card.file.has_table => {
            app.preview_table(who, request.id, card.file.id).await?
        }
        _ => Vec::new(),
    };
    let left = app.files_to_review(who).await?;
    let verdict = match place.did {
        RequestAction::Accept | RequestAction::AcceptMore => Some("Accepted."),
        RequestAction::Refuse => Some("Refused. The client's mail waits at least ten seconds."),
        _ => None,
    };
    let last = past
        .zip(verdict)
        .map(|((request, file), words)| (request, file, words));
    Ok(page(
        StatusCode::OK,
        &Queue {
            frame,
            current,
            last,
            last_version: place.version,
            next: &next,
            left,
            sheets,
        },
    ))
}

async fn judge(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    Form(action): Form<PostedAction>,
) -> Answer<Response> {
    let file: FileId = action.target()?;
    let did = match action.action {
        verdict @ (RequestAction::Accept | RequestAction::AcceptMore | RequestAction::Refuse) => {
            verdict
        }
        // A file that has moved still needs its verdict.
        RequestAction::Undo | RequestAction::Move => RequestAction::Undo,
        _ => return Err(Error::NotFound.into()),
    };
    let applied = match action.apply(&web.app, &frame.who, id).await {
        Ok(applied) => applied,
        Err(error) => {
            return request::render(&web, frame, id, TurnedBack::of(action, error)?).await;
        }
    };
    let version = applied.request.version(RequestPart::File(file));
    let done = applied.notice.unwrap_or_default();
    Ok(web.redirect(format_args!(
        "/review?request={id}&file={file}&did={did}&version={version}&done={done}"
    )))
}
