//! The page that a client's link opens.

mod card;
mod file_row;
mod problems;
mod unsorted;
mod view;

use std::collections::BTreeMap;

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::CookieJar;
use serde::Deserialize;
use sheaf_app::{
    Error,
    link::{LinkView, PASS_LIFE},
};
use sheaf_domain::{
    ids::{AttachmentId, FileId, ItemId},
    language::Language,
    request::Mark,
    spec::Sender,
    violation::Violation,
};

pub use self::problems::{for_client, message_for};
use self::view::UploadPage;
use crate::{
    Web,
    callers::{AtLink, LinkCaller},
    cookies::{self, PASS_COOKIE},
    extract::{Form, Path, Query},
    heap::{self, Grouping},
    html::{Urls, accepts_html, page},
    problem::{Answer, Problem},
    routes::Routes,
};

const PASSES_KEPT: usize = 8;

pub fn routes() -> Routes {
    Routes::default()
        .get("/u/{token}", show)
        .get("/u/{token}/", async |at: AtLink| Redirect::to(&at.url))
        .post("/u/{token}", act)
        .get("/u/{token}/attachments/{id}", attachment)
        .get("/u/{token}/files/{file}/thumbnail", thumbnail)
        .get("/u/{token}/files/{file}/signed", signed_copy)
        .get("/u/logo/{logo}", logo)
}

#[derive(Template)]
#[template(path = "client/closed.html")]
struct Closed<'a> {
    urls: Urls,
    link: &'a str,
    why: Violation,
    sender: &'a Sender,
    language: Language,
    is_code_out: bool,
    /// The client has just asked for the link that replaced this one.
    is_renewed: bool,
    problem: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct After {
    renewed: Option<String>,
    /// Each page to be sorted gets a choice of its own.
    pages: Option<String>,
}

async fn show(State(web): State<Web>, at: AtLink, Query(after): Query<After>) -> Answer<Response> {
    render(&web, &at, after, None).await
}

/// `problem` is the key of a message on what went wrong.
async fn render(web: &Web, at: &AtLink, after: After, problem: Option<&str>) -> Answer<Response> {
    let view = match web.app.view_link(&at.link, &at.passes).await {
        Err(Error::NotFound) => return Err(Problem::dead_client_link("ended.erased")),
        view => view?,
    };
    Ok(match view {
        LinkView::Live(request, person) => {
            let status = if problem.is_some() {
                StatusCode::UNPROCESSABLE_ENTITY
            } else {
                StatusCode::OK
            };
            page(
                status,
                &UploadPage::new(
                    web.urls(),
                    &at.url,
                    &request.as_read_by(&request.people[person]),
                    person,
                    web.app.now(),
                    if after.pages.is_some() {
                        Grouping::PageByPage
                    } else {
                        Grouping::AsProposed
                    },
                    problem,
                ),
            )
        }
        LinkView::Closed {
            why,
            sender,
            language,
            is_code_out,
        } => {
            let status = if why == Violation::CodeRequired {
                StatusCode::FORBIDDEN
            } else {
                StatusCode::GONE
            };
            let closed = Closed {
                urls: web.urls(),
                link: &at.url,
                why,
                sender: &sender,
                language,
                is_code_out,
                is_renewed: after.renewed.is_some(),
                problem,
            };
            page(status, &closed)
        }
    })
}

async fn attachment(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Path((_, id)): Path<(String, AttachmentId)>,
) -> Answer<Redirect> {
    Ok(Redirect::to(
        &web.app.download_for_client(&holder, id).await?,
    ))
}

async fn signed_copy(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Path((_, file)): Path<(String, FileId)>,
) -> Answer<Redirect> {
    Ok(Redirect::to(&web.app.signed_copy(&holder, file).await?))
}

#[derive(Deserialize)]
struct WhichPage {
    page: Option<usize>,
}

async fn thumbnail(
    State(web): State<Web>,
    LinkCaller(holder): LinkCaller,
    Path((_, file)): Path<(String, FileId)>,
    Query(WhichPage { page }): Query<WhichPage>,
) -> Answer<impl IntoResponse> {
    let address = web
        .app
        .thumbnail_for_client(&holder, file, page.unwrap_or(1))
        .await?;
    // Less than the address lasts. Each refresh of the page would otherwise ask for all of them again.
    Ok((
        [(header::CACHE_CONTROL, "private, max-age=120")],
        Redirect::to(&address),
    ))
}

async fn logo(State(web): State<Web>, Path(token): Path<String>) -> Answer<Redirect> {
    Ok(Redirect::to(&web.app.logo_url(&token).await?))
}

/// Each is a POST that a person sets off, since mail scanners open links and run their scripts.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Visit,
    Keep {
        file: FileId,
    },
    Remove {
        file: FileId,
    },
    PutBack {
        file: FileId,
    },
    Move {
        file: FileId,
        document: ItemId,
    },
    Unavailable {
        document: ItemId,
        reason: String,
    },
    AllSent {
        document: ItemId,
    },
    MoreToCome {
        document: ItemId,
    },
    Answer {
        item: ItemId,
        #[serde(default)]
        value: String,
        #[serde(default)]
        seen: String,
    },
    Message {
        item: ItemId,
        text: String,
    },
    Sort {
        #[serde(flatten)]
        fields: BTreeMap<String, String>,
    },
    Sign {
        item: ItemId,
        signer: String,
        #[serde(default)]
        drawing: String,
        code: String,
    },
    StopReminders,
    ResumeReminders,
    Renew,
    MailCode,
    EnterCode {
        code: String,
    },
}

async fn act(
    State(web): State<Web>,
    at: AtLink,
    headers: HeaderMap,
    Form(action): Form<Action>,
) -> Answer<Response> {
    let onward = if matches!(action, Action::Renew) {
        format!("{}?renewed", at.url)
    } else {
        at.url.clone()
    };
    // The page that asks for a code has no script, and the one that signs has.
    let is_scripted = !accepts_html(&headers) && headers.contains_key(header::ACCEPT_LANGUAGE);
    let problem = match apply(&web, &at, action).await {
        Ok(cookies) => return Ok((cookies, Redirect::to(&onward)).into_response()),
        Err(Error::Throttled { .. }) if is_scripted => {
            return Err(Error::from(Violation::TooManyCodes).into());
        }
        Err(error) if is_scripted => return Err(error.into()),
        Err(Error::Violation(Violation::WrongCode)) => "code.wrong",
        Err(Error::Throttled { .. }) => "code.wait",
        Err(error) if !accepts_html(&headers) => return Err(error.into()),
        // The link's own page says how it stands, as after a second tap on renewing it.
        Err(Error::Violation(why)) if why.is_about_link() => {
            return Ok(Redirect::to(&at.url).into_response());
        }
        Err(error) => Problem::from(error).client_message,
    };
    render(&web, &at, After::default(), Some(problem)).await
}

async fn apply(web: &Web, at: &AtLink, action: Action) -> Result<CookieJar, Error> {
    let app = &web.app;
    let holder = web.app.link_holder(at.link.clone(), &at.passes);
    match action {
        Action::Visit => app.note_visit(&holder.await?).await?,
        Action::Keep { file } => app.keep_file(&holder.await?, file).await?,
        Action::Remove { file } => app.remove_file(&holder.await?, file).await?,
        Action::PutBack { file } => app.put_file_back(&holder.await?, file).await?,
        Action::Move { file, document } => {
            app.move_own_file(&holder.await?, file, document).await?
        }
        Action::Unavailable { document, reason } => {
            app.say_unavailable(&holder.await?, document, &reason)
                .await?
        }
        Action::AllSent { document } => app.say_all_sent(&holder.await?, document).await?,
        Action::MoreToCome { document } => app.say_more_to_come(&holder.await?, document).await?,
        Action::Answer { item, value, seen } => {
            app.answer_on_page(&holder.await?, item, &value, seen.parse().ok())
                .await?
        }
        Action::Message { item, text } => app.ask_the_firm(&holder.await?, item, &text).await?,
        Action::Sort { fields } => drop(
            app.sort_own_files(&holder.await?, &heap::choices(&fields)?)
                .await?,
        ),
        Action::Sign {
            item,
            signer,
            drawing,
            code,
        } => {
            app.sign(
                &holder.await?,
                item,
                &Mark::parse(&signer, &drawing)?,
                &code,
            )
            .await?
        }
        Action::StopReminders => app.stop_own_reminders(&holder.await?).await?,
        Action::ResumeReminders => app.resume_own_reminders(&holder.await?).await?,
        Action::Renew => app.renew_link(&at.link).await?,
        Action::MailCode => app.mail_code(&at.link).await?,
        Action::EnterCode { code } => {
            let newest = app.enter_code(&at.link, &code).await?;
            let passes: Vec<_> = [newest]
                .into_iter()
                .chain(at.passes.clone())
                .take(PASSES_KEPT)
                .collect();
            return Ok(CookieJar::new().add(cookies::new(
                app.url(),
                PASS_COOKIE,
                passes.join("."),
                PASS_LIFE,
            )));
        }
    }
    Ok(CookieJar::new())
}
