//! Mail that failed or may not have gone, across a workspace's requests, for deciding on together.

use futures::{StreamExt, TryStreamExt, future::ready, stream};
use sheaf_domain::request::MailDecision;
use sheaf_domain::{
    ids::{MailNo, RequestId},
    request::{Attention, Category, Request},
};

use crate::{App, Error, Result, auth::SignedIn};

const MOST_REQUESTS: usize = 500;
const AT_ONCE: usize = 16;

pub struct Undecided {
    /// Oldest first.
    pub requests: Vec<Request>,
    pub has_more: bool,
}

impl App {
    pub async fn undecided_mail(&self, who: &SignedIn) -> Result<Undecided> {
        let category = self
            .records
            .stream(who.scope().category(Category::Attention, self.today(who)));
        let in_doubt =
            category.try_filter(|row| ready(row.attention == Some(Attention::MailInDoubt)));
        let mut ids: Vec<_> = in_doubt
            .map_ok(|row| row.id)
            .take(MOST_REQUESTS + 1)
            .try_collect()
            .await?;
        let has_more = ids.len() > MOST_REQUESTS;
        ids.truncate(MOST_REQUESTS);
        let reads = stream::iter(ids)
            .map(|id| self.read_request(who.scope(), id))
            .buffered(AT_ONCE);
        let unerased = reads.filter(|read| ready(!matches!(read, Err(Error::NotFound))));
        Ok(Undecided {
            requests: unerased.try_collect().await?,
            has_more,
        })
    }

    /// Gives how many it decided. It passes over those that someone has settled since, or that can no longer go.
    pub async fn decide_mails(
        &self,
        who: &SignedIn,
        mails: Vec<(RequestId, MailNo)>,
        decision: MailDecision,
    ) -> Result<usize> {
        let decisions = stream::iter(mails).map(|(request, mail)| async move {
            match self.decide_mail(who, request, mail, decision).await {
                Ok(_) => Ok(1),
                Err(Error::NotFound | Error::Violation(_)) => Ok(0),
                Err(error) => Err(error),
            }
        });
        decisions
            .buffer_unordered(AT_ONCE)
            .try_fold(0, |sum, decided| ready(Ok(sum + decided)))
            .await
    }
}
