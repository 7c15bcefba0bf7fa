//! Makes a repeated call answer with what the first one created.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Records, change::Change, read::Slot, scope::Scope};
use crate::{Error, Result};

const REMEMBERED: SignedDuration = SignedDuration::from_hours(24);

/// The caller's own name for a call, if they gave one.
#[derive(Clone, Debug, Default)]
pub struct IdempotencyKey(pub Option<String>);

#[derive(Serialize, Deserialize)]
pub struct Remembered {
    call_digest: String,
    created: Uuid,
}

pub struct Once(Option<(Slot<Remembered>, String)>);

impl Once {
    pub fn created_before<T: From<Uuid>>(&self) -> Option<T> {
        self.0
            .as_ref()?
            .0
            .value
            .as_ref()
            .map(|remembered| remembered.created.into())
    }
}

impl Records {
    /// Looks up a key among those that `caller` has used, and refuses it if it was for a different `call`.
    pub(crate) async fn once(
        &self,
        scope: Scope,
        caller: impl Serialize,
        key: &IdempotencyKey,
        call: impl Serialize,
    ) -> Result<Once> {
        let Some(key) = &key.0 else {
            return Ok(Once(None));
        };
        let key_hash = self.secret.digest(&(caller, key));
        let call_digest = self.secret.digest(&call);
        let slot: Slot<Remembered> = self.get(scope.idempotency(&key_hash)).await?;
        if slot
            .value
            .as_ref()
            .is_some_and(|earlier| earlier.call_digest != call_digest)
        {
            return Err(Error::IdempotencyKeyReused);
        }
        Ok(Once(Some((slot, call_digest))))
    }
}

impl Change<'_> {
    pub fn remember(&mut self, once: &Once, created: Uuid) {
        if let Some((slot, call_digest)) = &once.0 {
            self.write_until(
                slot,
                &Remembered {
                    call_digest: call_digest.clone(),
                    created,
                },
                self.now + REMEMBERED,
            );
        }
    }
}
