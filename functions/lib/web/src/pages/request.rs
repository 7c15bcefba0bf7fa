//! One request: its documents and files, its reminders and mail, and what has happened.

use std::borrow::Borrow;

use askama::Template;
use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use sheaf_app::exports::Archive;
use sheaf_domain::{
    cadence::CadenceForm,
    ids::RequestId,
    language::Language,
    request::{
        Check, Document, DocumentStatus, File, FileStatus, MailState, NoReminders, Request, Status,
        Summary, Undeliverable, Uploader,
    },
};

use super::{
    actions::{RequestAction, TurnedBack, part_of},
    file_card::FileCard,
    frame::Frame,
    history::Narrator,
    labels,
};
use crate::{
    Web,
    api::{archive_response, files::Contents},
    callers::SessionCaller,
    extract::{Path, Query},
    html::{Message, file_size, page},
    months::Months,
    problem::{Answer, DeadEnd, Problem},
    routes::Routes,
};

pub(super) const ERASED: &DeadEnd = &DeadEnd {
    heading: "This request is not here",
    detail: "It may have been erased.",
    onward: ("Go to the requests", "/requests"),
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests/{id}", show)
        .get("/requests/{id}/archive", archive)
}

#[derive(Template)]
#[template(path = "dashboard/request.html")]
struct RequestPage<'a> {
    frame: Frame,
    request: &'a Request,
    summary: Summary,
    /// Where the page's forms go.
    here: String,
    /// The same request in the API, which serves its files.
    api: String,
    documents: Vec<DocumentCard<'a>>,
    reminders: Result<Vec<Timestamp>, NoReminders>,
    cadence: CadenceForm,
    timeline: Vec<(String, Timestamp)>,
    /// Where the timeline goes on, if it is longer.
    earlier: Option<String>,
    failure: TurnedBack,
    members: &'a [sheaf_domain::workspace::Member],
}

struct DocumentCard<'a> {
    document: &'a Document,
    status: DocumentStatus,
    /// Some of it has come, and the client owes more.
    is_short: bool,
    is_removable: bool,
    /// What members have asked for beyond a refusal's reason, and not had.
    notes: Vec<&'a str>,
    months: Option<Months>,
    files: Vec<FileCard<'a>>,
    removed: Vec<&'a File>,
}

impl<'a> DocumentCard<'a> {
    fn new(request: &'a Request, document: &'a Document) -> Self {
        let advised = request.advised_files_of(document.id).into_iter();
        let (removed, files): (Vec<_>, Vec<_>) =
            advised.partition(|(file, _)| file.status() == FileStatus::Withdrawn);
        Self {
            document,
            status: request.status_of(document),
            is_short: request.is_owed(document)
                && request.files_of(document.id).any(File::is_in_play),
            is_removable: request.can_remove(document.id).is_ok(),
            notes: request.notes_on(document),
            months: Months::of(request, document, Language::English),
            files: files
                .into_iter()
                .map(|(file, advice)| FileCard::new(request, file, advice))
                .collect(),
            removed: removed.into_iter().map(|(file, _)| file).collect(),
        }
    }
}

impl RequestPage<'_> {
    /// Whether the page will change by itself within moments.
    fn is_busy(&self) -> bool {
        let is_going = |state: &MailState| {
            matches!(
                state,
                MailState::Queued { hold: None, .. } | MailState::Sending
            )
        };
        self.request
            .files
            .iter()
            .any(|file| file.check == Check::Waiting)
            || self.request.mails.iter().any(|mail| is_going(&mail.state))
            || self.request.notice_due.is_some()
    }

    /// What a form says that the member saw.
    fn seen(&self, action: impl Borrow<RequestAction>, target: impl ToString) -> String {
        part_of(*action.borrow(), &target.to_string())
            .map(|part| self.request.version(part))
            .unwrap_or_default()
    }

    fn is_live(&self) -> bool {
        self.request.status() != Status::Cancelled
    }
}

async fn show(State(web): State<Web>, frame: Frame, Path(id): Path<RequestId>) -> Answer<Response> {
    render(&web, frame, id, TurnedBack::default()).await
}

pub(super) async fn render(
    web: &Web,
    frame: Frame,
    id: RequestId,
    mut failure: TurnedBack,
) -> Answer<Response> {
    let frame = if frame.is_answer {
        frame.at(&format!("/requests/{id}"))
    } else {
        frame
    };
    let app = &web.app;
    let who = &frame.who;
    let (request, events, members, keys) = futures::try_join!(
        app.request(who, id),
        app.timeline(who, id, None),
        app.members(who),
        app.keys(who)
    )
    .map_err(|error| Problem::or_gone(error, ERASED))?;
    let narrator = Narrator {
        members: &members,
        keys: &keys,
        request: Some(&request),
    };
    let notable = events
        .items
        .iter()
        .filter(|audited| !Narrator::is_routine(&audited.event));
    if let Some(part) = failure.stale
        && let Some(change) = events
            .items
            .iter()
            .find(|audited| request.changes(&audited.event, part))
    {
        let change = narrator.tell(change);
        failure.message = Some(format!(
            "This has changed since you saw it: {change}. Nothing was done. Look at it again."
        ));
    }
    let view = RequestPage {
        request: &request,
        summary: request.summary(),
        here: app.url().to(format_args!("/requests/{id}")),
        api: app.url().to(format_args!("/v1/requests/{id}")),
        documents: request
            .documents
            .iter()
            .map(|document| DocumentCard::new(&request, document))
            .collect(),
        reminders: request.coming_reminders(frame.now),
        cadence: (&request.reminders.cadence).into(),
        timeline: notable
            .map(|audited| (narrator.tell(audited), audited.at))
            .collect(),
        earlier: events.next_cursor.clone(),
        failure,
        members: &members,
        frame,
    };
    Ok(page(view.failure.status, &view))
}

async fn archive(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
    Query(contents): Query<Contents>,
) -> Answer<Response> {
    Ok(download(
        &web,
        web.app.archive(&who, id, contents.refused.into()).await?,
        &format!("/requests/{id}"),
    ))
}

/// The zip, or a page that keeps asking for it.
pub(super) fn download(web: &Web, archive: Archive, back: &str) -> Response {
    if !matches!(archive, Archive::Building) {
        return archive_response(archive);
    }
    let title = "Preparing your zip";
    let text = "This is a large one. It downloads by itself when it is ready.";
    let waiting = Message {
        urls: web.urls(),
        title,
        text,
        onward: Some(("Go back", back)),
    };
    (
        [(header::REFRESH, "3")],
        page(StatusCode::ACCEPTED, &waiting),
    )
        .into_response()
}
