//! The files that wait for a verdict, handed out so that two members are not shown the same one.

use futures::TryStreamExt;
use jiff::SignedDuration;
use sheaf_domain::{
    ids::{FileId, MemberId, RequestId},
    request::{Category, FileStatus, Request},
};

use crate::{App, Count, Error, Result, auth::SignedIn, store::Slot};

/// A member who has shown no sign for this long may have left their desk.
const TURN: SignedDuration = SignedDuration::from_mins(5);
const REQUESTS_COUNTED: usize = 200;

pub enum NextFile {
    Waiting(Box<Request>, FileId),
    /// The end of the queue, with files still waiting further up.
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

    /// The next file that waits for a verdict, past a given one. Oldest requests come first.
    pub async fn next_to_review(
        &self,
        who: &SignedIn,
        past: Option<(RequestId, FileId)>,
    ) -> Result<NextFile> {
        if let Some((_, file)) = past {
            end_turn(self, who, file).await?;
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
            let pending = request
                .files
                .iter()
                .filter(|file| file.status() == FileStatus::Pending);
            let ahead: Vec<_> = pending
                .map(|file| file.id)
                .filter(|&file| Some((row.id, file)) > past)
                .collect();
            for file in ahead {
                if take_file(self, who, file).await? {
                    return Ok(NextFile::Waiting(Box::new(request), file));
                }
            }
        }
        Ok(match past {
            _ if self.records.items(category).await?.items.is_empty() => NextFile::None,
            Some(_) => NextFile::PassedOver,
            None => NextFile::WithColleagues,
        })
    }
}

/// It only spares double work. What keeps a verdict right is the version that it names.
async fn take_file(app: &App, who: &SignedIn, file: FileId) -> Result<bool> {
    let reviewer: Slot<MemberId> = app.records.get(who.scope().reviewer(file)).await?;
    if reviewer
        .value
        .is_some_and(|member| member != who.member().id)
    {
        return Ok(false);
    }
    let mut change = app.records.change();
    change.write_until(&reviewer, &who.member().id, change.now + TURN);
    // Any other failure, such as a full disk, must not hide the file.
    Ok(!matches!(change.commit().await, Err(Error::Conflict)))
}

async fn end_turn(app: &App, who: &SignedIn, file: FileId) -> Result<()> {
    let reviewer: Slot<MemberId> = app.records.get(who.scope().reviewer(file)).await?;
    if reviewer.value == Some(who.member().id) {
        let mut change = app.records.change();
        change.remove(&reviewer);
        change.commit_if_possible().await;
    }
    Ok(())
}
