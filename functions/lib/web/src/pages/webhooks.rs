//! Webhooks, each with its latest deliveries.

use askama::Template;
use axum::{extract::State, response::Response};
use futures::future::try_join_all;
use serde::Deserialize;
use sheaf_app::{Error, webhooks::Webhook};
use sheaf_domain::invalid::Invalid;
use uuid::Uuid;

use super::frame::Frame;
use crate::{
    Web,
    api::webhooks::DeliveryView,
    extract::Form,
    html::{beside, form_status, page},
    problem::Answer,
    routes::Routes,
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/settings/webhooks", async |State(web), frame| {
            webhooks(&web, frame, "", Invalid::default()).await
        })
        .post("/settings/webhooks", change_webhooks)
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum WebhookAction {
    Remove,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change {
    action: Option<WebhookAction>,
    id: Uuid,
    url: String,
}

#[derive(Template)]
#[template(path = "dashboard/webhooks.html")]
struct Webhooks<'a> {
    frame: Frame,
    webhooks: Vec<(Webhook, String, Vec<DeliveryView>)>,
    typed: &'a str,
    invalid: Invalid,
}

async fn webhooks(web: &Web, frame: Frame, typed: &str, invalid: Invalid) -> Answer<Response> {
    let listed = web.app.webhooks(&frame.who).await?;
    let logs = try_join_all(
        listed
            .iter()
            .map(|(webhook, _)| web.app.webhook_log(&frame.who, webhook.id, None)),
    )
    .await?;
    let rows = listed
        .into_iter()
        .zip(logs)
        .map(|((webhook, secret), log)| {
            (
                webhook,
                secret,
                log.items.into_iter().map(Into::into).collect(),
            )
        });
    Ok(page(
        form_status(&invalid),
        &Webhooks {
            frame,
            webhooks: rows.collect(),
            typed,
            invalid,
        },
    ))
}

async fn change_webhooks(
    State(web): State<Web>,
    frame: Frame,
    Form(given): Form<Change>,
) -> Answer<Response> {
    let changed = match given.action {
        Some(WebhookAction::Remove) => {
            match web.app.remove_webhook(&frame.who, given.id.into()).await {
                Ok(()) | Err(Error::NotFound) => Ok("webhook_removed"),
                Err(error) => Err(error),
            }
        }
        _ => web
            .app
            .add_webhook(&frame.who, &given.url)
            .await
            .map(|_| "webhook_added"),
    };
    match changed {
        Ok(done) => Ok(web.redirect(format_args!("/settings/webhooks?done={done}"))),
        Err(error) => webhooks(&web, frame, &given.url, beside("url", error)?).await,
    }
}
