//! Moves events into their workspace's chain. This happens after their commit, so that no two writes contend for it.

use futures::{StreamExt, stream};
use p256::ecdsa::SigningKey;
use serde::{Deserialize, Serialize};

use super::chain::{self, Checkpoint, TrailLine};
use crate::{
    App, Result,
    ports::PortError,
    store::{Scope, Slot, decode},
    stored::tables::events::{owner_of_unsealed, unsealed},
};

/// One transaction removes this many rows, and writes a block of about this many bytes at most.
const BLOCK_ROWS: usize = 95;
const BLOCK_BYTES: usize = 200_000;
const WORKSPACES_AT_ONCE: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct SealedBlock {
    pub(crate) lines: Vec<TrailLine>,
    pub(crate) checkpoint: Checkpoint,
}

impl App {
    /// Seals all that is unsealed. One workspace's failure holds up no other.
    pub(crate) async fn seal_trails(&self) -> Result<()> {
        let mut waiting = Vec::new();
        for mut shard in unsealed() {
            while let Some(row) = self
                .records
                .items(shard.clone().limit(1))
                .await?
                .items
                .pop()
            {
                let scope = owner_of_unsealed(&row.key)
                    .ok_or_else(|| PortError::other("a key is malformed"))?;
                shard = shard.after(Some(scope.unsealed().last.clone()));
                waiting.push(scope);
            }
        }
        let sealed = stream::iter(waiting)
            .map(|scope| self.seal(scope))
            .buffer_unordered(WORKSPACES_AT_ONCE);
        sealed.collect::<Vec<_>>().await.into_iter().collect()
    }

    pub(crate) async fn seal(&self, scope: Scope) -> Result<()> {
        while self.records.retrying(|| seal_block(self, scope)).await? {}
        Ok(())
    }

    pub(crate) async fn last_checkpoint(&self, scope: Scope) -> Result<Option<Checkpoint>> {
        let last = self
            .records
            .items(scope.blocks().reversed().limit(1))
            .await?
            .items
            .pop();
        Ok(last
            .map(|row| decode::<SealedBlock>(&row))
            .transpose()?
            .map(|block| block.checkpoint))
    }
}

/// Says whether there may be more. Two sealers that read the same tip write the same key, and one fails.
async fn seal_block(app: &App, scope: Scope) -> Result<bool> {
    let waiting = app
        .records
        .items(scope.unsealed().limit(BLOCK_ROWS))
        .await?;
    if waiting.items.is_empty() {
        return Ok(false);
    }
    let key = trail_key(app);
    let last = app.last_checkpoint(scope).await?;
    // Signing on top of a forged tip would vouch for the forgery.
    let is_own =
        |last: &Checkpoint| last.workspace == scope.0 && last.public_key == chain::public_key(&key);
    if last
        .as_ref()
        .is_some_and(|last| !is_own(last) || !last.is_signed())
    {
        return Err(PortError::other(format!(
            "the audit trail of {} has been tampered with",
            scope.0
        ))
        .into());
    }

    let mut tip = last.map(|last| last.tip).unwrap_or_default();
    let slot = Slot::vacant(scope.block(tip.seq + 1));
    let mut change = app.records.change();
    let mut lines = Vec::new();
    let mut bytes = 0;
    for row in &waiting.items {
        if bytes < BLOCK_BYTES {
            let events: Vec<TrailLine> = decode(row)?;
            change.remove_row(row);
            lines.extend(events.into_iter().map(|event| tip.extend(event)));
            bytes += row.body.len();
        }
    }
    change.write(
        &slot,
        &SealedBlock {
            lines,
            checkpoint: Checkpoint::signed(scope.0, tip, change.now, &key),
        },
    );
    change
        .commit()
        .await
        .map(|()| waiting.resume_after.is_some() || bytes >= BLOCK_BYTES)
}

fn trail_key(app: &App) -> SigningKey {
    app.secret.signing_key("audit")
}
