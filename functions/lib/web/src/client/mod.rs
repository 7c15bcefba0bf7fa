//! The page that a client's link opens.

mod view;

use askama::Template;
use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::CookieJar;
use serde::Deserialize;
use sheaf_app::{
    Error,
    link::{LinkView, PASS_LIFE},
};
use sheaf_domain::{
    ask::Sender,
    ids::{AttachmentId, DocumentId, FileId},
    language::Language,
    objection::Objection,
};

use self::view::UploadPage;
use crate::{
    Web,
    callers::{AtLink, Client},
    cookies::{self, PASS_COOKIE},
    extract::{Form, Path},
    html::{Urls, page},
    problem::Answer,
    routes::Routes,
};

const PASSES_KEPT: usize = 8;

pub fn routes() -> Routes {
    Routes::default()
        .get("/u/{token}", show)
        .get("/u/{token}/", async |at: AtLink| Redirect::to(&at.url))
        .post("/u/{token}", act)
        .get("/u/{token}/attachments/{id}", attachment)
        .get("/u/logo/{logo}", logo)
}

#[derive(Template)]
#[template(path = "client/closed.html")]
struct Closed<'a> {
    urls: Urls,
    link: &'a str,
    why: Objection,
    sender: &'a Sender,
    language: Language,
    is_code_out: bool,
    /// The key of a message on what went wrong with a code.
    problem: Option<&'a str>,
}

async fn show(State(web): State<Web>, at: AtLink) -> Answer<Response> {
    render(&web, &at, None).await
}

async fn render(web: &Web, at: &AtLink, problem: Option<&str>) -> Answer<Response> {
    Ok(match web.app.view_link(&at.link, &at.passes).await? {
        LinkView::Live(request) => {
            page(StatusCode::OK, &UploadPage::new(web.urls(), &at.url, &request, web.app.now()))
        }
        LinkView::Closed { why, sender, language, is_code_out } => {
            let status =
                if why == Objection::CodeRequired { StatusCode::FORBIDDEN } else { StatusCode::GONE };
            page(
                status,
                &Closed {
                    urls: web.urls(),
                    link: &at.url,
                    why,
                    sender: &sender,
                    language,
                    is_code_out,
                    problem,
                },
            )
        }
    })
}

async fn attachment(
    State(web): State<Web>,
    Client(holder): Client,
    Path((_, id)): Path<(String, AttachmentId)>,
) -> Answer<Redirect> {
    Ok(Redirect::to(&web.app.download_for_client(&holder, id).await?))
}

async fn logo(State(web): State<Web>, Path(token): Path<String>) -> Answer<Redirect> {
    Ok(Redirect::to(&web.app.logo_url(&token).await?))
}

/// Each is a POST that a person sets off, since mail scanners open links and run their scripts.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Visit,
    Remove { file: FileId },
    PutBack { file: FileId },
    Move { file: FileId, document: DocumentId },
    Unavailable { document: DocumentId, reason: String },
    StopReminders,
    ResumeReminders,
    Renew,
    MailCode,
    EnterCode { code: String },
}

async fn act(State(web): State<Web>, at: AtLink, Form(action): Form<Action>) -> Answer<Response> {
    match apply(&web, &at, action).await {
        Ok(cookies) => Ok((cookies, Redirect::to(&at.url)).into_response()),
        Err(Error::Objection(Objection::WrongCode)) => render(&web, &at, Some("code.wrong")).await,
        Err(Error::Throttled { .. }) => render(&web, &at, Some("code.wait")).await,
        Err(error) => Err(error.into()),
    }
}

async fn apply(web: &Web, at: &AtLink, action: Action) -> Result<CookieJar, Error> {
    let (app, holder) = (&web.app, web.app.link_holder(at.link.clone(), &at.passes));
    match action {
        Action::Visit => app.note_visit(&holder.await?).await?,
        Action::Remove { file } => app.remove_file(&holder.await?, file).await?,
        Action::PutBack { file } => app.put_file_back(&holder.await?, file).await?,
        Action::Move { file, document } => app.move_own_file(&holder.await?, file, document).await?,
        Action::Unavailable { document, reason } => {
            app.say_unavailable(&holder.await?, document, &reason).await?
        }
        Action::StopReminders => app.stop_own_reminders(&holder.await?).await?,
        Action::ResumeReminders => app.resume_own_reminders(&holder.await?).await?,
        Action::Renew => app.renew_link(&at.link).await?,
        Action::MailCode => app.mail_code(&at.link).await?,
        Action::EnterCode { code } => {
            let newest = app.enter_code(&at.link, &code).await?;
            let passes: Vec<_> = [newest].into_iter().chain(at.passes.clone()).take(PASSES_KEPT).collect();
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
