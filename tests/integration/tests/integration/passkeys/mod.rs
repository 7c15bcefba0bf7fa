//! A member with a passkey, whose session alone is no longer enough.

mod confirming;
mod signing_in;

use serde_json::{Value, json};

use crate::world::{Caller, Device, PASSWORD, Reply, World, attribute};

pub struct Holder {
    caller: Caller,
    device: Device,
    pub codes: Vec<String>,
}

async fn security(member: &Caller, action: &str) -> Reply {
    member
        .submit("/settings/security", &[("action", action)])
        .await
}

fn codes_on(page: Reply) -> Vec<String> {
    let page = page.is(200).text();
    let (_, rest) = page.split_once("data-copy>").unwrap();
    rest.split('<')
        .next()
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

/// The `Sheaf-Passkey` header that answers a refusal with a recovery code.
pub fn by_code(refusal: Reply, code: &str) -> String {
    let asked = refusal.fails_with(403, "passkey-required").json();
    json!({ "ticket": asked["passkey"]["ticket"], "recovery_code": code }).to_string()
}

pub async fn give_password(visitor: &Caller, email: &str) -> Reply {
    visitor
        .post(
            "/v1/session",
            json!({ "email": email, "password": PASSWORD }),
        )
        .await
}

fn in_session(world: &World, signed_in: Reply) -> Caller {
    world
        .nobody()
        .with("cookie", signed_in.cookie())
        .with("origin", world.app.url().origin())
}

impl Holder {
    pub async fn new(world: &World, email: &str) -> Self {
        let (caller, mut device) = (world.sign_in(email).await, Device::new(email));
        let codes = codes_on(
            device
                .create(&caller, security(&caller, "begin_passkey").await)
                .await,
        );
        Self {
            caller,
            device,
            codes,
        }
    }

    async fn confirm(&self, call: impl AsyncFn(&Caller) -> Reply) -> Reply {
        self.device.confirm(&self.caller, call).await
    }

    /// Oldest first.
    async fn audited(&self, kind: &str) -> Vec<Value> {
        let mut events = self.caller.all("/v1/audit").await;
        events.retain(|event| event["type"] == kind);
        events.reverse();
        events
    }

    async fn first_passkey(&self) -> String {
        attribute(
            &self.caller.get("/settings/security").await.text(),
            r#"name="id" value="#,
        )
    }
}
