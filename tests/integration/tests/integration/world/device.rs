//! An authenticator with one passkey, and the browser's part in using it.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use ciborium::{Value as Cbor, cbor};
use p256::ecdsa::{Signature, SigningKey, signature::Signer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Caller, ORIGIN, Reply, text};

const PRESENT: u8 = 0x01;
const VERIFIED: u8 = 0x04;
const HAS_KEY: u8 = 0x40;

/// It counts no signatures, as synced passkeys do not, so only the server can notice a replay.
#[derive(Clone)]
pub struct Device {
    key: SigningKey,
    id: Vec<u8>,
    user: Value,
    pub origin: &'static str,
    pub verifies_user: bool,
}

/// The unescaped value that follows `start` in a page.
pub fn attribute(page: &str, start: &str) -> String {
    let (_, rest) = page
        .split_once(start)
        .unwrap_or_else(|| panic!("no {start} in {page}"));
    rest.split('"')
        .nth(1)
        .unwrap()
        .replace("&#34;", "\"")
        .replace("&#38;", "&")
}

fn encoded(value: &Cbor) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    bytes
}

impl Device {
    pub fn new(name: &str) -> Self {
        let seed = Sha256::digest(name);
        Self {
            key: SigningKey::from_slice(&seed).unwrap(),
            id: Sha256::digest(seed).to_vec(),
            user: Value::Null,
            origin: ORIGIN,
            verifies_user: true,
        }
    }

    /// Answers the page that makes a passkey.
    pub async fn create(&mut self, member: &Caller, page: Reply) -> Reply {
        let page = page.is(200).text();
        let options: Value = serde_json::from_str(&attribute(&page, "data-create=")).unwrap();
        self.user = options["user"]["id"].clone();
        let point = self.key.verifying_key().to_encoded_point(false);
        let [x, y] = [point.x(), point.y()].map(|half| Cbor::Bytes(half.unwrap().to_vec()));
        let public_key = encoded(&cbor!({ 1 => 2, 3 => -7, -1 => 1, -2 => x, -3 => y }).unwrap());
        let head = self.authenticator_data(&text(&options["rp"]["id"]), HAS_KEY);
        let data = Cbor::Bytes([&head, &[0; 16][..], &[0, 32], &self.id, &public_key].concat());
        let attestation =
            encoded(&cbor!({ "fmt" => "none", "attStmt" => {}, "authData" => data }).unwrap());
        let credential = self.credential(json!({
            "clientDataJSON": URL_SAFE_NO_PAD.encode(self.client_data("webauthn.create", &options)),
            "attestationObject": URL_SAFE_NO_PAD.encode(attestation),
        }));
        let ticket = attribute(&page, r#"name="ticket" value="#);
        let fields = [
            ("action", "add_passkey"),
            ("ticket", &ticket),
            ("credential", &credential.to_string()),
        ];
        member.submit("/settings/security", &fields).await
    }

    /// The `Sheaf-Passkey` header that answers a refusal.
    pub fn answer(&self, refusal: Reply) -> String {
        let asked = &refusal.fails_with(403, "passkey-required").json()["passkey"];
        let data = self.authenticator_data(&text(&asked["options"]["rpId"]), 0);
        let client_data = self.client_data("webauthn.get", &asked["options"]);
        let signature: Signature = self
            .key
            .sign(&[&data, &Sha256::digest(&client_data)[..]].concat());
        let credential = self.credential(json!({
            "clientDataJSON": URL_SAFE_NO_PAD.encode(client_data),
            "authenticatorData": URL_SAFE_NO_PAD.encode(data),
            "signature": URL_SAFE_NO_PAD.encode(signature.to_der()),
            "userHandle": self.user,
        }));
        json!({ "ticket": asked["ticket"], "credential": credential }).to_string()
    }

    /// Makes a call that must be asked for a passkey, and makes it again with the answer.
    pub async fn confirm(&self, member: &Caller, call: impl AsyncFn(&Caller) -> Reply) -> Reply {
        call(&member.with("sheaf-passkey", self.answer(call(member).await))).await
    }

    fn authenticator_data(&self, host: &str, more: u8) -> Vec<u8> {
        let flags = PRESENT | more | if self.verifies_user { VERIFIED } else { 0 };
        [&Sha256::digest(host)[..], &[flags], &[0; 4]].concat()
    }

    fn client_data(&self, kind: &str, options: &Value) -> String {
        json!({ "type": kind, "challenge": options["challenge"], "origin": self.origin })
            .to_string()
    }

    fn credential(&self, response: Value) -> Value {
        let id = URL_SAFE_NO_PAD.encode(&self.id);
        json!({ "id": id, "rawId": id, "type": "public-key", "response": response })
    }
}
