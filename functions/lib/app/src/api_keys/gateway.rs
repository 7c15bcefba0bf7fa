//! Keeps the gateway's list of keys in step with Sheaf's.

use jiff::{SignedDuration, Timestamp};
use sheaf_domain::{
    event::{Actor, Event},
    ids::KeyId,
    key::{ApiKey, Gateway},
    workspace::Workspace,
};

use crate::{
    Result,
    jobs::{Job, Worker},
    ports::{Metering, PortError},
    store::{Scope, Slot, upkeep},
};

/// A gateway takes a few minutes to act on a key that it has been given.
const TIME_TO_SPREAD: SignedDuration = SignedDuration::from_mins(15);

impl Worker {
    /// Plans, once, to swap each key that 0.1.0 gave the gateway for its digest.
    pub async fn replace_readable_keys(&self) -> Result<()> {
        self.plan_upgrade(upkeep("key-digests"), |scope| async move {
            let mut readable = self.app.records.all(scope.keys()).await?;
            readable.retain(|key| {
                matches!(key.gateway, Gateway::Registered { .. }) && key.revoked_at.is_none()
            });
            let register = |key: ApiKey| Job::RegisterKey {
                key: key.id,
                nonce: None,
            };
            Ok(readable.into_iter().map(register).collect())
        })
        .await
    }

    /// Takes the key one step towards being metered by its digest, and gives the time of the next.
    pub(crate) async fn register_key(&self, scope: Scope, id: KeyId) -> Result<Option<Timestamp>> {
        let key: ApiKey = self.app.records.fetch(scope.key(id)).await?;
        let gateway = match key.gateway {
            Gateway::None | Gateway::Activating => Gateway::Metered {
                id: self.metering()?.register(id, &key.secret_hash).await?,
            },
            Gateway::Registered { id: readable } => Gateway::Replacing {
                id: self.metering()?.register(id, &key.secret_hash).await?,
                readable,
                at: self.app.now() + TIME_TO_SPREAD,
            },
            Gateway::Replacing { id, readable, at } if at <= self.app.now() => {
                self.metering()?.remove(&readable).await?;
                Gateway::Metered { id }
            }
            unchanged => unchanged,
        };
        // It may have been revoked before it had an id to be removed by.
        if self
            .app
            .records
            .retrying(|| self.note_gateway(scope, id, &gateway))
            .await?
            .revoked_at
            .is_some()
        {
            return self.retire_key(scope, id).await.map(|()| None);
        }
        Ok(if let Gateway::Replacing { at, .. } = gateway {
            Some(at)
        } else {
            None
        })
    }

    pub(crate) async fn retire_key(&self, scope: Scope, id: KeyId) -> Result<()> {
        let (workspace, key): (Workspace, ApiKey) = futures::try_join!(
            self.app.records.fetch(scope.workspace()),
            self.app.records.fetch(scope.key(id))
        )?;
        self.app
            .end_proposals_of(&workspace, Actor::System, id)
            .await?;
        for id in key.gateway.ids() {
            self.metering()?.remove(id).await?;
        }
        Ok(())
    }

    async fn note_gateway(&self, scope: Scope, id: KeyId, gateway: &Gateway) -> Result<ApiKey> {
        let slot: Slot<ApiKey> = self.app.records.get(scope.key(id)).await?;
        let key = ApiKey {
            gateway: gateway.clone(),
            ..slot.found()?.clone()
        };
        let mut change = self.app.records.change();
        change.write(&slot, &key);
        if slot.found()?.gateway == Gateway::Activating {
            change.audit(
                scope,
                Actor::System,
                None,
                vec![Event::KeyActivated { key_id: id }],
            );
        }
        change.commit().await.map(|()| key)
    }

    fn metering(&self) -> Result<&dyn Metering, PortError> {
        self.metering
            .as_deref()
            .ok_or_else(|| PortError::other("no gateway is set"))
    }
}
