//! The review queue: one waiting document after another, across all requests.

use std::collections::HashMap;

use askama::Template;
use axum::{extract::State, response::Response};
use jiff::Timestamp;
use serde::Deserialize;
use sheaf_app::{Count, Error, requests::NextDocument};
use sheaf_domain::{
    findings::Sheet,
    ids::{FileId, ItemId, RequestId},
    language::Language,
    request::{Check, File, FileStatus, Item, Page, Request, RequestPart},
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
    icon::Icon,
    months::Months,
    problem::Answer,
    routes::Routes,
};

/// Of one document's spreadsheets, so many are shown.
const MOST_TABLES: usize = 12;

pub fn routes() -> Routes {
    Routes::default()
        .get("/review", show)
        .post("/review/{id}", judge)
}

/// Where the queue stands: just past a document, or on it.
#[derive(Default, Deserialize)]
struct Place {
    request: Option<RequestId>,
    document: Option<ItemId>,
    open: Option<String>,
    /// The verdict that it has just had, and when that began.
    #[serde(default)]
    did: RequestAction,
    since: Option<Timestamp>,
}

#[derive(Template)]
#[template(path = "dashboard/review.html")]
struct Queue<'a> {
    frame: Frame,
    desk: Option<Desk<'a>>,
    /// The verdict that can still be taken back.
    last: Option<(RequestId, ItemId, Timestamp, &'static str)>,
    next: &'a NextDocument,
    /// With these.
    left: Count,
    failure: TurnedBack,
}

/// One document, with its files that are in play.
struct Desk<'a> {
    request: &'a Request,
    document: &'a Item,
    cards: Vec<FileCard<'a>>,
    pages: Vec<Page>,
    tables: HashMap<FileId, Vec<Sheet>>,
}

impl<'a> Desk<'a> {
    fn of(request: &'a Request, id: ItemId) -> Option<Self> {
        let mut advised = request.advised_files_of(id);
        advised.retain(|(file, _)| file.is_in_play());
        let pages = request.pages_of(id);
        advised.sort_by_key(|(file, _)| pages.iter().position(|it| it.file == file.id));
        Some(Self {
            request,
            document: request.document(id).ok().filter(|_| !advised.is_empty())?,
            cards: advised
                .into_iter()
                .map(|(file, advice)| FileCard::new(request, file, advice))
                .collect(),
            pages,
            tables: HashMap::new(),
        })
    }

    fn waiting(&self) -> Vec<&FileCard<'a>> {
        self.cards
            .iter()
            .filter(|it| it.file.status() == FileStatus::Pending)
            .collect()
    }

    fn waiting_ids(&self) -> String {
        let ids = self.waiting().into_iter().map(|it| it.file.id.to_string());
        ids.collect::<Vec<_>>().join(" ")
    }

    /// Those that have a preview, each with its file and whether it is the first of that.
    fn shown(&self) -> Vec<(Page, &FileCard<'a>, bool)> {
        let with_card = |(at, page): (usize, &Page)| {
            let card = self.cards.iter().find(|it| it.file.id == page.file)?;
            let is_first = self.pages[..at]
                .iter()
                .all(|earlier| earlier.file != page.file);
            (page.number as usize <= card.file.previews).then_some((*page, card, is_first))
        };
        self.pages
            .iter()
            .enumerate()
            .filter_map(with_card)
            .collect()
    }

    /// Those that go beside the PDF, or whose pages are not known yet.
    fn unpaged(&self) -> Vec<&FileCard<'a>> {
        let has_pages = |file: &File| file.page_count().is_some() && file.previews > 0;
        self.cards.iter().filter(|it| !has_pages(it.file)).collect()
    }

    fn has_several(&self) -> bool {
        self.shown().len() + self.unpaged().len() > 1
    }

    /// What the check said of the waiting files, in the client's language.
    fn suggested_reason(&self) -> String {
        let mut reasons = self.waiting().into_iter().map(FileCard::suggested_reason);
        reasons.find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn months(&self) -> Option<Months> {
        Months::of(self.request, self.document, Language::English)
    }

    /// The words that ask for missing months, where a plain yes would end the chasing for them.
    fn question_for_the_rest(&self) -> Option<String> {
        let question = self.request.question_for_missing(self.document);
        question.filter(|_| self.request.awaits_the_rest(self.document))
    }
}

impl Queue<'_> {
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
    render(&web, frame, place, TurnedBack::default()).await
}

async fn render(web: &Web, frame: Frame, place: Place, failure: TurnedBack) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let past = place.request.zip(place.document);
    let next = match past {
        Some((id, document)) if place.open.is_some() => {
            NextDocument::Waiting(Box::new(app.request(who, id).await?), document)
        }
        _ => app.next_to_review(who, past).await?,
    };
    let mut desk = match &next {
        NextDocument::Waiting(request, id) => Desk::of(request, *id),
        _ => None,
    };
    if let Some(desk) = &mut desk {
        for card in desk
            .cards
            .iter()
            .filter(|it| it.file.has_table)
            .take(MOST_TABLES)
        {
            let sheets = app
                .preview_table(who, desk.request.id, card.file.id)
                .await?;
            desk.tables.insert(card.file.id, sheets);
        }
    }
    let verdict = match place.did {
        RequestAction::AcceptDocument | RequestAction::AcceptDocumentMore => Some("Accepted."),
        RequestAction::RefusePages => {
            Some("Refused. The client's mail waits at least ten seconds.")
        }
        _ => None,
    };
    let last = past.zip(place.since).zip(verdict);
    let view = Queue {
        left: app.files_to_review(who).await?,
        last: last.map(|(((request, document), since), words)| (request, document, since, words)),
        frame,
        desk,
        next: &next,
        failure,
    };
    Ok(page(view.failure.status, &view))
}

async fn judge(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    Form(action): Form<PostedAction>,
) -> Answer<Response> {
    let did = action.action;
    let is_verdict = match did {
        RequestAction::AcceptDocument
        | RequestAction::AcceptDocumentMore
        | RequestAction::RefusePages => true,
        RequestAction::UndoDocument | RequestAction::Arrange | RequestAction::Move => false,
        _ => return Err(Error::NotFound.into()),
    };
    // A file that has moved still needs its verdict, where it now is.
    let document = if did == RequestAction::Move {
        &action.text
    } else {
        &action.target
    };
    let document: ItemId = document.parse().map_err(|_| Error::NotFound)?;
    let applied = match action.apply(&web.app, &frame.who, id).await {
        Ok(applied) => applied,
        Err(error @ Error::Invalid(_)) => {
            let place = Place {
                request: Some(id),
                document: Some(document),
                open: Some(String::new()),
                ..Place::default()
            };
            return render(&web, frame, place, TurnedBack::of(action, error)?).await;
        }
        // The request's own page says what has happened meanwhile.
        Err(error) => {
            return request::render(&web, frame, id, TurnedBack::of(action, error)?).await;
        }
    };
    let files = action.named_files()?.into_iter();
    let since = files
        .filter_map(|file| applied.request.file(file).ok()?.judged_at())
        .min();
    let onward = match since.filter(|_| is_verdict) {
        Some(since) => format!("did={did}&since={since}"),
        None => "open".to_owned(),
    };
    let done = applied.notice.unwrap_or_default();
    Ok(web.redirect(format_args!(
        "/review?request={id}&document={document}&{onward}&done={done}"
    )))
}
