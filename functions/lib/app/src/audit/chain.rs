//! How events are linked, and how a checkpoint vouches for all that came before it.

use jiff::Timestamp;
use p256::ecdsa::{
    Signature, SigningKey, VerifyingKey,
    signature::{Signer, Verifier},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use sheaf_domain::ids::WorkspaceId;

/// An event as a line of the export. It is kept untyped, so that no later release can change what was hashed.
pub type TrailLine = Map<String, Value>;

/// How far a chain has got.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tip {
    /// How many events it holds.
    pub seq: u64,
    pub hash: String,
}

impl Tip {
    /// Adds an event, and gives it back with its `seq` and `hash`.
    pub fn extend(&mut self, mut line: TrailLine) -> TrailLine {
        self.seq += 1;
        line.insert("seq".to_owned(), self.seq.into());
        line.remove("hash");
        let mut canonical = Value::Object(line.clone());
        canonical.sort_all_objects();
        self.hash = hex::encode(Sha256::digest(format!("{}{canonical}", self.hash)));
        line.insert("hash".to_owned(), self.hash.clone().into());
        line
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "checkpoint")]
pub struct Checkpoint {
    pub workspace: WorkspaceId,
    #[serde(flatten)]
    pub tip: Tip,
    pub at: Timestamp,
    pub public_key: String,
    signature: String,
}

impl Checkpoint {
    pub(super) fn signed(
        workspace: WorkspaceId,
        tip: Tip,
        at: Timestamp,
        key: &SigningKey,
    ) -> Self {
        let unsigned = Self {
            workspace,
            tip,
            at,
            public_key: public_key(key),
            signature: String::new(),
        };
        let signature: Signature = key.sign(unsigned.statement().as_bytes());
        Self {
            signature: hex::encode(signature.to_bytes()),
            ..unsigned
        }
    }

    /// Whether the holder of `public_key` made it.
    pub(super) fn is_signed(&self) -> bool {
        let verified = || {
            let key = VerifyingKey::from_sec1_bytes(&hex::decode(&self.public_key).ok()?).ok()?;
            let signature = Signature::from_slice(&hex::decode(&self.signature).ok()?).ok()?;
            key.verify(self.statement().as_bytes(), &signature).ok()
        };
        verified().is_some()
    }

    fn statement(&self) -> String {
        format!(
            "sheaf audit 1 {} {} {} {}",
            self.workspace, self.tip.seq, self.tip.hash, self.at
        )
    }
}

pub(super) fn public_key(key: &SigningKey) -> String {
    hex::encode(key.verifying_key().to_encoded_point(true))
}
