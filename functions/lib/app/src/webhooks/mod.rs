//! Webhooks, to the Standard Webhooks specification. A payload is an audit event, and so holds only ids.

pub(crate) mod tables;

use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::Sha256;
use sheaf_domain::{
    event::{AuditEvent, Event},
    ids::{EventId, WebhookId},
    invalid::Invalid,
    violation::Violation,
};
use url::Url;

use crate::{
    App, Page, Result,
    auth::SignedIn,
    jobs::Job,
    ports::{Outbound, PortError},
    store::{Scope, Slot},
};

const MAX_WEBHOOKS: usize = 10;
const LOG_KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The waits between attempts, in seconds: a little over a day in all.
const RETRIES: [i64; 7] = [5, 300, 1_800, 7_200, 18_000, 36_000, 36_000];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Webhook {
    pub id: WebhookId,
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WebhookDelivery {
    pub event: AuditEvent,
    /// When each was made, and the status or why there was none.
    pub attempts: Vec<(Timestamp, Result<u16, String>)>,
    /// `None` once it has been delivered, or given up on.
    pub next_at: Option<Timestamp>,
}

impl WebhookDelivery {
    pub fn is_delivered(&self) -> bool {
        matches!(self.attempts.last(), Some((_, Ok(200..300))))
    }
}

impl App {
    pub async fn add_webhook(&self, who: &SignedIn, url: &str) -> Result<(Webhook, String)> {
        let existing = self.webhooks(who).await?;
        let is_web =
            |url: &Url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= 2_000;
        let url = Url::parse(url.trim())
            .ok()
            .filter(is_web)
            .ok_or_else(|| Invalid::field("url", "Enter an address that starts with https://."))?;
        if let Some(same) = existing
            .iter()
            .find(|(webhook, _)| webhook.url == url.as_str())
        {
            return Ok(same.clone());
        }
        if existing.len() >= MAX_WEBHOOKS {
            return Err(Violation::TooManyWebhooks.into());
        }
        let webhook = Webhook {
            id: self.records.new_id(),
            url: url.into(),
        };
        let mut change = self.records.change();
        change.put(who.scope().webhook(webhook.id), &webhook);
        change.audit(
            who.scope(),
            who.actor(),
            None,
            vec![Event::WebhookAdded {
                webhook_id: webhook.id,
            }],
        );
        change.commit().await.map(|()| with_secret(self, webhook))
    }

    /// Each with its signing secret.
    pub async fn webhooks(&self, who: &SignedIn) -> Result<Vec<(Webhook, String)>> {
        self.require_owner(who, "manage webhooks").await?;
        Ok(self
            .records
            .all(who.scope().webhooks())
            .await?
            .into_iter()
            .map(|webhook| with_secret(self, webhook))
            .collect())
    }

    pub async fn remove_webhook(&self, who: &SignedIn, id: WebhookId) -> Result<()> {
        self.require_owner(who, "manage webhooks").await?;
        self.records.fetch(who.scope().webhook(id)).await?;
        let mut change = self.records.change();
        change.delete(who.scope().webhook(id));
        change.audit(
            who.scope(),
            who.actor(),
            None,
            vec![Event::WebhookRemoved { webhook_id: id }],
        );
        change.commit().await
    }

    /// The last 30 days, newest first.
    pub async fn webhook_log(
        &self,
        who: &SignedIn,
        id: WebhookId,
        cursor: Option<&str>,
    ) -> Result<Page<WebhookDelivery>> {
        self.require_owner(who, "manage webhooks").await?;
        self.records.fetch(who.scope().webhook(id)).await?;
        self.records
            .page(who.scope().deliveries(id).page(cursor, 25)?)
            .await
    }

    /// Gives each webhook a delivery of its own, so that one that is down holds up no other.
    pub(crate) async fn fan_out(&self, scope: Scope, event: &AuditEvent) -> Result<()> {
        for webhook in self.records.all(scope.webhooks()).await? {
            let slot = self
                .records
                .get(scope.delivery(webhook.id, event.id))
                .await?;
            let mut change = self.records.change();
            if slot.value.is_none() {
                let delivery = WebhookDelivery {
                    event: event.clone(),
                    attempts: Vec::new(),
                    next_at: Some(change.now),
                };
                change.write_until(&slot, &delivery, change.now + LOG_KEPT);
                change.enqueue(
                    scope,
                    Job::Deliver {
                        webhook: webhook.id,
                        event: event.id,
                    },
                    change.now,
                );
            }
            change.commit().await?;
        }
        Ok(())
    }

    /// Makes one attempt, and gives the time of the next if there is to be one.
    pub(crate) async fn deliver(
        &self,
        outbound: &dyn Outbound,
        scope: Scope,
        id: WebhookId,
        event: EventId,
    ) -> Result<Option<Timestamp>> {
        let (webhook, slot): (Webhook, Slot<WebhookDelivery>) = futures::try_join!(
            self.records.fetch(scope.webhook(id)),
            self.records.get(scope.delivery(id, event))
        )?;
        let mut delivery = slot.found()?.clone();
        if delivery.next_at.is_none() {
            return Ok(None);
        }
        let data = json!(delivery.event);
        let body = json!({ "type": data["type"], "timestamp": delivery.event.at, "data": data })
            .to_string();
        let message_id = format!("msg_{}", event.0.simple());
        let sent_at = self.now().as_second().to_string();
        let mac = Hmac::<Sha256>::new_from_slice(webhook_key(self, id).as_bytes())
            .map_err(PortError::other)?;
        let signature = STANDARD.encode(
            mac.chain_update(format!("{message_id}.{sent_at}.{body}"))
                .finalize()
                .into_bytes(),
        );
        let headers = vec![
            ("content-type", "application/json".to_owned()),
            ("webhook-id", message_id),
            ("webhook-timestamp", sent_at),
            ("webhook-signature", format!("v1,{signature}")),
        ];
        let outcome = outbound
            .post(&webhook.url, headers, body.into_bytes())
            .await;

        let mut change = self.records.change();
        let is_over = matches!(outcome, Ok(200..300 | 410));
        let wait = if is_over {
            None
        } else {
            RETRIES.get(delivery.attempts.len())
        };
        delivery.next_at = wait.map(|&seconds| change.now + SignedDuration::from_secs(seconds));
        delivery.attempts.push((change.now, outcome));
        change.write_until(&slot, &delivery, change.now + LOG_KEPT);
        change.commit().await.map(|()| delivery.next_at)
    }
}

fn with_secret(app: &App, webhook: Webhook) -> (Webhook, String) {
    let secret = format!("whsec_{}", STANDARD.encode(webhook_key(app, webhook.id)));
    (webhook, secret)
}

fn webhook_key(app: &App, id: WebhookId) -> String {
    app.secret.keyed_hash("webhook", &id.to_string())
}
