//! The chain as JSON Lines: its events in order, and then one checkpoint.

use futures::{StreamExt, TryStreamExt};
use serde_json::json;

use super::archive::{Archive, ArchiveDelivery};
use crate::{
    App, Error, Result,
    audit::{Checkpoint, SealedBlock},
    auth::Reader,
    files::objects,
    jobs::Job,
    ports::{Body, PortError, ServeAs},
    store::Scope,
};

impl App {
    /// Covers all that has happened so far.
    pub async fn audit_checkpoint(&self, reader: &Reader) -> Result<Checkpoint> {
        self.seal(reader.scope()).await?;
        self.last_checkpoint(reader.scope())
            .await?
            .ok_or(Error::NotFound)
    }

    /// Ends at the first checkpoint that covers event number `through`, or else at the latest.
    pub async fn audit_export(&self, reader: &Reader, through: Option<u64>) -> Result<Archive> {
        let scope = reader.scope();
        let serve_as = ServeAs::attachment("audit.jsonl", "application/x-ndjson");
        // What is sealed can be had even when sealing has stopped, as it does after tampering.
        if through.is_none() {
            self.seal(scope).await?;
        }
        let latest = self
            .last_checkpoint(scope)
            .await?
            .ok_or(Error::NotFound)?
            .tip
            .seq;
        let through = through.unwrap_or(latest).clamp(1, latest);
        match self.archives {
            ArchiveDelivery::Streamed => Ok(Archive::Stream {
                serve_as,
                body: self.trail(scope, through),
            }),
            ArchiveDelivery::Stored => {
                self.stored(
                    scope,
                    &objects::trail(scope.0, through),
                    Job::BuildTrail { through },
                    &serve_as,
                )
                .await
            }
        }
    }

    pub(crate) fn trail(&self, scope: Scope, through: u64) -> Body {
        let app = self.clone();
        let text = async_stream::try_stream! {
            let mut blocks = app.records.stream(scope.blocks());
            while let Some(SealedBlock { lines, checkpoint }) = blocks.try_next().await.map_err(PortError::other)? {
                yield lines.into_iter().map(|line| format!("{}\n", json!(line))).collect::<String>().into();
                if checkpoint.tip.seq >= through {
                    yield format!("{}\n", json!(checkpoint)).into();
                    break;
                }
            }
        };
        text.boxed()
    }
}
