//! Web Push to a member's phone. A message names no client, and only leads to the page where they decide.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use p256::ecdsa::{Signature, SigningKey, signature::Signer};
use serde_json::json;
use sheaf_domain::{
    event::Event,
    ids::{ApprovalId, MemberId},
    invalid::Invalid,
};
use url::Url;
use web_push_native::Auth;

use crate::{
    App, Result,
    auth::SignedIn,
    ports::{Outbound, PortError},
    store::{Scope, Slot},
    stored::Subscription,
};

const MAX_DEVICES: usize = 10;
const LIFE_SECONDS: i64 = 12 * 60 * 60;

impl Subscription {
    fn encrypt(&self, message: Vec<u8>) -> Option<Vec<u8>> {
        let decode = |text: &str| URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok();
        let key = p256::PublicKey::from_sec1_bytes(&decode(&self.p256dh)?).ok()?;
        let auth: [u8; 16] = decode(&self.auth)?.try_into().ok()?;
        web_push_native::encrypt(message, &key, &Auth::from(auth)).ok()
    }
}

impl App {
    /// What a browser needs in order to subscribe.
    pub fn push_public_key(&self) -> String {
        URL_SAFE_NO_PAD.encode(push_key(self).verifying_key().to_encoded_point(false))
    }

    pub async fn subscribe(&self, who: &SignedIn, subscription: &Subscription) -> Result<()> {
        let is_web =
            Url::parse(&subscription.endpoint).is_ok_and(|url| url.scheme().starts_with("http"));
        if !is_web
            || subscription.endpoint.len() > 2_000
            || subscription.encrypt(Vec::new()).is_none()
        {
            return Err(Invalid::field("endpoint", "This is not a push subscription.").into());
        }
        edit_devices(self, who, |devices| {
            devices.retain(|known| known.endpoint != subscription.endpoint);
            devices.insert(0, subscription.clone());
            devices.truncate(MAX_DEVICES);
        })
        .await
    }

    pub async fn unsubscribe_all(&self, who: &SignedIn) -> Result<()> {
        edit_devices(self, who, Vec::clear).await
    }

    /// One try for each device, since the mail says the same. A device that has gone is forgotten.
    pub(crate) async fn push(
        &self,
        outbound: &dyn Outbound,
        scope: Scope,
        member: MemberId,
        approval: ApprovalId,
    ) -> Result<()> {
        let slot: Slot<Vec<Subscription>> = self.records.get(scope.devices(member)).await?;
        let url = self.url.to(format_args!("/approvals/{approval}"));
        let message =
            json!({ "title": "An urgent proposal needs your approval", "url": url }).to_string();
        let mut kept = Vec::new();
        for device in slot.found()? {
            let body = device
                .encrypt(message.clone().into_bytes())
                .ok_or_else(|| PortError::other("a push key is unusable"))?;
            // The rest of the endpoint is a secret, and stays out of the log.
            let service = Url::parse(&device.endpoint)
                .map_err(PortError::other)?
                .origin()
                .ascii_serialization();
            let headers = vec![
                ("authorization", vapid(self, &service)),
                ("content-encoding", "aes128gcm".to_owned()),
                ("ttl", LIFE_SECONDS.to_string()),
                ("urgency", "high".to_owned()),
            ];
            match outbound.post(&device.endpoint, headers, body).await {
                Ok(200..300) => {}
                Ok(404 | 410) => continue,
                Ok(status) => tracing::warn!(service, status, "a push was refused"),
                Err(reason) => tracing::warn!(service, reason, "a push got no answer"),
            }
            kept.push(device.clone());
        }
        let mut change = self.records.change();
        if kept.len() < slot.found()?.len() {
            change.write(&slot, &kept);
        }
        change.commit_if_possible().await;
        Ok(())
    }
}

async fn edit_devices(
    app: &App,
    who: &SignedIn,
    edit: impl Fn(&mut Vec<Subscription>),
) -> Result<()> {
    app.records
        .retrying(|| async {
            let slot: Slot<Vec<Subscription>> = app
                .records
                .get(who.scope().devices(who.member().id))
                .await?;
            let mut devices = slot.value.clone().unwrap_or_default();
            let mut change = app.records.change();
            edit(&mut devices);
            change.write(&slot, &devices);
            change.audit(who.scope(), who.actor(), None, vec![Event::DevicesChanged]);
            change.commit().await
        })
        .await
}

/// The header by which a push service knows Sheaf (RFC 8292).
fn vapid(app: &App, service: &str) -> String {
    let claims = json!({ "aud": service, "exp": app.now().as_second() + LIFE_SECONDS, "sub": app.url.origin() });
    let signed = [json!({ "typ": "JWT", "alg": "ES256" }), claims]
        .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".");
    let signature: Signature = push_key(app).sign(signed.as_bytes());
    format!(
        "vapid t={signed}.{}, k={}",
        URL_SAFE_NO_PAD.encode(signature.to_bytes()),
        app.push_public_key()
    )
}

fn push_key(app: &App) -> SigningKey {
    app.secret.signing_key("push")
}
