//! Where webhooks and their deliveries are stored.

use sheaf_domain::ids::{EventId, WebhookId};

use super::{Webhook, WebhookDelivery};
use crate::store::{RecordKey, RecordRange, Scope, tables};

tables! {
    WEBHOOKS: Webhook = "webhooks";
    DELIVERIES: WebhookDelivery = "webhook";
}

impl Scope {
    pub fn webhook(self, id: WebhookId) -> RecordKey<Webhook> {
        WEBHOOKS.of(self).key(id)
    }

    pub fn webhooks(self) -> RecordRange<Webhook> {
        WEBHOOKS.of(self).all()
    }

    pub fn delivery(self, id: WebhookId, event: EventId) -> RecordKey<WebhookDelivery> {
        DELIVERIES.of(self).under(id).key(event)
    }

    pub fn deliveries(self, id: WebhookId) -> RecordRange<WebhookDelivery> {
        DELIVERIES.of(self).under(id).all().reversed()
    }
}
