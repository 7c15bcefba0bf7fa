//! Writing a request: the form, its drafts, and the preview that sends it.

use askama::Template;
use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use serde::Deserialize;
use sheaf_app::{
    Error, IdempotencyKey, Page,
    members::{Draft, Preview, version},
    rendering::{self, Links},
};
use sheaf_domain::{
    ask::RequestForm,
    client::Recipient,
    ids::{ClientId, RequestId, TemplateId},
    invalid::Invalid,
    letter::Letter,
    template::Template as RequestTemplate,
};

use super::{
    clash::{self, Clash},
    frame::Frame,
    wording::{Typed, Wording, fields_of, starting_form},
};
use crate::{
    Web,
    api::Paging,
    callers::Member,
    extract::{Form, Path, Query},
    html::{Message, page},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests/new", blank)
        .get("/drafts", list)
        .post("/drafts", save)
        .get("/drafts/{id}", edit)
        .get("/drafts/{id}/preview", preview)
        .get("/drafts/{id}/mail", mail)
        .post("/drafts/{id}/send", send)
        .post("/drafts/{id}/discard", discard)
}

#[derive(Template)]
#[template(path = "dashboard/compose.html")]
struct Compose {
    frame: Frame,
    /// The draft's id and version, once it is saved.
    saved: Option<(RequestId, String)>,
    wording: Wording,
    clash: Option<Clash>,
    templates: Vec<RequestTemplate>,
}

async fn compose(
    web: &Web,
    frame: Frame,
    draft: Option<&Draft>,
    form: RequestForm,
    invalid: Invalid,
    clash: Option<Clash>,
) -> Answer<Response> {
    let status = clash::status(clash.as_ref(), &invalid);
    let saved = draft.map(|draft| (draft.id, version(&draft.form)));
    let (wording, templates) =
        futures::try_join!(Wording::new(web, &frame.who, form, invalid), web.app.templates(&frame.who))?;
    Ok(page(status, &Compose { frame, saved, wording, clash, templates }))
}

async fn reopen(web: &Web, frame: Frame, id: RequestId, invalid: Invalid) -> Answer<Response> {
    let draft = web.app.draft(&frame.who, id).await?;
    compose(web, frame, Some(&draft), draft.form.clone(), invalid, None).await
}

/// Shows what was typed again, beside the draft as it is now.
async fn turn_back(
    web: &Web,
    frame: Frame,
    id: RequestId,
    typed: RequestForm,
    why: Error,
) -> Answer<Response> {
    let draft = match web.app.draft(&frame.who, id).await {
        Err(Error::NotFound) => None,
        found => Some(found?),
    };
    let clash = Clash::new(&why, &fields_of(&typed), draft.as_ref().map(|draft| fields_of(&draft.form)));
    compose(web, frame, draft.as_ref(), typed, Invalid::default(), Some(clash)).await
}

/// What a new request starts from.
#[derive(Deserialize)]
struct Start {
    template: Option<TemplateId>,
    copy: Option<RequestId>,
    client: Option<ClientId>,
    /// What was typed before a template was chosen.
    name: Option<String>,
    email: Option<String>,
}

async fn blank(State(web): State<Web>, frame: Frame, Query(start): Query<Start>) -> Answer<Response> {
    let mut form = starting_form(&web, &frame.who, start.template, start.copy).await?;
    (form.email, form.name) = (start.email.unwrap_or(form.email), start.name.unwrap_or(form.name));
    if let Some(id) = start.client {
        let Recipient { email, name } = web.app.client(&frame.who, id).await?.recipient;
        (form.email, form.name) = (email.to_string(), name.unwrap_or_default());
    }
    compose(&web, frame, None, form, Invalid::default(), None).await
}

async fn edit(State(web): State<Web>, frame: Frame, Path(id): Path<RequestId>) -> Answer<Response> {
    reopen(&web, frame, id, Invalid::default()).await
}

/// Whatever was typed is saved first, so that a mistake in one field loses none of the others.
async fn save(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let next = if typed.then == "preview" { "/preview" } else { "?done=draft" };
    let form = typed.form(&frame.who);
    let id = match typed.id.map(RequestId) {
        None => web.app.create_draft(&frame.who, &form, &IdempotencyKey::default()).await?.id,
        Some(id) => match web.app.update_draft(&frame.who, id, &form, typed.version.as_deref()).await {
            Err(why @ (Error::Stale | Error::Overtaken(_))) => {
                return turn_back(&web, frame, id, form, why).await;
            }
            saved => saved?.id,
        },
    };
    Ok(web.redirect(format_args!("/drafts/{id}{next}")))
}

#[derive(Template)]
#[template(path = "dashboard/preview.html")]
struct PreviewPage {
    frame: Frame,
    id: RequestId,
    preview: Preview,
}

async fn preview(State(web): State<Web>, frame: Frame, Path(id): Path<RequestId>) -> Answer<Response> {
    match web.app.preview_draft(&frame.who, id).await {
        Ok(preview) => Ok(page(StatusCode::OK, &PreviewPage { frame, id, preview })),
        Err(Error::Invalid(invalid)) => reopen(&web, frame, id, invalid).await,
        Err(error) => Err(error.into()),
    }
}

async fn mail(State(web): State<Web>, Member(who): Member, Path(id): Path<RequestId>) -> Answer<Response> {
    Ok(framed_letter(&web, &web.app.preview_draft(&who, id).await?.letter))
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
    Member(who): Member,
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
        Err(Error::Stale | Error::Invalid(_)) => Ok(web.redirect(format_args!("{preview}?done=stale"))),
        Err(error) => Err(error.into()),
    }
}

async fn discard(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    Form(typed): Form<Typed>,
) -> Answer<Response> {
    match web.app.discard_draft(&frame.who, id, typed.version.as_deref()).await {
        Ok(()) => Ok(web.redirect("/drafts?done=discarded")),
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let form = typed.form(&frame.who);
            turn_back(&web, frame, id, form, why).await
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

async fn list(State(web): State<Web>, frame: Frame, Query(at): Query<Paging>) -> Answer<Response> {
    let drafts = web.app.drafts(&frame.who, at.cursor.as_deref()).await?;
    Ok(page(StatusCode::OK, &Drafts { frame, drafts }))
}
