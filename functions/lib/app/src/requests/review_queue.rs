//! The documents that wait for a verdict, handed out so that two members are not shown the same one.

use futures::TryStreamExt;
use jiff::SignedDuration;
use sheaf_domain::{
    ids::{ItemId, MemberId, RequestId},
    request::{Category, FileStatus, Request},
};

use crate::{App, Count, Error, Result, auth::SignedIn, store::Slot};

/// A member who has shown no sign for this long may have left their desk.
const TURN: SignedDuration = SignedDuration::from_mins(5);
const REQUESTS_COUNTED: usize = 200;

pub enum NextDocument {
    Waiting(Box<Request>, ItemId),
    /// The end of the queue, with documents still waiting further up.
    PassedOver,
    WithColleagues,
    None,
}

impl App {
    /// How many files wait for a verdict.
    pub async fn files_to_review(&self, who: &SignedIn) -> Result<Count> {
        let category = who.scope().category(Category::Review, self.today(who));
        let page = self
            .records
            .page(category.page(None, REQUESTS_COUNTED)?)
            .await?;
        let files = page.items.iter().map(|row| row.files_to_review).sum();
        Ok(match page.next_cursor {
            Some(_) => Count::MoreThan(files),
            None => Count::Exactly(files),
        })
    }

    /// The next document that waits for a verdict, past a given one. Oldest requests come first.
    pub async fn next_to_review(
        &self,
        who: &SignedIn,
        past: Option<(RequestId, ItemId)>,
    ) -> Result<NextDocument> {
        if let Some((_, document)) = past {
            end_turn(self, who, document).await?;
        }
        let category = who
            .scope()
            .category(Category::Review, self.today(who))
            .limit(3);
        let first = past.map_or_else(
            || category.first.clone(),
            |(request, _)| request.to_string(),
        );
        let mut rows = self.records.stream(category.clone().since(first));
        while let Some(row) = rows.try_next().await? {
            let request = self.request(who, row.id).await?;
            let documents = request.items.iter().map(|item| item.id);
            let passed = past
                .filter(|&(id, _)| id == row.id)
                .map(|(_, document)| document);
            let start = documents
                .clone()
                .position(|id| Some(id) == passed)
                .map_or(0, |at| at + 1);
            let is_waiting = |&id: &ItemId| {
                request
                    .files_of(id)
                    .any(|it| it.status() == FileStatus::Pending)
            };
            let ahead: Vec<_> = documents.skip(start).filter(is_waiting).collect();
            for document in ahead {
                if take_turn(self, who, document).await? {
                    return Ok(NextDocument::Waiting(Box::new(request), document));
                }
            }
        }
        Ok(match past {
            _ if self.records.items(category).await?.items.is_empty() => NextDocument::None,
            Some(_) => NextDocument::PassedOver,
            None => NextDocument::WithColleagues,
        })
    }
}

/// It only spares double work. What keeps a verdict right is the files that it names.
async fn take_turn(app: &App, who: &SignedIn, document: ItemId) -> Result<bool> {
    let reviewer: Slot<MemberId> = app.records.get(who.scope().reviewer(document)).await?;
    if reviewer
        .value
        .is_some_and(|member| member != who.member().id)
    {
        return Ok(false);
    }
    let mut change = app.records.change();
    change.write_until(&reviewer, &who.member().id, change.now + TURN);
    // Any other failure, such as a full disk, must not hide the document.
    Ok(!matches!(change.commit().await, Err(Error::Conflict)))
}

async fn end_turn(app: &App, who: &SignedIn, document: ItemId) -> Result<()> {
    let reviewer: Slot<MemberId> = app.records.get(who.scope().reviewer(document)).await?;
    if reviewer.value == Some(who.member().id) {
        let mut change = app.records.change();
        change.remove(&reviewer);
        change.commit_if_possible().await;
    }
    Ok(())
}
