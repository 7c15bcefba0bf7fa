//! Mail to members that belongs to no request. Each goes at most once.

use jiff::SignedDuration;
use sheaf_domain::{
    event::{Actor, Event},
    ids::JobId,
    letter::Letter,
    request::Delivery,
};

use super::rendering::{self, Links};
use crate::{
    Error, Result,
    jobs::Worker,
    ports::{MailOrigin, MailTag, PortError},
    store::{Scope, Slot},
};

const MARK_KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Worker {
    /// A mark is stored first, and lifted only if the provider certainly did not take the mail.
    pub(crate) async fn send_once(
        &self,
        scope: Scope,
        job: JobId,
        letter: Letter,
        page: &str,
    ) -> Result<()> {
        let app = &self.app;
        let own_page = app.page_for(&letter.to.email, page).await?;
        let key = scope.notice_mark(job);
        let mut change = app.records.change();
        change.write_until(&Slot::vacant(key.clone()), &true, change.now + MARK_KEPT);
        match change.commit().await {
            Err(Error::Conflict) if app.records.get(key.clone()).await?.value.is_some() => {
                return Ok(());
            }
            marked => marked?,
        }
        let tag = MailTag {
            workspace: scope.0,
            origin: MailOrigin::Job(job),
        };
        let links = Links {
            own_page,
            ..Links::placeholders(&app.url)
        };
        let mail = rendering::outgoing(tag, letter, &links);
        let delivery = if self.is_restoring {
            Delivery::Unknown
        } else {
            self.post(&mail).await
        };
        let mut change = app.records.change();
        if matches!(
            delivery,
            Delivery::Paused { .. } | Delivery::Deferred { .. }
        ) {
            change.delete(key);
            change.commit().await?;
            return Err(PortError::other("the mail provider deferred a notice").into());
        }
        let went = matches!(delivery, Delivery::Accepted { .. } | Delivery::Kept);
        change.audit(
            scope,
            Actor::System,
            None,
            vec![Event::NoticeMailed { went }],
        );
        change.commit().await
    }
}
