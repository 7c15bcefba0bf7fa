//! One template to many clients: choosing, the preview, and how it is going.

use std::collections::BTreeSet;

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use futures::future::try_join_all;
use serde::Deserialize;
use sheaf_app::{
    Bulk, Error,
    members::{BulkForm, BulkPreview, Every, Repeating},
    rendering::{self, Links},
    worker::MailPause,
};
use sheaf_domain::{
    client::Client,
    ids::{BulkId, ClientId, RecurrenceId, TemplateId},
    invalid::Invalid,
    template::Template as RequestTemplate,
};

use super::{bulk_report::Report, frame::Frame};
use crate::{
    Web,
    callers::Member,
    extract::{Form, Query},
    html::{form_status, page},
    problem::Answer,
    routes::Routes,
};

const REPEATS: [(Option<Every>, &str, &str); 4] = [
    (None, "", "Once"),
    (Some(Every::Month), "month", "Every month"),
    (Some(Every::Quarter), "quarter", "Every quarter"),
    (Some(Every::Year), "year", "Every year"),
];

pub fn routes() -> Routes {
    Routes::default()
        .get("/bulk", progress)
        .post("/bulk", stop)
        .get("/bulk/new", choose)
        .post("/bulk/new", submit)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    template: Option<TemplateId>,
    client: BTreeSet<ClientId>,
    deadline: String,
    repeat: String,
    /// `preview`, `send`, or nothing to go back to choosing.
    then: String,
    id: Option<BulkId>,
    digest: String,
}

impl Typed {
    fn repeat(&self) -> (Option<Every>, &'static str, &'static str) {
        REPEATS.into_iter().find(|(_, value, _)| *value == self.repeat).unwrap_or(REPEATS[0])
    }
}

#[derive(Template)]
#[template(path = "dashboard/bulk_new.html")]
struct Choosing {
    frame: Frame,
    typed: Typed,
    templates: Vec<RequestTemplate>,
    clients: Vec<Client>,
    invalid: Invalid,
}

async fn choose(State(web): State<Web>, frame: Frame, Query(typed): Query<Typed>) -> Answer<Response> {
    choosing(&web, frame, typed, Invalid::default()).await
}

async fn choosing(web: &Web, frame: Frame, typed: Typed, invalid: Invalid) -> Answer<Response> {
    let (templates, clients) =
        futures::try_join!(web.app.templates(&frame.who), web.app.all_clients(&frame.who))?;
    Ok(page(form_status(&invalid), &Choosing { frame, typed, templates, clients, invalid }))
}

#[derive(Template)]
#[template(path = "dashboard/bulk_preview.html")]
struct Previewing {
    frame: Frame,
    typed: Typed,
    preview: BulkPreview,
    text: String,
    /// The same thing, if it was sent to many within the last week.
    earlier: Option<Bulk>,
    is_stale: bool,
}

async fn submit(State(web): State<Web>, frame: Frame, Form(typed): Form<Typed>) -> Answer<Response> {
    let Some(template) = typed.template.filter(|_| !typed.then.is_empty()) else {
        return choosing(&web, frame, typed, Invalid::default()).await;
    };
    let form = BulkForm {
        template,
        clients: typed.client.clone(),
        deadline: typed.deadline.clone(),
        repeat: typed.repeat().0,
    };
    let sends = typed.id.filter(|_| typed.then == "send");
    if let Some(id) = sends {
        match web.app.send_bulk(&frame.who, &form, id, &typed.digest).await {
            Ok(_) => return Ok(web.redirect("/bulk")),
            Err(Error::Stale | Error::Invalid(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    match web.app.preview_bulk(&frame.who, &form).await {
        Ok(preview) => {
            let links =
                Links { upload_page: "(their own link)".to_owned(), ..Links::placeholders(web.app.url()) };
            let text = rendering::text(&preview.letter, &links);
            let earlier = web.app.recent_bulk_like(&frame.who, &preview.batch).await?;
            Ok(page(
                StatusCode::OK,
                &Previewing { frame, typed, preview, text, earlier, is_stale: sends.is_some() },
            ))
        }
        Err(Error::Invalid(invalid)) => choosing(&web, frame, typed, invalid).await,
        Err(error) => Err(error.into()),
    }
}

#[derive(Template)]
#[template(path = "dashboard/bulk.html")]
struct Progress {
    frame: Frame,
    reports: Vec<Report>,
    pause: Option<MailPause>,
    recurrences: Vec<Repeating>,
}

async fn progress(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let (app, who) = (&web.app, &frame.who);
    let (bulks, recurrences, pause) =
        futures::try_join!(app.bulks(who), app.recurrences(who), app.mail_pause(who))?;
    let report = |bulk| async move { app.bulk_mail(who, &bulk).await.map(|mail| Report { bulk, mail }) };
    let reports = try_join_all(bulks.items.into_iter().map(report)).await?;
    Ok(page(StatusCode::OK, &Progress { frame, reports, pause, recurrences }))
}

fn how_often(every: Every) -> &'static str {
    REPEATS.into_iter().find(|(repeat, ..)| *repeat == Some(every)).unwrap_or(REPEATS[0]).2
}

#[derive(Deserialize)]
struct Stop {
    bulk: Option<BulkId>,
    recurrence: Option<RecurrenceId>,
}

async fn stop(State(web): State<Web>, Member(who): Member, Form(which): Form<Stop>) -> Answer<Response> {
    match (which.bulk, which.recurrence) {
        (Some(id), _) => drop(web.app.stop_bulk(&who, id).await?),
        (_, Some(id)) => web.app.end_recurrence(&who, id).await?,
        _ => {}
    }
    Ok(web.redirect("/bulk"))
}
