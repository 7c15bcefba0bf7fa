//! Doing one thing to several requests. Each is a commit of its own, so one that cannot be done stops no other.

use std::collections::BTreeSet;

use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use sheaf_domain::{
    date,
    ids::{MemberId, RequestId},
    invalid::{InField, Invalid},
    request::{IfStopped, Request, Summary},
    violation::Violation,
};

use crate::{App, Error, Result, auth::SignedIn, error::IfFound};

pub const MAX_SELECTED: usize = 50;
const AT_ONCE: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum Together<'a> {
    Remind,
    /// To a deadline as it was typed. One that is later already stays.
    Extend(&'a str),
    Assign(MemberId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// It was so already, or a reminder had just gone.
    Needless,
    Refused(Violation),
}

impl App {
    /// Those that still exist.
    pub async fn selected(
        &self,
        who: &SignedIn,
        ids: &BTreeSet<RequestId>,
    ) -> Result<Vec<Summary>> {
        if ids.len() > MAX_SELECTED {
            let why = format!("Select at most {MAX_SELECTED} requests.");
            return Err(Invalid::field("request", why).into());
        }
        let rows = try_join_all(
            ids.iter()
                .map(|&id| self.records.get(who.scope().summary(id))),
        );
        Ok(rows
            .await?
            .into_iter()
            .filter_map(|row| row.value)
            .collect())
    }

    pub async fn do_together(
        &self,
        who: &SignedIn,
        ids: &BTreeSet<RequestId>,
        what: Together<'_>,
    ) -> Result<Vec<(Summary, Outcome)>> {
        let each = stream::iter(self.selected(who, ids).await?).map(|row| async move {
            let outcome = match do_one(self, who, &row, what).await {
                Err(Error::Violation(why)) => Some(Outcome::Refused(why)),
                outcome => outcome.if_found()?,
            };
            Ok::<_, Error>(outcome.map(|outcome| (row, outcome)))
        });
        let outcomes: Vec<_> = each.buffered(AT_ONCE).try_collect().await?;
        Ok(outcomes.into_iter().flatten().collect())
    }
}

async fn do_one(app: &App, who: &SignedIn, row: &Summary, what: Together<'_>) -> Result<Outcome> {
    let began = app.now();
    let is_change = match what {
        Together::Remind => {
            let request = app.remind_now(who, row.id, None, IfStopped::Refuse).await?;
            request
                .mails
                .last()
                .is_some_and(|mail| mail.queued_at >= began)
        }
        Together::Extend(typed) => {
            let deadline = date::deadline(typed, app.today(who)).in_field("deadline")?;
            let extend = |request: &mut Request, now| {
                request.move_deadline(deadline.max(request.deadline), now)
            };
            app.as_member(who, row.id, extend).await?.deadline != row.deadline
        }
        Together::Assign(member) => {
            app.assign(who, row.id, member).await?.sender.member != row.member
        }
    };
    Ok(if is_change {
        Outcome::Done
    } else {
        Outcome::Needless
    })
}
