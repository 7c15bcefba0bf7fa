//! Reading what has happened, newest first.

use futures::future::try_join_all;
use sheaf_domain::{
    event::{AuditEvent, Event},
    ids::{KeyId, RequestId},
};

use crate::{App, Error, Page, Result, auth::Reader, store::decode};

/// Counted in commits, each of which has a few events.
const PAGE: usize = 100;

impl App {
    pub async fn audit(&self, reader: &Reader, cursor: Option<&str>) -> Result<Page<AuditEvent>> {
        let shards: Vec<_> = reader
            .scope()
            .audit()
            .map(|shard| shard.page(cursor, PAGE + 1))
            .collect::<Result<_>>()?;
        let shards =
            try_join_all(shards.into_iter().map(|shard| self.records.items(shard))).await?;
        let mut rows: Vec<_> = shards.into_iter().flat_map(|shard| shard.items).collect();
        rows.sort_by(|a, b| b.key.sort.cmp(&a.key.sort));
        let resume_after = rows.get(PAGE).map(|_| rows[PAGE - 1].key.sort.as_str());
        let commits = rows
            .iter()
            .take(PAGE)
            .map(decode)
            .collect::<Result<_, _>>()?;
        events(self, reader, Page::new(commits, resume_after)).await
    }

    pub async fn timeline(
        &self,
        reader: &Reader,
        id: RequestId,
        cursor: Option<&str>,
    ) -> Result<Page<AuditEvent>> {
        events(
            self,
            reader,
            self.records
                .page(reader.scope().timeline(id).page(cursor, PAGE)?)
                .await?,
        )
        .await
    }

    /// What one key did, and what it tried.
    pub async fn key_activity(
        &self,
        reader: &Reader,
        id: KeyId,
        cursor: Option<&str>,
    ) -> Result<Page<AuditEvent>> {
        events(
            self,
            reader,
            self.records
                .page(reader.scope().key_activity(id).page(cursor, PAGE)?)
                .await?,
        )
        .await
    }
}

async fn events(
    app: &App,
    reader: &Reader,
    commits: Page<Vec<AuditEvent>>,
) -> Result<Page<AuditEvent>> {
    let with_message = async |mut audited: AuditEvent| {
        if let (
            Some(request),
            Event::ReplacementRequested {
                remark: Some(digest),
                ..
            },
        ) = (audited.request_id, &audited.event)
        {
            audited.message = app
                .records
                .get(reader.scope().remark(request, digest))
                .await?
                .value;
        }
        Ok::<_, Error>(audited)
    };
    let newest_first = commits
        .items
        .into_iter()
        .flat_map(|events| events.into_iter().rev());
    Ok(Page {
        items: try_join_all(newest_first.map(with_message)).await?,
        next_cursor: commits.next_cursor,
    })
}
