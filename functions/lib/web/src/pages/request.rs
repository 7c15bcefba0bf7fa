//! One request: its items and files, its people and mail, and what has happened.

use std::borrow::Borrow;

use askama::Template;
use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use jiff::Timestamp;
use sheaf_app::{exports::Archive, link::CopiedLink};
use sheaf_domain::{
    cadence::CadenceForm,
    ids::{ItemId, RequestId},
    language::Language,
    request::{
        Author, Check, File, FileStatus, ItemMessage, ItemStatus, MailState, Person, Request,
        Stage, Status, Summary, Undeliverable,
    },
    spec::AnswerKind,
    workspace::Member,
};

use super::{
    actions::{RequestAction, TurnedBack, part_of},
    frame::Frame,
    history::Narrator,
    item_card::ItemCard,
    item_rows::conditions_among,
    labels,
};
use crate::{
    Web,
    api::{archive_response, files::Contents},
    callers::SessionCaller,
    extract::{Path, Query},
    html::{Message, file_size, page},
    icon::Icon,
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
        .get("/requests/{id}/pack", pack)
        .get("/requests/{id}/documents/{document}/pdf", pdf)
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
    cards: Vec<ItemCard<'a>>,
    cadence: CadenceForm,
    timeline: Vec<(String, Timestamp)>,
    /// Where the timeline goes on, if it is longer.
    earlier: Option<String>,
    failure: TurnedBack,
    members: &'a [Member],
    /// The link that the member has just asked for.
    copied: Option<CopiedLink>,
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
            .any(|file| file.check == Check::Waiting || file.is_being_sorted())
            || self.request.is_making_files()
            || self.request.mails.iter().any(|mail| is_going(&mail.state))
            || self
                .request
                .people
                .iter()
                .any(|person| person.notice_due.is_some())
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

    fn author(&self, message: &ItemMessage) -> &str {
        match message.author {
            Author::Client => self.request.people[message.person].name(),
            Author::Member(id) => labels::member(self.members, id),
            Author::Agent(_) => "An agent, with a member's approval",
        }
    }

    fn subject<'p>(&self, person: &'p Person) -> &'p str {
        if self.request.people.are_several() {
            person.name()
        } else {
            "The client"
        }
    }

    fn has_pack(&self) -> bool {
        self.request
            .files
            .iter()
            .any(|it| it.status() == FileStatus::Accepted)
    }

    fn can_sort(&self) -> bool {
        self.request.unsorted().any(File::can_be_sorted)
    }

    fn originals(&self) -> Vec<&File> {
        let files = self.request.files.iter();
        files
            .filter(|it| it.document.is_none() && !it.is_unsorted())
            .collect()
    }

    fn about_unsorted(&self, file: &File) -> String {
        let sender = file
            .uploader
            .person()
            .and_then(|no| self.request.people.get(no).ok());
        let sorting = file.sorting.as_ref();
        let skipped = sorting
            .map(|it| it.skipped.join(", "))
            .filter(|it| !it.is_empty());
        let parts = [
            file.page_count()
                .filter(|&it| it > 1)
                .map(|it| format!("{it} pages")),
            Some(format!("From {}", sender.map_or("your firm", Person::name))),
            file.is_being_sorted().then(|| "Sorting…".to_owned()),
            (file.stage() == Some(Stage::SetAside)).then(|| "Set aside".to_owned()),
            sorting.and_then(|it| it.obstacle).map(|it| it.in_words()),
            skipped.map(|names| format!("Not taken out: {names}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn sections(&self) -> Vec<&str> {
        self.cards.iter().filter_map(|card| card.heading).collect()
    }

    /// Those that an item can be given: each one's value in a form, and its words.
    fn conditions(&self) -> Vec<(String, String)> {
        conditions_among(self.request)
    }
}

async fn show(State(web): State<Web>, frame: Frame, Path(id): Path<RequestId>) -> Answer<Response> {
    render(&web, frame, id, TurnedBack::default()).await
}

pub(super) async fn render(
    web: &Web,
    frame: Frame,
    id: RequestId,
    failure: TurnedBack,
) -> Answer<Response> {
    render_with(web, frame, id, failure, None).await
}

pub(super) async fn render_with(
    web: &Web,
    mut frame: Frame,
    id: RequestId,
    mut failure: TurnedBack,
    copied: Option<CopiedLink>,
) -> Answer<Response> {
    frame.is_done = copied.is_some();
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
        cards: ItemCard::each_of(&request),
        cadence: request.cadence().into(),
        copied,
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

async fn pack(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path(id): Path<RequestId>,
) -> Answer<Response> {
    Ok(download(
        &web,
        web.app.pack(&who, id).await?,
        &format!("/requests/{id}"),
    ))
}

async fn pdf(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Path((id, document)): Path<(RequestId, ItemId)>,
) -> Answer<Response> {
    let pdf = web.app.document_pdf(&who, id, document).await?;
    Ok(download(&web, pdf, &format!("/requests/{id}")))
}

/// The download, or a page that keeps asking for it.
pub(super) fn download(web: &Web, archive: Archive, back: &str) -> Response {
    if !matches!(archive, Archive::Building) {
        return archive_response(archive);
    }
    let title = "Preparing your download";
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
