//! One template to many clients: the preview, and how it is going.

use askama::Template;
use axum::{extract::State, http::StatusCode, response::Response};
use futures::future::try_join_all;
use serde::Deserialize;
use sheaf_app::{
    Error,
    bulk::{Bulk, BulkForm, BulkPreview, Every, Repeating},
    mail::{Links, MailPause, rendering},
};
use sheaf_domain::{
    ids::{BulkId, RecurrenceId},
    invalid::Invalid,
};

use super::{
    bulk_choice::{BulkChoice, REPEATS, choosing},
    bulk_report::BulkReport,
    frame::Frame,
};
use crate::{
    Web,
    callers::SessionCaller,
    extract::{Form, Path, Query},
    html::{beside, page},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/bulk/repeating/{id}", open_repeating)
        .get("/bulk", progress)
        .post("/bulk", stop)
        .get("/bulk/new", choose)
        .post("/bulk/new", submit)
}

async fn choose(
    State(web): State<Web>,
    frame: Frame,
    Query(typed): Query<BulkChoice>,
) -> Answer<Response> {
    choosing(&web, frame, typed, Invalid::default()).await
}

#[derive(Template)]
#[template(path = "dashboard/bulk_preview.html")]
struct Previewing {
    frame: Frame,
    typed: BulkChoice,
    preview: BulkPreview,
    text: String,
    /// The same thing, if it was sent to many within the last week.
    earlier: Option<Bulk>,
    is_stale: bool,
    others: Vec<(Repeating, usize)>,
}

async fn submit(
    State(web): State<Web>,
    frame: Frame,
    Form(mut typed): Form<BulkChoice>,
) -> Answer<Response> {
    let (Some(template), "preview" | "send" | "save") = (typed.template, typed.then.as_str())
    else {
        return choosing(&web, frame, typed, Invalid::default()).await;
    };
    let form = BulkForm {
        template,
        clients: typed.client.clone(),
        deadline: typed.deadline.clone(),
        repeat: typed.repeat().0,
    };
    if let Some(id) = typed.recurrence {
        return match web
            .app
            .change_recurrence(&frame.who, id, &form, &typed.next, Some(&typed.seen))
            .await
        {
            Ok(()) => {
                let others = web
                    .app
                    .repeating_to(&frame.who, &form.clients, Some(id))
                    .await?;
                let done = if others.is_empty() {
                    "repeat_saved"
                } else {
                    "repeat_saved_twice"
                };
                Ok(web.redirect(format_args!("/bulk?done={done}")))
            }
            Err(Error::Stale) => {
                typed.seen = web.app.recurrence(&frame.who, id).await?.1;
                let why = "Nothing was saved: a colleague has changed this, or a round has gone, since you opened it. Saving again replaces that.";
                choosing(&web, frame, typed, Invalid::field("seen", why)).await
            }
            Err(error) => choosing(&web, frame, typed, beside("client_ids", error)?).await,
        };
    }
    let sends = if typed.then == "send" { typed.id } else { None };
    if let Some(id) = sends {
        match web
            .app
            .send_bulk(&frame.who, &form, id, &typed.digest)
            .await
        {
            Ok(_) => return Ok(web.redirect("/bulk")),
            Err(Error::Stale | Error::Invalid(_)) => {}
            Err(error) => return choosing(&web, frame, typed, beside("client_ids", error)?).await,
        }
    }
    match web.app.preview_bulk(&frame.who, &form).await {
        Ok(preview) => {
            let links = Links {
                upload_page: "(their own link)".to_owned(),
                ..Links::placeholders(web.app.url())
            };
            let text = rendering::text(&preview.letter, &links);
            let others = web
                .app
                .repeating_to(&frame.who, &form.clients, None)
                .await?;
            let earlier = web.app.recent_bulk_like(&frame.who, &preview.batch).await?;
            Ok(page(
                StatusCode::OK,
                &Previewing {
                    frame,
                    typed,
                    preview,
                    text,
                    earlier,
                    others,
                    is_stale: sends.is_some(),
                },
            ))
        }
        Err(error) => choosing(&web, frame, typed, beside("client_ids", error)?).await,
    }
}

#[derive(Template)]
#[template(path = "dashboard/bulk.html")]
struct Progress {
    frame: Frame,
    reports: Vec<BulkReport>,
    pause: Option<MailPause>,
    recurrences: Vec<Repeating>,
}

async fn progress(State(web): State<Web>, frame: Frame) -> Answer<Response> {
    let app = &web.app;
    let who = &frame.who;
    let (bulks, recurrences, pause) =
        futures::try_join!(app.bulks(who), app.recurrences(who), app.mail_pause(who))?;
    let report = |bulk| async move {
        app.bulk_mail(who, &bulk)
            .await
            .map(|mail| BulkReport { bulk, mail })
    };
    let reports = try_join_all(bulks.items.into_iter().map(report)).await?;
    Ok(page(
        StatusCode::OK,
        &Progress {
            frame,
            reports,
            pause,
            recurrences,
        },
    ))
}

async fn open_repeating(
    State(web): State<Web>,
    frame: Frame,
    Path(id): Path<RecurrenceId>,
) -> Answer<Response> {
    let (recurrence, version) = web.app.recurrence(&frame.who, id).await?;
    choosing(
        &web,
        frame,
        BulkChoice::of(&recurrence, version),
        Invalid::default(),
    )
    .await
}

fn how_often(every: Every) -> &'static str {
    REPEATS
        .into_iter()
        .find(|(repeat, ..)| *repeat == Some(every))
        .unwrap_or(REPEATS[0])
        .2
}

#[derive(Deserialize)]
struct Stop {
    bulk: Option<BulkId>,
    recurrence: Option<RecurrenceId>,
}

async fn stop(
    State(web): State<Web>,
    SessionCaller(who): SessionCaller,
    Form(which): Form<Stop>,
) -> Answer<Response> {
    let stopped = match (which.bulk, which.recurrence) {
        (Some(id), _) => web
            .app
            .stop_bulk(&who, id)
            .await
            .map(|bulk| if bulk.is_stopped { "bulk_stopped" } else { "" }),
        (_, Some(id)) => web
            .app
            .end_recurrence(&who, id)
            .await
            .map(|()| "repeat_ended"),
        _ => Err(Error::NotFound),
    };
    match stopped {
        Ok(done) => Ok(web.redirect(format_args!("/bulk?done={done}"))),
        Err(Error::NotFound) => Ok(web.redirect("/bulk")),
        Err(error) => Err(error.into()),
    }
}
