//! The list of templates, and the form that writes one.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use serde::Deserialize;
use sheaf_app::{Error, IdempotencyKey, audit::version};
use sheaf_domain::{
    ids::{RequestId, TemplateId},
    invalid::Invalid,
    spec::RequestForm,
    starter::is_starter,
    template::Template as RequestTemplate,
    text,
};

use super::{
    clash::{self, Clash},
    frame::Frame,
    request_fields::{PostedRequest, RequestFields, fields_of, starting_form},
};
use crate::{
    Web,
    extract::Query,
    html::{beside, page},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/templates", list)
        .get("/templates/edit", edit)
        .post("/templates", save)
}

#[derive(Template)]
#[template(path = "dashboard/templates.html")]
struct List {
    frame: Frame,
    templates: Vec<RequestTemplate>,
}

/// Its documents, each once, and how many questions it has.
fn contents(template: &RequestTemplate) -> String {
    let (documents, questions): (Vec<_>, Vec<_>) =
        template.items.iter().partition(|it| it.is_document());
    let mut parts: Vec<String> = Vec::new();
    for document in documents {
        parts.extend((!parts.contains(&document.title)).then(|| document.title.clone()));
    }
    parts.extend((!questions.is_empty()).then(|| text::count(questions.len(), "question")));
    parts.join(" · ")
}

async fn list(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let templates = web.app.templates(&frame.who).await?;
    Ok(page(StatusCode::OK, &List { frame, templates }))
}

#[derive(Template)]
#[template(path = "dashboard/template.html")]
struct Editor {
    frame: Frame,
    /// The template's id and version, once it is saved.
    saved: Option<(TemplateId, String)>,
    name: String,
    wording: RequestFields,
    clash: Option<Clash>,
}

#[derive(Deserialize)]
struct Start {
    template: Option<TemplateId>,
    copy: Option<RequestId>,
}

/// Editing a starter makes a copy of it.
async fn edit(
    State(web): State<Web>,
    frame: Frame,
    Query(start): Query<Start>,
) -> Answer<Response> {
    let (saved, name, form) = match start.template {
        Some(id) => {
            let template = web.app.template(&frame.who, id).await?;
            let saved = (!is_starter(id)).then(|| (id, version(&template)));
            (
                saved,
                template.name.clone(),
                template.fill(RequestForm::default()),
            )
        }
        None => {
            let form = starting_form(&web, &frame.who, None, start.copy).await?;
            (None, form.title.clone(), form)
        }
    };
    let wording = RequestFields::new(&web, &frame.who, form, Invalid::default()).await?;
    Ok(page(
        StatusCode::OK,
        &Editor {
            frame,
            saved,
            name,
            wording,
            clash: None,
        },
    ))
}

async fn save(State(web): State<Web>, frame: Frame, typed: PostedRequest) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let form = typed.form(who);
    let id = typed.id.map(TemplateId);
    let seen = typed.version.as_deref();
    let outcome = match id {
        Some(id) if typed.then == "delete" => app
            .delete_template(who, id, seen)
            .await
            .map(|()| "template_deleted"),
        Some(id) => app
            .update_template(who, id, &typed.name, &form, seen)
            .await
            .map(|_| "template_saved"),
        None => {
            let once = typed
                .once
                .as_ref()
                .map(|once| format!("{once} {}", version(&(&typed.name, &form))));
            app.create_template(who, &typed.name, &form, &IdempotencyKey(once))
                .await
                .map(|_| "template_saved")
        }
    };
    let (saved, invalid, clash) = match outcome {
        Ok(done) => return Ok(web.redirect(format_args!("/templates?done={done}"))),
        Err(why @ (Error::Stale | Error::Overtaken(_))) => {
            let current = app
                .templates(who)
                .await?
                .into_iter()
                .find(|template| Some(template.id) == id);
            let as_typed = |template: &RequestTemplate| {
                fields_of(&template.fill(RequestForm {
                    name: template.name.clone(),
                    ..RequestForm::default()
                }))
            };
            let clash = Clash::new(&why, &fields_of(&form), current.as_ref().map(as_typed));
            (
                current.map(|template| (template.id, version(&template))),
                Invalid::default(),
                Some(clash),
            )
        }
        Err(error) => (
            id.map(|id| (id, seen.unwrap_or_default().to_owned())),
            beside("name", error)?,
            None,
        ),
    };
    let status = clash::status(clash.as_ref(), &invalid);
    let wording = RequestFields::new(&web, who, form, invalid).await?;
    Ok(page(
        status,
        &Editor {
            frame,
            saved,
            name: typed.name,
            wording,
            clash,
        },
    ))
}
