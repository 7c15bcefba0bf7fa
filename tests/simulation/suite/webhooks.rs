//! Receivers that are steady, flaky or dead. Each event reaches each of them or shows as given up, with no personal data.

use async_trait::async_trait;
use serde_json::{Value, json};
use sheaf_app::{
    Result,
    auth::SignedIn,
    format,
    ports::Outbound,
    webhooks::{Webhook, WebhookDelivery},
};
use sheaf_domain::event::{AuditEvent, Event};

use crate::{
    fate::Fate,
    ledger::value,
    ports::{Held, Outside},
    rules::has_failed_visibly,
    run::Firm,
};

// Both as the manual of the API gives them.
const TYPES: [&str; 6] = [
    "file.received",
    "file.accepted",
    "file.refused",
    "request.completed",
    "mail.undeliverable",
    "approval.",
];
const TRIES: usize = 8;
/// Part of each address, title, reason and file name that anyone gives.
const PERSONAL: [&str; 7] = [
    "@",
    "Paper",
    "Passport",
    "Books",
    "Refused",
    "It is due",
    "image.pdf",
];

/// A call that Sheaf made, whether or not it got there.
pub struct Post {
    url: String,
    body: String,
    has_arrived: bool,
}

#[async_trait]
impl Outbound for Outside {
    async fn post(
        &self,
        url: &str,
        _: Vec<(&'static str, String)>,
        body: Vec<u8>,
    ) -> Result<u16, String> {
        let is_up = !url.contains("dead") && (!url.contains("flaky") || self.fate.one_in(2));
        let call = self.travel("a lost call to a webhook").await;
        let body = String::from_utf8(body).unwrap();
        self.held().ledger.posts.push(Post {
            url: url.to_owned(),
            body,
            has_arrived: is_up && call.is_ok(),
        });
        let reply = call.and(self.travel("a lost reply from a webhook").await);
        reply
            .map(|()| if is_up { 204 } else { 503 })
            .map_err(|fault| fault.to_string())
    }
}

impl Firm {
    pub async fn add_webhook(&self, who: &SignedIn) -> Result<()> {
        let fate = &self.outside.fate;
        let host = ["steady", "steady", "steady", "flaky", "flaky", "dead"][fate.number(0..6)];
        let url = format!("https://{host}.example/{}", fate.number(0..usize::MAX));
        self.app.add_webhook(who, &url).await.map(drop)
    }

    pub async fn broken_webhook_rules(&self) -> Vec<String> {
        let webhooks = self.app.webhooks(&self.member).await.unwrap();
        let held = self.outside.held();
        let mut broken = Vec::new();
        for Post { body, .. } in &held.ledger.posts {
            if PERSONAL.iter().any(|words| body.contains(words)) {
                broken.push(format!("a webhook was given personal data: {body}"));
            }
            if !should_go(&serde_json::from_str(body).unwrap()) {
                broken.push(format!(
                    "a webhook was given an event that is not for it: {body}"
                ));
            }
        }
        if !has_failed_visibly(&held) {
            broken.extend(
                webhooks
                    .iter()
                    .flat_map(|(webhook, _)| missed(&self.outside.fate, &held, webhook)),
            );
        }
        broken
    }
}

fn missed(fate: &Fate, held: &Held, webhook: &Webhook) -> Vec<String> {
    let added = Event::WebhookAdded {
        webhook_id: webhook.id,
    };
    let since = held
        .ledger
        .events
        .iter()
        .skip_while(|audited| audited.event != added);
    let mut missed = Vec::new();
    for audited in since.filter(|audited| should_go(&json!(audited.event))) {
        let id = audited.id.to_string();
        let posts = held
            .ledger
            .posts
            .iter()
            .filter(|post| post.url == webhook.url && post.body.contains(&id));
        if posts.clone().any(|post| post.has_arrived) {
            fate.note("a delivery to a webhook");
        } else if posts.count() >= TRIES && shows_as_given_up(held, webhook, audited) {
            fate.note("a delivery that was given up");
        } else {
            missed.push(format!(
                "an event never reached a webhook, unseen: {audited:?}"
            ));
        }
    }
    missed
}

fn should_go(event: &Value) -> bool {
    TYPES
        .iter()
        .any(|start| event["type"].as_str().unwrap().starts_with(start))
}

/// Read from the store, since a run outlasts the 30 days for which the log shows it.
fn shows_as_given_up(held: &Held, webhook: &Webhook, audited: &AuditEvent) -> bool {
    let webhook = webhook.id.to_string();
    let event = audited.id.to_string();
    let mut log = held
        .items
        .values()
        .filter(|item| format::kind(&item.key) == "webhook");
    log.find(|item| item.key.partition.ends_with(&webhook) && item.key.sort == event)
        .map(value::<WebhookDelivery>)
        .is_some_and(|delivery| delivery.next_at.is_none() && !delivery.is_delivered())
}
