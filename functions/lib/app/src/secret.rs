//! The deployment's one secret. Each use names its purpose, so that no token passes for another.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use p256::ecdsa::SigningKey;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

const SEAL_BYTES: usize = 17;
/// Mail programs take these for punctuation at the end of a link.
pub(crate) const FRAGILE_ENDINGS: [char; 2] = ['-', '_'];
/// Follows a fragile ending. Only a whole group of four can have one, so the length shows that this is no part of it.
const END_GUARD: char = '0';

#[derive(Clone)]
pub struct Secret([u8; 32]);

impl Secret {
    /// Takes at least 256 random bits, in any spelling.
    pub fn new(material: &[u8]) -> Self {
        Self(Sha256::digest(material).into())
    }

    /// A URL-safe token that carries the payload in the open, and that only this secret can make.
    /// It ends in a letter or digit.
    pub fn seal(&self, purpose: &str, payload: &[u8]) -> String {
        let seal = self.mac(purpose, payload).finalize().into_bytes();
        let mut token = URL_SAFE_NO_PAD.encode([&seal[..SEAL_BYTES], payload].concat());
        if token.ends_with(FRAGILE_ENDINGS) {
            token.push(END_GUARD);
        }
        token
    }

    pub fn open(&self, purpose: &str, token: &str) -> Option<Vec<u8>> {
        let unguarded = token
            .strip_suffix(END_GUARD)
            .filter(|rest| rest.len() % 4 == 0 && rest.ends_with(FRAGILE_ENDINGS));
        let bytes = URL_SAFE_NO_PAD.decode(unguarded.unwrap_or(token)).ok()?;
        let (seal, payload) = bytes.split_at_checked(SEAL_BYTES)?;
        self.mac(purpose, payload)
            .verify_truncated_left(seal)
            .ok()?;
        Some(payload.to_vec())
    }

    pub fn seal_value(&self, purpose: &str, value: &impl Serialize) -> String {
        self.seal(
            purpose,
            &serde_json::to_vec(value).expect("Sheaf's own types serialize"),
        )
    }

    pub fn open_value<T: DeserializeOwned>(&self, purpose: &str, token: &str) -> Option<T> {
        serde_json::from_slice(&self.open(purpose, token)?).ok()
    }

    /// Stands in for a guessable value, such as an address, where the value must not be kept.
    pub(crate) fn keyed_hash(&self, purpose: &str, value: &str) -> String {
        hex::encode(self.mac(purpose, value.as_bytes()).finalize().into_bytes())
    }

    pub(crate) fn signing_key(&self, purpose: &str) -> SigningKey {
        let material = self
            .mac("signing key", purpose.as_bytes())
            .finalize()
            .into_bytes();
        SigningKey::from_slice(&material).expect("all but one in four billion numbers are a key")
    }

    fn mac(&self, purpose: &str, payload: &[u8]) -> Hmac<Sha256> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.chain_update(purpose)
            .chain_update([0])
            .chain_update(payload)
    }

    /// Changes when anything in the value does.
    pub(crate) fn digest(&self, value: &impl Serialize) -> String {
        self.keyed_hash(
            "digest",
            &serde_json::to_string(value).expect("Sheaf's own types serialize"),
        )
    }
}
