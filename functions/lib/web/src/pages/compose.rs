//! Writing a request.

use askama::Template;
use axum::{extract::State, response::Response};
use serde::Deserialize;
use sheaf_app::{Error, IdempotencyKey, audit::version, requests::Draft};
use sheaf_domain::{
    client::Recipient,
    ids::{ClientId, RequestId, TemplateId},
    invalid::Invalid,
    spec::RequestForm,
    template::Template as RequestTemplate,
};

use super::{
    clash::{self, Clash},
    frame::Frame,
    request_fields::{PostedRequest, RequestFields, fields_of, starting_form},
};
use crate::{
    Web,
    extract::{Path, Query},
    html::{page, query},
    problem::{Answer, DeadEnd, Problem},
    routes::Routes,
};

const DISCARDED: &DeadEnd = &DeadEnd {
    heading: "This draft is not here",
    detail: "It has been discarded, or was sent and then erased.",
    onward: ("Go to the drafts", "/drafts"),
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/requests/new", blank)
        .post("/drafts", save)
        .get("/drafts/{id}", edit)
        .post("/drafts/{id}/discard", discard)
}

#[derive(Template)]
#[template(path = "dashboard/compose.html")]
struct Compose {
    frame: Frame,
    state: Editing,
    wording: RequestFields,
    templates: Vec<RequestTemplate>,
}

/// What the form carries beside its fields.
#[derive(Default)]
struct Editing {
    /// The draft's id and version, once it is saved.
    saved: Option<(RequestId, String)>,
    /// Names the page until then.
    once: Option<String>,
    /// The template that was last put into the form.
    applied: Option<TemplateId>,
    clash: Option<Clash>,
}

impl Editing {
    fn of(draft: &Draft) -> Self {
        Self {
            saved: Some((draft.id, version(&draft.form))),
            ..Self::default()
        }
    }
}

async fn compose(
    web: &Web,
    frame: Frame,
    state: Editing,
    form: RequestForm,
    invalid: Invalid,
) -> Answer<Response> {
    let status = clash::status(state.clash.as_ref(), &invalid);
    let (wording, templates) = futures::try_join!(
        RequestFields::new(web, &frame.who, form, invalid),
        web.app.templates(&frame.who)
    )?;
    Ok(page(
        status,
        &Compose {
            frame,
            state,
            wording,
            templates,
        },
    ))
}

pub(super) async fn reopen(
    web: &Web,
    frame: Frame,
    id: RequestId,
    invalid: Invalid,
) -> Answer<Response> {
    match web.app.draft(&frame.who, id).await {
        Ok(draft) => compose(web, frame, Editing::of(&draft), draft.form, invalid).await,
        Err(Error::NotFound) => gone(web, &frame, id).await,
        Err(error) => Err(error.into()),
    }
}

/// A draft that has been sent leads to its request.
pub(super) async fn gone(web: &Web, frame: &Frame, id: RequestId) -> Answer<Response> {
    web.app
        .request(&frame.who, id)
        .await
        .map_err(|error| Problem::or_gone(error, DISCARDED))?;
    Ok(web.redirect(format_args!("/requests/{id}?done=sent_before")))
}

/// Shows what was typed again, beside the draft as it is now.
async fn turn_back(
    web: &Web,
    frame: Frame,
    id: RequestId,
    typed: RequestForm,
    why: Error,
) -> Answer<Response> {
    let (frame, state, saved) = match web.app.draft(&frame.who, id).await {
        Ok(draft) => (
            frame.at(&format!("/drafts/{id}")),
            Editing::of(&draft),
            Some(fields_of(&draft.form)),
        ),
        Err(Error::NotFound) => {
            let once = frame.once.to_string();
            (
                frame.at(&format!("/requests/new?once={once}")),
                Editing {
                    once: Some(once),
                    ..Editing::default()
                },
                None,
            )
        }
        Err(error) => return Err(error.into()),
    };
    let clash = Some(Clash::new(&why, &fields_of(&typed), saved));
    compose(
        web,
        frame,
        Editing { clash, ..state },
        typed,
        Invalid::default(),
    )
    .await
}

/// What a new request starts from.
#[derive(Deserialize)]
struct Start {
    template: Option<TemplateId>,
    copy: Option<RequestId>,
    client: Option<ClientId>,
    /// The page puts its name in its address, so that Back finds the draft that it has become.
    once: Option<String>,
}

async fn blank(
    State(web): State<Web>,
    frame: Frame,
    Query(start): Query<Start>,
) -> Answer<Response> {
    if let Some(id) = web
        .app
        .draft_of_page(&frame.who, &IdempotencyKey(start.once.clone()))
        .await?
    {
        return Ok(web.redirect(format_args!("/drafts/{id}")));
    }
    let mut form = starting_form(&web, &frame.who, start.template, start.copy).await?;
    if let Some(id) = start.client {
        let Recipient { email, name } = web.app.client(&frame.who, id).await?.recipient;
        form.email = email.to_string();
        form.name = name.unwrap_or_default();
    }
    let once = start.once.unwrap_or_else(|| frame.once.to_string());
    let [template, copy, client] = [
        start.template.map(|id| id.0),
        start.copy.map(|id| id.0),
        start.client.map(|id| id.0),
    ]
    .map(|id| id.map(|id| id.to_string()).unwrap_or_default());
    let query = query(&[
        ("template", &template),
        ("copy", &copy),
        ("client", &client),
        ("once", &once),
    ]);
    let state = Editing {
        once: Some(once),
        applied: start.template,
        ..Editing::default()
    };
    compose(
        &web,
        frame.at(&format!("/requests/new?{query}")),
        state,
        form,
        Invalid::default(),
    )
    .await
}

async fn edit(State(web): State<Web>, frame: Frame, Path(id): Path<RequestId>) -> Answer<Response> {
    reopen(&web, frame, id, Invalid::default()).await
}

/// Whatever was typed is saved first, so that a mistake in one field loses none of the others.
async fn save(State(web): State<Web>, frame: Frame, typed: PostedRequest) -> Answer<Response> {
    if typed.then == "template" {
        return use_template(&web, frame, typed).await;
    }
    let form = typed.form(&frame.who);
    let page = IdempotencyKey(typed.once);
    let id = typed.id.map(RequestId);
    let saved = match id {
        Some(id) => {
            web.app
                .update_draft(&frame.who, id, &form, typed.version.as_deref())
                .await
        }
        None => web.app.save_new_draft(&frame.who, &form, &page).await,
    };
    match saved {
        Ok(draft) if typed.then == "preview" => {
            Ok(web.redirect(format_args!("/drafts/{}/preview", draft.id)))
        }
        Ok(draft) => Ok(web.redirect(format_args!("/drafts/{}?done=draft", draft.id))),
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let id = id
                .or(web.app.draft_of_page(&frame.who, &page).await?)
                .ok_or(Error::NotFound)?;
            turn_back(&web, frame, id, form, why).await
        }
        Err(error) => Err(error.into()),
    }
}

/// It takes the place of the template before it, and of nothing that was typed.
async fn use_template(web: &Web, frame: Frame, typed: PostedRequest) -> Answer<Response> {
    let templates = web.app.templates(&frame.who).await?;
    let find = |id| templates.iter().find(|template| Some(template.id) == id);
    let mut form = typed.form(&frame.who);
    if let Some(earlier) = find(typed.applied) {
        form = earlier.take_from(form);
    }
    if let Some(chosen) = find(typed.template) {
        form = chosen.add_to(form);
    }
    let saved = typed.id.map(RequestId).zip(typed.version);
    let state = Editing {
        saved,
        once: typed.once,
        applied: typed.template,
        clash: None,
    };
    compose(web, frame, state, form, Invalid::default()).await
}

async fn discard(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RequestId>,
    typed: PostedRequest,
) -> Answer<Response> {
    match web
        .app
        .discard_draft(&frame.who, id, typed.version.as_deref())
        .await
    {
        Ok(()) => Ok(web.redirect("/drafts?done=discarded")),
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let form = typed.form(&frame.who);
            turn_back(&web, frame, id, form, why).await
        }
        Err(error) => Err(error.into()),
    }
}
